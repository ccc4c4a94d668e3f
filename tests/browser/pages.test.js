// The narrowest screen, from disk. Opening a page also checks its console and its requests.
import assert from "node:assert/strict";
import { readFileSync, readdirSync } from "node:fs";
import { test } from "node:test";

import axe from "axe-core";
import { Linter } from "eslint";

import { open } from "./support/browser.js";
import { findViolations } from "./support/inspect.js";
import { WALKTHROUGH, overflow, settle } from "./support/reader.js";
import { buildSite } from "./support/site.js";

const site = await buildSite();
// Only a host shows the 404 page.
const files = site.pages.filter(
  (file, index) => file !== "404.html" && (process.env.EVERY_PAGE || index % 19 === 0),
);

test(`${files.length} pages load cleanly from disk and fit 320 px`, async (t) => {
  const page = await open(t, site.disk + WALKTHROUGH, { viewport: { width: 320, height: 740 } });
  const tooWide = [];
  for (const file of files) {
    await page.goto(site.disk + file);
    await page.locator("details").evaluateAll((all) => all.forEach((one) => (one.open = true)));
    await settle(page);
    const pixels = await overflow(page);
    if (pixels > 0) tooWide.push(`${file} by ${pixels} px`);
  }
  assert.deepEqual(tooWide, []);
});

test("all of Markdown is accessible under a strict policy", async (t) => {
  const page = await open(
    t,
    `${(await buildSite("tests/browser/site")).served}markdown/index.html`,
  );
  await page.evaluate(axe.source);
  assert.deepEqual(await page.evaluate(findViolations), []);
  assert.equal(await page.$eval("img", (picture) => picture.naturalWidth), 16);
  assert.equal(
    await page.$eval("td:last-child", (cell) => getComputedStyle(cell).textAlign),
    "right",
  );
  await page.getByRole("link", { name: "Note 1" }).click();
  assert.match(await page.innerText(":target"), /It has emphasis/);
});

test("each script is published with all its code, though without its comments", () => {
  const linter = new Linter();
  const codeIn = (folder) =>
    readdirSync(folder, { recursive: true })
      .filter((name) => /(?<!module|engine|embedded)\.js$/.test(name))
      .map((name) => {
        linter.verify(readFileSync(new URL(name, folder), "utf8"), {});
        return [
          name,
          linter
            .getSourceCode()
            .ast.tokens.map(({ value }) => value)
            .join(" "),
        ];
      });
  const published = codeIn(new URL("js/", site.disk)).join();
  const sources = codeIn(new URL("../../static/js/", import.meta.url));
  assert.ok(sources.length > 20);
  for (const [name, code] of sources) assert.ok(published.includes(code), name);
  assert.doesNotMatch(readFileSync(new URL("js/player.js", site.disk), "utf8"), /^ +\* @param/m);
});
