// The catalogue's search and level filter.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";

import { open } from "./support/browser.js";
import { QUERIES } from "./support/queries.js";
import { assertStep, follow, press } from "./support/reader.js";
import { ROOT, buildSite } from "./support/site.js";

const site = await buildSite();

/** Types a query, and gives the addresses of the results, best first. */
async function search(page, query) {
  await page
    .getByRole("status", { includeHidden: true })
    .evaluate((status) => (status.textContent = ""));
  await page.getByRole("searchbox").fill(query);
  await page.getByRole("status").getByText("found").waitFor();
  const links = await page
    .locator(".results li")
    .evaluateAll((results) =>
      results.map((result) =>
        [...result.querySelectorAll("a")].map((link) => link.getAttribute("href")),
      ),
    );
  return links;
}

test("from disk and offline, it finds a step, and Back returns to the results", async (t) => {
  const page = await open(t, `${site.disk}index.html`, { offline: true });
  await search(page, "commit marker on the leader alone");
  await follow(page, "Step 5 · The commit returns");
  await assertStep(page, 5);
  await press(page, "Next step");
  await assertStep(page, 6);
  await page.goBack();
  await page.getByRole("link", { name: "Step 5 · The commit returns" }).first().waitFor();
});

test("it finds pages by symptom, setting, exception and term", async (t) => {
  const page = await open(t, `${site.served}index.html`);
  for (const [query, wanted] of [
    ["why can't my consumer read it", "open-transaction/"],
    ["disk full", "retention"],
    ["max.poll.interval.ms", "slow-consumer-evicted/index.html#"],
    ["MAX_POLL_INTERVAL_MS", "slow-consumer-evicted/"],
    [
      "org.apache.kafka.clients.consumer.CommitFailedException",
      "slow-consumer-evicted/index.html#",
    ],
    ["RecordDeserialization", "poison-record-blocks/index.html#"],
    ["high watermark (hw)", "glossary/index.html#hw"],
  ]) {
    const best = (await search(page, query)).slice(0, 3).flat();
    assert.ok(
      best.some((address) => address.includes(wanted)),
      `${query}: ${best}`,
    );
  }
  for (const query of ["zzzz", "<img src=x>", "[(*\\", "?"]) {
    await search(page, query);
    assert.equal(await page.locator(".results img").count(), 0);
  }
  assert.deepEqual(await search(page, "zzzz"), []);
});

test("what people in trouble type has its page among the first three", async (t) => {
  const page = await open(t, `${site.served}index.html`);
  const misses = [];
  for (const [query, slug] of QUERIES) {
    const best = (await search(page, query)).slice(0, 3).map(([address]) => address);
    if (!best.includes(`scenarios/${slug}/index.html`)) misses.push({ query, slug, best });
  }
  assert.deepEqual(misses, []);
});

test("it says what it corrected, and finds what the right words find", async (t) => {
  const page = await open(t, `${site.disk}index.html`);
  const status = () => page.getByRole("status").innerText();
  for (const [typed, meant, rest = ""] of [
    ["rebalence", "rebalance"],
    ["retenton", "retention"],
    ["acknowledgment", "acknowledgement"],
    ["tpoic", "topic"],
    ["transation", "transaction", " timeout"],
    ["NotEnoughReplicaException", "NotEnoughReplicasException"],
    ["KAFKA_MIN_INSYNC_REPLICAS", "min.insync.replicas"],
    ["KAFKA_MIN_INSINC_REPLICAS", "min.insync.replicas"],
    ["maxPollRecords", "max.poll.records"],
    ["spring.kafka.consumer.isolation-level", "isolation.level"],
    ["spring.kafka.producer.acks=all", "acks=all"],
  ]) {
    const wanted = await search(page, meant + rest);
    assert.match(await status(), /\d pages? found\.$/, meant);
    assert.deepEqual(await search(page, typed + rest), wanted);
    assert.ok((await status()).endsWith(`Searched for “${meant}” instead of “${typed}”.`), typed);
  }
  assert.deepEqual(await search(page, "lag zzzz"), await search(page, "lag"));
  await search(page, "lag zzzz");
  assert.match(await status(), /found\. No page has “zzzz”\.$/);
});

test("a pasted line leads to its step, and a code finds what its exception does", async (t) => {
  const page = await open(t, `${site.served}index.html`);
  const line = `org.apache.kafka.common.errors.NotEnoughReplicasException: Messages are rejected
    since there are fewer in-sync replicas than required.`;
  for (const query of [line, "NotEnoughReplicasException"]) {
    const [[, part]] = await search(page, query);
    assert.equal(part, "scenarios/second-failure/index.html#refused");
  }
  await search(page, line);
  assert.match(await page.getByRole("status").innerText(), /log line about “NotEnoughReplicasExc/);
  for (const [code, exception] of [
    ["NOT_ENOUGH_REPLICAS", "NotEnoughReplicasException"],
    ["MESSAGE_TOO_LARGE", "RecordTooLargeException"],
    ["OUT_OF_ORDER_SEQUENCE_NUMBER", "OutOfOrderSequenceException"],
  ]) {
    const found = await search(page, code);
    assert.ok(found.length > 0, code);
    assert.deepEqual(await search(page, exception), found);
  }
});

test("sites get uFuzzy as it was published, under its licence", () => {
  const read = (file) => readFileSync(`${ROOT}${file}`, "utf8");
  const [licence, code] = ["LICENSE", "dist/uFuzzy.iife.min.js"].map((file) =>
    read(`node_modules/@leeoniya/ufuzzy/${file}`),
  );
  assert.equal(read("static/js/vendor/ufuzzy.js"), `/*!\n${licence}\n*/\n${code}`);
});

test("after a script fails to load, the next keystroke tries again", async (t) => {
  const page = await open(t, `${site.served}index.html`, { tolerated: /ERR_FAILED/ });
  await page.route("**/ufuzzy.js", (route) => route.abort());
  await page.getByRole("searchbox").fill("retenton");
  await page.getByText("could not be loaded").waitFor();
  await page.unroute("**/ufuzzy.js");
  assert.ok((await search(page, "rebalence")).length > 0);
});

test("the index loads on first use, and only once", async (t) => {
  const page = await open(t, `${site.served}index.html`);
  const loads = () =>
    page.locator('script:is([src$="search-index.js"], [src$="ufuzzy.js"])').count();
  assert.equal(await loads(), 0);
  await page.keyboard.press("Control+k");
  await page.keyboard.type("lag");
  assert.equal(await page.inputValue("#sm-search"), "lag");
  await search(page, "lag");
  assert.equal(await loads(), 2);
  await page.keyboard.press("Enter");
  assert.equal(await page.locator(".results h3 a:focus").count(), 1);
});

test("Ctrl+K and ⌘K lead into the box, and no single character does", async (t) => {
  const page = await open(t, `${site.served}index.html`);
  for (const [keys, focused] of [
    ["/", 0],
    ["k", 0],
    ["Control+Shift+K", 0],
    ["Control+k", 1],
    ["Meta+k", 1],
  ]) {
    await page.keyboard.press(keys);
    assert.equal(await page.locator("#sm-search:focus").count(), focused, keys);
    await page.getByRole("searchbox").blur();
  }
});

test("every page's header leads into the box", async (t) => {
  const page = await open(t, `${site.disk}glossary/index.html`);
  await follow(page, "Search");
  await page.locator("#sm-search:focus").waitFor();
});

test("a level filters the catalogue and the results", async (t) => {
  const page = await open(t, `${site.served}index.html`);
  const all = await page.locator(".row:visible").count();
  const found = (await search(page, "transaction")).length;
  await page.getByRole("searchbox").clear();
  await press(page, "Advanced");
  const sides = await page.locator(".row:visible .side").allInnerTexts();
  assert.equal(sides.length, Number(await page.innerText("[aria-pressed=true] small")));
  assert.ok(sides.length < all && sides.every((side) => side.startsWith("Advanced")));
  assert.ok((await search(page, "transaction")).length < found);
});

test("markup in a title is found and shown as text", async (t) => {
  const page = await open(t, `${(await buildSite("tests/browser/site")).disk}index.html`);
  await search(page, "map");
  assert.equal(await page.innerText(".results h3"), 'Map<K,V> & "acks"');
  assert.match((await search(page, "리더")).join(), RegExp(`#${encodeURIComponent("리더-선출")}`));
});
