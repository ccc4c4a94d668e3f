// The switch between pictures, the folded panels, and when a picture is told to move.
import assert from "node:assert/strict";
import { test } from "node:test";

import { NARROW, WIDE, open } from "./support/browser.js";
import { assertInSight, assertStep, press } from "./support/reader.js";
import { buildSite } from "./support/site.js";

const site = await buildSite("tests/browser/site");
/** Its steps lead with the map, the map, the timeline and the log. */
const PAGE = "scenarios/leads/index.html";
const EMBED = "embed/leads/index.html";
const FRAME = { width: 720, height: 520 };
const CURRENT = ":is(.state.current, .toolbar)";

/** The picture in sight, which the switch must name too. */
async function shown(page) {
  const picture = page.locator(".current > .pictures > [data-picture]:visible");
  const name = await picture.getAttribute("data-picture");
  assert.equal(await page.getAttribute(`${CURRENT} [aria-pressed=true]`, "data-show"), name);
  assert.equal(await picture.locator("svg.diagram:visible").count(), 1);
  return name;
}

async function shownAtEachStep(page) {
  const names = [];
  for (const number of [1, 2, 3, 4]) {
    await press(page, `Step ${number}:`);
    names.push(await shown(page));
  }
  return names;
}

const choose = (page, name) => press(page.locator(CURRENT), name);

for (const [file, viewport] of [
  [PAGE, WIDE],
  [PAGE, NARROW],
  [EMBED, FRAME],
]) {
  test(`each step shows its lead until the reader chooses (${file}, ${viewport.width} px)`, async (t) => {
    const page = await open(t, site.disk + file, { viewport });
    assert.deepEqual(await shownAtEachStep(page), ["map", "map", "timeline", "log"]);
    await choose(page, "Timeline");
    assert.deepEqual(await shownAtEachStep(page), Array(4).fill("timeline"));
  });
}

for (const [query, names] of [
  ["log", ["log", "log", "log", "log"]],
  ['"]', ["map", "map", "timeline", "log"]],
]) {
  test(`an embed with ?show=${query} shows ${names}`, async (t) => {
    const page = await open(t, `${site.served}${EMBED}?show=${query}`, { viewport: FRAME });
    assert.deepEqual(await shownAtEachStep(page), names);
  });
}

test("the keyboard works the switch and the fold, and keeps its place from step to step", async (t) => {
  const page = await open(t, site.served + PAGE);
  for (const [control, next] of [
    ["[data-show=log]", 2],
    ["summary", 3],
  ]) {
    await page.press(`.state.current ${control}`, "Space");
    await page.keyboard.press("ArrowRight");
    await assertStep(page, next);
    assert.equal(await page.locator(`.state.current ${control}:focus`).count(), 1);
  }
  assert.equal(await shown(page), "log");
  assert.ok(await page.isVisible(".state.current .changes"));
});

test("in one column, the focus stays where it is when the step changes", async (t) => {
  const page = await open(t, site.served + PAGE, { viewport: NARROW });
  await page.press("#a-send summary:has(b)", "ArrowRight");
  await assertStep(page, 2);
  assert.equal(await page.locator("#a-send summary:focus").count(), 1);
});

for (const viewport of [WIDE, NARROW]) {
  test(`the panels stay unfolded until they are folded (${viewport.width} px)`, async (t) => {
    const page = await open(t, `${site.served}${PAGE}#step-3`, { viewport });
    const [summary, changes] = [".state.current summary", ".state.current .changes"];
    assert.match(await page.innerText(summary), /^Everything else\s+\d+ changes?, .*partitions/);
    assert.equal(await page.isVisible(changes), false);
    await page.click(summary);
    await assertStep(page, 3);
    await assertInSight(page, summary);
    await press(page, "Previous step");
    assert.ok(await page.isVisible(changes));
    await page.click(summary);
    await press(page, "Previous step");
    assert.equal(await page.isVisible(changes), false);
  });
}

test("without scripts and in print, each step has its lead picture and that in words", async (t) => {
  const plain = await open(t, site.served + PAGE, { javaScriptEnabled: false });
  const printed = await open(t, site.served + PAGE);
  assert.equal(await printed.locator(".in-words:visible").count(), 0);
  await choose(printed, "Log");
  await printed.evaluate(() => dispatchEvent(new Event("beforeprint")));
  await printed.emulateMedia({ media: "print" });
  for (const page of [plain, printed]) {
    const names = [];
    for (const picture of await page.locator("[data-picture]:visible").all()) {
      names.push(await picture.getAttribute("data-picture"));
      const label = await picture.locator(".wide > svg").getAttribute("aria-label");
      assert.equal(await picture.locator(".in-words:visible").textContent(), label);
    }
    assert.deepEqual(names, ["map", "map", "timeline", "log"]);
  }
});

/** Clicks controls in one go, and gives each arrival's picture and steps. */
function arrivals(page, ...controls) {
  return page.evaluate(async (controls) => {
    const told = [];
    const stepOf = (svg) => svg.closest("[data-at]").dataset.at;
    const listen = ({ detail: { name, svg, before } }) => {
      const isAlike = [svg, before].every((one) => one.closest(`[data-picture=${name}] > .wide`));
      told.push(isAlike && svg.checkVisibility() && `${name} ${stepOf(before)} → ${stepOf(svg)}`);
    };
    document.addEventListener("picturearrive", listen);
    controls.forEach((control) => document.querySelector(control).click());
    await Promise.resolve();
    document.removeEventListener("picturearrive", listen);
    return told;
  }, controls);
}

for (const file of [PAGE, EMBED]) {
  test(`a picture moves only on the way forward by one step (${file})`, async (t) => {
    const page = await open(t, site.served + file);
    assert.deepEqual(await arrivals(page, "[data-next]"), ["map 1 → 2"]);
    assert.deepEqual(await arrivals(page, "[data-next]"), ["timeline 2 → 3"]);
    assert.deepEqual(await arrivals(page, "[data-previous]"), []);
    assert.deepEqual(await arrivals(page, "[data-next]", "[data-next]"), []);
    assert.deepEqual(await arrivals(page, "[data-next]"), []);
    assert.deepEqual(await arrivals(page, "[data-go='1']"), []);
    await page.emulateMedia({ reducedMotion: "reduce" });
    assert.deepEqual(await arrivals(page, "[data-next]"), []);
  });
}

test("stepping ends a picture's motion, and play waits for it", async (t) => {
  const page = await open(t, site.served + EMBED);
  await page.clock.install();
  await page.reload();
  await page.clock.pauseAt(Date.now() + 3_600_000);
  await page.evaluate(() =>
    document.addEventListener("picturearrive", ({ detail }) => {
      (window.motions ??= []).push(detail.svg.animate({ opacity: [0.9, 1] }, 600_000));
    }),
  );
  const step = () => page.getAttribute(".frame.current", "data-at");
  await press(page, "Play");
  await page.clock.fastForward(604_000);
  assert.equal(await step(), "2");
  await page.clock.fastForward(1000);
  assert.equal(await step(), "3");
  const states = await page.evaluate(() => window.motions.map((motion) => motion.playState));
  assert.deepEqual(states, ["finished", "running"]);
});
