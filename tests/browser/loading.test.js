// The playground before its engine has come, and how much it loads.
import assert from "node:assert/strict";
import { appendFileSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { test } from "node:test";
import { gzipSync } from "node:zlib";

import axe from "axe-core";

import { NARROW, WIDE, open } from "./support/browser.js";
import { findViolations } from "./support/inspect.js";
import { assertStep, overflow, press, shade } from "./support/reader.js";
import { buildSite, scratch, stepmark } from "./support/site.js";

const site = await buildSite();
const ENGINE = "**/playground/module.js";
const MOST_BYTES = 1_300_000;
/** A site's own template, which knows nothing of a stand-in. */
const OWN_TEMPLATE = `{% extends "base.html" %}
{% block head %}
<link rel="stylesheet" href="{{ root }}css/playground.css">
{% for name in ["engine", "elements", "runner", "published", "stage", "settings", "actions", "editor", "downloads", "page"] %}
<script src="{{ root }}js/playground/{{ name }}.js" defer></script>
{% endfor %}
{% endblock head %}
{% block main %}
<h1 id="sm-title">Our own</h1>
<p id="sm-notice" hidden></p>
<div class="playground" id="sm-playground" data-root="{{ root }}" hidden>
{% include "playground/tools.html" %}{% include "playground/stage.html" %}
</div>
{% endblock main %}`;

const shows = (page, id, text) => page.locator(`#sm-${id}`).filter({ hasText: text }).waitFor();

/** Opens the playground, and gives the request for its engine, which waits for an answer. */
async function holdEngine(t, root, query, { before = () => {}, ...options } = {}) {
  const page = await open(t, `${root}checked/index.html`, options);
  await before(page);
  let arrive;
  const request = new Promise((done) => (arrive = done));
  await page.route(ENGINE, arrive);
  await page.goto(`${root}playground/index.html${query}`, { waitUntil: "commit" });
  return { page, engine: await request };
}

async function playerIn(page) {
  const frame = await (await page.waitForSelector(".stand-in iframe")).contentFrame();
  await frame.waitForURL(/embed/);
  return frame;
}

for (const [place, viewport] of [
  ["served", WIDE],
  ["disk", NARROW],
]) {
  test(`the published step shows, and the reader's is kept (${place}, ${viewport.width} px)`, async (t) => {
    const query = "?scenario=open-transaction&variant=abort&step=step-3";
    const before = (page) => press(page, "Dark theme");
    const { page, engine } = await holdEngine(t, site[place], query, { viewport, before });
    const player = await playerIn(page);
    await assertStep(player, 3);
    await player.locator(".current .diagram:visible").first().waitFor();
    assert.equal(await player.innerText("h1"), "What if payments aborts?");
    assert.equal(await shade(player, "backgroundColor"), "dark");
    assert.equal(await overflow(page), 0);
    for (const frame of page.frames()) await frame.evaluate(axe.source);
    if (place === "served") assert.deepEqual(await page.evaluate(findViolations), []);

    await press(player, "Next step");
    await assertStep(player, 4);
    await engine.continue();
    await shows(page, "step", "Step 4 of 5");
    assert.equal(await page.locator(".stand-in").count(), 0);
    assert.equal(await page.locator("#sm-next:focus").count(), 1);
  });
}

test("a blank cluster says what it waits for", async (t) => {
  const { page, engine } = await holdEngine(t, site.served, "");
  assert.equal(await page.innerText(".stand-in"), "Loading the engine…");
  await engine.continue();
  await shows(page, "step", "Step 1 of 1");
});

test("if the engine does not come, the published step stays", async (t) => {
  const query = "?scenario=open-transaction&step=replicated";
  const { page, engine } = await holdEngine(t, site.served, query, { tolerated: /ERR_FAILED/ });
  await engine.abort();
  await shows(page, "notice", "The engine could not be loaded");
  await assertStep(await playerIn(page), 4);
  assert.equal(await page.innerText(".stand-in"), "");
});

test("it shows with a site's own template too", async (t) => {
  const folder = scratch();
  stepmark("init", folder);
  appendFileSync(`${folder}/stepmark.toml`, "\nsocial-cards = false");
  mkdirSync(`${folder}/templates`);
  writeFileSync(`${folder}/templates/playground.html`, OWN_TEMPLATE);
  const { served } = await buildSite(folder);
  const { page, engine } = await holdEngine(t, served, "?scenario=lost-order&step=2");
  await assertStep(await playerIn(page), 2);
  await engine.continue();
  await shows(page, "step", "Step 2 of");
});

test(`with the heaviest player, it loads at most ${MOST_BYTES} bytes`, async (t) => {
  const weight = (file) => gzipSync(readFileSync(new URL(file, site.disk))).length;
  const players = site.pages.filter((file) => /^embed\/.*index.html/.test(file));
  const [[heaviest]] = players.map((file) => [file, weight(file)]).sort((a, b) => b[1] - a[1]);
  const [, slug, variant = ""] = heaviest.split("/").slice(0, -1);
  const loaded = new Set();
  const before = (page) => page.on("request", (request) => loaded.add(request.url()));
  const query = `?scenario=${slug}&variant=${variant}`;
  const { page, engine } = await holdEngine(t, site.disk, query, { before });
  await playerIn(page);
  await engine.continue();
  await shows(page, "step", "Step 1");
  const files = [...loaded].filter((address) => address.startsWith("file:"));
  assert.ok(["module.js", heaviest].every((name) => files.some((file) => file.includes(name))));
  const total = files.reduce((sum, file) => sum + weight(file), 0);
  t.diagnostic(`${files.length} files, ${total} bytes`);
  assert.ok(total <= MOST_BYTES, `it is ${total}`);
});
