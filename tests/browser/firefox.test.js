// The main things that readers do, on pages and in embeds, once more in Firefox.
import assert from "node:assert/strict";
import { test } from "node:test";
import { setTimeout as pause } from "node:timers/promises";

import { open } from "./support/firefox.js";
import * as inspect from "./support/inspect.js";
import { WALKTHROUGH, scrollToElement, settle, shade } from "./support/reader.js";
import { listen } from "./support/server.js";
import { buildSite } from "./support/site.js";

const WIDE = { width: 1280, height: 800 };
const NARROW = { width: 360, height: 740 };
const site = await buildSite();
const address = site.served + WALKTHROUGH;
let post = "";
const blog = await listen((_, response) => {
  response.writeHead(200, { "Content-Type": "text/html; charset=utf-8" });
  response.end(post);
});

const textOf = (page, selector) => page.$eval(selector, (element) => element.textContent);
const hrefOf = (page, selector) => page.$eval(selector, (link) => link.href);

/** Asserts that a step is the current one, with its heading in sight and its diagram drawn. */
async function assertAt(page, number) {
  await page.waitForSelector(`[data-step][data-at="${number}"].current`);
  await settle(page);
  const seen = await page.evaluate((number) => {
    const { top, bottom } = document
      .querySelector("[data-step].current h2")
      .getBoundingClientRect();
    const diagrams = document.querySelectorAll(`[data-at="${number}"] .diagram`);
    return {
      counter: document.querySelector("[data-counter]").textContent,
      isInSight: top > -1 && bottom < innerHeight + 1,
      isDrawn: [...diagrams].some((diagram) => diagram.getBoundingClientRect().height > 0),
      overflow: document.documentElement.scrollWidth - document.documentElement.clientWidth,
    };
  }, number);
  const counter = `step ${number} of 6`;
  assert.deepEqual(seen, { counter, isInSight: true, isDrawn: true, overflow: 0 });
}

// The pages' policy forbids the `eval` that `waitForFunction` needs.
async function until(page, isSo, ...values) {
  for (let frames = 0; !(await page.evaluate(isSo, ...values)); frames++) {
    assert.ok(frames < 600, `it never holds that ${isSo} (${values})`);
    await settle(page);
  }
}

const untilFragment = (page, hash) => until(page, (hash) => location.hash === hash, hash);

/** Firefox keeps a page that was left, and Puppeteer would wait for it to load again. */
async function goBack(page) {
  await page.evaluate(() => void setTimeout(() => history.back()));
  for (let tries = 0; tries < 600; tries++) {
    if (await page.$(".player").catch(() => null)) return;
    await pause(50);
  }
  assert.fail("Back does not lead to the walkthrough");
}

async function leave(page, act) {
  await Promise.all([page.waitForNavigation(), act()]);
}

for (const [place, viewport] of [
  ["served", WIDE],
  ["disk", NARROW],
]) {
  const where = `${place}, ${viewport.width} px`;

  test(`a link, buttons and keys step through a walkthrough (${where})`, async (t) => {
    const page = await open(t, `${site[place]}${WALKTHROUGH}#step-2`, viewport);
    await assertAt(page, 2);
    await page.click("[data-next]");
    await assertAt(page, 3);
    await page.keyboard.press("ArrowRight");
    await assertAt(page, 4);
    await untilFragment(page, "#replicated");
    await until(page, () => document.getAnimations().every((one) => one.playState !== "running"));
    assert.deepEqual(await page.evaluate(inspect.findBadText), []);
    await page.click("[data-play]");
    await assertAt(page, 5);
  });

  test(`the address follows the scroll, and a reload and Back keep the step (${where})`, async (t) => {
    const page = await open(t, `${site[place]}${WALKTHROUGH}#first-record`, viewport);
    await scrollToElement(page, "#replicated");
    await untilFragment(page, "#replicated");
    await page.reload();
    await assertAt(page, 4);
    await page.goto(`${site[place]}index.html`);
    await goBack(page);
    await assertAt(page, 4);
  });

  test(`search forgives a slip, and leads to the step (${where})`, async (t) => {
    const page = await open(t, `${site[place]}index.html`, viewport);
    await page.type("#sm-search", "commit makrer on the leader alone");
    await until(page, () => document.querySelector(".results li") !== null);
    assert.match(await textOf(page, ".results [role=status]"), /“marker” instead of “makrer”/);
    await leave(page, () => page.click(`.results a[href="${WALKTHROUGH}#commit"]`));
    await assertAt(page, 5);
  });
}

test("the reader's theme lasts", async (t) => {
  const page = await open(t, address, WIDE);
  assert.equal(await shade(page, "backgroundColor"), "light");
  await page.click("[data-theme]");
  await page.goto(`${site.served}index.html`);
  assert.equal(await shade(page, "backgroundColor"), "dark");
});

test("the builder keeps its choices through a preview", async (t) => {
  const page = await open(t, address, WIDE);
  await page.select(".choices [name=step]", "4. The followers catch up");
  await page.select(".choices [name=theme]", "dark");
  const snippet = await textOf(page, "#sm-snippet");
  await leave(page, () => page.click("[data-preview]"));
  await assertAt(page, 4);
  await goBack(page);
  assert.equal(await page.$eval(".choices [name=theme]", (menu) => menu.value), "dark");
  assert.equal(await textOf(page, "#sm-snippet"), snippet);
});

for (const [kind, width] of [
  ["frame", 320],
  ["fitted", 720],
]) {
  test(`a pasted snippet plays on another origin (${kind}, ${width} px)`, async (t) => {
    const page = await open(t, address, WIDE);
    for (const [name, value] of Object.entries({ theme: "dark", kind })) {
      await page.select(`.choices [name=${name}]`, value);
    }
    post = `<!doctype html><title>Post</title>
      <div style="width: ${width}px; margin-bottom: 2000px">${await textOf(page, "#sm-snippet")}</div>`;
    await page.goto(blog);
    const frame = await page.waitForFrame((one) => one.url().includes("/embed/"));
    await assertAt(frame, 1);
    assert.equal(await shade(frame, "backgroundColor"), "dark");
    for (let number = 2; number <= 4; number++) {
      await frame.click("[data-next]");
      await until(
        frame,
        () => innerHeight === Math.ceil(document.body.getBoundingClientRect().height),
      );
      await assertAt(frame, number);
    }
    assert.equal((await frame.evaluate(() => innerHeight)) === 520, kind === "frame");
    assert.equal(await hrefOf(frame, "[data-full]"), `${address}#replicated`);
    assert.deepEqual(await page.evaluate(() => [scrollY, location.hash]), [0, ""]);
  });
}
