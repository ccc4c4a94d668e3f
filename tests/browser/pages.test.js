// Every page of the site. Opening one also checks its console and its requests.
import assert from "node:assert/strict";
import { test } from "node:test";

import { open } from "./support/browser.js";
import { WALKTHROUGH, overflow, settle } from "./support/reader.js";
import { buildSite } from "./support/site.js";

const site = await buildSite();

for (const [place, width] of [
  ["disk", 320],
  ["served", 360],
  ["served", 1100],
]) {
  test(`every page loads cleanly and fits ${width} px (${place})`, async (t) => {
    assert.ok(site.pages.includes(WALKTHROUGH));
    const page = await open(t, `${site[place]}index.html`, { viewport: { width, height: 740 } });
    const tooWide = [];
    for (const file of site.pages) {
      await page.goto(site[place] + file);
      await page.locator("details").evaluateAll((all) => all.forEach((one) => (one.open = true)));
      await settle(page);
      const pixels = await overflow(page);
      if (pixels > 0) tooWide.push(`${file} by ${pixels} px`);
    }
    assert.deepEqual(tooWide, []);
  });
}
