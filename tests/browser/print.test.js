// What paper must not lose: which step a verdict is of, and the end of a long line.
import assert from "node:assert/strict";
import { mkdirSync, writeFileSync } from "node:fs";
import path from "node:path";
import { test } from "node:test";

import { open } from "./support/browser.js";
import { buildSite, scratch } from "./support/site.js";

const LONG = "word ".repeat(15) + "x".repeat(75);
const SCENARIO = `+++
title = "On paper"
[topics.orders]
[producers.shop]
+++
## Once
~~~kafka
shop send orders a
~~~
## Twice
~~~kafka
shop send orders a
~~~
## The settings
~~~text
${LONG}
~~~

| Name | Value |
|---|---|
| \`${"y".repeat(150)}\` | last |
`;

const folder = scratch();
mkdirSync(path.join(folder, "content/basics"), { recursive: true });
writeFileSync(path.join(folder, "stepmark.toml"), "social-cards = false\ndownloads = false");
writeFileSync(path.join(folder, "content/basics/paper.md"), SCENARIO);
const address = `${(await buildSite(folder)).served}scenarios/paper/index.html`;

/** The page as it is laid out for a sheet of A4. */
async function printed(t) {
  const page = await open(t, address, { viewport: { width: 720, height: 1000 } });
  await page.emulateMedia({ media: "print" });
  return page;
}

test("each printed verdict says which steps it is of", async (t) => {
  const table = await (await printed(t)).innerText(".invariants");
  assert.match(table, /Holds at step 1\s+The one record sent stands once/);
  assert.match(table, /Broken at step 2\s+“a” stands at offset 0/);
  assert.doesNotMatch(table, /Step 1 of 2/i);
});

test("long lines of code and wide tables wrap in print", async (t) => {
  const page = await printed(t);
  const hidden = await page
    .locator(".prose pre, .prose table")
    .evaluateAll((all) => all.map((block) => block.scrollWidth - block.clientWidth));
  assert.deepEqual(hidden, [0, 0]);
});
