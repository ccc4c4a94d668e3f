// For a page that embeds players: makes each frame as tall as its step. Players work without it.
"use strict";

{
  const TALLEST = 5000;
  const script = document.currentScript;
  const embeds = new URL("../embed/", script instanceof HTMLScriptElement ? script.src : "").href;

  const players = () =>
    Array.from(document.querySelectorAll("iframe")).filter((frame) => frame.src.startsWith(embeds));

  // A sandboxed frame has no origin to name, and the message holds nothing private.
  /** @param {HTMLIFrameElement} frame */
  const ask = (frame) => frame.contentWindow?.postMessage({ stepmark: "fit" }, "*");

  /**
   * How much of the frame's `height` its own padding and border take.
   * @param {HTMLIFrameElement} frame
   */
  function edges(frame) {
    const style = getComputedStyle(frame);
    if (style.boxSizing !== "border-box") return 0;
    const { paddingTop, paddingBottom, borderTopWidth, borderBottomWidth } = style;
    const widths = [paddingTop, paddingBottom, borderTopWidth, borderBottomWidth];
    return Math.ceil(widths.reduce((sum, width) => sum + parseFloat(width), 0));
  }

  addEventListener("message", ({ source, data }) => {
    const frame = players().find((player) => player.contentWindow === source);
    if (frame && data?.stepmark === "height" && data.height > 0) {
      frame.style.height = `${Math.min(data.height, TALLEST) + edges(frame)}px`;
    }
  });
  document.addEventListener(
    "load",
    ({ target }) => players().forEach((frame) => frame === target && ask(frame)),
    true,
  );
  players().forEach(ask);
}
