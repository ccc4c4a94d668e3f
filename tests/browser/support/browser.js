// One Chromium for each test file. Its pages fail their test on any error or outside request.
import assert from "node:assert/strict";
import { after } from "node:test";

import { launch } from "./chromium.js";

export const WIDE = { width: 1280, height: 800 };
export const NARROW = { width: 360, height: 740 };

const browser = await launch();
after(() => browser.close());

/**
 * Opens an address for the length of a test. `origins` are those that the page may ask besides
 * its own, and `tolerated` matches errors that the test causes; the other options are Playwright's, for a context.
 */
export async function open(t, address, { origins = [], tolerated = /$^/, ...options } = {}) {
  const context = await browser.newContext({ viewport: WIDE, ...options });
  const allowed = [address, ...origins].map((url) => new URL(url).host);
  const faults = [];
  await context.route(
    (url) => !allowed.includes(url.host),
    (route) => {
      faults.push(`request to ${route.request().url()}`);
      return route.abort();
    },
  );
  context.on("weberror", (thrown) => faults.push(thrown.error().message));
  context.on("console", (message) => {
    if (message.type() === "error" && !tolerated.test(message.text()))
      faults.push(`${message.text()} ${message.location().url}`);
  });
  t.after(async () => {
    await context.close();
    assert.deepEqual(faults, []);
  });
  const page = await context.newPage();
  await page.goto(address);
  return page;
}
