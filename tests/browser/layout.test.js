// The stage and the steps: scrolled, resized, printed and without scripts.
import assert from "node:assert/strict";
import { test } from "node:test";

import { NARROW, WIDE, open } from "./support/browser.js";
import {
  WALKTHROUGH,
  assertInSight,
  assertStep,
  currentStep,
  press,
  scrollBy,
  visibleSteps,
} from "./support/reader.js";
import { buildSite } from "./support/site.js";

const address = (await buildSite()).served + WALKTHROUGH;
const STEPS = [1, 2, 3, 4, 5, 6];

for (const viewport of [WIDE, { width: 1100, height: 560 }, NARROW]) {
  const size = `${viewport.width} × ${viewport.height}`;

  test(`stepping keeps the stage in sight, and Next under the pointer (${size})`, async (t) => {
    const page = await open(t, address, { viewport });
    await press(page, "Next step");
    const { x, y } = await page.locator("[data-next]").boundingBox();
    for (const number of STEPS.slice(2)) {
      await page.mouse.click(x + 18, y + 18);
      await assertStep(page, number);
      await assertInSight(page, ".stage");
      await assertInSight(page, ".step.current .story > h2");
    }
  });

  test(`scrolling passes every step in turn, down and up (${size})`, async (t) => {
    const page = await open(t, `${address}#begin`, { viewport });
    const stride = viewport === NARROW ? 400 : 100;
    for (const [distance, expected] of [
      [stride, STEPS],
      [-stride, STEPS.toReversed()],
    ]) {
      const seen = [await currentStep(page)];
      for (let turns = 0; turns < 40 && seen.at(-1) !== expected.at(-1); turns++) {
        await scrollBy(page, distance);
        const number = await currentStep(page);
        if (number !== seen.at(-1)) seen.push(number);
        if (number > 1) await assertInSight(page, ".stage");
      }
      assert.deepEqual(seen, expected);
    }
  });
}

test("scrolling down towards a chosen step keeps it", async (t) => {
  const page = await open(t, address);
  await press(page, "Step 4:");
  await scrollBy(page, 100);
  await assertStep(page, 4);
});

test("a new layout moves the states and keeps the reader's place", async (t) => {
  const page = await open(t, address);
  await press(page, "Step 4:");
  await page.setViewportSize(NARROW);
  await assertStep(page, 4);
  await assertInSight(page, "#replicated .story > h2");
  assert.deepEqual(await visibleSteps(page, ".step > .state"), STEPS);
  await page.setViewportSize(WIDE);
  await assertStep(page, 4);
  await assertInSight(page, "#replicated .story > h2");
  await assertInSight(page, ".stage");
  assert.deepEqual(await visibleSteps(page, ".screen > .state"), [4]);
});

test("print has every step's state and no controls, and the stage comes back", async (t) => {
  const page = await open(t, `${address}#ordinary-record`);
  await page.evaluate(() =>
    addEventListener("beforeprint", () => {
      window.printed = document.querySelectorAll(".step > .state").length;
    }),
  );
  await page.pdf();
  assert.equal(await page.evaluate(() => window.printed), STEPS.length);
  await assertStep(page, 3);
  assert.deepEqual(await visibleSteps(page, ".screen > .state"), [3]);
  await page.emulateMedia({ media: "print" });
  assert.equal(await page.isVisible(".controls"), false);
});

for (const viewport of [WIDE, NARROW]) {
  test(`without scripts, every step and diagram reads in order (${viewport.width} px)`, async (t) => {
    const page = await open(t, address, { viewport, javaScriptEnabled: false });
    assert.deepEqual(await visibleSteps(page, ".step"), STEPS);
    let bottom = 0;
    for (const step of await page.locator(".step").all()) {
      const prose = await step.locator(".prose").boundingBox();
      const diagram = await step.locator(".diagram:visible").first().boundingBox();
      assert.ok(prose.y >= bottom && diagram.y >= bottom && diagram.height > 0);
      bottom = Math.max(prose.y + prose.height, diagram.y + diagram.height);
    }
    assert.equal(await page.locator("button:visible").count(), 0);
  });
}
