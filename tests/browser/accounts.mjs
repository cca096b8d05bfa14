// What the flows about accounts and comparing share.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync, writeFileSync } from "node:fs";
import { createInterface } from "node:readline";
import { fileURLToPath } from "node:url";

/** Adds copies of the scripted agent, each with its own id and fields. */
export function addAgents(copies) {
  const path = `${process.env.HOME}/.toyon/agents.json`;
  const agents = JSON.parse(readFileSync(path, "utf8"));
  for (const [id, fields] of Object.entries(copies)) agents[id] = { ...agents.scripted, ...fields };
  writeFileSync(path, JSON.stringify(agents));
}

/** Starts a server of tests/support for as long as the flow runs, and returns its URL. */
export async function startStandIn(name, ...args) {
  const script = fileURLToPath(new URL(`../support/${name}.mjs`, import.meta.url));
  const child = spawn(process.execPath, [script, ...args], { stdio: ["ignore", "pipe", "inherit"] });
  process.on("exit", () => child.kill());
  return (await once(createInterface({ input: child.stdout }), "line"))[0];
}
