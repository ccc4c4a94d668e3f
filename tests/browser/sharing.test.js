// The playground as a place to build a story, open one, and hand one on.
import assert from "node:assert/strict";
import { test } from "node:test";
import { gunzipSync, gzipSync } from "node:zlib";

import { NARROW, open } from "./support/browser.js";
import { assertInSight, press } from "./support/reader.js";
import { buildSite } from "./support/site.js";

const site = await buildSite();
const ADDRESS = `${site.disk}playground/index.html`;
const shows = (page, id, text) => page.locator(`#sm-${id}`).filter({ hasText: text }).waitFor();
const linkTo = (story) =>
  `${ADDRESS}#story=${gzipSync(JSON.stringify(story)).toString("base64url")}`;

async function play(t, address = ADDRESS, options = {}) {
  const page = await open(t, address, { offline: true, ...options });
  await shows(page, "step", "Step");
  return page;
}

async function share(page) {
  await press(page, "Copy a link to this story");
  await shows(page, "shared", "The whole story is in the link");
  return page.inputValue("#sm-link");
}

test("a story that is built by clicking opens the same from its link", async (t) => {
  const page = await play(t, ADDRESS, { viewport: NARROW });
  await page.getByRole("tab", { name: "Build it" }).click();
  await press(page, "Add a partition to orders");
  await press(page, "Add a consumer to group billing");
  await shows(page, "step", "consumer-a joins");
  await page.click('[data-show="map"]');
  await page.locator(".narrow .node", { hasText: "broker-2" }).click();
  await page.locator("#sm-menu").getByRole("button", { name: "broker-2 crashes" }).waitFor();
  await assertInSight(page, "#sm-menu");
  await press(page.locator("#sm-menu"), "broker-2 crashes");
  await shows(page, "step", "Step 3 of 3");
  assert.equal(new URL(page.url()).hash, "");

  const other = await play(t, await share(page));
  for (const id of ["#sm-step", "#sm-caption", "#sm-ticks"]) {
    const words = async (one) => (await one.textContent(id)).replaceAll(/[+≠]/g, "");
    assert.equal(await words(other), await words(page));
  }
  await shows(other, "standing", "A reader’s story, not checked");
});

test("a file is opened, and its link has no secret and runs no script", async (t) => {
  const harm = "<img src=x onerror='window.harmed=1'> [a](javascript:window.harmed=1)";
  const text =
    `\ufeff+++\ntitle = "${harm}"\n[topics.t]\n[producers.p]\n"ssl.key.password" = "hunter2"\n+++\n` +
    `## One\n\`\`\`kafka\np send t a\n\`\`\`\nSaid ${harm}\n`;
  const page = await play(t);
  const buffer = Buffer.from(text.replaceAll("\n", "\r\n"));
  await page.setInputFiles("#sm-file", { name: "mine.md", mimeType: "text/markdown", buffer });
  await shows(page, "caption", "Said <img");
  const link = await share(page);
  assert.doesNotMatch(String(gunzipSync(Buffer.from(link.split("=")[1], "base64url"))), /hunter2/);

  const other = await play(t, linkTo({ source: text, step: { evil: true } }));
  await shows(other, "caption", "Said <img");
  assert.ok(await other.isVisible("#sm-foreign"));
  assert.equal(await other.locator("main img, main a[href^=javascript]").count(), 0);
  assert.equal(await other.evaluate(() => window.harmed), undefined);
});

for (const [what, address, message] of [
  ["cut", linkTo({ source: "+++\ntitle = 'A'\n+++" }).slice(0, -6), "damaged"],
  ["too large", linkTo({ source: " ".repeat(2 << 20) }), "larger than"],
]) {
  test(`a link that is ${what} says so`, async (t) => {
    await shows(await play(t, address), "notice", message);
  });
}
