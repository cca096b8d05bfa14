// The agent and the projects that the tests give a server.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { basename } from "node:path";
import { docker, inside } from "./engine.mjs";
import { OWN_ENV, eventually, inSource, makeRepository, run } from "./host.mjs";

const source = readFileSync(inSource("tests/support/agent.mjs"), "utf8");
const args = ["--input-type=module", "--eval", source];

/** An agents.json with tests/support/agent.mjs, as `scripted`. */
export const AGENTS = JSON.stringify({
  scripted: { command: "node", args, modes: { ask: "ask" }, conversation: ["history"] },
});

export const git = (folder, ...words) =>
  run("git", ["-c", "user.name=Dev", "-c", "user.email=dev@example.com", "-C", folder, ...words]);

/** A page that shows page.txt, and has no dependencies. */
export function makeSite(name) {
  const files = {
    "page.txt": "Before\n",
    "server.cjs": `require("http").createServer((_, response) => {
      response.setHeader("content-type", "text/html");
      response.end("<h1>" + require("fs").readFileSync("page.txt") + "</h1>");
    }).listen(process.env.PORT);`,
    "toyon.json": JSON.stringify({ run: { web: "node server.cjs" }, check: "node --check server.cjs" }),
  };
  return makeRepository(name, { files });
}

/** With its dependencies committed, since the tests' containers have no way out. */
export async function makeViteApp(name) {
  const settings = { run: { web: "npm run dev -- --port $PORT" }, check: "npm run build" };
  const folder = makeRepository(name, { fixture: "vite-react", files: { "toyon.json": JSON.stringify(settings) } });
  await run("npm", ["ci", "--prefer-offline", "--no-audit", "--no-fund"], { cwd: folder, env: OWN_ENV });
  await git(folder, "add", "--force", "node_modules");
  await git(folder, "commit", "--quiet", "--message", "Add the dependencies");
  return folder;
}

/** Gives the server in a container of the image the scripted agent, and a copy of a repository in its volume. */
export async function furnish(container, folder) {
  const { sh, toyon } = inside(container);
  await sh("cat >/data/agents.json", AGENTS);
  await docker("cp", folder, `${container}:/data`);
  await toyon("project", "add", `/data/${basename(folder)}`);
}

/** Has the scripted agent follow `steps` in a new chat, through the command `toyon`. Returns the chat's id. */
export async function startChat(toyon, steps, ...flags) {
  return JSON.parse(await toyon("send", "--json", "--agent", "scripted", ...flags, steps)).chat;
}

export const EDIT = "RUN: echo After >page.txt";

/** Starts a turn that cannot end yet. Returns a function that lets it, and checks that nothing cut it short. */
export async function holdTurn(toyon) {
  const chat = await startChat(toyon, "RUN: until [ -e /tmp/go ]; do sleep 0.1; done\nSAY: Carried on");
  async function events(wanted) {
    const lines = (await toyon("events", chat, "--json")).split("\n");
    return lines.map((line) => JSON.parse(line)).filter(({ type }) => type === wanted);
  }
  await eventually(async () => (await events("tool_call")).length);
  return async () => {
    await toyon("exec", chat, "--", "touch", "/tmp/go");
    assert.equal((await eventually(async () => (await events("turn_ended"))[0])).outcome, "done");
    assert.equal((await events("agent_text")).at(-1).text, "Carried on");
    assert.equal((await events("worker")).filter(({ state }) => state === "ready").length, 1, "it kept its worker");
  };
}
