// Lints the app and the repository's browser tests, and checks their formatting. With --write, formats them instead.

import { spawnSync } from "node:child_process";
import { globSync } from "node:fs";
import { resolve } from "node:path";

// Absolute, because oxlint refuses paths that contain "..".
const paths = [".", ...globSync("../../{tests,benches,scripts}/**/*.mjs").map((path) => resolve(path))];
const passes = (program, ...flags) => spawnSync(program, [...flags, ...paths], { stdio: "inherit" }).status === 0;
const prettier = (action) => passes("prettier", "--config", ".prettierrc.json", "--log-level", "warn", action);

const results = process.argv.includes("--write")
  ? [prettier("--write")]
  : [passes("oxlint", "--config", ".oxlintrc.json", "--deny-warnings"), prettier("--check")];
process.exitCode = results.every(Boolean) ? 0 : 1;
