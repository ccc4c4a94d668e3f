// "Write it": the source, its mistakes at their lines, and help for the line being typed.
/* global Elements */
/* exported Editor */
"use strict";

/** @typedef {{ severity: string, line: number, column: number, message: string, hint: string | null }} Problem */

class Editor {
  /** How long typing must pause before the story is played, in milliseconds. */
  static PAUSE = 250;

  #area = Elements.get("source", HTMLTextAreaElement);
  /** @type {Problem[]} */
  #problems = [];
  #timer = 0;
  /** The kind of the last input, and where it left the cursor. */
  #last = { kind: "", cursor: 0 };
  #onChange;

  /** @param {(source: string) => void} onChange */
  constructor(onChange) {
    this.#onChange = onChange;
    // Each change that is handed on is one to undo, so a new line or another place starts one.
    this.#area.onbeforeinput = ({ inputType }) => {
      const { kind, cursor } = this.#last;
      const goesOn = inputType === kind && this.#area.selectionStart === cursor;
      if (!goesOn && inputType !== "insertCompositionText") this.flush();
    };
    this.#area.oninput = (event) => {
      const kind = event instanceof InputEvent ? event.inputType : "";
      this.#last = { kind, cursor: this.#area.selectionStart };
      clearTimeout(this.#timer);
      this.#timer = setTimeout(() => this.flush(), Editor.PAUSE);
      this.#number();
    };
    this.#area.onblur = () => this.flush();
    this.#area.onscroll = () => this.#number();
    document.addEventListener("selectionchange", () => this.#explain());
  }

  get text() {
    return this.#area.value;
  }

  /** Hands on what was typed last. */
  flush() {
    if (!this.#timer) return;
    clearTimeout(this.#timer);
    this.#timer = 0;
    this.#onChange(this.text);
  }

  set text(source) {
    const old = this.text;
    if (source !== old) {
      // The cursor goes to the end of what changed.
      const shorter = Math.min(old.length, source.length);
      let [head, tail] = [0, 0];
      while (head < shorter && old[head] === source[head]) head++;
      while (head + tail < shorter && old.at(-1 - tail) === source.at(-1 - tail)) tail++;
      this.#area.value = source;
      if (this.#area.matches(":focus"))
        this.#area.setSelectionRange(source.length - tail, source.length - tail);
    }
    this.#number();
  }

  /** @param {Problem[]} problems */
  showProblems(problems) {
    const { get, make, words } = Elements;
    this.#problems = problems;
    const items = problems.map((problem) => {
      const place = make(
        "button",
        { type: "button", onclick: () => this.goTo(problem) },
        `Line ${problem.line}`,
      );
      const hint = make("small", {}, ...words(problem.hint));
      const message = words(` ${problem.message}`);
      return make("li", { className: Editor.#tone(problem) }, place, ...message, hint);
    });
    get("problems").replaceChildren(...items);
    this.#number();
  }

  /** @param {Problem} problem */
  static #tone = ({ severity }) => (severity === "error" ? "loss" : "open");

  get #lineHeight() {
    return parseFloat(getComputedStyle(this.#area).lineHeight);
  }

  /** @param {Problem} problem */
  goTo({ line, column }) {
    const lines = this.text.split("\n", line);
    const start = Array.from(lines.pop() ?? "")
      .slice(0, column - 1)
      .join("");
    const at = [...lines, start].join("\n").length;
    this.#area.focus();
    this.#area.setSelectionRange(at, at);
    this.#area.scrollTop = line * this.#lineHeight - this.#area.clientHeight / 2;
  }

  /** Numbers the lines that are in sight, which costs the same for a file of any length. */
  #number() {
    const MOST = 120;
    const gutter = Elements.get("gutter");
    const first = Math.floor(this.#area.scrollTop / this.#lineHeight) + 1;
    const count = Math.min(MOST, this.text.split("\n").length - first + 1);
    const numbers = Array.from({ length: count }, (_, nth) => {
      const problem = this.#problems.find(({ line }) => line === first + nth);
      const title = problem?.message.replaceAll("`", "");
      const marks = problem ? { className: Editor.#tone(problem), title } : {};
      return Elements.make("span", marks, `${first + nth}`);
    });
    gutter.replaceChildren(...numbers);
    gutter.scrollTop = this.#area.scrollTop % this.#lineHeight;
  }

  /** Copies from the help below what it says of the verb, or else the field, at the cursor. */
  #explain() {
    if (!this.#area.matches(":focus")) return;
    const [before, after] = [
      this.text.slice(0, this.#area.selectionStart),
      this.text.slice(this.#area.selectionStart),
    ];
    const start = before.slice(before.lastIndexOf("\n") + 1);
    const words = (start + after.split("\n", 1)[0]).trim().split(/\s+/);
    const isScript = before.startsWith("```kafka", before.lastIndexOf("```"));
    const [verbs, fields] = Array.from(document.querySelectorAll(".help"), (help) =>
      Array.from(help.querySelectorAll("li")),
    );
    const field = /\S*$/
      .exec(start)?.[0]
      .concat(/^[\w-]*/.exec(after)?.[0] ?? "")
      .split(/[=<>.]/)[0];
    /** @type {(entries: HTMLElement[], word?: string) => HTMLElement[]} */
    const about = (entries, word) => entries.filter(({ dataset }) => dataset.word === word);
    const found = [
      words[0] === "expect" ? about(fields, field) : [],
      about(verbs, words[0]),
      about(verbs, words[1]),
    ];
    const entries = (isScript && found.find((entries) => entries.length)) || [];
    const texts = new Set(entries.map((entry) => entry.textContent));
    Elements.get("usage").textContent = [...texts].join("\n");
  }
}
