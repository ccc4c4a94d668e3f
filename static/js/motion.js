// Tells a picture's own script when the reader has stepped on to it, so that it can move.
/* global Pictures */
"use strict";

{
  const wantsCalm = matchMedia("(prefers-reduced-motion: reduce)");

  /** @param {Element} left The pictures of the step that the reader was at. */
  function arrive(left) {
    const reached = Pictures.current();
    if (!reached || Pictures.step(reached) !== Pictures.step(left) + 1) return;
    Pictures.refresh();
    const name = Pictures.shown(reached);
    const drawn = (/** @type {Element} */ step) => Pictures.find(step, name)?.children ?? [];
    // Of the wide one and the narrow one, the style sheet shows one.
    const width = Array.from(drawn(reached)).findIndex((one) => one.clientWidth > 0);
    const [before, svg] = [left, reached].map((step) => drawn(step)[width]?.querySelector("svg"));
    if (!before || !svg) return;
    document.dispatchEvent(new CustomEvent("picturearrive", { detail: { name, svg, before } }));
  }

  let isLeaving = false;
  document.addEventListener("stepleave", () => {
    const left = Pictures.current();
    if (!left || isLeaving || wantsCalm.matches || document.readyState !== "complete") return;
    left.getAnimations({ subtree: true }).forEach((animation) => animation.finish());
    // A script may pass through several steps at once, and only the last is seen.
    isLeaving = true;
    queueMicrotask(() => {
      isLeaving = false;
      arrive(left);
    });
  });
  addEventListener("beforeprint", () => document.getAnimations().forEach((one) => one.cancel()));
}
