// Keeps the reader's choice of picture, and whether the panels are unfolded, from step to step.
/* exported Pictures */
"use strict";

class Pictures {
  /** @type {string | undefined} Until there is one, each step shows its lead. */
  static #choice;
  static #isUnfolded = false;

  static current = () => document.querySelector(".current > .pictures");

  /** @param {Element} pictures */
  static step = (pictures) => Number(pictures.closest("[data-at]")?.getAttribute("data-at"));

  /** @param {Element} pictures */
  static shown = (pictures) =>
    Pictures.#choice ?? pictures.querySelector(".leading")?.getAttribute("data-picture") ?? "";

  /**
   * One of a step's pictures, which waits in a template until it is first wanted.
   * @param {Element} pictures
   * @param {string} name
   */
  static find(pictures, name) {
    const own = pictures.querySelector(`[data-picture="${name}"]`);
    const store = document.querySelector(`[data-pictures="${name}"]`);
    if (own || !(store instanceof HTMLTemplateElement)) return own;
    const stored = store.content.querySelector(`[data-of="${Pictures.step(pictures)}"]`);
    return stored && pictures.appendChild(stored);
  }

  /** @param {string | null} name Any other than a picture's is passed over. */
  static choose(name) {
    if (!name || !["map", "log", "timeline"].includes(name)) return;
    Pictures.#choice = name;
    Pictures.#applyToAll();
  }

  /** Brings the current step in line, as it may be newly drawn. */
  static refresh() {
    const pictures = Pictures.current();
    if (pictures) Pictures.#apply(pictures);
  }

  static #applyToAll() {
    document.querySelectorAll(".pictures").forEach(Pictures.#apply);
    document.dispatchEvent(new Event("stagechange"));
  }

  /** @param {Element} pictures */
  static #apply(pictures) {
    const name = Pictures.shown(pictures);
    const wanted = Pictures.find(pictures, name);
    for (const picture of wanted ? pictures.querySelectorAll("[data-picture]") : []) {
      picture.toggleAttribute("hidden", picture !== wanted);
    }
    // An embed has one switch for all its steps.
    const shared = pictures.matches(".current > *") && document.querySelector(".toolbar .switch");
    for (const button of (shared || pictures).querySelectorAll("[data-show]")) {
      button.setAttribute("aria-pressed", String(button.getAttribute("data-show") === name));
    }
    pictures.parentElement?.querySelector(".folded")?.toggleAttribute("open", Pictures.#isUnfolded);
  }

  /** @param {MouseEvent} event */
  static #onClick(event) {
    const controls = "[data-show], .folded > summary";
    const control = event.target instanceof Element && event.target.closest(controls);
    if (!control) return;
    event.preventDefault();
    const { top } = control.getBoundingClientRect();
    if (control.matches("summary")) {
      Pictures.#isUnfolded = !control.parentElement?.hasAttribute("open");
      Pictures.#applyToAll();
    } else {
      Pictures.choose(control.getAttribute("data-show"));
    }
    // In one column, the steps above have changed their height too.
    if (control.closest(".step")) scrollBy(0, control.getBoundingClientRect().top - top);
    const screen = control.closest(".screen");
    if (screen && control.matches("[open] > summary")) {
      const { top, height } = screen.getBoundingClientRect();
      // What has unfolded gets at least half of the screen.
      screen.scrollBy(0, Math.max(0, control.getBoundingClientRect().top - top - height / 2));
    }
  }

  /** Each step has controls of its own, and the focus must not vanish with them. */
  static #onLeave() {
    const controls = () =>
      Array.from(Pictures.current()?.parentElement?.querySelectorAll("button, summary") ?? []);
    const place = controls().findIndex((control) => control === document.activeElement);
    const focused = controls()[place];
    queueMicrotask(() => {
      Pictures.refresh();
      const heir = focused?.getClientRects().length === 0 && controls()[place];
      if (heir instanceof HTMLElement) heir.focus({ preventScroll: true });
    });
  }

  static listen() {
    document.addEventListener("click", Pictures.#onClick);
    document.addEventListener("stepleave", Pictures.#onLeave);
  }
}

Pictures.listen();
