// Sends the map's messages in order, each with its records. The callout comes last.
"use strict";

{
  const TRIP = 420;
  /** Many messages share this time. */
  const ALL_TRIPS = 1900;
  const FADE = 160;
  const FRAMES = 20;

  /**
   * @param {Element} root
   * @param {string} selector
   */
  const all = (root, selector) =>
    /** @type {SVGGraphicsElement[]} */ (Array.from(root.querySelectorAll(selector)));

  /**
   * Holds its first frame until its turn, and ends as the picture is drawn.
   * @param {Element} element
   * @param {Keyframe[]} frames
   * @param {number} delay
   * @param {number} duration
   */
  const play = (element, frames, delay, duration) =>
    element.animate(frames, { delay, duration, fill: "backwards" });

  /**
   * @param {Element} element
   * @param {number} delay
   */
  const appear = (element, delay) => play(element, [{ opacity: 0, offset: 0 }], delay, FADE);

  /** @param {SVGGraphicsElement} element */
  function centre(element) {
    const { x, y, width, height } = element.getBBox();
    return { x: x + width / 2, y: y + height / 2 };
  }

  /**
   * @param {SVGGraphicsElement} element
   * @param {{x: number, y: number}} point
   */
  function touches(element, { x, y }) {
    const box = element.getBBox();
    const middle = centre(element);
    return (
      Math.abs(x - middle.x) < box.width / 2 + 8 && Math.abs(y - middle.y) < box.height / 2 + 8
    );
  }

  /**
   * @param {SVGPathElement} line
   * @param {number} start
   * @param {number} duration
   */
  function drawLine(line, start, duration) {
    const length = line.getTotalLength();
    const frames = Array.from({ length: FRAMES + 1 }, (_, nth) => {
      const drawn = (length * nth) / FRAMES;
      const dashes = line.matches(".dashed") ? "4 3 ".repeat(drawn / 7) + "0" : drawn;
      return { strokeDasharray: `${dashes} ${length}`, easing: "step-end" };
    });
    play(line, frames, start, duration);
  }

  /**
   * Carries it along the line and into its cell, if it has one. It then stays on as a label.
   * @param {SVGGraphicsElement} rider
   * @param {SVGPathElement} line
   * @param {{start: number, duration: number, cell?: SVGGraphicsElement, stops: boolean}} trip
   */
  function ride(rider, line, { start, duration, cell, stops }) {
    const rest = centre(rider);
    const length = line.getTotalLength();
    const points = Array.from({ length: FRAMES + 1 }, (_, nth) => {
      const { x, y } = line.getPointAtLength((length * nth) / FRAMES);
      return { x, y };
    });
    const way = stops ? [points[0], rest] : [...points, ...(cell ? [centre(cell)] : [])];
    /** @type {Keyframe[]} */
    const frames = way.map(({ x, y }, nth) => ({
      transform: `translate(${x - rest.x}px, ${y - rest.y}px)`,
      offset: nth === way.length - 1 ? 1 : (nth / FRAMES) * (cell ? 0.7 : 1),
    }));
    play(rider, frames, start, duration);
    play(rider, [{ opacity: 0, offset: 0 }], start, duration / 8);
    if (!stops)
      rider.animate([{ opacity: 0, offset: 0 }], { delay: start + duration, duration: FADE });
  }

  /**
   * What is new in each box: its records, and what it says of itself.
   * @param {Element} svg
   * @param {Element | null} before
   */
  function newsOf(svg, before) {
    const place = (/** @type {Element} */ node) =>
      ["x", "y"].map((name) => node.firstElementChild?.getAttribute(name)).join();
    const known = (/** @type {Element} */ part) =>
      part.getAttribute("data-record") ?? part.textContent;
    const parts = "[data-record], .role, .setting.middle";
    const old = new Map((before ? all(before, ".node") : []).map((node) => [place(node), node]));
    return all(svg, ".node").map((node) => {
      const earlier = old.get(place(node));
      const seen = new Set(earlier ? all(earlier, parts).map(known) : []);
      return {
        node,
        fresh: all(node, parts).filter(
          (part) => !seen.has(known(part)) || part.matches(".role.done"),
        ),
      };
    });
  }

  /**
   * Returns how long that takes.
   * @param {Element} svg
   * @param {Element | null} before
   */
  function tear(svg, before) {
    const shape = (/** @type {Element} */ cut) => cut.firstElementChild?.getAttribute("d");
    const old = (before ? all(before, ".cut") : []).map(shape);
    const cuts = all(svg, ".cut").filter((cut) => !old.includes(shape(cut)));
    for (const cut of cuts) {
      const { width, height } = cut.getBBox();
      const closed = width > height ? "-4px 100% -4px -4px" : "-4px -4px 100% -4px";
      play(cut, [{ clipPath: `inset(${closed})` }, { clipPath: "inset(-4px)" }], 0, TRIP);
    }
    return cuts.length && TRIP;
  }

  /**
   * @param {Element} svg
   * @param {Element | null} before
   */
  function arrive(svg, before) {
    const gate = (/** @type {Element} */ trip) => trip.querySelector(".gate")?.outerHTML;
    const gates = (before ? all(before, ".trip") : []).map(gate);
    // One that waited before has not moved.
    const trips = all(svg, ".trip").filter((trip) => !gate(trip) || !gates.includes(gate(trip)));
    const numbers = all(svg, ".trip > .order").map((disc) => Number(disc.textContent));
    const turns = Math.max(0, ...numbers) + Number(trips.some(gate));
    const duration = Math.min(TRIP, ALL_TRIPS / turns);
    const opening = tear(svg, before);
    const boxes = newsOf(svg, before);
    /** @type {Map<Element, number>} */
    const due = new Map();
    let number = 1;
    for (const trip of trips) {
      const line = /** @type {SVGPathElement} */ (trip.querySelector(".line"));
      // One without a number shares that of the one before it.
      number = Number(trip.querySelector(".order")?.textContent ?? number);
      const start = opening + duration * ((gate(trip) ? turns : number) - 1);
      const stops = !trip.querySelector(".head");
      const end = line.getPointAtLength(line.getTotalLength());
      const fresh = (stops ? undefined : boxes.find(({ node }) => touches(node, end)))?.fresh ?? [];
      const [rider] = all(trip, ".rider");
      const cells = fresh.filter((part) => rider && part.matches(".cell") && !due.has(part));
      const landed = rider?.textContent?.includes(" +") ? cells : cells.slice(0, 1);
      const isBeneath = (/** @type {SVGGraphicsElement} */ offset) =>
        landed.some((cell) => Math.abs(centre(cell).x - centre(offset).x) < 4);
      const words = fresh.filter((part) => part.matches(".role") || isBeneath(part));
      for (const part of [...landed, ...words]) {
        due.set(part, start + duration - FADE / 2);
      }
      drawLine(line, start, duration * (landed.length ? 0.7 : 1));
      if (rider) ride(rider, line, { start, duration, cell: landed[0], stops });
      for (const part of all(trip, ":scope > :not(.line, .rider)")) {
        appear(part, part.matches(".order, .api") ? start : start + duration * 0.7);
      }
    }
    const end = opening + duration * turns;
    for (const part of boxes.flatMap(({ fresh }) => fresh)) appear(part, due.get(part) ?? opening);
    for (const name of all(svg, ".named")) {
      const turn = Number(name.querySelector(".order")?.textContent ?? turns);
      appear(name, opening + duration * Math.max(0, turn - 1));
    }
    for (const callout of all(svg, ".callout")) appear(callout, end + FADE);
  }

  document.addEventListener("picturearrive", (event) => {
    const { name, svg, before } = /** @type {CustomEvent} */ (event).detail;
    if (name === "map") arrive(svg, before);
  });
}
