// Sets a scene through the API, as the owner of the server whose HOME the script was started with.
import { execFileSync } from "node:child_process";
import { cpSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";

const { HOME, PATIENCE_MS = 180_000 } = process.env;

export async function api(method, path, body, otherToken) {
  const { url, token } = JSON.parse(readFileSync(join(HOME, ".toyon/server.json"), "utf8"));
  const headers = {
    authorization: `Bearer ${otherToken ?? token}`,
    "content-type": "application/json",
    connection: "close",
  };
  const response = await fetch(`${url}/api/v1${path}`, { method, headers, body: body && JSON.stringify(body) });
  const text = await response.text();
  if (!response.ok) throw new Error(`${method} ${path}: ${text}`);
  return text && JSON.parse(text);
}

/** The first truthy result of `attempt`. */
export async function eventually(attempt) {
  const deadline = Date.now() + Number(PATIENCE_MS);
  while (Date.now() < deadline) {
    const found = await attempt();
    if (found) return found;
    await sleep(50);
  }
  throw new Error(`gave up waiting for ${attempt}`);
}

/** Makes a repository of a folder of tests/fixtures, if one is named, and `files`. Returns its path. */
export function makeRepository(name, { fixture, files = {} }) {
  const folder = join(HOME, name);
  if (fixture) cpSync(new URL(`../fixtures/${fixture}`, import.meta.url), folder, { recursive: true });
  for (const [path, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    writeFileSync(join(folder, path), content);
  }
  const identity = ["-c", "user.name=Dev", "-c", "user.email=dev@example.com"];
  for (const words of ["init -q -b main", "add -A", "commit -q -m Start"]) {
    execFileSync("git", [...identity, ...words.split(" ")], { cwd: folder });
  }
  return folder;
}

export const addProject = (name, content) => api("POST", "/projects", { location: makeRepository(name, content) });

/** With the agent of tests/support/agent.mjs. Returns the chat's id. */
export async function startChat(project, text, message = {}) {
  return (await api("POST", "/chats", { project, agent: "scripted", message: { text, ...message } })).chat;
}

export const untilState = (chat, state) => eventually(async () => (await api("GET", `/chats/${chat}`)).state === state);
