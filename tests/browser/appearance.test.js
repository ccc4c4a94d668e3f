// Themes, motion and print.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { appendFileSync } from "node:fs";
import { test } from "node:test";

import { open } from "./support/browser.js";
import { WALKTHROUGH, assertStep, press, shade, visibleSteps } from "./support/reader.js";
import { buildSite, scratch, stepmark } from "./support/site.js";

const site = await buildSite();
const address = site.served + WALKTHROUGH;

test("the theme follows the system until the reader chooses, and the choice lasts", async (t) => {
  const page = await open(t, address, { colorScheme: "dark" });
  assert.equal(await shade(page, "backgroundColor"), "dark");
  await press(page, "Dark theme");
  await page.goto(`${site.served}index.html`);
  assert.equal(await shade(page, "backgroundColor"), "light");
  assert.equal(await page.getAttribute("[data-theme]", "aria-pressed"), "false");
});

test("where storage throws, the theme and the steps still work", async (t) => {
  const page = await open(t, address);
  await page.addInitScript(() =>
    Object.defineProperty(window, "localStorage", {
      get() {
        throw new DOMException("denied", "SecurityError");
      },
    }),
  );
  await page.reload();
  await press(page, "Dark theme");
  assert.equal(await shade(page, "backgroundColor"), "dark");
  await press(page, "Next step");
  await assertStep(page, 2);
});

test("a browser without light-dark() gets the light colours, a site's own too", async (t) => {
  const folder = scratch();
  stepmark("init", folder);
  const own = '[colours]\nnow = ["#a0f", "#fff"]\nink = "#123"';
  appendFileSync(`${folder}/stepmark.toml`, `\nsocial-cards = false\n${own}`);
  const { served } = await buildSite(folder);
  const colours = (page) =>
    page.$$eval("body, .diagram *", (elements) =>
      elements
        .map((one) => getComputedStyle(one))
        .map((style) => style.fill + style.stroke + style.background),
    );
  for (const file of [
    "scenarios/lost-order/index.html",
    "embed/lost-order/index.html?theme=dark",
  ]) {
    const light = await colours(await open(t, served + file.split("?")[0]));
    const page = await open(t, served + file, { colorScheme: "dark" });
    await page.route("**/*.css", async (route) => {
      const response = await route.fetch();
      const body = (await response.text()).replaceAll("light-dark(", "unheard-of(");
      await route.fulfill({ response, body });
    });
    await page.reload();
    assert.deepEqual(await colours(page), light);
    assert.equal(await page.$eval("html", (root) => getComputedStyle(root).colorScheme), "light");
    assert.equal(await page.isVisible("[data-theme]"), false);
  }
});

/** Steps on, and gives how each flag or record that moves starts out. */
function moves(page) {
  return page.evaluate(async () => {
    document.querySelector(":is(.state.current, .toolbar) [data-show=log]").click();
    document.querySelector("[data-next]").click();
    await Promise.resolve();
    return document.getAnimations().map(({ effect }) => ({
      name: effect.target.dataset.flag ?? (effect.target.dataset.record ? "record" : ""),
      ...effect.getKeyframes()[0],
    }));
  });
}

for (const page of [`${WALKTHROUGH}#ordinary-record`, "embed/open-transaction/index.html?step=3"]) {
  test(`flags slide and copies leave the leader (${page})`, async (t) => {
    const moved = await moves(await open(t, site.served + page));
    const starts = (name) =>
      moved.filter((move) => move.name.includes(name)).map((move) => move.transform);
    assert.ok(
      starts("hw").some((start) => /^translate\(-\d/.test(start)),
      "the HW moves right",
    );
    assert.ok(
      starts("record").some((start) => /, -\d/.test(start)),
      "a record moves down",
    );
  });

  test(`nothing moves for a reader who asks for that (${page})`, async (t) => {
    assert.deepEqual(
      await moves(await open(t, site.served + page, { reducedMotion: "reduce" })),
      [],
    );
  });
}

test("print is light, has every step, and keeps each diagram on one sheet", async (t) => {
  const page = await open(t, `${address}#ordinary-record`, { colorScheme: "light" });
  await press(page, "Dark theme");
  const pdf = await page.pdf({ format: "A4", margin: { top: "2cm", bottom: "2cm" } });
  const sheets = String(execFileSync("pdftotext", ["-layout", "-", "-"], { input: pdf })).split(
    "\f",
  );
  const count = (text, pattern) => text.match(pattern)?.length ?? 0;
  // A step's heading, its picture and what stands beneath that.
  const rows = sheets.map((sheet) =>
    [/t\+[\d.]+s$/gm, /THECLUSTERKNOWS/g].map((row) => count(sheet.replaceAll(" ", ""), row)),
  );
  const drawn = rows.filter(([, bottom]) => bottom);
  assert.equal(
    drawn.reduce((sum, [, bottom]) => sum + bottom, 0),
    6,
  );
  for (const [top, bottom] of drawn) assert.ok(top >= bottom, `${rows}`);

  await page.evaluate(() => dispatchEvent(new Event("beforeprint")));
  await page.emulateMedia({ media: "print" });
  assert.equal(await shade(page, "backgroundColor"), "light");
  assert.deepEqual(await visibleSteps(page, ".state"), [1, 2, 3, 4, 5, 6]);
  assert.equal(await page.locator("button:visible, select:visible").count(), 0);
});

test("a held key changes the address seldom, and a refusal stops nothing", async (t) => {
  const page = await open(t, address);
  await page.evaluate(() => {
    window.changes = 0;
    history.replaceState = () => {
      window.changes++;
      throw new DOMException("too often", "SecurityError");
    };
    for (let times = 0; times < 200; times++) {
      document.dispatchEvent(new KeyboardEvent("keydown", { key: "ArrowRight", repeat: true }));
    }
  });
  await page.waitForFunction(() => window.changes);
  assert.equal(await page.evaluate(() => window.changes), 1);
  await assertStep(page, 6);
});
