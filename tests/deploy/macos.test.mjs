// What `toyon` does on macOS, where its server runs in a container. TOYON_CONTAINER has it do so on Linux.
import assert from "node:assert/strict";
import { copyFileSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { BASE, WORKER_BASE, buildLastStage, cleanAround, docker, inspect, remove, workers } from "./engine.mjs";
import { BINARY, HOME, curl, run } from "./host.mjs";
import { AGENTS, EDIT, git, holdTurn, makeSite, startChat } from "./scene.mjs";

/** A copy, since uninstalling removes it. */
const PROGRAM = join(HOME, "toyon");
const env = { TOYON_CONTAINER: "1", TOYON_PORT: "15600", TOYON_IMAGE_BASE: BASE, TOYON_WORKER_BASE_IMAGE: WORKER_BASE };
const toyon = (...args) => run(PROGRAM, args, { env });

/** What the engine has of the server's. Their name comes from its home. */
async function made() {
  const named = async (...words) => (await docker(...words)).match(/\btoyon-[0-9a-f]{8}$/gm) ?? [];
  return {
    containers: await named("ps", "--all"),
    volumes: await named("volume", "ls"),
    networks: await named("network", "ls", "--format", "{{.Name}}"),
  };
}

test("the server in a container", async (t) => {
  await cleanAround(t, async () => remove(await made()));
  copyFileSync(BINARY, PROGRAM);
  mkdirSync(join(HOME, ".toyon"));
  writeFileSync(join(HOME, ".toyon/agents.json"), AGENTS);
  writeFileSync(join(HOME, ".gitconfig"), "[user]\nname = Mac Dev\nemail = mac@example.com\n");
  const site = makeSite("my sïte, 1");

  const { url } = JSON.parse(await toyon(site, "--json"));
  const [server] = (await made()).containers;
  const chat = await startChat(toyon, EDIT, "--wait");

  await t.test("is published on loopback, with the app and previews", async () => {
    const { Ports, Networks } = (await inspect(server)).NetworkSettings;
    const addresses = Object.values(Ports).flatMap((bound) => bound?.map(({ HostIp }) => HostIp) ?? []);
    assert.deepEqual([[...new Set(addresses)], Object.keys(Networks)], [["127.0.0.1"], [server]]);
    assert.match(url, /^http:\/\/toyon\.localhost:15600\/.*#code=/);
    assert.match(await curl(url), /<title>Toyon/);
    const { preview_url } = JSON.parse(await toyon("chat", "show", chat, "--json"));
    assert.match(await curl("--location", "--cookie", "", preview_url), /<h1>After/);
  });

  await t.test("lands in the project's own folder", async () => {
    await toyon("land", chat, "--message", "Change the page");
    assert.equal(await git(site, "log", "-1", "--format=%s by %an"), "Change the page by Mac Dev");
    assert.equal(readFileSync(join(site, "page.txt"), "utf8"), "After\n");
  });

  await t.test("is made again for a second project, while a turn goes on", async () => {
    const [release, first] = [await holdTurn(toyon), (await inspect(server)).Id];
    await toyon(makeSite("second"), "--json");
    assert.notEqual((await inspect(server)).Id, first);
    await release();
    const other = await startChat(toyon, EDIT, "--wait", "--project", "second");
    assert.match(await toyon("chat", "diff", other), /^\+After$/m);
  });

  await t.test("has a log and makes a backup", async () => {
    assert.match(await run("sh", ["-c", '"$0" logs 2>&1', PROGRAM], { env }), /Toyon .* is at/);
    await toyon("exec", chat, "--", "sh", "-c", "echo Unlanded >notes.txt");
    await toyon("backup", "backup.tar.gz");
    assert.match(await run("tar", ["-tf", "backup.tar.gz"]), /toyon\.db/);
  });

  await t.test("stops with its workers, and starts again with its chats", async () => {
    await toyon("stop");
    assert.deepEqual([await workers(), (await inspect(server)).State.Running], [[], false]);
    await toyon("start");
    assert.equal(await toyon("exec", chat, "--", "cat", "notes.txt"), "Unlanded");
  });

  await t.test("uninstalls, and keeps the project and the volume", async () => {
    await toyon("uninstall", "--yes");
    assert.deepEqual(await made(), { containers: [], volumes: [server], networks: [] });
    assert.deepEqual([await workers(), await docker("images", "--quiet", "toyon")], [[], ""]);
    assert.equal(await git(site, "show", "main:page.txt"), "After");
  });

  await t.test("restores the backup into a new volume, with an image that is named", async () => {
    await docker("volume", "rm", server);
    copyFileSync(BINARY, PROGRAM);
    env.TOYON_IMAGE = await buildLastStage("toyon-test/server");
    await toyon("backup", "restore", "backup.tar.gz");
    await toyon(site, "--json");
    assert.equal((await inspect(server)).Config.Image, env.TOYON_IMAGE);
    assert.match(await toyon("chat", "diff", chat), /^\+Unlanded$/m);
  });
});
