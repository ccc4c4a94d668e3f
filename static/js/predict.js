// Keeps a walkthrough's steps back from its first open question on. Going to a step skips it.
/* global Player, Question */
"use strict";

{
  const cards = Player.all(".predict");
  const firstOpen = () => cards.find(Question.isOpen);
  /** @param {Element} element */
  const numberOf = (element) => Number(element.closest("[data-at]")?.getAttribute("data-at"));
  /** @type {Element | undefined} The one at which Next has stopped already. */
  let stoppedAt;

  function withhold() {
    const open = firstOpen();
    for (const part of Player.all(".step, .player .state")) {
      part.classList.toggle("withheld", Boolean(open && numberOf(part) >= numberOf(open)));
    }
    cards.forEach((card) => card.classList.toggle("first", card === open));
    document.dispatchEvent(new Event("stagechange"));
  }

  /** @param {number} number */
  function skipThrough(number) {
    const passed = cards.filter((card) => Question.isOpen(card) && numberOf(card) <= number);
    passed.forEach((card) => card.classList.add("skipped"));
    if (passed.length) withhold();
  }

  /** One who follows a link into the steps, or past them, has come for what stands there. */
  function followAddress() {
    const target = Player.all("[id]").find(
      ({ id }) => location.hash === `#${encodeURIComponent(id)}`,
    );
    if (!target || !firstOpen() || target.matches("#sm-main, #sm-start")) return;
    skipThrough(target.closest(".step") ? numberOf(target) : Infinity);
    target.scrollIntoView();
  }

  document.addEventListener("stepask", (event) => {
    /** @type {{ number: number, isNext: boolean }} */
    const { number, isNext } = /** @type {CustomEvent} */ (event).detail;
    const open = firstOpen();
    if (!open || number < numberOf(open)) return;
    if (isNext && stoppedAt !== open) {
      stoppedAt = open;
      event.preventDefault();
      open.focus({ preventScroll: true });
      open.scrollIntoView({ block: "nearest" });
    } else {
      skipThrough(number);
    }
  });

  Question.listen((card) => {
    withhold();
    const step = card.closest(".step");
    if (card.matches(".skipped")) step?.querySelector("a")?.focus({ preventScroll: true });
    document.dispatchEvent(new CustomEvent("stepopen", { detail: numberOf(card) }));
  });

  withhold();
  followAddress();
  addEventListener("hashchange", followAddress);
}
