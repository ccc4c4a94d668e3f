// The Firefox that is installed. Playwright drives only a build of its own, so this is Puppeteer.
import assert from "node:assert/strict";
import { after } from "node:test";

import puppeteer from "puppeteer-core";

import { findProgram } from "./program.js";

const browser = await puppeteer.launch({
  browser: "firefox",
  executablePath: findProgram("FIREFOX", "firefox-esr"),
  timeout: 120_000,
});
after(() => browser.close());

/** Opens an address for the length of a test, which fails on any error in the page. */
export async function open(t, address, viewport) {
  const context = await browser.createBrowserContext();
  const page = await context.newPage();
  const faults = [];
  page.on("pageerror", (error) => faults.push(error.message));
  page.on("console", (message) => message.type() === "error" && faults.push(message.text()));
  t.after(async () => {
    await context.close();
    assert.deepEqual(faults, []);
  });
  await page.setViewport(viewport);
  await page.goto(address);
  return page;
}
