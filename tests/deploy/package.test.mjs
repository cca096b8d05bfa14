// What scripts/dist makes, on a Debian that has never seen the source.
import assert from "node:assert/strict";
import { createHash } from "node:crypto";
import { readFileSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { before, test } from "node:test";
import { MAY_MOUNT, cleanAround, docker, inside, remove } from "./engine.mjs";
import { BINARY, HOME, eventually, inSource, run } from "./host.mjs";
import { AGENTS, EDIT, holdTurn, makeSite, startChat } from "./scene.mjs";

const DIST = join(HOME, "dist");
const [INSTALLER, MACHINE, IMAGE] = ["toyon-test-installer", "toyon-test-machine", "toyon-test/installed"];

// systemd gets a tree of cgroups with nobody else in it, and /proc/sys stays read-only but for the limit that
// bubblewrap sets in its own namespace. A sandbox can mount its /proc only where one is visible whole, hence /mnt.
const BOOT = `
  mount -t proc proc /mnt
  mount --bind /mnt/sys/user /proc/sys/user
  umount --recursive /sys/fs/cgroup
  mount -t cgroup2 none /sys/fs/cgroup
  if grep -qx 0 /sys/fs/cgroup/cgroup.procs; then exit 1; fi
  exec /usr/lib/systemd/systemd`;

// Compressing a debug build would take minutes.
const env = { DPKG_DEB_COMPRESSOR_TYPE: "none", TOYON_TOOLS: join(HOME, "tools") };
before(() => run(inSource("scripts/dist"), [BINARY, DIST], { env }));

test("release.json leads to a tarball with the program, completions and man pages", async () => {
  const { version, files } = JSON.parse(readFileSync(join(DIST, "release.json")));
  const { url, sha256 } = files[`${await run("uname", ["-m"])}-linux`];
  assert.equal(
    createHash("sha256")
      .update(readFileSync(join(DIST, url)))
      .digest("hex"),
    sha256,
  );
  await run("tar", ["-xf", join(DIST, url)]);
  const top = join(HOME, url.replace(".tar.gz", ""));
  assert.deepEqual(readdirSync(top).toSorted(), ["LICENSE", "README.md", "bin", "share"]);
  assert.equal(await run(join(top, "bin/toyon"), ["--version"]), `toyon ${version}`);
  const shared = [
    "bash-completion/completions/toyon",
    "zsh/site-functions/_toyon",
    "fish/vendor_completions.d/toyon.fish",
  ];
  for (const path of [...shared, "man/man1/toyon.1"])
    assert.match(readFileSync(join(top, "share", path), "utf8"), /land/);
});

test("the .deb", async (t) => {
  await cleanAround(t, async () => {
    await remove({ containers: [INSTALLER, MACHINE] });
    await docker("image", "rm", "--force", IMAGE);
  });
  // Only apt gets the host's network, and only what the package cannot do without, then a front for it.
  const install =
    "apt-get update && DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends /dist/*.deb caddy curl";
  const installer = ["--name", INSTALLER, "--network", "host", "--volume", `${DIST}:/dist:ro`];
  await docker("run", ...installer, "toyon-test/systemd", "sh", "-c", install);
  await docker("commit", INSTALLER, IMAGE);
  const machine = ["--name", MACHINE, "--network", "none", "--cgroupns", "private", "--env", "container=docker"];
  await docker("run", "--detach", ...machine, "--tmpfs", "/run", ...MAY_MOUNT, IMAGE, "sh", "-ec", BOOT);

  const { sh, toyon } = inside(MACHINE);
  await eventually(() => sh("systemctl is-active multi-user.target").catch(() => false));
  const site = makeSite("site");
  await docker("cp", site, `${MACHINE}:/root`);
  await sh("chown -R root: /root/site; mkdir /root/.toyon; cat >/root/.toyon/agents.json", AGENTS);
  const sandboxes = async () => Number(await sh("cat /proc/[0-9]*/comm 2>/dev/null | grep -cx bwrap || true"));
  const serverId = () => sh("systemctl show --value --property MainPID toyon");

  await t.test("has a man page and completions", async () => {
    assert.match(await sh("man toyon land"), /^NAME\n +toyon-land/m);
    const complete = `. /usr/share/bash-completion/completions/toyon
      COMP_WORDS=(toyon lan) COMP_CWORD=1; _toyon toyon lan toyon; echo "\${COMPREPLY[@]}"`;
    assert.equal(await sh("bash", complete), "land");
    assert.equal(await sh("dpkg --verify toyon"), "");
  });

  let chat;
  await t.test("adds a project, chats and lands", async () => {
    await toyon("/root/site", "--json");
    chat = await startChat(toyon, EDIT, "--wait");
    await toyon("land", chat, "--message", "Change the page");
    assert.equal(await sh("cd /root/site; git log -1 --format=%s; cat page.txt"), "Change the page\nAfter");
  });

  await t.test("runs under systemd, where a turn survives a restart", async () => {
    await toyon("service", "install");
    assert.equal(await sh("systemctl is-enabled toyon; systemctl is-active toyon"), "enabled\nactive");
    const [release, first] = [await holdTurn(toyon), await serverId()];
    await sh("systemctl restart toyon");
    await toyon("start");
    assert.notEqual(await serverId(), first);
    await release();
    assert.match(await toyon("logs"), /Toyon .* is at/);
  });

  await t.test("saves the chats and removes the workers when systemd stops it", async () => {
    await toyon("exec", chat, "--", "sh", "-c", "echo Unlanded >page.txt");
    assert.notEqual(await sandboxes(), 0);
    await sh("systemctl stop toyon");
    assert.equal(await sandboxes(), 0);
    assert.equal(await sh("systemctl show --value --property Result toyon"), "success");
    await toyon("start");
    assert.equal(await sh("systemctl is-active toyon"), "active");
    assert.match(await toyon("chat", "diff", chat), /^\+Unlanded$/m);
  });

  await t.test("sets the system's Caddy up, and takes that down again", async () => {
    const health = (name) => sh(`curl -fsSk https://${name}/__toyon/page.js -o /dev/null -w '%{http_code}' || true`);
    assert.match(await toyon("remote", "toyon.localhost"), /https:\/\/toyon\.localhost\/#code=/);
    await eventually(async () => (await health("toyon.localhost")) === "200");
    const { preview_url } = JSON.parse(await toyon("chat", "show", chat, "--json"));
    assert.equal(await health(new URL(preview_url).host), "200");
    await toyon("remote", "off");
    assert.equal(await health("toyon.localhost"), "000");
    assert.equal(await sh("systemctl is-active caddy toyon"), "active\nactive");
  });

  await t.test("runs as a user's own unit", async () => {
    const uid = await sh("useradd --create-home dev; loginctl enable-linger dev; id -u dev");
    await sh(`systemctl start user@${uid}`);
    const dev = inside(MACHINE, "--user=dev", `--env=XDG_RUNTIME_DIR=/run/user/${uid}`, "--env=TOYON_PORT=5151");
    await dev.sh("mkdir ~/.toyon; cat >~/.toyon/agents.json", AGENTS);
    await dev.toyon("service", "install");
    await docker("cp", site, `${MACHINE}:/home/dev`);
    await sh("chown -R dev: /home/dev/site");
    await dev.toyon("project", "add", "/home/dev/site");
    const release = await holdTurn(dev.toyon);
    await dev.toyon("restart");
    assert.equal(await dev.sh("systemctl --user is-active toyon"), "active");
    await release();
    await dev.toyon("service", "remove");
    assert.equal(await dev.sh("find ~/.config -name toyon.service"), "");
  });

  await t.test("uninstalls, and keeps the project", async () => {
    await toyon("uninstall", "--yes");
    assert.deepEqual([await sandboxes(), await serverId()], [0, "0"]);
    assert.equal(await sh("find /etc/systemd /root -maxdepth 3 -name toyon.service -o -name toyon.db"), "");
    assert.equal(await sh("git -C /root/site show main:page.txt"), "After");
    await sh("apt-get purge -y toyon; test ! -e /usr/bin/toyon");
  });
});
