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
   * @param {{ source: string, step: string | null, slug: string }} moment
   */
  static save(kind, answer, { source, step, slug }) {
    // The reader's text is never held back, even by an engine that has failed.
    const text = kind === "source" ? (answer?.text ?? source) : answer;
    const stem = `my-${slug || "scenario"}`;
    const name =
      { source: `${stem}.md`, trace: `${stem}.trace.json` }[kind] ?? `${stem}-${step}.svg`;
    const remark = kind === "source" ? Downloads.#remark(answer) : "";
    Elements.get("saved").textContent = text
      ? `Saved as ${name}. ${remark}`
      : "That needs a story that runs.";
    if (!text) return;
    const href = URL.createObjectURL(new Blob([text], { type: "application/octet-stream" }));
    Elements.make("a", { href, download: name }).click();
    setTimeout(() => URL.revokeObjectURL(href), 60_000);
  }

  /** @param {{ accepted: boolean, changes: string[] } | undefined} answer */
  static #remark(answer) {
    const changes = answer?.changes.map((change) => Downloads.CHANGES[change]) ?? [];
    if (!answer?.accepted) changes.push("It has mistakes that a build will refuse.");
    return changes.join(" ");
  }
}
