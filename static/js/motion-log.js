// Moves the log: flags slide along it, new records arrive, and copies drop from their originals.
"use strict";

{
  const TIMING = {
    duration: 420,
    easing: "cubic-bezier(0.3, 0, 0.2, 1)",
    fill: /** @type {FillMode} */ ("backwards"),
  };
  /** A flag may change its lane, and is still the same flag. */
  const LANES = 50;

  /**
   * @typedef {object} Piece
   * @property {Element} element
   * @property {string[]} keys What it is known by from step to step. A merged flag has several.
   * @property {boolean} isRecord
   * @property {number} x
   * @property {number} y
   */

  /**
   * A hidden picture cannot be measured, so places are read from where the shapes begin.
   * @param {Element} svg
   * @returns {Piece[]}
   */
  const piecesOf = (svg) =>
    Array.from(svg.querySelectorAll("[data-record], [data-flag]"), (element) => {
      const shape = element.querySelector(".body") ?? element;
      const start = shape.getAttribute("d")?.match(/-?[\d.]+/g);
      const [x, y] = (start ?? [shape.getAttribute("x"), shape.getAttribute("y")]).map(Number);
      const record = element.getAttribute("data-record");
      const names = element.getAttribute("data-flag")?.split(" ") ?? [`#${record}`];
      const keys = names.map((name) => `${element.classList[0]} ${name}`);
      return { element, keys, isRecord: record !== null, x, y };
    });

  /**
   * @param {Element} element
   * @param {number[]} way From its own place to where it starts.
   * @param {number} opacity
   * @param {number} delay
   */
  function slide(element, [x, y], opacity, delay) {
    const start = { transform: `translate(${x}px, ${y}px)`, opacity, offset: 0 };
    element.animate([start], { ...TIMING, delay });
    return delay + TIMING.duration;
  }

  /**
   * Returns when it has come to rest.
   * @param {Piece} piece
   * @param {Piece[]} pieces
   * @param {Piece[]} before
   */
  function move(piece, pieces, before) {
    const { element, keys, isRecord, x, y } = piece;
    const isSame = (/** @type {Piece} */ other) => other.keys.some((key) => keys.includes(key));
    const distance = (/** @type {Piece} */ other) => Math.abs(other.y - y);
    const [old] = before
      .filter((other) => isSame(other) && distance(other) < (isRecord ? 2 : LANES))
      .sort((a, b) => distance(a) - distance(b));
    if (old) return old.x === x ? 0 : slide(element, [old.x - x, 0], 1, isRecord ? 0 : 200);
    if (!isRecord) return slide(element, [0, 0], 0, 200);
    // A follower's or a reader's copy comes from the record's first cell, once that is there.
    const first = pieces.find((other) => isSame(other) && other.element.querySelector(".offset"));
    if (!first || first === piece) return slide(element, [16, 0], 0, 0);
    return slide(element, [first.x - x, first.y - y], 0, 200);
  }

  document.addEventListener("picturearrive", (event) => {
    /** @type {{name: string, svg: Element, before: Element}} */
    const { name, svg, before } = /** @type {CustomEvent} */ (event).detail;
    if (name !== "log") return;
    const [pieces, earlier] = [svg, before].map(piecesOf);
    const rest = Math.max(0, ...pieces.map((piece) => move(piece, pieces, earlier)));
    for (const last of svg.querySelectorAll(".callout, .trail, .hop.now")) {
      const delay = last.matches(".callout") ? rest : rest / 2;
      last.animate([{ opacity: 0, offset: 0 }], { ...TIMING, duration: 200, delay });
    }
  });
}
