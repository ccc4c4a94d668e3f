// What a reader does and sees, on a page or in an embed's frame.
import assert from "node:assert/strict";

export const WALKTHROUGH = "scenarios/open-transaction/index.html";

/** Waits until the page has handled its scroll and resize events. */
export function settle(page) {
  return page.evaluate(
    () => new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done))),
  );
}

export async function currentStep(page) {
  await settle(page);
  return Number(await page.locator("[data-step].current").getAttribute("data-at"));
}

export async function assertStep(page, number) {
  assert.equal(await currentStep(page), number);
}

export function press(page, name) {
  return page.getByRole("button", { name }).click();
}

/** Follows a link, or the first of that name. A click alone returns before the next page has loaded. */
export async function follow(page, link) {
  const from = page.url();
  await (typeof link === "string" ? page.getByRole("link", { name: link }) : link).first().click();
  await page.waitForURL((url) => url.href !== from);
}

export async function scrollBy(page, distance) {
  await page.evaluate((distance) => window.scrollBy(0, distance), distance);
  await settle(page);
}

/** Scrolls, as a reader would, until an element is near the top of the window. */
export async function scrollToElement(page, selector) {
  await page.$eval(selector, (element) =>
    window.scrollBy(0, element.getBoundingClientRect().top - 80),
  );
  await settle(page);
}

export function scrollPosition(page) {
  return page.evaluate(() => scrollY);
}

/** Asserts that all of an element is inside the window, give or take a pixel's rounding. */
export async function assertInSight(page, selector) {
  const { box, width, height } = await page.locator(selector).evaluate((element) => ({
    box: element.getBoundingClientRect().toJSON(),
    width: innerWidth,
    height: innerHeight,
  }));
  const fits = box.top > -1 && box.left > -1 && box.bottom < height + 1 && box.right < width + 1;
  assert.ok(box.height > 0 && fits, `${selector} is at ${JSON.stringify(box)}`);
}

/** The step numbers of the visible elements that match. */
export function visibleSteps(page, selector) {
  return page
    .locator(`${selector}:visible`)
    .evaluateAll((elements) => elements.map((element) => Number(element.dataset.at)));
}

/** How many pixels the page can scroll sideways. */
export function overflow(page) {
  return page.locator("html").evaluate((root) => root.scrollWidth - root.clientWidth);
}

/** Whether one of the body's colours is `dark` or `light`. */
export async function shade(page, property) {
  const colour = await page.evaluate((name) => getComputedStyle(document.body)[name], property);
  assert.match(colour, /^rgb\(/, "it is opaque");
  return Number(/\d+/.exec(colour)) < 128 ? "dark" : "light";
}
