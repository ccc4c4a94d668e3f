// What a learner and a trainer use: the course, questions, terms, comparisons and slides.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import path from "node:path";
import { test } from "node:test";

import { NARROW, open } from "./support/browser.js";
import { assertInSight, assertStep, follow, press, scrollToElement } from "./support/reader.js";
import { buildSite, scratch } from "./support/site.js";

const site = await buildSite();
/** It asks before its second step, whose id is `slow`. */
const LESSON = "scenarios/copies-on-brokers/index.html";
const isShown = (page, selector) => page.locator(selector).first().isVisible();

test("from the home page, Next leads through the whole course, from disk", async (t) => {
  const page = await open(t, `${site.disk}index.html`, { offline: true, viewport: NARROW });
  await follow(page, "Start here");
  await follow(page, "Begin with lesson 1");
  for (let number = 1; number <= 8; number++) {
    await page.getByRole("link", { name: `Lesson ${number} of 8` }).waitFor();
    assert.equal(await page.locator(".predict").count(), 1);
    assert.doesNotMatch(await page.innerText("main"), /\b(HW|LEO|ISR|read_uncommitted)\b/);
    await follow(page, page.locator(".onward .row"));
  }
});

test("Next stops at a question, and the model marks the answer", async (t) => {
  const page = await open(t, site.served + LESSON);
  await page.keyboard.press("ArrowRight");
  await assertStep(page, 1);
  await assertInSight(page, ".predict:focus");
  await scrollToElement(page, "#hidden");
  await assertStep(page, 1);
  assert.equal(await isShown(page, "#slow .prose"), false);
  for (const key of ["Tab", "Tab", "Enter"]) await page.keyboard.press(key);
  await assertStep(page, 2);
  assert.equal(await page.innerText(".predict .result"), "Not so.");
  assert.match(await page.innerText(".predict button.done"), /Nothing yet/);
  assert.ok(await isShown(page, "#stored .prose"));
});

for (const [way, skip] of Object.entries({
  "its button": (page) => press(page, "Just show me"),
  "a second Next": (page) => press(page, "Next step").then(() => press(page, "Next step")),
  "a tick": (page) => press(page, "Step 2:"),
  "a link": (page) => page.goto(`${page.url()}?again#slow`),
})) {
  test(`${way} skips a question`, async (t) => {
    const page = await open(t, site.served + LESSON);
    await skip(page);
    await assertStep(page, 2);
    assert.deepEqual(
      [await isShown(page, ".predict"), await isShown(page, "#slow .prose")],
      [false, true],
    );
    assert.ok(await isShown(page, ".screen > .current .diagram"));
  });
}

test("paper and a page without scripts ask nothing, and a term is a link there", async (t) => {
  const printed = await open(t, site.served + LESSON);
  await printed.emulateMedia({ media: "print" });
  const plain = await open(t, site.served + LESSON, { javaScriptEnabled: false });
  for (const page of [printed, plain]) {
    assert.deepEqual(
      [await isShown(page, ".predict"), await isShown(page, "#stored .prose")],
      [false, true],
    );
  }
  await plain.click(".term");
  assert.match(plain.url(), /glossary\/index.html#broker$/);
});

test("a term shows its definition on hover, focus and tap", async (t) => {
  const page = await open(t, site.served + LESSON);
  for (const point of ["hover", "focus"]) {
    await page[point](".term");
    assert.match(await page.getByRole("tooltip").innerText(), /A server that stores/);
    await page.keyboard.press("Escape");
    assert.equal(await page.getByRole("tooltip").count(), 0);
  }
  const phone = await open(t, site.served + LESSON, { viewport: NARROW, hasTouch: true });
  await phone.tap(".term >> nth=1");
  await assertInSight(phone, "[role=tooltip]");
  await phone.tap("[role=tooltip] a");
  await phone.waitForURL(/#cluster$/);
});

test("the header's menu opens and closes by keyboard", async (t) => {
  const page = await open(t, `${site.served}index.html`, { viewport: NARROW });
  await page.press(".menu summary", "Enter");
  await assertInSight(page, ".menu > div");
  await page.keyboard.press("Escape");
  assert.equal(await isShown(page, ".menu a"), false);
});

test("one set of controls moves both runs of a comparison", async (t) => {
  const page = await open(t, `${site.disk}scenarios/acks-1-loss/index.html`);
  await follow(page, "Compare");
  assert.match(await page.innerText(".pair-step.shown"), /broken[^]*holds/);
  await page.keyboard.press("ArrowLeft");
  assert.match(await page.innerText(".pair-bar > p"), /Step 4 of 5/);
  assert.equal(await page.locator(".pair .diagram:visible").count(), 2);
});

test("a clicker goes through slides that fill the screen, also in a single file", async (t) => {
  const copy = `${site.disk}scenarios/copies-on-brokers/copies-on-brokers.offline.html`;
  const page = await open(t, copy, { viewport: { width: 1920, height: 1080 }, offline: true });
  await follow(page, "Present");
  await page.locator(".slide.current").waitFor();
  const seen = [];
  for (const key of ["PageDown", " ", "PageDown", "ArrowRight", "PageUp", "End", "Home"]) {
    await page.keyboard.press(key);
    seen.push(await page.getAttribute(".slide.current", "id"));
  }
  assert.deepEqual(seen, [
    "copied",
    "sm-ask-2",
    "sm-ask-2",
    "slow",
    "sm-ask-2",
    "takeaway",
    "sm-title",
  ]);
  assert.equal(await page.locator(".answered").count(), 1);
  await page.keyboard.press("PageDown");
  assert.ok((await page.locator(".current .wide .diagram").boundingBox()).width > 1600);
});

test("printing a path's slides gives one a page", async (t) => {
  const page = await open(t, `${site.disk}first-course/first-course.offline.html`);
  await follow(page, "Present it");
  await page.locator(".slide.current").waitFor();
  const file = path.join(scratch(), "slides.pdf");
  await page.pdf({ path: file, preferCSSPageSize: true });
  const pages = String(execFileSync("pdftotext", [file, "-"]))
    .split("\f")
    .slice(0, -1);
  assert.equal(pages.length, await page.locator(".slide").count());
  assert.ok(pages.every((words) => words.trim()));
});
