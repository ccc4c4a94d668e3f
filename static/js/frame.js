// Fits an embed's step into its frame: the picture keeps its size, and the prose gives way.
"use strict";

{
  /** @typedef {[node: Text, offset: number]} Cut */

  const SENTENCE_END = /(?<!\b(?:e\.g|i\.e|vs|cf))[.!?…][”’")]*(?=\s|$)|[。！？]/g;
  const WORD_END = /\S{1,24}/gu;
  /** @type {{ prose: Element, whole: Node } | undefined} What has been shortened. */
  let shortened;

  /** @param {Element} element */
  const overflows = (element) =>
    element.scrollHeight > element.clientHeight || element.scrollWidth > element.clientWidth;

  /**
   * The places where prose could end: after a word, or else after a sentence, item, row or line.
   * @param {Element} prose
   * @param {boolean} isAnyWord
   */
  function cutsIn(prose, isAnyWord) {
    /** @type {Cut[]} */
    const cuts = [];
    const texts = document.createTreeWalker(prose, NodeFilter.SHOW_TEXT);
    for (let node; (node = texts.nextNode()) instanceof Text;) {
      const around = (/** @type {string} */ tags) => node.parentElement?.closest(tags);
      const inSentences = around("code, .chip, tr") ? /$^/g : SENTENCE_END;
      const ends = isAnyWord ? WORD_END : around("pre") ? /.$/gm : inSentences;
      for (const end of node.data.matchAll(ends)) cuts.push([node, end.index + end[0].length]);
      const row = !isAnyWord && node.data.trim() && around("li, tbody tr");
      if (row && !textAfter([node, node.length], row).toString().trim()) {
        cuts.push([node, node.length]);
      }
    }
    return cuts;
  }

  /**
   * @param {Cut} cut
   * @param {Element} within
   */
  function textAfter(cut, within) {
    const range = new Range();
    range.selectNodeContents(within);
    range.setStart(...cut);
    return range;
  }

  function restore() {
    shortened?.prose.replaceChildren(...shortened.whole.cloneNode(true).childNodes);
  }

  /**
   * Ends the prose at the last cut that fits, and says whether there is one.
   * @param {Element} prose
   * @param {Element} caption
   * @param {boolean} isAnyWord
   */
  function shorten(prose, caption, isAnyWord) {
    /** @param {number} count */
    const keep = (count) => {
      restore();
      const cut = cutsIn(prose, isAnyWord)[count - 1];
      if (!cut) return prose.replaceChildren();
      textAfter(cut, prose).deleteContents();
      if (isAnyWord) cut[0].appendData(" …");
    };
    restore();
    let [fitting, tooMany] = [0, cutsIn(prose, isAnyWord).length + 1];
    while (tooMany - fitting > 1) {
      const count = (fitting + tooMany) >> 1;
      keep(count);
      if (overflows(caption)) tooMany = count;
      else fitting = count;
    }
    keep(fitting);
    return fitting > 0;
  }

  function fitStep() {
    restore();
    shortened = undefined;
    const caption = document.querySelector(".current > .pictures + .caption");
    const prose = caption?.querySelector(".prose");
    if (!caption || !prose || !overflows(caption)) return;
    shortened = { prose, whole: prose.cloneNode(true) };
    if (!shorten(prose, caption, false)) shorten(prose, caption, true);
  }

  /** Every step asks for the tallest caption's room, so that the picture stays where it is. */
  function fitFrame() {
    const [main, ticks] = ["main", ".ticks"].map((name) => document.querySelector(name));
    if (!(main instanceof HTMLElement)) return;
    restore();
    main.classList.remove("crowded");
    main.classList.add("measured");
    const heights = Array.from(main.querySelectorAll(".caption"), (one) => one.clientHeight);
    main.classList.remove("measured");
    main.style.setProperty("--caption", `${Math.max(...heights) + 2}px`);
    main.classList.toggle("crowded", Boolean(ticks && ticks.scrollWidth > ticks.clientWidth));
    fitStep();
  }

  document.addEventListener("DOMContentLoaded", fitFrame);
  document.addEventListener("stagechange", fitFrame);
  document.addEventListener("stepleave", () => queueMicrotask(fitStep));
  addEventListener("resize", fitFrame);
  // Pictures in the prose have their size only now.
  addEventListener("load", fitFrame);
}
