// The playground: changing a story, taking it away, and what it must never do.
import assert from "node:assert/strict";
import { mkdirSync, readFileSync } from "node:fs";
import path from "node:path";
import { test } from "node:test";

import axe from "axe-core";

import { NARROW, WIDE, open } from "./support/browser.js";
import { findViolations } from "./support/inspect.js";
import { WALKTHROUGH, assertInSight, follow, overflow, press } from "./support/reader.js";
import { buildSite, scratch, stepmark } from "./support/site.js";

const site = await buildSite();
const KEY_STEP = "?scenario=open-transaction&step=replicated";

const shows = (page, id, text) => page.locator(`#sm-${id}`).filter({ hasText: text }).waitFor();
const tab = (page, name) => page.getByRole("tab", { name }).click();
const setting = (page, owner, name) => page.getByRole("group", { name: owner }).getByLabel(name);

async function play(t, query = "", { from = site.served, ...options } = {}) {
  const page = await open(t, `${from}playground/index.html${query}`, options);
  await shows(page, "step", "Step");
  return page;
}

async function addLine(page, line) {
  await page.getByLabel("Or any script line").fill(line);
  await press(page, /^Add$/);
}

async function download(page, name, folder = scratch()) {
  const [file] = await Promise.all([
    page.waitForEvent("download"),
    press(page.getByRole("group", { name: "Download" }), name),
  ]);
  await file.saveAs(path.join(folder, file.suggestedFilename()));
  return readFileSync(path.join(folder, file.suggestedFilename()), "utf8");
}

/** Presses Tab until the focus is on the element. */
async function tabTo(page, target) {
  await target.waitFor();
  for (let presses = 0; !(await target.evaluate((one) => one.matches(":focus"))); presses++) {
    assert.ok(presses < 80, "Tab never gets there");
    await page.keyboard.press("Tab");
  }
}

test("from disk, a step and a variant lead to the same moment", async (t) => {
  const page = await open(t, site.disk + WALKTHROUGH, { offline: true });
  assert.equal(await page.locator('script[src*="playground"]').count(), 0);
  await follow(
    page,
    page.locator("#commit").getByRole("link", { name: "Run this in the playground" }),
  );
  await shows(page, "step", "Step 5 of 6");
  await shows(page, "standing", "Checked against Kafka");
  await shows(page, "caption", "The coordinator has decided");
  await page.goBack();
  await follow(page, page.locator("#sm-variants").getByRole("link", { name: "playground" }).last());
  await shows(page, "step", "What if payments hangs?");
});

for (const viewport of [WIDE, NARROW]) {
  test(`a setting reruns the story and marks what differs (${viewport.width} px)`, async (t) => {
    const page = await play(t, KEY_STEP, { viewport });
    await setting(page, "audit", "isolation.level").selectOption("read_uncommitted");
    await shows(page, "differences", "audit polled none → paid, shipped");
    await shows(page, "standing", /Your own run.*3 steps differ/);
    assert.doesNotMatch(await page.innerText("#sm-caption"), /Every broker has both/);
    assert.equal(await page.locator(".pane.differs").count(), 1);
    await page.evaluate(axe.source);
    for (const name of ["Settings", "Break it", "Write it"]) {
      await tab(page, name);
      if (name === "Break it") await page.locator(".tools .actions button").first().waitFor();
      // A button that is half scrolled under the stage would count as too small.
      await page.getByRole("tabpanel").evaluate((panel) => panel.scrollIntoView({ block: "end" }));
      assert.deepEqual(await page.evaluate(findViolations), []);
      assert.equal(await overflow(page), 0);
    }
    await press(page, "Undo");
    await shows(page, "standing", "Checked against Kafka");
    await shows(page, "caption", "Every broker has both");
  });

  test(`a refusal and the stage are in view of the setting (${viewport.width} px)`, async (t) => {
    const page = await play(t, "?scenario=retry-reorders", { viewport });
    await setting(page, "shop", "acks").selectOption("1");
    await shows(page, "standing", "Your own run");
    await setting(page, "shop", "enable.idempotence").selectOption("true");
    await shows(page, "problem", "Kafka refuses these settings");
    assert.equal(await page.locator("#sm-problem code").first().innerText(), "acks=all");
    await page.locator("[aria-invalid=true]").focus();
    for (const part of ["[aria-invalid=true]", "#sm-problem", "#sm-step"])
      await assertInSight(page, part);
    await page.locator("[aria-invalid=true]").click({ trial: true });
    await press(page, "Undo");
    await shows(page, "settings", "was all");
    await page.locator("#sm-problem:empty").waitFor({ state: "attached" });
  });

  test(`a blank cluster can be broken by keyboard alone (${viewport.width} px)`, async (t) => {
    const page = await play(t, "", { viewport });
    const choose = async (name) => {
      await tabTo(page, page.getByRole("button", { name }).first());
      await page.keyboard.press("Enter");
    };
    await choose(/^shop$/);
    await choose("shop sends to orders");
    await shows(page, "step", "Step 2 of 2");
    await choose(/^broker-1$/);
    await choose("broker-1 crashes");
    await shows(page, "state", "down, still leader");
    await page.keyboard.press("ArrowLeft");
    await shows(page, "step", "Step 2 of 3");
    await choose("Undo");
    await shows(page, "step", "Step 2 of 2");
    await tabTo(page, page.getByRole("tab", { name: "Break it" }));
    await page.keyboard.press("ArrowRight");
    await page.keyboard.press("Tab");
    assert.match(await page.inputValue("textarea:focus"), /shop send orders m1/);
  });
}

test("the reader's picture and the unfolded panels outlast a step and a rerun", async (t) => {
  const page = await play(t, KEY_STEP);
  await press(page, /^Map$/);
  await page.click("#sm-state summary");
  await page.evaluate(() =>
    document.addEventListener("picturearrive", ({ detail }) =>
      (window.arrived ??= []).push(detail.name),
    ),
  );
  await press(page, "Next step");
  await shows(page, "step", "Step 5 of 6");
  await setting(page, "audit", "isolation.level").selectOption("read_uncommitted");
  await shows(page, "standing", "Your own run");
  for (const part of ["[data-picture=map]", "[data-show=map][aria-pressed=true]", ".changes"]) {
    assert.ok(await page.isVisible(`#sm-state ${part}`), part);
  }
  assert.deepEqual(await page.evaluate(() => window.arrived), ["map"]);
});

test("a number outside Kafka's range is not run", async (t) => {
  const page = await play(t, KEY_STEP);
  const input = setting(page, "orders", "min.insync.replicas");
  await input.fill("0");
  assert.equal(await input.getAttribute("aria-invalid"), "true");
  assert.equal(await page.getAttribute("#sm-undo", "aria-disabled"), "true");
  await input.fill("3");
  await shows(page, "settings", "was 1");
});

test("a broker picked on the stage crashes after that step, and the file builds", async (t) => {
  const page = await play(t, "?scenario=open-transaction&variant=abort&step=replicated");
  await page.locator("#sm-state .actor:visible", { hasText: "broker-2" }).first().click();
  await press(page.locator("#sm-menu"), "broker-2 crashes");
  await shows(page, "step", "Step 5 of 6 · broker-2 crashes");
  const folder = scratch();
  mkdirSync(path.join(folder, "content/own"), { recursive: true });
  assert.match(
    await download(page, "Source", path.join(folder, "content/own")),
    /^broker-2 crash$/m,
  );
  assert.match(String(stepmark("build", folder)), /^Built 1 scenario/);
  const trace = JSON.parse(await download(page, "Trace"));
  assert.deepEqual(
    trace.runs.map((run) => run.steps.length),
    [6],
  );
  const picture = await download(page, "Picture");
  assert.ok(
    picture.startsWith("<svg") && picture.includes("Step 5 of 6") && !picture.includes("+++"),
  );
});

test("new steps are counted, and a long list of differences says how it goes on", async (t) => {
  const page = await play(t, "?scenario=acks-1-loss&step=returned");
  await tab(page, "Break it");
  for (const step of [6, 7, 8]) {
    await addLine(page, "wait 1s");
    await shows(page, "step", `Step ${step} of ${step}`);
  }
  await shows(page, "standing", "3 steps are new");
  await press(page, /^Step 5/);
  await tab(page, "Settings");
  await setting(page, "orders", "partitions").fill("3");
  const items = page.locator("#sm-differences li:not(.more):visible");
  const more = page.locator("#sm-differences summary");
  const rest = Number(/^and (\d+) more$/.exec(await more.innerText())[1]);
  assert.equal(await items.count(), 12);
  await more.click();
  assert.equal(await items.count(), 12 + rest);
});

test("Undo takes back the last of what was typed, and Redo brings it again", async (t) => {
  const page = await play(t);
  await tab(page, "Write it");
  const steps = ["One", "Two"]
    .map((title) => `## ${title}\n\`\`\`kafka\nwait 1s\n\`\`\`\n`)
    .join("");
  const typed = (await page.inputValue("textarea")) + steps;
  await page.focus("textarea");
  await page.keyboard.press("Control+End");
  await page.keyboard.type(`${steps}x`);
  await press(page, "Undo");
  assert.equal(await page.inputValue("textarea"), typed);
  await shows(page, "step", "of 3");
  await press(page, "Redo");
  assert.equal(await page.inputValue("textarea"), `${typed}x`);
  await page.focus("textarea");
  await page.keyboard.press("Control+z");
  await page.keyboard.type("y");
  assert.equal(await page.inputValue("textarea"), `${typed}y`);
  await page.getByRole("button", { name: "Redo", disabled: true }).waitFor();
});

test("a double click adds one step, a blank line none, and a false expect shows", async (t) => {
  const page = await play(t);
  await page.getByRole("button", { name: "broker-1 crashes" }).dblclick({ delay: 150 });
  await shows(page, "step", "Step 2 of 2");
  await addLine(page, "  ");
  await addLine(page, "expect orders-0 leader=broker-3");
  await shows(page, "problem", "expected orders-0 leader=broker-3, but the model has broker-1");
  await shows(page, "step", "Step 3 of 3");
});

test("a step that a variant leaves out is named, and Undo brings it back", async (t) => {
  const page = await play(t, "?scenario=which-partitions-pause&step=paused");
  await tab(page, "Break it");
  await addLine(page, "wait 1s");
  await shows(page, "step", "Your line, wait 1s");
  await page.getByLabel("Story").selectOption("cooperative");
  await shows(page, "step", "cooperative");
  await addLine(page, "wait 2s");
  await shows(page, "problem", "without what you wrote in “Your line, wait 1s”");
  await press(page, "Undo");
  assert.match(await page.inputValue("textarea"), /^wait 1s$/m);
});

test("a mistake shows at its line, with help for the verb", async (t) => {
  const page = await play(t);
  await tab(page, "Write it");
  const source = await page.inputValue("textarea");
  await page.fill("textarea", source.replace("billing poll", "shop send orders a\nbilling pol"));
  await shows(page, "problems", /unknown.* pol.*did you mean poll/);
  assert.deepEqual(await page.locator("#sm-problems code").allInnerTexts(), ["pol", "poll"]);
  const line = source.split("\n").indexOf("billing poll") + 2;
  assert.equal(await page.textContent("#sm-gutter .loss"), String(line));
  await press(page, `Line ${line}`);
  await page.keyboard.press("End");
  await page.keyboard.type("l");
  await shows(page, "usage", "Takes one poll");
  await shows(page, "state", "received 1 record");
});

test("what is typed runs nothing, goes nowhere, and is not lost without a warning", async (t) => {
  const page = await play(t, KEY_STEP, { from: site.disk });
  const requests = [];
  page.on("request", (request) => requests.push(request.url()));
  await tab(page, "Write it");
  const attack = "<img src=x onerror=window.ran=1>";
  await page.fill(
    "textarea",
    `+++\ntitle = "${attack}"\n[topics.t]\n[producers.p]\n+++\n## secret ${attack}\n\`\`\`kafka\np send t '${attack}'\n\`\`\`\nsecret ${attack} ![](x.png)`,
  );
  await shows(page, "caption", `secret ${attack}`);
  await page.waitForURL((address) => address.search === "?scenario=open-transaction");
  assert.deepEqual(
    await page.evaluate(() => [window.ran, document.images.length, localStorage.length]),
    [undefined, 0, 0],
  );
  // The browser asks for the icon again when the address changes.
  assert.deepEqual(
    requests.filter((address) => !address.endsWith("/icon.svg")),
    [],
  );

  const warnings = [];
  page.on("dialog", (dialog) => (warnings.push(dialog.type()), dialog.dismiss()));
  await page.getByRole("link", { name: "Start here" }).click({ noWaitAfter: true });
  await download(page, "Source");
  assert.deepEqual(warnings, ["beforeunload"]);
  await page.getByRole("link", { name: "Start here" }).click();
  await page.waitForURL(/first-course/);
});

test("a heavy script leaves the page free, and gives way to the next", async (t) => {
  const page = await play(t);
  await tab(page, "Write it");
  const source = await page.inputValue("textarea");
  const sends = "## More\n```kafka\nshop send orders v count=500\nbilling poll\n```\n".repeat(190);
  await page.fill("textarea", source + sends);
  await page.locator("#sm-playground[aria-busy=true]").waitFor();
  await tab(page, "Settings");
  await tab(page, "Write it");
  await page.fill("textarea", source.replace("An empty topic", "Light again"));
  await shows(page, "step", "Step 1 of 1 · Light again");
});

for (const policy of ["default-src 'self'", "default-src 'self'; worker-src blob:"]) {
  test(`under ${policy} it says what it needs`, async (t) => {
    const page = await open(t, `${site.served}playground/index.html?policy=${policy}`, {
      tolerated: /Content Security Policy/,
    });
    await shows(page, "notice", /'wasm-unsafe-eval'.*worker-src blob:/);
  });
}

test("an address that names nothing published says so", async (t) => {
  const page = await play(t, "?scenario=../../secret&step=x");
  await shows(page, "notice", "no such scenario");
  await page.waitForURL((address) => address.search === "");
});

test("a step that the story lacks gives a notice and the first step", async (t) => {
  for (const step of ["nope", "7"]) {
    const page = await play(t, `?scenario=open-transaction&step=${step}`);
    await shows(page, "notice", "no such step");
    await shows(page, "step", "Step 1 of 6");
  }
});

/** Has the engine stop, as it does for lack of memory, at each request that has this in it. */
function stopAt(page, words) {
  return page.evaluate((words) => {
    const post = Worker.prototype.postMessage;
    Worker.prototype.postMessage = function (text) {
      if (text.includes(words)) this.onmessage({ data: { failure: "RuntimeError" } });
      else post.call(this, text);
    };
  }, words);
}

test("a typed secret is in no download or address, even if its story stops the engine", async (t) => {
  const page = await play(t, KEY_STEP);
  await tab(page, "Write it");
  const source = await page.inputValue("textarea");
  const typed = source.replace("[consumers.audit]", '$&\n"ssl.key.password" = "Zq9hunter"');
  await page.fill("textarea", typed);
  await shows(page, "problems", "this secret is left out");
  for (const kind of ["Trace", "Picture", "Source"]) {
    assert.doesNotMatch(await download(page, kind), /Zq9hunter/, kind);
  }
  await shows(page, "saved", "secrets are overwritten");
  await stopAt(page, '"task":');
  assert.equal(await download(page, "Source"), typed.replace("Zq9hunter", "xxxxxxxx"));
  assert.equal(new URL(page.url()).search, KEY_STEP);
  assert.equal(await page.inputValue("textarea"), typed);
});

test("without an engine to look for secrets, the text is not saved", async (t) => {
  const page = await play(t);
  page.on("download", () => assert.fail("it was saved"));
  await stopAt(page, "");
  await press(page.getByRole("group", { name: "Download" }), "Source");
  await shows(page, "saved", "Nothing was saved");
});
