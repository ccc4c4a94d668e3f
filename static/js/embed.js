// An embed: it obeys ?step=, ?show= and ?theme=, and leaves its host's scroll, focus and history alone.
/* global Pictures, Player */
"use strict";

{
  const given = (/** @type {string} */ name) => new URLSearchParams(location.search).get(name);
  const theme = given("theme");
  if (theme === "light" || theme === "dark") document.documentElement.classList.add(theme);

  /** Whether the host has asked to be told of the step. */
  let isFollowed = false;
  function tellStep() {
    const step = document.querySelector("[data-step].current")?.getAttribute("data-step");
    parent.postMessage({ stepmark: "step", step }, "*");
  }
  addEventListener("message", ({ source, data }) => {
    if (source !== parent || data?.stepmark !== "follow") return;
    isFollowed = true;
    tellStep();
  });

  /**
   * Points the link at the step. Where a template shows panels, it scrolls to one that changed.
   * @param {HTMLElement} step
   */
  function follow(step) {
    if (isFollowed) tellStep();
    const link = document.querySelector("[data-full]");
    if (link instanceof HTMLAnchorElement) link.hash = step.dataset.step ?? "";
    const changed = step.querySelector(".pane.changed");
    if (changed instanceof HTMLElement && changed.parentElement) {
      changed.parentElement.scrollTop = changed.offsetTop;
    }
  }

  let reported = 0;
  const measure = () => Math.ceil(document.body.getBoundingClientRect().height);
  function report() {
    reported = measure();
    parent.postMessage({ stepmark: "height", height: reported }, "*");
  }
  const sizes = new ResizeObserver(() => measure() !== reported && report());

  // Until js/host.js asks, the frame's height is the host's, and the player fits that.
  addEventListener("message", ({ source, data }) => {
    if (source !== parent || data?.stepmark !== "fit" || !document.body) return;
    document.documentElement.classList.add("fitted");
    // Above the steps, the controls stay under the pointer while the height changes.
    const controls = document.querySelector(".toolbar, .controls");
    if (controls?.previousElementSibling) controls.parentElement?.prepend(controls);
    document.dispatchEvent(new Event("stagechange"));
    report();
    sizes.observe(document.body);
  });

  document.addEventListener("DOMContentLoaded", () => {
    const player = new Player(follow);
    follow(player.show(player.find(given("step") ?? "")));
    Pictures.choose(given("show"));
  });
}
