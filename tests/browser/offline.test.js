// Exports, each alone in a folder and with the network off.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { cpSync, writeFileSync } from "node:fs";
import path from "node:path";
import { test } from "node:test";
import { pathToFileURL } from "node:url";

import { open } from "./support/browser.js";
import { WALKTHROUGH, assertStep, press } from "./support/reader.js";
import { ROOT, buildSite, scratch, stepmark } from "./support/site.js";

const SCENARIO = "content/transactions/open-transaction.md";

/** A site with one of the library's walkthroughs, unless every page is asked for. */
function library() {
  if (process.env.EVERY_PAGE) return ".";
  const folder = scratch();
  cpSync(path.join(ROOT, SCENARIO), path.join(folder, SCENARIO));
  // Three plain pages go into the header's menu, as the library's do.
  for (const title of ["Glossary", "Legend", "Credits"]) {
    const file = path.join(folder, "content", `${title.toLowerCase()}.md`);
    writeFileSync(file, `+++\ntitle = '${title}'\n+++\nWords.`);
  }
  return folder;
}

function exported(from, format, ...flags) {
  const file = path.join(scratch(), `export.${format}`);
  stepmark("export", from, "--format", format, "--out", file, ...flags);
  return file;
}

const openFile = (t, file, options) =>
  open(t, String(pathToFileURL(file)), { offline: true, ...options });

test("the copy that a page links to plays its steps and its variants", async (t) => {
  const site = await open(t, (await buildSite()).served + WALKTHROUGH);
  const [download] = await Promise.all([
    site.waitForEvent("download"),
    site.getByRole("link", { name: "as one file" }).click(),
  ]);
  const file = path.join(scratch(), download.suggestedFilename());
  await download.saveAs(file);
  const page = await openFile(t, file);
  await press(page, "Next step");
  await assertStep(page, 2);
  await page.getByRole("link", { name: "Play this variant" }).first().click();
  await page.getByRole("heading", { level: 1, name: "What if payments aborts?" }).waitFor();
  await assertStep(page, 5);
  await page.getByRole("link", { name: "Back to the walkthrough" }).click();
  await page.getByRole("heading", { level: 1, name: "An open transaction" }).waitFor();
});

test("a scenario's copy reads without scripts", async (t) => {
  const page = await openFile(t, exported(SCENARIO, "html"), { javaScriptEnabled: false });
  assert.equal(await page.locator(".step .state:visible").count(), 6);
});

test("the whole site in one file can be searched and played", async (t) => {
  const page = await openFile(t, exported(library(), "html"));
  await page.getByRole("searchbox").fill("commit makrer on the leader alone");
  await page.getByRole("link", { name: "Step 5 · The commit returns" }).first().click();
  await page.getByRole("heading", { level: 1, name: "An open transaction" }).waitFor();
  await assertStep(page, 5);
  await page.locator("summary", { hasText: "Reference" }).click();
  await page.getByRole("link", { name: "Glossary" }).click();
  await page.getByRole("heading", { level: 1, name: "Glossary" }).waitFor();
});

test("markup in a title or a value stays text in a copy", async (t) => {
  const page = await openFile(t, exported("tests/browser/site", "html"));
  await page.click(".row");
  await page.getByRole("heading", { level: 1, name: 'Map<K,V> & "acks"' }).waitFor();
  assert.match(await page.textContent("#sm-trace"), /<\/script>/);
});

test("a step's SVG has the page's colours and its own text", async (t) => {
  const page = await openFile(t, exported(SCENARIO, "svg", "--step", "replicated"));
  const fill = (text) =>
    page
      .locator("text", { hasText: text })
      .first()
      .evaluate((one) => getComputedStyle(one).fill);
  assert.equal(await fill("HW 12"), "rgb(255, 255, 255)");
  assert.equal(await fill("LSO 10"), "rgb(138, 79, 0)");
});

for (const [name, from] of [
  ["the library", library()],
  ["awkward names", "tests/browser/site"],
]) {
  test(`the book of ${name} passes epubcheck`, () => {
    const jar = process.env.EPUBCHECK ?? "/usr/share/java/epubcheck.jar";
    const told = execFileSync("java", [
      "-XX:TieredStopAtLevel=1",
      "-jar",
      jar,
      "--failonwarnings",
      exported(from, "epub"),
    ]);
    assert.match(String(told), /0 fatals \/ 0 errors \/ 0 warnings/);
  });
}
