// `stepmark serve`, with a browser open while the author saves.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync, writeFileSync } from "node:fs";
import path from "node:path";
import { test } from "node:test";

import { NARROW, WIDE, open } from "./support/browser.js";
import { assertStep, press, scrollPosition, scrollToElement } from "./support/reader.js";
import { STEPMARK, scratch, stepmark } from "./support/site.js";

/** Opens a page of a new site's preview. `save` writes its scenario with one replacement. */
async function preview(t, address, viewport) {
  const site = scratch();
  stepmark("init", site);
  const file = path.join(site, "content/incidents/lost-order.md");
  // Without an id of its own, a step gets one from its title.
  const text = readFileSync(file, "utf8").replace("{#crash .key}", "");
  writeFileSync(path.join(site, "content/_index.md"), "");
  writeFileSync(file, text);
  const server = spawn(STEPMARK, ["serve", site, "--port", "0"], {
    stdio: ["ignore", "pipe", "ignore"],
  });
  const [origin] = /http:\S+/.exec(await once(server.stdout, "data"));
  process.on("exit", () => server.kill());
  [server, server.stdout].forEach((handle) => handle.unref());
  const page = await open(t, origin + address, { viewport, tolerated: /status of 500/ });
  const save = async (...replacement) => {
    const loaded = page.waitForEvent("load");
    writeFileSync(file, text.replace(...replacement));
    await loaded;
  };
  return { page, save };
}

const topOfStep = async (page) => (await page.locator("[data-step].current").boundingBox()).y;

for (const [section, viewport] of [
  ["scenarios", WIDE],
  ["scenarios", NARROW],
  ["embed", WIDE],
]) {
  test(`a new title, errors and their mending keep the step (${section}, ${viewport.width} px)`, async (t) => {
    const { page, save } = await preview(t, `${section}/lost-order/`, viewport);
    await press(page, "Next step");
    await assertStep(page, 2);
    const top = await topOfStep(page);
    const assertSamePlace = async (title) => {
      await assertStep(page, 2);
      assert.match(await page.innerText("[data-step].current h2"), title);
      assert.ok(Math.abs((await topOfStep(page)) - top) < 2);
    };

    await save("leader crashes", "leader dies");
    await assertSamePlace(/leader dies/);
    await save("shop send", "shop <b>sned");
    assert.equal(await page.innerText("h1"), "The site has errors");
    assert.match(await page.innerText("pre"), /lost-order.md:\d+:6[^]*shop <b>sned/);
    await save("shop send", "shop sned");
    await save("", "");
    await assertSamePlace(/leader crashes/);
  });
}

test("a mended error keeps a place that is no step", async (t) => {
  for (const [address, place] of [
    ["scenarios/lost-order/", "#sm-check"],
    ["index.html", "#sm-scenarios"],
  ]) {
    const { page, save } = await preview(t, address, { width: 360, height: 300 });
    await scrollToElement(page, place);
    const position = await scrollPosition(page);
    assert.ok(position > 0);
    await save("shop send", "shop sned");
    await save("", "");
    assert.ok(Math.abs((await scrollPosition(page)) - position) < 2, address);
  }
});
