// Starts the Chromium that is installed. Its headless shell opens a page in far less time.
import { chromium } from "playwright-core";

import { findProgram } from "./program.js";

export function launch() {
  return chromium.launch({
    executablePath: findProgram("CHROMIUM", "chromium-headless-shell"),
    args: ["--disable-gpu", "--disable-quic"],
  });
}
