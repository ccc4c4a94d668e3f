// Steps through what Rust drew. This only marks elements as current; style sheets do the rest.
/* exported Player */
"use strict";

// Set before the first paint, so that the page does not jump when the stage appears.
document.documentElement.classList.add("scripted");

class Player {
  /** How long play stays on a step once its picture has come to rest, in milliseconds. */
  static PAUSE = 5000;

  /** The current step, counted from 1. */
  number = 0;
  /** @type {number | undefined} */
  #timer;
  #isPlaying = false;
  #steps = Player.all("[data-step]");
  #onMove;

  /**
   * @param {(step: HTMLElement, control: Element | null) => void} onMove Called when the reader
   *   moves to a step, with the control that did it, if one did.
   */
  constructor(onMove) {
    this.#onMove = onMove;
    document.addEventListener("click", (event) => this.#onClick(event));
    document.addEventListener("keydown", (event) => this.#onKey(event));
  }

  /**
   * @param {string} selector
   * @returns {HTMLElement[]}
   */
  static all(selector) {
    return Array.from(document.querySelectorAll(selector));
  }

  /**
   * Whether the key or click is one of the browser's own shortcuts.
   * @param {KeyboardEvent | MouseEvent} event
   */
  static hasModifier(event) {
    return event.altKey || event.ctrlKey || event.metaKey || event.shiftKey;
  }

  /**
   * The number of the step with this id or number, or 0 if there is none.
   * @param {string} name
   */
  find(name) {
    const matches = /** @param {HTMLElement} step */ (step) =>
      step.dataset.step === name || step.dataset.at === name;
    return this.#steps.findIndex(matches) + 1;
  }

  /**
   * Makes a step the current one, and returns its element.
   * @param {number} number
   */
  show(number) {
    document.dispatchEvent(new Event("stepleave"));
    const last = this.#steps.length;
    this.number = Math.min(Math.max(number, 1), last);
    const step = this.#steps[this.number - 1];
    for (const element of Player.all("[data-at]")) {
      const { at, until = at } = element.dataset;
      const isCurrent = Number(at) <= this.number && this.number <= Number(until);
      element.classList.toggle("current", isCurrent);
      if (element.dataset.go) element.setAttribute("aria-current", isCurrent ? "step" : "false");
    }
    Player.all("[data-counter]").forEach(
      (counter) => (counter.textContent = `step ${this.number} of ${last}`),
    );
    Player.all("[data-clock]").forEach((clock) => (clock.textContent = step.dataset.time ?? ""));
    for (const tick of Player.all(".ticks > .current")) {
      const ticks = tick.parentElement;
      ticks?.scrollTo(tick.offsetLeft + (tick.offsetWidth - ticks.clientWidth) / 2, 0);
    }
    // A disabled button would drop the keyboard's focus.
    Player.all("[data-previous]").forEach((button) =>
      button.setAttribute("aria-disabled", String(this.number === 1)),
    );
    Player.all("[data-next]").forEach((button) =>
      button.setAttribute("aria-disabled", String(this.number === last)),
    );
    return step;
  }

  /**
   * Moves to a step because the reader asked to, which also stops play.
   * @param {number} number
   * @param {Element | null} control
   * @param {boolean} isNext Whether the reader only asked for whatever comes next.
   */
  go(number, control = null, isNext = false) {
    this.pause();
    if (Player.#mayGo(number, isNext)) this.#onMove(this.show(number), control);
  }

  /**
   * A question can stand in the way.
   * @param {number} number
   * @param {boolean} isNext
   */
  static #mayGo(number, isNext) {
    return document.dispatchEvent(
      new CustomEvent("stepask", { cancelable: true, detail: { number, isNext } }),
    );
  }

  pause() {
    this.#setPlaying(false);
  }

  /** @param {boolean} playing */
  #setPlaying(playing) {
    clearTimeout(this.#timer);
    this.#isPlaying = playing;
    for (const button of Player.all("[data-play]")) {
      button.classList.toggle("playing", playing);
      button.title = playing ? "Pause" : "Play";
      button.setAttribute("aria-label", button.title);
    }
  }

  /** Play's next move: on by one step, or from the end back to the start. */
  #advance() {
    const next = (this.number % this.#steps.length) + 1;
    if (!Player.#mayGo(next, true)) return this.pause();
    this.#onMove(this.show(next), null);
    if (this.number === this.#steps.length) this.pause();
    // The step's motion starts in a microtask that is ahead of this one.
    else queueMicrotask(() => this.#linger());
  }

  #linger() {
    if (!this.#isPlaying) return;
    const ends = document
      .getAnimations()
      .map(({ effect }) => Number(effect?.getComputedTiming().endTime));
    const motion = Math.max(0, ...ends.filter(Number.isFinite));
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => this.#advance(), motion + Player.PAUSE);
  }

  /** @param {MouseEvent} event */
  #onClick(event) {
    const selector = "[data-previous], [data-next], [data-play], [data-go]";
    const control = event.target instanceof Element ? event.target.closest(selector) : null;
    if (!control || Player.hasModifier(event)) return;
    event.preventDefault();
    if (control.matches("[data-play]")) {
      this.#setPlaying(!this.#isPlaying);
      if (this.#isPlaying) this.#advance();
    } else {
      const neighbour = this.number + (control.matches("[data-next]") ? 1 : -1);
      this.go(
        Number(control.getAttribute("data-go") ?? neighbour),
        control,
        control.matches("[data-next]"),
      );
    }
  }

  /** @param {KeyboardEvent} event */
  #onKey(event) {
    const direction = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
    const usesArrows = "input, textarea, select, pre, [contenteditable]";
    const isInField = event.target instanceof Element && event.target.closest(usesArrows);
    if (!direction || Player.hasModifier(event) || isInField) return;
    event.preventDefault();
    this.go(this.number + direction, null, direction > 0);
  }
}
