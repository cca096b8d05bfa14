// Images and containers.
import { copyFileSync, mkdtempSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { BINARY, HOME, eventually, inSource, run } from "./host.mjs";

/** Made by scripts/with-deploy-images and scripts/with-components, in place of the default ones. */
export const BASE = "toyon-test/trixie-node";
export const WORKER_BASE = "toyon-test/node";

/** What the server needs to make mounts, and bubblewrap to make namespaces, in a container. */
export const MAY_MOUNT = [
  "--cap-add=SYS_ADMIN",
  "--security-opt=seccomp=unconfined",
  "--security-opt=apparmor=unconfined",
];
/** The kernel lets a sandbox mount its /proc only where one is visible whole. */
export const MAY_SANDBOX = [...MAY_MOUNT, "--security-opt=systempaths=unconfined"];

export const docker = (...args) => run("docker", args);
export const inspect = async (name) => JSON.parse(await docker("container", "inspect", name))[0];
export const pairs = (flag, values) => Object.entries(values).flatMap(([name, value]) => [flag, `${name}=${value}`]);

/** The ids of every server's workers, running or not. */
export const workers = async () => (await docker("ps", "-aq", "--filter", "label=toyon.worker")).match(/\S+/g) ?? [];

export const untilHealthy = (name) => eventually(async () => (await inspect(name)).State.Health.Status === "healthy");

/** On the host's network, since the tests' engine gives containers no way out. */
export async function build(tag, folder, args, options) {
  const flags = ["--force-rm", "--network", "host", "--tag", tag, ...pairs("--build-arg", { BASE, ...args })];
  await run("docker", ["build", ...flags, folder], options);
  // Each earlier binary leaves an image behind.
  await docker("image", "prune", "--force");
  return tag;
}

/** The Dockerfile's last stage around the binary under test, as an installed Toyon builds it. */
export function buildLastStage(tag, args) {
  const [head, ...stages] = readFileSync(inSource("Dockerfile"), "utf8").split(/^(?=FROM )/m);
  const folder = mkdtempSync(join(HOME, "image-"));
  writeFileSync(join(folder, "Dockerfile"), head + stages.at(-1).replace("COPY --from=build /toyon", "COPY toyon"));
  copyFileSync(BINARY, join(folder, "toyon"));
  return build(tag, folder, args);
}

/** Runs things in a container. `flags` are those of `docker exec`. */
export function inside(name, ...flags) {
  const sh = (script, input) => run("docker", ["exec", "-i", ...flags, name, "sh", "-ec", script], { input });
  const toyon = (...args) => docker("exec", ...flags, name, "toyon", ...args);
  return { sh, toyon };
}

/** Runs `cleanUp` when the test ends, and first too, for what an interrupted run left. */
export async function cleanAround(test, cleanUp) {
  await cleanUp();
  test.after(cleanUp);
}

/** Removes what there is of these, and any workers. */
export async function remove({ containers = [], volumes = [], networks = [] }) {
  const all = [...containers, ...(await workers())];
  if (all.length > 0) await docker("rm", "--force", "--volumes", ...all);
  if (volumes.length > 0) await docker("volume", "rm", "--force", ...volumes);
  if (networks.length > 0) await docker("network", "rm", ...networks).catch(() => {});
}
