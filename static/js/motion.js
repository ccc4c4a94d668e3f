// Slides records and flags from where the last step had them to where this one does.
"use strict";

{
  const TIMING = { duration: 420, easing: "cubic-bezier(0.3, 0, 0.2, 1)" };
  const wantsCalm = matchMedia("(prefers-reduced-motion: reduce)");

  /**
   * @typedef {object} Piece
   * @property {Element} element
   * @property {string[]} keys What it is known by from step to step. A merged flag has several.
   * @property {DOMRect} box Its place in the window.
   * @property {number[]} place Its place in its diagram.
   */

  const currentState = () => document.querySelector(".screen > .current, .frame.current > .state");

  /**
   * @param {Element} pane
   * @returns {Piece[]}
   */
  function piecesOf(pane) {
    const panel = pane.getAttribute("data-panel");
    /** @type {Map<string, number>} */
    const seen = new Map();
    return Array.from(pane.querySelectorAll("[data-record], [data-flag]")).flatMap((element) => {
      const box = element.getBoundingClientRect();
      const frame = element.closest("svg")?.getBoundingClientRect();
      if (!frame?.width) return [];
      const part = element.matches("g") ? "" : element.classList[0];
      const names = element.getAttribute("data-flag")?.split(" ");
      const keys = (names ?? [`#${element.getAttribute("data-record")}`]).map((name) => {
        const key = `${panel} ${part} ${name}`;
        seen.set(key, (seen.get(key) ?? 0) + 1);
        return `${key} ${seen.get(key)}`;
      });
      // A pole changes its length, and must not leave the tape.
      const place = [box.left - frame.left, part === "pole" ? 0 : box.top - frame.top];
      return [{ element, keys, box, place }];
    });
  }

  /** @param {Element | null} state */
  const survey = (state) => Array.from(state?.children ?? []).flatMap(piecesOf);

  /**
   * @param {Element} element
   * @param {number[]} way From its own place to where it starts.
   * @param {number} opacity
   */
  function slide(element, [x, y], opacity) {
    if (opacity === 1 && Math.abs(x) + Math.abs(y) < 1) return;
    element.animate([{ transform: `translate(${x}px, ${y}px)`, opacity, offset: 0 }], TIMING);
  }

  /** @param {Piece[]} before */
  function arrive(before) {
    const known = new Map(before.flatMap((old) => old.keys.map((key) => [key, old])));
    const pieces = survey(currentState());
    for (const { element, keys, box, place } of pieces) {
      const old = keys.map((key) => known.get(key)).find(Boolean);
      const record = element.getAttribute("data-record");
      // A follower's or a reader's copy comes from the record's first place on the stage.
      const first = pieces.find(
        (piece) => record && piece.element.getAttribute("data-record") === record,
      );
      if (old) slide(element, [old.place[0] - place[0], old.place[1] - place[1]], 1);
      else if (!first || first.element === element) slide(element, [record ? 16 : 0, 0], 0);
      else slide(element, [first.box.left - box.left, first.box.top - box.top], 0);
    }
  }

  let isLeaving = false;
  document.addEventListener("stepleave", () => {
    const state = currentState();
    if (!state || isLeaving || wantsCalm.matches || document.readyState !== "complete") return;
    state.getAnimations({ subtree: true }).forEach((animation) => animation.finish());
    const before = survey(state);
    // A script may pass through several steps at once, and only the last is seen.
    isLeaving = true;
    queueMicrotask(() => {
      isLeaving = false;
      if (currentState() !== state) arrive(before);
    });
  });
}
