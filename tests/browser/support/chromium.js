// Starts the Chromium that is installed.
import { existsSync } from "node:fs";
import path from "node:path";

import { chromium } from "playwright-core";

function findChromium() {
  const name = process.env.CHROMIUM ?? "chromium";
  const folders = (process.env.PATH ?? "").split(path.delimiter);
  const found = folders.map((folder) => path.resolve(folder, name)).find(existsSync);
  if (!found) throw new Error(`${name} is not on PATH: install Chromium, or set CHROMIUM`);
  return found;
}

export function launch() {
  return chromium.launch({
    executablePath: findChromium(),
    args: ["--disable-gpu", "--disable-quic"],
  });
}
