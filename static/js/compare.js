// Steps through two runs at once. A page can have several such pairs, and each loads this.
"use strict";

{
  const root = document.documentElement;
  const given = (/** @type {string} */ name) => new URLSearchParams(location.search).get(name);
  root.classList.add("scripted");

  /** @param {HTMLElement} pair */
  function start(pair) {
    /** @param {string} selector */
    const all = (selector) =>
      /** @type {HTMLElement[]} */ (Array.from(pair.querySelectorAll(selector)));
    const [steps, ticks] = [all(".pair-step"), all("[data-to]")];
    const isWhole = Boolean(pair.closest(".whole"));
    let index = steps.findIndex((step) => step.matches(".shown"));

    /** @param {number} wanted */
    function show(wanted) {
      index = Math.min(Math.max(wanted, 0), steps.length - 1);
      steps.forEach((step, nth) => step.classList.toggle("shown", nth === index));
      ticks.forEach((tick, nth) => {
        tick.classList.toggle("current", nth === index);
        tick.ariaCurrent = nth === index ? "step" : null;
      });
      all(".pair-bar > p")[0].textContent = steps[index].firstElementChild?.textContent ?? "";
      all("[data-move]").forEach(
        (button) => (button.ariaDisabled = String(!steps[index + Number(button.dataset.move)])),
      );
    }

    /** @param {string} side */
    function turn(side) {
      pair.dataset.turned = side;
      all("[data-side]").forEach(
        (button) => (button.ariaPressed = String(button.dataset.side === side)),
      );
    }

    pair.addEventListener("click", ({ target }) => {
      const { move, to, side } =
        (target instanceof Element && target.closest("button")?.dataset) || {};
      if (side) turn(side);
      else if (move || to) show(to ? Number(to) : index + Number(move));
    });

    /** @param {Event} event */
    function onKey(event) {
      if (
        !(event instanceof KeyboardEvent) ||
        event.altKey ||
        event.ctrlKey ||
        event.metaKey ||
        event.shiftKey
      )
        return;
      const direction = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
      if (!direction) return;
      // The page around it may have steps of its own.
      event.stopPropagation();
      event.preventDefault();
      show(index + direction);
    }
    (isWhole ? document : pair).addEventListener("keydown", onKey);

    const name = isWhole && (given("step") ?? location.hash.slice(1));
    const named = steps.findIndex(
      ({ dataset }, nth) => dataset.name === name || `${nth + 1}` === name,
    );
    show(named < 0 ? index : named);
    turn("1");
  }

  function startAll() {
    const theme = document.body.matches(".framed") && given("theme");
    if (theme === "light" || theme === "dark") root.classList.add(theme);
    for (const pair of document.querySelectorAll("[data-pair]:not([data-turned])")) {
      if (pair instanceof HTMLElement) start(pair);
    }
  }

  if (document.readyState === "loading") document.addEventListener("DOMContentLoaded", startAll);
  else startAll();
}
