// Links to steps, and the browser's history.
import assert from "node:assert/strict";
import { test } from "node:test";

import { NARROW, WIDE, open } from "./support/browser.js";
import {
  WALKTHROUGH,
  assertInSight,
  assertStep,
  follow,
  press,
  scrollToElement,
} from "./support/reader.js";
import { buildSite } from "./support/site.js";

const site = await buildSite();
const awkward = await buildSite("tests/browser/site");
const address = site.served + WALKTHROUGH;

for (const viewport of [WIDE, NARROW]) {
  test(`#STEP-ID and #step-N open at that step (${viewport.width} px)`, async (t) => {
    for (const [fragment, number] of [
      ["#replicated", 4],
      ["#step-2", 2],
      ["#released", 6],
    ]) {
      const page = await open(t, site.disk + WALKTHROUGH + fragment, { viewport });
      await assertStep(page, number);
      await assertInSight(page, ".step.current .story > h2");
      await assertInSight(page, ".stage");
    }
  });
}

for (const viewport of [WIDE, NARROW]) {
  const assertAt = async (page, id, number) => {
    await page.waitForURL(`${address}#${id}`);
    await assertStep(page, number);
    await assertInSight(page, `#${id} .story > h2`);
  };

  test(`the address follows the scroll, from top to bottom (${viewport.width} px)`, async (t) => {
    const page = await open(t, `${address}#first-record`, { viewport });
    const entries = await page.evaluate(() => history.length);
    await scrollToElement(page, "#replicated");
    await assertAt(page, "replicated", 4);
    await assertAt(await open(t, page.url(), { viewport }), "replicated", 4);
    await scrollToElement(page, "#sm-trace");
    await page.waitForURL(`${address}#sm-trace`);
    await page.evaluate(() => scrollTo(0, 0));
    await page.waitForURL(address);
    assert.equal(await page.evaluate(() => history.length), entries);
  });

  for (const [how, comeBack] of Object.entries({
    "a reload": (page) => page.reload(),
    Back: (page) => page.goto(`${site.served}index.html`).then(() => page.goBack()),
  })) {
    test(`after a scroll and ${how}, link, bar and page agree (${viewport.width} px)`, async (t) => {
      const page = await open(t, `${address}#first-record`, { viewport });
      // The reader leaves before the address has followed, and the script is slow to come.
      await page.evaluate(() => (history.replaceState = () => {}));
      await page.route("**/walkthrough.js", (route) => setTimeout(() => route.continue(), 300));
      await scrollToElement(page, "#replicated");
      await comeBack(page);
      await assertAt(page, "replicated", 4);
    });
  }
}

test("an address that leads to where the reader is stays as it was written", async (t) => {
  for (const fragment of ["#step-4", "#sm-check", "#sm-embed"]) {
    const page = await open(t, address + fragment);
    await page.clock.install();
    await page.evaluate(() => dispatchEvent(new Event("scroll")));
    await page.clock.runFor(1000);
    assert.equal(page.url(), address + fragment);
  }
});

test("a fragment that names no step opens at the first", async (t) => {
  for (const fragment of ["#step-99", "#100%"]) {
    await assertStep(await open(t, address + fragment), 1);
  }
});

test("ids outside ASCII work in links, in the address and in embeds", async (t) => {
  const pageAddress = `${awkward.served}scenarios/awkward/index.html`;
  const page = await open(t, `${pageAddress}#리더-선출`);
  await assertStep(page, 2);
  await press(page, "Previous step");
  await page.waitForURL(`${pageAddress}#caf%C3%A9`);
  await page.goto(`${pageAddress}#step-caf%c3%a9`);
  await assertStep(page, 4);
  await page.goto(`${awkward.served}embed/awkward/index.html?step=리더-선출`);
  await assertStep(page, 2);
});

test("markup in a title or a value stays text, also in a pasted snippet", async (t) => {
  const page = await open(t, `${awkward.served}scenarios/awkward/index.html`);
  assert.equal(await page.innerText("h1"), 'Map<K,V> & "acks"');
  assert.match(await page.innerText(".trace"), /<\/script>/);
  const title = await page.locator("#sm-snippet").evaluate((snippet) => {
    const host = new DOMParser().parseFromString(snippet.textContent, "text/html");
    return host.querySelector("iframe").title;
  });
  assert.equal(title, 'Map<K,V> & "acks"');
});

test("the address follows the step, survives a reload and adds no history", async (t) => {
  const page = await open(t, `${site.served}index.html`);
  await page.click(`a.row[href="${WALKTHROUGH}"]`);
  await page.waitForURL(address);
  for (let times = 0; times < 3; times++) await press(page, "Next step");
  await page.waitForURL(`${address}#replicated`);
  await page.reload();
  await assertStep(page, 4);
  await page.goBack();
  assert.equal(page.url(), `${site.served}index.html`);
});

test("links lead to their steps, and Back returns", async (t) => {
  const page = await open(t, address);
  await page.getByRole("link", { name: "Key step" }).click();
  await assertStep(page, 4);
  await page.goto(`${address}#released`);
  await assertStep(page, 6);
  await page.goBack();
  await assertStep(page, 4);
  await assertInSight(page, "#replicated .story > h2");
  await scrollToElement(page, "#sm-trace");
  await page.click(".trace a[href='#first-record']");
  await assertStep(page, 2);
  await assertInSight(page, ".stage");
  await page.goBack();
  assert.equal(page.url(), `${address}#sm-trace`);
  await assertInSight(page, "#sm-trace h2");
});

test("a link to the step in the address works after scrolling away", async (t) => {
  const page = await open(t, `${address}#replicated`);
  await page.evaluate(() => scrollTo(0, 0));
  await assertStep(page, 1);
  await page.getByRole("link", { name: "Key step" }).click();
  await assertStep(page, 4);
});

test("from disk, links lead to a scenario, its variant and home", async (t) => {
  const page = await open(t, `${site.disk}index.html`);
  await follow(page, page.locator(`a.row[href="${WALKTHROUGH}"]`));
  await page.getByRole("link", { name: "Play this variant" }).first().click();
  await page.waitForURL(`${site.disk}scenarios/open-transaction/abort/index.html#abort`);
  await assertStep(page, 5);
  await page.click(".top .brand");
  await page.waitForURL(`${site.disk}index.html`);
});

test("an earlier slug leads to the same step, and leaves no entry in the history", async (t) => {
  for (const root of [awkward.disk, awkward.served]) {
    const page = await open(t, `${root}index.html`);
    await page.goto(`${root}scenarios/früher/index.html#step-2`, { waitUntil: "commit" });
    await page.waitForURL(/scenarios\/awkward\/index\.html#/);
    await assertStep(page, 2);
    await page.goBack();
    assert.equal(page.url(), `${root}index.html`);
    await page.goto(`${root}embed/früher/index.html?step=2&theme=dark`, { waitUntil: "commit" });
    await page.waitForURL(`${root}embed/awkward/index.html?step=2&theme=dark`);
  }
});
