// Starts the Chromium that is installed.
import { chromium } from "playwright-core";

import { findProgram } from "./program.js";

export function launch() {
  return chromium.launch({
    executablePath: findProgram("CHROMIUM", "chromium"),
    args: ["--disable-gpu", "--disable-quic"],
  });
}
