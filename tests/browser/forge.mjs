// A public repository on the stand-in for GitHub, and what other people do there.
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import { makeRepository } from "./arrange.mjs";

const SERVER = new URL("../support/forges/server.mjs", import.meta.url).pathname;
export const TOKEN = "made-up-github-token";

/** `control` calls an action of tests/support/forges/controls.mjs. */
export async function hostRepository(name, files) {
  const server = spawn("node", [SERVER, "github", join(process.env.HOME, "forge"), TOKEN]);
  process.on("exit", () => server.kill());
  const origin = String(await once(server.stdout, "data")).trim();
  const repository = `dev/${name}`;
  async function control(action, fields) {
    const request = {
      method: "POST",
      headers: { connection: "close" },
      body: JSON.stringify({ repository, ...fields }),
    };
    const response = await fetch(`${origin}/_controls/${action}`, request);
    if (!response.ok) throw new Error(`${action}: ${await response.text()}`);
    return response.json();
  }
  await control("create", { isPublic: true });
  const cwd = makeRepository(name, { files });
  const url = `${origin.replace("//", `//dev:${TOKEN}@`)}/${repository}.git`;
  const push = (refspec) => execFileSync("git", ["push", "-q", url, refspec], { cwd });
  push("main");
  return { control, push };
}
