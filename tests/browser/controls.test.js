// Buttons, ticks, keys and play, and what follows them.
import assert from "node:assert/strict";
import { test } from "node:test";

import { open } from "./support/browser.js";
import {
  WALKTHROUGH,
  assertStep,
  press,
  scrollBy,
  scrollPosition,
  visibleSteps,
} from "./support/reader.js";
import { buildSite } from "./support/site.js";

const site = await buildSite();
const address = site.served + WALKTHROUGH;
/** Longer than play stays on any step. */
const PAUSE = 15_000;

for (const place of ["disk", "served"]) {
  test(`buttons, ticks and keys step through a walkthrough (${place})`, async (t) => {
    const page = await open(t, site[place] + WALKTHROUGH);
    assert.equal(await page.innerText(".stage [data-counter]"), "step 1 of 6");
    await press(page, "Next step");
    assert.equal(await page.innerText(".stage [data-counter]"), "step 2 of 6");
    assert.equal(await page.innerText("[data-clock]"), await page.innerText(".step.current .time"));
    assert.deepEqual(await visibleSteps(page, ".state"), [2]);
    await press(page, "Step 5:");
    assert.deepEqual(await visibleSteps(page, ".ticks [aria-current=step]"), [5]);
    await press(page, "Previous step");
    await assertStep(page, 4);
    await page.keyboard.press("ArrowLeft");
    await assertStep(page, 3);
    await page.keyboard.press("ArrowRight");
    await assertStep(page, 4);
    assert.deepEqual(await visibleSteps(page, ".state"), [4]);
  });
}

test("a held key stops at either end, where the button says so", async (t) => {
  const page = await open(t, address);
  for (const [key, end, button] of [
    ["ArrowRight", 6, "[data-next]"],
    ["ArrowLeft", 1, "[data-previous]"],
  ]) {
    for (let repeat = 0; repeat < 12; repeat++) await page.keyboard.down(key);
    await page.keyboard.up(key);
    await assertStep(page, end);
    assert.equal(await page.getAttribute(button, "aria-disabled"), "true");
  }
});

test("keys with a modifier, and keys in a field, are left alone", async (t) => {
  const page = await open(t, address);
  await page.evaluate(() => {
    window.taken = 0;
    addEventListener("keydown", (event) => (window.taken += event.defaultPrevented));
    document.querySelector(".hero").append(document.createElement("input"));
  });
  for (const modifier of ["Alt", "Control", "Meta", "Shift"]) {
    await page.keyboard.press(`${modifier}+ArrowRight`);
  }
  await page.press("input", "ArrowRight");
  await assertStep(page, 1);
  assert.equal(await page.evaluate(() => window.taken), 0);
});

test("a click on a step chooses it, but selecting its words does not", async (t) => {
  const page = await open(t, address);
  await page.click("#ordinary-record .prose");
  await assertStep(page, 3);
  await page.click("#first-record h2 a");
  await assertStep(page, 2);
  const { x, y } = await page.locator("#replicated .prose").boundingBox();
  await page.mouse.move(x + 5, y + 10);
  await page.mouse.down();
  await page.mouse.move(x + 150, y + 10);
  await page.mouse.up();
  await assertStep(page, 2);
});

/** A page whose timers, and animation frames, run only when the test says so. */
async function openWithClock(t) {
  const page = await open(t, address);
  await page.clock.install();
  await page.reload();
  await page.clock.pauseAt(Date.now() + 3_600_000);
  return page;
}

test("play runs to the last step, stops, and starts again from the first", async (t) => {
  const page = await openWithClock(t);
  await press(page, "Play");
  for (const number of [2, 3, 4, 5, 6, 6]) {
    assert.deepEqual(await visibleSteps(page, ".state"), [number]);
    await page.clock.fastForward(PAUSE);
  }
  await press(page, "Play");
  assert.deepEqual(await visibleSteps(page, ".state"), [1]);
});

for (const [what, interrupt] of Object.entries({
  pause: (page) => press(page, "Pause"),
  "an arrow key": (page) => page.keyboard.press("ArrowRight"),
  scrolling: (page) => page.evaluate(() => window.scrollBy(0, 200)),
})) {
  test(`${what} stops play`, async (t) => {
    const page = await openWithClock(t);
    await press(page, "Play");
    await interrupt(page);
    await page.getByRole("button", { name: "Play" }).waitFor();
    const before = await page.innerText(".stage [data-counter]");
    await page.clock.fastForward(PAUSE);
    assert.equal(await page.innerText(".stage [data-counter]"), before);
  });
}

test("the invariants and the trace follow the step, and the page stays at them", async (t) => {
  const page = await open(t, address);
  const row = page.locator(".invariants tr", { hasText: "boundaries-ordered" });
  await row.scrollIntoViewIfNeeded();
  await scrollBy(page, 0);
  const position = await scrollPosition(page);
  await page.click(".invariants [data-go='4']");
  assert.match(await row.locator(".why").innerText(), /Holds\s+0 ≤ 10 ≤ 12 ≤ 12 on orders-0\.$/);
  assert.deepEqual(await visibleSteps(page, ".trace .current"), [4]);
  await page.keyboard.press("ArrowRight");
  assert.match(await row.locator(".why").innerText(), /Holds\s+0 ≤ 10 ≤ 12 ≤ 13 on orders-0\.$/);
  assert.deepEqual(await visibleSteps(page, ".trace .current"), [5]);
  assert.equal(await scrollPosition(page), position);
});

test("the copy button puts the snippet on the clipboard", async (t) => {
  const page = await open(t, address, { permissions: ["clipboard-read", "clipboard-write"] });
  await press(page.locator("#sm-embed"), "Copy");
  await page.getByRole("button", { name: "Copied" }).waitFor();
  const copied = await page.evaluate(() => navigator.clipboard.readText());
  assert.equal(copied, await page.textContent("#sm-snippet"));
  assert.ok(copied.startsWith(`<iframe src="${site.served}embed/open-transaction/index.html"`));
});

test("without a clipboard, the copy button selects the snippet", async (t) => {
  const page = await open(t, address);
  await page.evaluate(() => delete Navigator.prototype.clipboard);
  await press(page.locator("#sm-embed"), "Copy");
  await page.getByRole("button", { name: "Selected" }).waitFor();
  const selected = await page.evaluate(() => String(getSelection()));
  assert.equal(selected, await page.textContent("#sm-snippet"));
});
