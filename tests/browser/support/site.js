// Builds a site into a temporary folder, and offers it from disk and from a strict server.
import { execFileSync } from "node:child_process";
import { existsSync, mkdtempSync, readdirSync, rmSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import path from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";

import { listen } from "./server.js";

export const ROOT = fileURLToPath(new URL("../../..", import.meta.url));
export const STEPMARK = path.resolve(ROOT, process.env.STEPMARK ?? "target/release/stepmark");
const SUB_PATH = "/team/kafka/";
/** What a site is built for. Each server puts its own address in that place. */
const BASE_URL = `http://site.invalid${SUB_PATH}`;
const POLICY = "default-src 'self'";
const PLAYGROUND_POLICY = `${POLICY}; script-src 'self' 'wasm-unsafe-eval'; worker-src blob:`;
const TYPES = {
  ".css": "text/css",
  ".html": "text/html",
  ".js": "text/javascript",
  ".json": "application/json",
  ".png": "image/png",
  ".svg": "image/svg+xml",
};

const folders = [];
process.on("exit", () => folders.forEach((folder) => rmSync(folder, { recursive: true })));

/** A folder that lasts as long as the test file. */
export function scratch() {
  folders.push(mkdtempSync(path.join(tmpdir(), "stepmark-")));
  return folders.at(-1);
}

export function stepmark(...words) {
  if (!existsSync(STEPMARK)) {
    throw new Error(`${STEPMARK} is missing: run \`cargo build --release\`, or set STEPMARK`);
  }
  return execFileSync(STEPMARK, words, { cwd: ROOT, stdio: "pipe" });
}

function build(folder) {
  const out = scratch();
  stepmark("build", folder, "--out", out, "--base-url", BASE_URL);
  return out;
}

/** The folder of the built library, which STEPMARK_SITE names if it has been built already. */
export function library() {
  return process.env.STEPMARK_SITE ?? build(".");
}

/** The library, or the site in a folder of the checkout. `disk` and `served` are its addresses. */
export async function buildSite(folder) {
  const out = folder ? build(folder) : library();
  const served = (await listen((request, response) => serve(out, request, response))) + SUB_PATH;
  const pages = readdirSync(out, { recursive: true }).filter((file) =>
    /(?<!\.offline)\.html$/.test(file),
  );
  return { disk: `${pathToFileURL(out)}/`, served, pages: pages.sort() };
}

async function serve(out, request, response) {
  const { pathname, searchParams } = new URL(request.url, "http://127.0.0.1");
  const file = path.join(out, decodeURIComponent(pathname.slice(SUB_PATH.length)));
  const isInside = pathname.startsWith(SUB_PATH) && file.startsWith(out + path.sep);
  const body = isInside && (await readFile(file).catch(() => null));
  if (!body) return response.writeHead(404).end();
  response.writeHead(200, {
    "Content-Type": TYPES[path.extname(file)] ?? "application/octet-stream",
    "Content-Security-Policy":
      searchParams.get("policy") ??
      (pathname.includes("/playground/index") ? PLAYGROUND_POLICY : POLICY),
  });
  const own = `http://${request.headers.host}${SUB_PATH}`;
  response.end(body.includes(BASE_URL) ? String(body).replaceAll(BASE_URL, own) : body);
}
