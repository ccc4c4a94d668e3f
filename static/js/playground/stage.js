// Puts on the stage what the engine drew of a step.
/* global Elements */
/* exported Stage */
"use strict";

/**
 * @typedef {object} RunView
 * @property {string} title
 * @property {boolean} isPublished
 * @property {{ id: string, title: string, isOwn: boolean, differs: boolean }[]} steps
 * @property {number} missingSteps How many of the published steps it lacks.
 * @property {number} index
 * @property {string} time
 * @property {string} captionHtml
 * @property {string} scriptHtml
 * @property {string} stateHtml
 * @property {{ field: string, was: string, now: string }[]} differences
 * @property {Problem[]} warnings About the reader's own lines in this step.
 * @property {{ claim: string, why: string }[]} broken
 * @property {string[]} actors
 * @property {Offer[]} changes
 * @property {Control[]} controls
 */

/**
 * @typedef {object} View
 * @property {Problem[]} problems
 * @property {string | null} variant
 * @property {[id: string, title: string][]} variants
 * @property {RunView | null} run
 */

class Stage {
  /** @type {RunView["steps"]} */
  #steps = [];
  /** The step that the reader last asked for, which may not be drawn yet. */
  #index = 0;
  #onStep;

  /**
   * @param {(id: string) => void} onStep
   * @param {(actor: string, place: { x: number, y: number }) => void} onPick
   */
  constructor(onStep, onPick) {
    this.#onStep = onStep;
    Elements.get("previous").onclick = () => this.#go(this.#index - 1);
    Elements.get("next").onclick = () => this.#go(this.#index + 1);
    Elements.get("screen").onclick = ({ target, x, y }) => {
      if (!(target instanceof Element)) return;
      const name = target.closest(".actor") ?? target.closest(".node")?.querySelector(".actor");
      if (name) onPick(name.textContent ?? "", { x, y });
    };
    // On a narrow page the style sheet keeps the top of the stage in view, and needs its height.
    const stage = Elements.get("screen").parentElement ?? document.body;
    const measure = () => stage.style.setProperty("--height", `${stage.offsetHeight}px`);
    new ResizeObserver(measure).observe(stage);
    document.addEventListener("keydown", (event) => {
      const direction = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
      const usesArrows = "input, textarea, select, pre, [role=tab]";
      const isInField = event.target instanceof Element && event.target.closest(usesArrows);
      if (
        !direction ||
        isInField ||
        event.altKey ||
        event.ctrlKey ||
        event.metaKey ||
        event.shiftKey
      )
        return;
      event.preventDefault();
      this.#go(this.#index + direction);
    });
  }

  /** @param {number} index */
  #go(index) {
    if (!this.#steps[index]) return;
    this.#index = index;
    this.#onStep(this.#steps[index].id);
  }

  /** @param {RunView} run */
  show(run) {
    const { get, make } = Elements;
    ({ steps: this.#steps, index: this.#index } = run);
    this.#showTicks(run);
    get("step").textContent =
      `Step ${run.index + 1} of ${run.steps.length} · ${run.steps[run.index].title}`;
    get("clock").textContent = run.time;
    get("caption").innerHTML = run.captionHtml;
    get("lines").innerHTML = run.scriptHtml;
    this.#showFindings(run);

    document.dispatchEvent(new Event("stepleave"));
    const state = make("div", {
      id: get("state").id,
      className: "state current",
      innerHTML: run.stateHtml,
    });
    state.dataset.at = String(run.index + 1);
    for (const name of state.querySelectorAll("b, .name")) {
      name.classList.toggle("actor", run.actors.includes(name.textContent ?? ""));
    }
    get("state").replaceWith(state);
  }

  /** @param {RunView} run */
  #showFindings(run) {
    const { get, make, words } = Elements;
    const differences = run.differences.map(({ field, was, now }) => {
      const old = make("span", { className: "was" }, `${was} →`);
      return make("li", {}, `${field} `, old, " ", make("b", {}, now));
    });
    // A long list would push the diagrams out of sight.
    const most = matchMedia("(max-width: 759px)").matches ? 3 : 12;
    if (differences.length > most + 1) {
      const rest = differences.splice(most);
      const summary = make("summary", {}, `and ${rest.length} more`);
      const more = make("details", {}, summary, make("ul", {}, ...rest));
      differences.push(make("li", { className: "more" }, more));
    }
    const broken = run.broken.map(({ claim, why }) =>
      make("li", {}, make("b", {}, ...words(`${claim}.`)), ...words(` ${why}`)),
    );
    for (const [name, items] of Object.entries({ differences, broken })) {
      get(name).hidden = items.length === 0;
      get(name).lastElementChild?.replaceChildren(...items);
    }
  }

  /**
   * Says why the story is not what the reader asked for. With nothing to say, it clears the place.
   * @param {{ message: string, hint?: string | null }[]} remarks
   */
  static tell(...remarks) {
    const { get, make, words } = Elements;
    const lines = remarks.map(({ message, hint }) =>
      make("span", {}, ...words(message), make("small", {}, ...words(hint))),
    );
    get("problem").replaceChildren(...lines);
  }

  /** @param {RunView} run */
  #showTicks({ steps, index, isPublished }) {
    const { get, make } = Elements;
    const ticks = steps.map(({ title, isOwn, differs }, nth) => {
      const remark = isOwn ? ", your own" : differs ? ", not as published" : "";
      const tick = make("button", {
        type: "button",
        title,
        ariaLabel: `Step ${nth + 1}: ${title}${remark}`,
      });
      tick.append(`${nth + 1}`, isOwn ? "+" : differs ? "≠" : "");
      tick.classList.toggle("differs", !isPublished && (isOwn || differs));
      tick.classList.toggle("current", nth === index);
      tick.ariaCurrent = nth === index ? "step" : null;
      tick.onclick = () => this.#go(nth);
      return tick;
    });
    Elements.refill(get("ticks"), ticks);
    get("ticks").scrollTo(ticks[index].offsetLeft - get("ticks").clientWidth / 2, 0);
    // A disabled button would drop the keyboard's focus.
    get("previous").ariaDisabled = String(index === 0);
    get("next").ariaDisabled = String(index === steps.length - 1);
  }

  /** @param {string} actor */
  mark(actor) {
    for (const name of document.querySelectorAll(".actor")) {
      name.classList.toggle("picked", name.textContent === actor);
    }
  }
}
