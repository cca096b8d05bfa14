import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { before, test } from "node:test";
import { WORKER_BASE, buildLastStage, cleanAround, docker, inside, inspect, remove, workers } from "./engine.mjs";
import { ENGINE_SOCKET, HOME, browse, client, curl, inSource, run } from "./host.mjs";
import { EDIT, furnish, makeSite, makeViteApp, startChat } from "./scene.mjs";

const SERVER = "toyon-toyon-1";
const DOMAIN = "toyon.localhost:15543";
const ENV = {
  TOYON_IMAGE: "toyon-test/server",
  TOYON_CADDY_IMAGE: "toyon-test/caddy",
  TOYON_WORKER_BASE_IMAGE: WORKER_BASE,
  TOYON_ENGINE_SOCKET: ENGINE_SOCKET,
  TOYON_HOST_PORTS: "15500-15520",
  TOYON_HTTP_PORT: "15580",
  TOYON_HTTPS_PORT: "15543",
};
const { sh, toyon } = inside(SERVER);

/** Returns the command `docker compose`, which does not read a developer's own deploy/.env. */
async function stack(t, env, flags = []) {
  const files = ["--file", inSource("deploy/compose.yaml"), "--env-file", "/dev/null"];
  const compose = (...args) => run("docker-compose", [...files, ...flags, ...args], { env: { ...ENV, ...env } });
  await cleanAround(t, async () => {
    await compose("down", "--volumes");
    await remove({});
  });
  await compose("up", "--wait");
  return compose;
}

const token = async () => JSON.parse(await sh("cat /data/server.json")).token;

before(() => buildLastStage(ENV.TOYON_IMAGE));

test("Compose alone serves on loopback, from one volume", async (t) => {
  await stack(t, { ANTHROPIC_API_KEY: "sk-made-up" });
  const { Mounts, NetworkSettings } = await inspect(SERVER);
  const addresses = Object.values(NetworkSettings.Ports).flatMap((bound) => bound.map(({ HostIp }) => HostIp));
  assert.deepEqual([...new Set(addresses)], ["127.0.0.1"]);
  assert.deepEqual(
    Mounts.flatMap(({ Name }) => Name ?? []),
    ["toyon_data"],
  );
  assert.equal(await sh('echo "$ANTHROPIC_API_KEY ${OPENAI_API_KEY-unset}"'), "sk-made-up unset");

  await furnish(SERVER, makeSite("site"));
  const chat = await startChat(toyon, EDIT, "--wait");
  // The ports that it has by default, which may be taken on this machine.
  const moved = ["--connect-to", ":4141:127.0.0.1:15500", "--connect-to", ":4142:127.0.0.1:15501"];
  for (const [host, preview] of [
    ["toyon.localhost", `${chat}.toyon.localhost:4141`],
    ["localhost", "localhost:4142"],
  ]) {
    const { preview_url } = await client(`http://${host}:4141`, await token(), moved).get(`/chats/${chat}?framed=true`);
    assert.equal(new URL(preview_url).host, preview);
    assert.match(await curl(...moved, "--location", "--cookie", "", preview_url), /<h1>After/);
  }
});

test("behind Caddy, a phone signs in, chats, sees hot reload and lands", async (t) => {
  const compose = await stack(t, { TOYON_DOMAIN: DOMAIN }, ["--profile", "caddy"]);
  await furnish(SERVER, await makeViteApp("counter"));
  const link = JSON.parse(await toyon("start", "--json")).sign_in_url;
  assert.equal(new URL(link).origin, `https://${DOMAIN}`);
  await browse("phone.mjs", link);
  assert.equal(await sh("git -C /data/counter log -1 --format=%s"), "Change the heading");
  assert.match(await sh("git -C /data/counter show main:src/App.jsx"), /<h1>After<\/h1>/);

  const authority = join(HOME, "caddy.crt");
  writeFileSync(authority, await inside("toyon-caddy-1").sh("cat /data/caddy/pki/authorities/local/root.crt"));
  const trusting = ["--cacert", authority];
  const api = async () => client(`https://${DOMAIN}`, await token(), trusting);
  const [{ id: chat }] = await (await api()).get("/chats");

  await t.test("only the pool's names get certificates", async () => {
    const { preview_url } = await (await api()).get(`/chats/${chat}`);
    assert.match(preview_url, /^https:\/\/p\d+\.toyon\.localhost:15543\//);
    assert.match(await curl(...trusting, "--location", "--cookie", "", preview_url), /src\/main\.jsx/);
    await assert.rejects(curl(...trusting, `https://p21.${DOMAIN}`), /curl: \(35\)/);
  });

  await t.test("its worker is a container beside it", async () => {
    const ids = await docker("ps", "--quiet", "--filter", "label=toyon.worker");
    const volume = await docker("volume", "inspect", "--format", "{{.Mountpoint}}", "toyon_data");
    const mounts = (await Promise.all(ids.split("\n").map(inspect))).flatMap(({ Mounts }) => Mounts);
    assert.ok(mounts.some(({ Source }) => Source.startsWith(`${volume}/copies/${chat}`)));
  });

  await t.test("`down` leaves no worker, and `up` has the chat and the certificates", async () => {
    await toyon("send", "--chat", chat, "--wait", "RUN: echo unlanded >notes.txt");
    await compose("down");
    assert.deepEqual(await workers(), []);
    await compose("up", "--wait");
    assert.equal(await toyon("exec", chat, "--", "cat", "notes.txt"), "unlanded");
    assert.equal((await (await api()).events(chat, "landed")).length, 1);
  });
});
