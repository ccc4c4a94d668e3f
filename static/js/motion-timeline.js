// Sweeps the timeline's now line from the last step to this one, and so grows the bars.
"use strict";

{
  const EASING = "cubic-bezier(0.4, 0, 0.3, 1)";
  const FADE = 200;

  /**
   * @param {Element | null | undefined} svg
   * @returns {number} Where its now line stands.
   */
  function presentOf(svg) {
    const path = svg?.querySelector(".present > .line")?.getAttribute("d");
    return parseFloat(path?.slice(1) ?? "");
  }

  /** @param {number} x */
  const leftOf = (x) => `polygon(0 0, ${x}px 0, ${x}px 100%, 0 100%) view-box`;

  /**
   * @param {Element} element
   * @param {number} delay
   */
  function fadeIn(element, delay) {
    element.animate([{ opacity: 0, offset: 0 }], { delay, duration: FADE, fill: "backwards" });
  }

  /**
   * Keeps a timer that runs out in this step in its earlier colours until the sweep is nearly over.
   * @param {Element} svg
   * @param {Element} before
   * @param {number} duration
   */
  function expire(svg, before, duration) {
    /** @param {Element} part */
    const place = (part) => `${part.getAttribute("x")} ${part.getAttribute("y")}`;
    const running = Array.from(before.querySelectorAll(".timer.open > *"));
    for (const part of svg.querySelectorAll(".timer.loss > *")) {
      const old = running.find((one) => place(one) === place(part));
      if (!old) continue;
      const { fill, stroke } = getComputedStyle(old);
      part.animate(
        [0, 0.5].map((offset) => ({ fill, stroke, offset })),
        { duration },
      );
    }
  }

  /**
   * @param {Element} svg
   * @param {Element} before
   */
  function sweep(svg, before) {
    const [from, to] = [presentOf(before), presentOf(svg)];
    if (!(from <= to)) return;
    const duration = Math.min(1100, 400 + 3 * (to - from));
    const timing = { duration, easing: EASING };
    const start = { transform: `translateX(${from - to}px)`, offset: 0 };
    svg.querySelectorAll(".present, .reached").forEach((part) => part.animate([start], timing));
    svg.querySelector(".past")?.animate({ clipPath: [leftOf(from), leftOf(to)] }, timing);

    expire(svg, before, duration);

    // The time is that of the line's arrival, and a new limit has no bar until then.
    const known = Array.from(before.querySelectorAll(".flag"), (flag) => flag.innerHTML);
    const flags = Array.from(svg.querySelectorAll(".flag"));
    const late = flags.filter((flag) => !known.includes(flag.innerHTML));
    const poles = late.flatMap((flag) => flag.previousElementSibling ?? []);
    for (const part of [...late, ...poles, ...svg.querySelectorAll(".present > text, .onward")]) {
      fadeIn(part, duration - FADE);
    }
    svg.querySelectorAll(".callout").forEach((callout) => fadeIn(callout, duration));
  }

  document.addEventListener("picturearrive", (event) => {
    const { name, svg, before } = /** @type {CustomEvent} */ (event).detail;
    if (name === "timeline" && before) sweep(svg, before);
  });
}
