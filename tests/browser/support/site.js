// Builds a site into a temporary folder, and offers it from disk and from a strict server.
import { execFileSync } from "node:child_process";
import { existsSync, mkdtempSync, readdirSync, rmSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import path from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";

import { listen } from "./server.js";

const ROOT = fileURLToPath(new URL("../../..", import.meta.url));
const STEPMARK = path.resolve(ROOT, process.env.STEPMARK ?? "target/release/stepmark");
const SUB_PATH = "/team/kafka/";
const TYPES = {
  ".css": "text/css",
  ".html": "text/html",
  ".js": "text/javascript",
  ".json": "application/json",
  ".svg": "image/svg+xml",
};

/** Builds the site in a folder of the checkout. `disk` and `served` are its two addresses. */
export async function buildSite(folder = ".") {
  if (!existsSync(STEPMARK)) {
    throw new Error(`${STEPMARK} is missing: run \`cargo build --release\`, or set STEPMARK`);
  }
  const out = mkdtempSync(path.join(tmpdir(), "stepmark-"));
  process.on("exit", () => rmSync(out, { recursive: true }));
  const served = (await listen((request, response) => serve(out, request, response))) + SUB_PATH;
  execFileSync(STEPMARK, ["build", path.join(ROOT, folder), "--out", out, "--base-url", served]);
  const pages = readdirSync(out, { recursive: true }).filter((file) => file.endsWith(".html"));
  return { disk: `${pathToFileURL(out)}/`, served, pages: pages.sort() };
}

async function serve(out, request, response) {
  const { pathname } = new URL(request.url, "http://127.0.0.1");
  const file = path.join(out, decodeURIComponent(pathname.slice(SUB_PATH.length)));
  const isInside = pathname.startsWith(SUB_PATH) && file.startsWith(out + path.sep);
  const body = isInside && (await readFile(file).catch(() => null));
  if (!body) return response.writeHead(404).end();
  response.writeHead(200, {
    "Content-Type": TYPES[path.extname(file)] ?? "application/octet-stream",
    "Content-Security-Policy": "default-src 'self'",
  });
  response.end(body);
}
