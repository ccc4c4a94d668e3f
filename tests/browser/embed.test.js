// An embed, pasted from its page's own snippet into a page on another origin.
import assert from "node:assert/strict";
import { test } from "node:test";

import { NARROW, open } from "./support/browser.js";
import {
  WALKTHROUGH,
  assertInSight,
  assertStep,
  overflow,
  press,
  scrollPosition,
  shade,
  visibleSteps,
} from "./support/reader.js";
import { listen } from "./support/server.js";
import { buildSite } from "./support/site.js";

const site = await buildSite();
let post = "";
const blog = await listen((request, response) => {
  response.writeHead(200, { "Content-Type": "text/html; charset=utf-8" });
  response.end(request.url === "/post" ? post : "<!doctype html><title>Blog</title>");
});

/** Opens a post with the snippet in it, `above` pixels down. Returns the post and the embed. */
async function embed(
  t,
  {
    query = "",
    attributes = "",
    width = 720,
    above = 0,
    host = "light dark",
    choices = {},
    ...options
  } = {},
) {
  const page = await open(t, site.served + WALKTHROUGH, { origins: [blog], ...options });
  for (const [name, label] of Object.entries(choices)) {
    await page.selectOption(`.choices [name=${name}]`, { label });
  }
  const snippet = (await page.textContent("#sm-snippet"))
    .replace('index.html"', `index.html${query}" ${attributes}`)
    // Far down the page, a lazy frame would not load at all.
    .replace(above ? 'loading="lazy"' : "", "");
  post = `<!doctype html><html style="color-scheme: ${host}"><title>Post</title><input autofocus>
    <div style="width: ${width}px; margin: ${above}px 0 2000px">${snippet}</div>`;
  await page.goto(`${blog}/`);
  await page.goto(`${blog}/post`);
  const frame = await (await page.$("iframe"))?.contentFrame();
  await frame?.waitForURL(/embed/);
  return { page, frame };
}

for (const width of [320, 720]) {
  test(`every step fits a frame of ${width} × 520 px`, async (t) => {
    const { frame } = await embed(t, { width });
    assert.deepEqual(await frame.evaluate(() => [innerWidth, innerHeight]), [width, 520]);
    for (let number = 1; number <= 6; number++) {
      if (number > 1) await press(frame, "Next step");
      assert.deepEqual(await visibleSteps(frame, ".frame"), [number]);
      assert.match(await frame.textContent(".frame.current h2"), RegExp(`Step ${number} of 6`));
      for (const part of [".current > .state", ".current > .caption", ".controls", "[data-full]"]) {
        await assertInSight(frame, part);
      }
      assert.equal(await overflow(frame), 0);
    }
  });
}

for (const [step, number] of [
  ["replicated", 4],
  ["2", 2],
  ["no-such-step", 1],
]) {
  test(`?step=${step} opens at step ${number}`, async (t) => {
    const { frame } = await embed(t, { query: `?step=${step}` });
    await assertStep(frame, number);
  });
}

for (const [query, colorScheme, expected, host = colorScheme] of [
  ["?theme=dark", "light", "dark"],
  ["?theme=light", "dark", "light"],
  ["", "dark", "dark"],
  ["?theme=dark", "light", "dark", "dark"],
  ["?theme=light", "light", "light", "dark"],
  ["?theme=dark", "dark", "dark", "light"],
]) {
  test(`${query || "no theme"} on a ${colorScheme} system in a ${host} host is ${expected}`, async (t) => {
    const { frame } = await embed(t, { query, colorScheme, host });
    assert.equal(await shade(frame, "backgroundColor"), expected);
    assert.notEqual(await shade(frame, "color"), expected);
  });
}

test("it works in a sandbox that allows only scripts", async (t) => {
  const { page, frame } = await embed(t, {
    query: "?step=3",
    attributes: 'sandbox="allow-scripts"',
  });
  await assertStep(frame, 3);
  await press(frame, "Next step");
  await page.keyboard.press("ArrowRight");
  await assertStep(frame, 5);
});

test("without scripts it shows the key step", async (t) => {
  const { frame } = await embed(t, { javaScriptEnabled: false });
  assert.deepEqual(await visibleSteps(frame, ".frame"), [4]);
  assert.equal(await frame.isVisible(".controls"), false);
});

test("loading and playing out of sight leave the host's scroll and focus alone", async (t) => {
  const { page, frame } = await embed(t, { query: "?step=4", above: 3000 });
  await page.keyboard.type("still");
  await frame.locator("[data-play]").dispatchEvent("click");
  await page.keyboard.type(" here");
  assert.deepEqual(await visibleSteps(frame, ".frame"), [5]);
  assert.equal(await page.inputValue("input"), "still here");
  assert.equal(await scrollPosition(page), 0);
});

test("stepping leaves the host's scroll and history alone", async (t) => {
  const { page, frame } = await embed(t, { above: 400 });
  await page.evaluate(() => scrollTo(0, 300));
  for (let times = 0; times < 5; times++) await press(frame, "Next step");
  await assertStep(frame, 6);
  assert.equal(await scrollPosition(page), 300);
  await page.goBack();
  assert.equal(page.url(), `${blog}/`);
});

test("its link opens the walkthrough at the same step, in a new tab", async (t) => {
  const { page, frame } = await embed(t, { query: "?step=commit" });
  assert.equal(await page.getAttribute("iframe + p a", "href"), site.served + WALKTHROUGH);
  const [tab] = await Promise.all([
    page.context().waitForEvent("page"),
    frame.click("[data-full]"),
  ]);
  await tab.waitForURL(`${site.served}${WALKTHROUGH}#commit`);
  await assertStep(tab, 5);
});

test("the builder picks the variant, step, picture and theme", async (t) => {
  const choices = {
    run: "What if payments hangs?",
    step: "2. Its first record lands",
    show: "Timeline",
    theme: "Dark",
  };
  const { page, frame } = await embed(t, { choices });
  assert.equal(await frame.innerText("h1"), "What if payments hangs?");
  await assertStep(frame, 2);
  assert.ok(await frame.isVisible(".current [data-picture=timeline]"));
  assert.equal(await shade(frame, "backgroundColor"), "dark");
  assert.match(await page.getAttribute("iframe + p a", "href"), /hang\/index.html#first-record$/);
});

for (const width of [320, 720]) {
  test(`a variant's player and snippet name its story (${width} px)`, async (t) => {
    const { page, frame } = await embed(t, { width, choices: { run: "What if payments hangs?" } });
    const title = "An open transaction holds back everything behind it · What if payments hangs?";
    assert.match(await frame.innerText(".origin"), /An open transaction holds back/);
    for (const part of [".origin", "h1", ".current > .caption", "[data-full]"]) {
      await assertInSight(frame, part);
    }
    assert.equal(await page.getAttribute("iframe", "title"), title);
    assert.equal(await page.innerText("iframe + p a"), title);
    const oembed = await fetch(`${site.served}scenarios/open-transaction/hang/oembed.json`);
    assert.equal((await oembed.json()).title, title);
  });
}

test("after a preview and Back, the builder has the same choices and snippet", async (t) => {
  const page = await open(t, site.served + WALKTHROUGH);
  const choices = { run: 2, step: 1, show: 3, theme: 2, kind: 1 };
  for (const [name, index] of Object.entries(choices)) {
    await page.selectOption(`.choices [name=${name}]`, { index });
  }
  const snippet = await page.textContent("#sm-snippet");
  await page.click("[data-preview]");
  await page.waitForURL(/embed\/.*theme=dark/);
  await page.goBack();
  assert.deepEqual(
    await page.$$eval(".choices select", (menus) => menus.map((menu) => menu.selectedIndex)),
    Object.values(choices),
  );
  assert.equal(await page.textContent("#sm-snippet"), snippet);
});

test("the linked picture fits a phone, and keeps its shape", async (t) => {
  const choices = { kind: "A linked picture" };
  const { page } = await embed(t, { choices, width: 320, viewport: NARROW });
  const { width, height } = await page.locator("img").boundingBox();
  const shape = await page.$eval("img", (one) => one.naturalHeight / one.naturalWidth);
  assert.equal(width, 320);
  assert.ok(Math.abs(height - width * shape) < 2, `it is ${height} px tall`);
});

for (const sizing of ["border-box", "content-box"]) {
  test(`the host's script allows for a ${sizing} frame's padding and border`, async (t) => {
    const { frame } = await embed(t, {
      choices: { kind: "A player that grows to fit" },
      attributes: `style="box-sizing: ${sizing}; padding: 16px; border: 3px solid"`,
    });
    await frame.locator(".fitted").waitFor();
    await frame.waitForFunction(
      () => innerHeight === Math.ceil(document.body.getBoundingClientRect().height),
    );
  });
}

test("every `fit` message gets an answer", async (t) => {
  const { page } = await embed(t);
  await page.evaluate(() => {
    window.heights = [];
    addEventListener("message", ({ data }) => window.heights.push(data.height));
  });
  for (const count of [1, 2]) {
    await page.evaluate(() => frames[0].postMessage({ stepmark: "fit" }, "*"));
    await page.waitForFunction((count) => window.heights.length === count, count);
  }
  const [first, second] = await page.evaluate(() => window.heights);
  assert.ok(first > 0 && first === second);
});

test("for a host that bans frames, it offers a linked picture of the step", async (t) => {
  const { page } = await embed(t, {
    choices: { step: "5. The commit returns", kind: "A linked picture" },
  });
  assert.equal(await page.locator("img").evaluate((picture) => picture.naturalWidth), 720);
  assert.match(await page.getAttribute("img", "alt"), /The commit returns$/);
  await page.click("img");
  await page.waitForURL(/#commit$/);
  await assertStep(page, 5);
});

test("the host's script sizes a sandboxed frame to all of a step, and hears only of changes", async (t) => {
  const walkthrough = await open(t, site.served + WALKTHROUGH);
  const written = await walkthrough.$$eval(".step", (steps) =>
    Object.fromEntries(steps.map((step) => [step.id, step.querySelector(".prose").textContent])),
  );
  const { page, frame } = await embed(t, {
    choices: { step: "4. The followers catch up", kind: "A player that grows to fit" },
    attributes: 'sandbox="allow-scripts"',
  });
  const fittedHeight = async () => {
    await frame.waitForFunction(() => {
      const isFitted = document.documentElement.matches(".fitted");
      return isFitted && innerHeight === Math.ceil(document.body.getBoundingClientRect().height);
    });
    const prose = ".frame.current .prose";
    const step = await frame.getAttribute(".frame.current", "data-step");
    assert.equal(await frame.textContent(prose), written[step]);
    await assertInSight(frame, prose);
    return frame.evaluate(() => innerHeight);
  };
  const tall = await fittedHeight();
  await page.evaluate(() => {
    window.heights = [];
    addEventListener("message", ({ data }) => window.heights.push(data.height));
  });
  await press(frame, "Step 1:");
  const short = await fittedHeight();
  await press(frame, "Step 1:");
  await page.$eval("div", (column) => (column.style.width = "320px"));
  await frame.waitForFunction(() => innerWidth === 320);
  const narrow = await fittedHeight();
  assert.ok(short < tall && short !== narrow, `${[short, tall, narrow]}`);
  assert.deepEqual(await page.evaluate(() => window.heights), [short, narrow]);
});

test("it stores nothing", async (t) => {
  const { page, frame } = await embed(t, { query: "?theme=dark" });
  await press(frame, "Next step");
  assert.deepEqual(await page.context().storageState({ indexedDB: true }), {
    cookies: [],
    origins: [],
  });
  assert.deepEqual(
    await frame.evaluate(() => [localStorage.length, sessionStorage.length]),
    [0, 0],
  );
});

test("a blog engine can discover it from the page's address", async (t) => {
  const page = await open(t, site.served + WALKTHROUGH, { origins: [blog] });
  const found = await page.getAttribute('link[type="application/json+oembed"]', "href");
  const { version, type, html, thumbnail_url: card } = await (await fetch(found)).json();
  assert.deepEqual([version, type, (await fetch(card)).status], ["1.0", "rich", 200]);
  post = html;
  await page.goto(`${blog}/post`);
  await assertStep(page.frames()[1], 1);
  await page.setViewportSize(NARROW);
  assert.equal(await overflow(page), 0);
});
