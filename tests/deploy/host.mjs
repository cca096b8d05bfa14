// Runs programs with a scratch HOME, the tests' own engine, and nothing else from the environment.
import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { existsSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";

const { PATH, TOYON_TEST_BINARY, TOYON_TEST_ENGINE } = process.env;
assert.ok(TOYON_TEST_BINARY && TOYON_TEST_ENGINE, "Run these with `make test-deploy`");

export const BINARY = TOYON_TEST_BINARY;
export const ENGINE_SOCKET = TOYON_TEST_ENGINE.replace("unix://", "");
export const OWN_ENV = { ...process.env };
export const HOME = mkdtempSync(join(tmpdir(), "toyon-deploy-"));
process.on("exit", () => rmSync(HOME, { recursive: true, force: true }));

// It reads HOME as it loads.
process.env.HOME = HOME;
export const { eventually, makeRepository } = await import("../browser/arrange.mjs");

export const inSource = (path) => fileURLToPath(new URL(`../../${path}`, import.meta.url));

/** Returns what it printed, and throws if it fails. */
export async function run(program, args, { input, env, cwd = HOME, timeout = 600_000 } = {}) {
  const base = { PATH, HOME, DOCKER_HOST: TOYON_TEST_ENGINE, DOCKER_BUILDKIT: "0" };
  const options = { env: { ...base, ...env }, cwd, timeout, maxBuffer: Infinity };
  const running = promisify(execFile)(program, args, options);
  running.child.stdin.end(input);
  try {
    return (await running).stdout.trim();
  } catch (error) {
    throw new Error(`${error.message}${error.stdout?.slice(-3000)}`, { cause: error.code });
  }
}

/** Runs a script of this folder in Chromium, from a sign-in link. */
export function browse(script, link, env) {
  const names = ["chromium-headless-shell", "chromium", "google-chrome"];
  const chromium = names.flatMap((name) => PATH.split(":").map((folder) => join(folder, name))).find(existsSync);
  return run("node", [inSource(`tests/deploy/${script}`), chromium, link], { env });
}

/** Returns the body, and throws if the status is an error. */
export const curl = (...args) => run("curl", ["--silent", "--show-error", "--fail-with-body", ...args]);

/** A client of the API at `origin`. `options` are curl's. */
export function client(origin, token, options = []) {
  const text = (path, ...more) => curl(...options, "--oauth2-bearer", token, ...more, `${origin}/api/v1${path}`);
  const get = async (path) => JSON.parse(await text(path));
  const post = async (path, body) => JSON.parse(await text(path, "--json", JSON.stringify(body)));
  async function events(chat, type) {
    const lines = (await text(`/chats/${chat}/events?follow=false`)).matchAll(/^data: ?(.*)$/gm);
    return [...lines].map(([, json]) => JSON.parse(json)).filter((event) => event.type === type);
  }
  return { get, post, events };
}
