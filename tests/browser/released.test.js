// A site with copies of the templates and style sheets from before there were lead pictures.
import assert from "node:assert/strict";
import { appendFileSync, cpSync, readdirSync } from "node:fs";
import path from "node:path";
import { test } from "node:test";

import { NARROW, WIDE, open } from "./support/browser.js";
import { findBadText } from "./support/inspect.js";
import { assertInSight, assertStep, overflow, press } from "./support/reader.js";
import { buildSite, scratch, stepmark } from "./support/site.js";

const RELEASED = path.join(import.meta.dirname, "released");
const files = readdirSync(RELEASED, { recursive: true }).filter((name) => path.extname(name));

async function siteWith(own) {
  const folder = scratch();
  stepmark("init", folder);
  appendFileSync(`${folder}/stepmark.toml`, "\nsocial-cards = false\ndownloads = false");
  own.forEach((name) =>
    cpSync(path.join(RELEASED, name), path.join(folder, name), { recursive: true }),
  );
  return (await buildSite(folder)).served;
}

/** The current step has a diagram in sight, and every callout and record has its colour. */
async function assertReadable(page) {
  assert.ok(await page.locator(".current .diagram:visible").count());
  const blank = await page.$$eval(".callout > .body", (bodies) =>
    bodies.filter((body) => getComputedStyle(body).fill === "none"),
  );
  assert.equal(blank.length, 0);
  assert.deepEqual(await page.evaluate(findBadText), []);
  assert.equal(await overflow(page), 0);
}

for (const own of [
  ...files.map((file) => [file]),
  ["templates"],
  ["static"],
  ["templates", "static"],
]) {
  test(`with its own ${own.join(" and ")}, a site reads and steps`, async (t) => {
    const root = await siteWith(own);
    const page = await open(t, `${root}index.html`, { reducedMotion: "reduce" });
    for (const viewport of [WIDE, NARROW]) {
      for (const [section, size] of [
        ["scenarios", viewport],
        ["embed", { width: Math.min(viewport.width, 720), height: 520 }],
      ]) {
        await page.setViewportSize(size);
        await page.goto(`${root}${section}/lost-order/index.html`);
        await press(page, "Next step");
        await assertStep(page, 2);
        await assertReadable(page);
        for (const part of [".controls", "[data-step].current h2"]) await assertInSight(page, part);
        const other = page.locator(":is(.state.current, .toolbar) [aria-pressed=false]:visible");
        if (!(await other.count())) continue;
        const name = await other.first().getAttribute("data-show");
        await other.first().click();
        assert.ok(await page.isVisible(`.current > .pictures > [data-picture=${name}]`));
      }
    }
  });
}
