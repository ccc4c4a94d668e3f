// Builds the library once, and runs the test files that are named, or else all, against it.
import { spawnSync } from "node:child_process";
import { readdirSync } from "node:fs";
import path from "node:path";

import { library } from "./support/site.js";

const all = readdirSync(import.meta.dirname)
  .filter((name) => name.endsWith(".test.js"))
  .map((name) => path.join(import.meta.dirname, name));
const named = process.argv.slice(2);
const { status } = spawnSync(
  process.execPath,
  ["--test", "--test-concurrency=2", "--test-reporter=spec", ...(named.length ? named : all)],
  { stdio: "inherit", env: { ...process.env, STEPMARK_SITE: library() } },
);
process.exitCode = status ?? 1;
