// Every step of every run fits an embed, and every key step fits a laptop's window.
import assert from "node:assert/strict";
import { test } from "node:test";

import { open } from "./support/browser.js";
import { findEmbedFaults, findStageFaults, offerFrame } from "./support/fit.js";
import { buildSite } from "./support/site.js";

const library = await buildSite();
const awkward = await buildSite("tests/browser/site");
/** The narrowest and the widest, a phone, and both sides of each breakpoint. */
const WIDTHS = [320, 360, 519, 520, 679, 680, 719, 720, 1920];
/** The narrowest of each layout. */
const TIGHTEST = [320, 520, 680];
const isThorough = (index) => Boolean(process.env.EVERY_PAGE) || index % 9 === 0;

const runsOf = (site, section, name = "index") =>
  site.pages
    .filter((file) => file.startsWith(`${section}/`) && file.endsWith(`/${name}.html`))
    .map((file) => site.served + file);

async function host(t, site) {
  const page = await open(t, `${site.served}settings.html`, { reducedMotion: "reduce" });
  // The site's policy keeps requests at home, and routing thousands of them is slow.
  await page.context().unrouteAll();
  await page.evaluate(offerFrame);
  return page;
}

/** The faults that a function of the page finds with each of some arguments. */
async function findAll(page, find, cases) {
  assert.ok(cases.length > 0);
  const faults = [];
  for (const one of cases) faults.push(...(await page.evaluate(find, one)));
  return faults;
}

test("every step of every run fits a frame of 520 px, with whole sentences", async (t) => {
  const embeds = runsOf(library, "embed");
  const cases = embeds.map((address, index) => ({
    address,
    widths: isThorough(index) ? WIDTHS : TIGHTEST,
    wantsSentences: true,
  }));
  assert.deepEqual(await findAll(await host(t, library), findEmbedFaults, cases), []);
});

test("so does prose that starts with a list, a table, code or an endless sentence", async (t) => {
  const cases = ["map", "log", "timeline"].map((name) => ({
    address: `${awkward.served}embed/wordy/index.html?show=${name}`,
    widths: WIDTHS,
  }));
  assert.deepEqual(await findAll(await host(t, awkward), findEmbedFaults, cases), []);
});

test("a frame that is too low is found", async (t) => {
  const page = await host(t, library);
  await page.route("**/embedded.css", async (route) => {
    const response = await route.fetch();
    await route.fulfill({ response, body: `${await response.text()} h1 { height: 380px }` });
  });
  const [address] = runsOf(library, "embed");
  const faults = await page.evaluate(findEmbedFaults, { address, widths: [720] });
  assert.match(faults.join(), /state pictures is cut or scrolls/);
});

test("every key step fits a window of 1366 × 650 px, and nothing scrolls inside a phone's", async (t) => {
  const pages = runsOf(library, "scenarios").map((address, index) => ({
    address,
    isThorough: isThorough(index),
  }));
  const isMain = (address) => /scenarios\/[^/]+\/index/.test(address);
  const chosen = pages.filter((page) => page.isThorough || isMain(page.address));
  assert.deepEqual(await findAll(await host(t, library), findStageFaults, chosen), []);
});

test("every step of every comparison fits a frame of 600 px", async (t) => {
  const find = async (address) => {
    const frame = Object.assign(document.createElement("iframe"), { src: address, height: 600 });
    await new Promise((onload) => document.body.append(Object.assign(frame, { onload })));
    const [inside, faults] = [frame.contentDocument, []];
    const main = inside.querySelector("main");
    for (frame.width of [320, 664, 1420]) {
      for (const tick of inside.querySelectorAll("[data-to]")) {
        for (const side of inside.querySelectorAll("[data-side]")) {
          [tick, side].forEach((button) => button.click());
          const over = Math.max(
            main.scrollHeight - main.clientHeight,
            main.scrollWidth - main.clientWidth,
          );
          if (over > 0)
            faults.push(`${address} at ${frame.width}, step ${tick.textContent}: ${over} px`);
        }
      }
    }
    frame.remove();
    return faults;
  };
  const all = runsOf(library, "embed", "compare").filter((_, index) => isThorough(index));
  assert.deepEqual(await findAll(await host(t, library), find, all), []);
});

test("no slide's words are cut off, on a projector or a phone", async (t) => {
  const find = async ({ address, width, height }) => {
    const frame = Object.assign(document.createElement("iframe"), { src: address, width, height });
    await new Promise((onload) => document.body.append(Object.assign(frame, { onload })));
    const parts = Array.from(frame.contentDocument.querySelectorAll(".slide > :is(header, .said)"));
    const cut = parts.filter((part) => part.scrollHeight > part.clientHeight + 1);
    const faults = cut.map((part) => `${address}#${part.parentElement.id} at ${width}`);
    frame.remove();
    return faults;
  };
  const decks = runsOf(library, "scenarios", "slides").filter((_, index) => isThorough(index));
  const cases = [`${library.served}first-course/slides.html`, ...decks].flatMap((address) => [
    { address, width: 1920, height: 1080 },
    { address, width: 360, height: 740 },
  ]);
  assert.deepEqual(await findAll(await host(t, library), find, cases), []);
});
