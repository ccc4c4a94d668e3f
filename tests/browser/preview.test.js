// `stepmark serve`, with a browser open while the author saves.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync, writeFileSync } from "node:fs";
import path from "node:path";
import { test } from "node:test";

import { open } from "./support/browser.js";
import { assertStep, press } from "./support/reader.js";
import { STEPMARK, scratch, stepmark } from "./support/site.js";

for (const section of ["scenarios", "embed"]) {
  test(`a save, an error and its mending all keep the step (${section})`, async (t) => {
    const site = scratch();
    stepmark("init", site);
    const file = path.join(site, "content/incidents/lost-order.md");
    const text = readFileSync(file, "utf8");
    const server = spawn(STEPMARK, ["serve", site, "--port", "0"], {
      stdio: ["ignore", "pipe", "ignore"],
    });
    process.on("exit", () => server.kill());
    const [origin] = /http:\S+/.exec(await once(server.stdout, "data"));
    [server, server.stdout].forEach((handle) => handle.unref());
    const page = await open(t, `${origin}${section}/lost-order/`, { tolerated: /status of 500/ });
    await press(page, "Next step");

    writeFileSync(file, text.replace("takes over", "steps in"));
    await page.getByText("steps in").waitFor();
    await assertStep(page, 2);

    writeFileSync(file, text.replace("shop send", "shop <b>sned"));
    await page.getByRole("heading", { name: "The site has errors" }).waitFor();
    assert.match(await page.innerText("pre"), /lost-order.md:\d+:6[^]*shop <b>sned/);

    writeFileSync(file, text);
    await page.getByText("takes over").waitFor();
    await assertStep(page, 2);
  });
}
