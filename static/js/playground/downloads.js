// Saves the source, the trace or the picture as a file, and says what it holds.
/* global Elements */
/* exported Downloads */
"use strict";

class Downloads {
  /** @type {Record<string, string>} */
  static CHANGES = {
    alone: "It holds only the story on show.",
    prose: "The author’s prose is left out, as it was written for another run.",
    lines: "Lines that fail are comments.",
    unplayed: "What cannot be played is quoted at its end.",
    links: "Links to other pages are plain words.",
    secrets: "Passwords and other secrets are overwritten.",
  };

  /**
   * What to ask of the engine.
   * @param {string} kind
   * @param {string[]} sheets
   */
  static task(kind, sheets) {
    const scheme = getComputedStyle(document.documentElement).colorScheme;
    const dark =
      scheme === "dark" ||
      (scheme !== "light" && matchMedia("(prefers-color-scheme: dark)").matches);
    return kind === "picture" ? { picture: { sheets, dark } } : kind;
  }

  /**
   * @param {string} kind
   * @param {any} answer The engine's, if it gave one.
   * @param {{ step: string | null, slug: string }} moment
   */
  static save(kind, answer, { step, slug }) {
    const text = kind === "source" ? answer?.text : answer;
    if (!text) {
      Elements.get("saved").textContent =
        kind === "source"
          ? "Nothing was saved, as the engine could not look for secrets. Copy the text from Write it."
          : "That needs a story that runs.";
      return;
    }
    const stem = `my-${slug || "scenario"}`;
    const name =
      { source: `${stem}.md`, trace: `${stem}.trace.json` }[kind] ?? `${stem}-${step}.svg`;
    const remark = kind === "source" ? Downloads.#remark(answer) : "";
    Elements.get("saved").textContent = `Saved as ${name}. ${remark}`;
    const href = URL.createObjectURL(new Blob([text], { type: "application/octet-stream" }));
    Elements.make("a", { href, download: name }).click();
    setTimeout(() => URL.revokeObjectURL(href), 60_000);
  }

  /** @param {{ accepted: boolean | null, changes: string[] }} answer */
  static #remark({ accepted, changes }) {
    const remarks = changes.map((change) => Downloads.CHANGES[change]);
    if (accepted === false) remarks.push("It has mistakes that a build will refuse.");
    return remarks.join(" ");
  }
}
