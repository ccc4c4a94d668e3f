// A walkthrough page: the stage follows the step, and the step follows the address and the scroll.
/* global Player */
"use strict";

{
  const [frame] = Player.all(".player");
  const [screen] = Player.all(".screen");
  const steps = Player.all(".step");
  const states = Player.all(".step > .state");
  const hasStage = matchMedia("screen and (min-width: 1100px)");
  let addressTimer = 0;

  const player = new Player((step, control) => {
    if (!control?.closest(".invariants")) reveal(step);
    // Browsers throw if a held key changes the address too often.
    clearTimeout(addressTimer);
    const fragment = `#${encodeURIComponent(step.id)}`;
    addressTimer = setTimeout(() => history.replaceState(null, "", fragment), 400);
  });

  /**
   * Scrolls to a step, unless the reader has gone on to the tables below.
   * @param {HTMLElement} step
   */
  function reveal(step) {
    if (frame.getBoundingClientRect().bottom < 0) return;
    step.scrollIntoView({ block: hasStage.matches ? "nearest" : "start" });
  }

  /** @param {boolean} onStage */
  function placeStates(onStage) {
    states.forEach((state, index) => (onStage ? screen : steps[index]).append(state));
  }

  function followAddress() {
    const step = document.querySelector(":target")?.closest(".step");
    const named = steps.find(
      (candidate) => `#${encodeURIComponent(candidate.id)}` === location.hash,
    );
    const numbered = player.find(location.hash.replace(/^#step-/, ""));
    const number = numbered || steps.findIndex((candidate) => candidate === (named ?? step)) + 1;
    player.show(number || player.number);
  }

  function followScroll() {
    const isInside = /** @param {HTMLElement} step @param {number} y */ (step, y) => {
      const { top, bottom } = step.getBoundingClientRect();
      return top <= y && y < bottom;
    };
    const { top, bottom } = steps[player.number - 1].getBoundingClientRect();
    // Beside the stage the reader's choice stands for as long as its step is in sight, or the
    // stage itself is on its way out.
    const isLeaving =
      frame.getBoundingClientRect().bottom < screen.getBoundingClientRect().bottom + 2;
    if (hasStage.matches && (isLeaving || (bottom > 40 && top < innerHeight))) return;
    const line = hasStage.matches && top >= innerHeight ? innerHeight - 120 : 160;
    const index = steps.findIndex((step) => isInside(step, line));
    if (index >= 0 && index + 1 !== player.number) player.show(index + 1);
  }

  placeStates(hasStage.matches);
  hasStage.addEventListener("change", () => placeStates(hasStage.matches));
  addEventListener("beforeprint", () => placeStates(false));
  addEventListener("afterprint", () => placeStates(hasStage.matches));

  followAddress();
  addEventListener("hashchange", () => {
    clearTimeout(addressTimer);
    followAddress();
  });
  // A link to the step that the address already names changes no address.
  document.addEventListener("click", (event) => {
    const link = event.target instanceof Element ? event.target.closest("a") : null;
    if (link?.href === location.href && !event.defaultPrevented) followAddress();
  });
  addEventListener("scroll", followScroll, { passive: true });

  steps.forEach((step, index) => {
    step.addEventListener("click", (event) => {
      const link = event.target instanceof Element ? event.target.closest("a") : null;
      const isOwnLink =
        link?.parentElement?.matches(".story > h2") && !event.ctrlKey && !event.metaKey;
      if (!hasStage.matches || (link && !isOwnLink)) return;
      if (link) event.preventDefault();
      player.go(index + 1);
    });
  });
}
