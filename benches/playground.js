// Times a rerun of each scenario in the playground, and weighs what its page loads.
import { readFileSync, readdirSync } from "node:fs";
import { pathToFileURL } from "node:url";
import { gzipSync } from "node:zlib";

import { launch } from "../tests/browser/support/chromium.js";
import { scratch, stepmark } from "../tests/browser/support/site.js";

/**
 * Edits the source, which makes the engine play it again, and gives the milliseconds until the
 * stage has the result. It runs in the page.
 * @returns {Promise<number>}
 */
function rerun() {
  const editor = document.querySelector("textarea");
  editor.value += "\n";
  editor.dispatchEvent(new Event("input"));
  return new Promise((done) => {
    const watcher = new MutationObserver(() => done(performance.now() - start));
    watcher.observe(document.getElementById("sm-screen"), { childList: true });
    const start = performance.now();
    editor.dispatchEvent(new Event("blur"));
  });
}

const out = scratch();
stepmark("build", "--out", out);
const browser = await launch();
const [times, weights] = [[], []];
for (const slug of readdirSync(`${out}/scenarios`)) {
  const page = await browser.newPage();
  const loaded = new Set();
  page.on("request", (request) => request.url().startsWith("file:") && loaded.add(request.url()));
  await page.goto(`${pathToFileURL(out)}/playground/index.html?scenario=${slug}&step=3`);
  await page.locator("#sm-step", { hasText: "Step" }).waitFor();
  times.push(await page.evaluate(rerun));
  const sizes = [...loaded].map((address) => gzipSync(readFileSync(new URL(address))).length);
  weights.push(sizes.reduce((sum, size) => sum + size) / 1000);
  await page.close();
}
await browser.close();

/** @param {number[]} values */
function spread(values) {
  const sorted = values.toSorted((a, b) => a - b).map(Math.round);
  return `${sorted[sorted.length >> 1]} (${sorted[0]} to ${sorted.at(-1)})`;
}

console.log(
  `The first rerun takes ${spread(times)} ms. The page loads ${spread(weights)} KB gzipped.`,
);
