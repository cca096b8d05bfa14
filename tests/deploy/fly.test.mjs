// A container stands in for Fly's machine, with fly.toml's own settings.
import assert from "node:assert/strict";
import { test } from "node:test";
import { MAY_SANDBOX, buildLastStage, cleanAround, docker, inside, inspect, pairs, remove } from "./engine.mjs";
import { VISITOR, startProxy } from "./fly-proxy.mjs";
import { browse, client, eventually, inSource, run } from "./host.mjs";
import { EDIT, furnish, makeSite, startChat } from "./scene.mjs";

const APP = "toyon-test-fly";
const HOST = `${APP}.fly.dev`;
/** In the network that Fly's proxy uses. */
const [SUBNET, ADDRESS] = ["172.16.77.0/24", "172.16.77.2"];
const IDLE_SECONDS = 8;

const TO_JSON = "import json, sys, tomllib; print(json.dumps(tomllib.load(open(sys.argv[1], 'rb'))))";
const fly = JSON.parse(await run("python3", ["-c", TO_JSON, inSource("fly.toml")]));
const { toyon } = inside(APP);

test("Fly's entry point", async (t) => {
  await cleanAround(t, () => remove({ containers: [APP], volumes: [APP], networks: [APP] }));
  const image = await buildLastStage("toyon-test/fly", fly.build.args);
  await docker("network", "create", "--subnet", SUBNET, APP);
  const proxy = await startProxy({ service: fly.services[0], host: HOST, container: APP, address: ADDRESS });
  t.after(proxy.close);

  /** A new machine on the same volume. */
  async function deploy(env) {
    const [{ policy, retries }] = fly.restart;
    const flags = [
      ["--name", APP, "--network", APP, "--ip", ADDRESS, "--init", "--no-healthcheck", ...MAY_SANDBOX],
      ["--volume", `${APP}:${fly.mounts.destination}`, "--memory", `${fly.vm[0].memory_mb}m`],
      ["--stop-signal", fly.kill_signal, "--stop-timeout", fly.kill_timeout, "--restart", `${policy}:${retries}`],
      pairs("--env", { ...fly.env, FLY_APP_NAME: APP, ...env }),
    ].flat();
    await docker("rm", "--force", APP);
    await docker("create", ...flags, image);
    await proxy.wake();
  }
  async function exitsWithZero() {
    await eventually(async () => (await inspect(APP)).State.Status === "exited");
    const { State, RestartCount } = await inspect(APP);
    assert.deepEqual([State.ExitCode, RestartCount], [0, 0]);
  }

  await deploy();
  await furnish(APP, makeSite("site"));
  const token = await toyon("tokens", "add", "test", "--scope", "full");
  const api = client(`https://${HOST}`, token, ["--proxy", proxy.url, "--cacert", proxy.certificate]);
  const chat = await startChat(toyon, EDIT, "--wait");
  const send = (text, more) => api.post(`/chats/${chat}/messages`, { text, ...more });
  const latest = async (type) => (await api.events(chat, type)).at(-1);

  await t.test("a chat runs in a sandbox, with a toolchain", async () => {
    const inChat = (script) => toyon("exec", chat, "--", "sh", "-ec", script);
    assert.notEqual(await inChat("id -u"), "0");
    assert.equal(await inChat("test ! -e /data; tail -n +3 /proc/net/dev | cut -d : -f 1"), "lo");
    const compile = "echo 'int main() { __builtin_puts(\"built\"); }' >a.cc; make -s a; ./a";
    assert.equal(await inChat(`cd /tmp; python3 -m venv env; ${compile}`), "built");
  });

  await t.test("a browser signs in, and opens the preview by port", async () => {
    const link = JSON.parse(await toyon("start", "--json")).sign_in_url;
    assert.equal(new URL(link).origin, `https://${HOST}`);
    await browse("fly-preview.mjs", link, { PROXY: proxy.url, CHAT: chat });
    assert.match(await toyon("audit"), new RegExp(VISITOR));
  });

  await t.test("its kill signal saves the chat, and its log is JSON with no secret", async () => {
    await send("RUN: echo Interrupted >page.txt\nSAY: Waiting\nWAIT");
    await eventually(async () => (await latest("agent_text"))?.text === "Waiting");
    await docker("stop", APP);
    await exitsWithZero();
    const log = await run("sh", ["-c", `docker logs ${APP} 2>&1`]);
    for (const line of log.split("\n")) assert.ok(JSON.parse(line).level);
    assert.doesNotMatch(log, /#code=|Interrupted/);
    assert.equal((await latest("turn_ended")).outcome, "stopped");
    assert.match(await toyon("chat", "diff", chat), /^\+Interrupted$/m);
  });

  assert.ok(fly.env.TOYON_STOP_AFTER);
  await deploy({ TOYON_STOP_AFTER: `${IDLE_SECONDS}s` });

  await t.test("it stops when idle, but not during a turn, and a visit wakes it", async () => {
    await send(`SLEEP: ${2 * IDLE_SECONDS * 1000}\nSAY: Slept`);
    await exitsWithZero();
    assert.equal((await latest("agent_text")).text, "Slept");
    assert.equal((await latest("turn_ended")).outcome, "done");
  });

  await t.test("an open card survives the stop, and its turn goes on when it is answered", async () => {
    const command = "echo Answered >page.txt";
    await send(`PERMIT: ${JSON.stringify({ title: "Edit", rawInput: { command } })}\nRUN: ${command}`, { mode: "ask" });
    await exitsWithZero();
    assert.equal((await api.get(`/chats/${chat}`)).state, "waiting");
    const card = await latest("permission_requested");
    await api.post(`/chats/${chat}/answers`, { card: card.id, option: "yes" });
    await eventually(async () => (await api.get(`/chats/${chat}`)).state === "idle");
    assert.equal((await latest("turn_ended")).outcome, "done");
    assert.match(JSON.stringify(await api.get(`/chats/${chat}/diff`)), /\+Answered/);
  });
});
