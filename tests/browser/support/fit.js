// Whether a step fits its place. Each function runs in a page of the site, and frames others of it.

/** Gives the page `inFrame`, which loads an address and gives its window and a way to resize it. */
export function offerFrame() {
  const frame = document.createElement("iframe");
  // Painting would take most of the time.
  Object.assign(frame.style, { border: "0", visibility: "hidden" });
  document.body.replaceChildren(frame);
  const resize = (width, height) => {
    Object.assign(frame, { width, height });
    // Waiting for the browser's own event would cost a frame each time.
    frame.getBoundingClientRect();
    frame.contentWindow.dispatchEvent(new Event("resize"));
  };
  window.inFrame = async (src, width, height) => {
    await new Promise((onload) => Object.assign(frame, { width, height, onload, src }));
    return { view: frame.contentWindow, resize };
  };
}

/** What is missing, cut or scrolled in any step of an embed that is 520 px high. */
export async function findEmbedFaults({ address, widths, wantsSentences }) {
  const { view, resize } = await window.inFrame(address, widths[0], 520);
  const all = (selector) => [...view.document.querySelectorAll(selector)];
  const words = (prose) => prose.textContent.replace(/\s+/g, " ").trim();
  const source = new DOMParser().parseFromString(await (await fetch(address)).text(), "text/html");
  const written = [...source.querySelectorAll(".caption > .prose")].map(words);
  const parts = [
    "h1",
    ".current > .state :not([hidden]) > * > svg",
    ".current > .state .callout",
    ".current > .caption > h2",
    ".current > .caption > .prose",
    "[data-previous]",
    "[data-play]",
    "[data-next]",
    ".ticks > .current, .crowded [data-counter]",
    "[data-full]",
  ];
  const boxes =
    "html, body, main, .origin, h1, .toolbar, .ticks, .current > *, .current h2 > *, .current .prose > *";
  const isInside = ({ left, top, right, bottom }) =>
    left >= 0 && top >= 0 && right <= view.innerWidth && bottom <= view.innerHeight;
  // A font's line may be a little taller than a heading's.
  const slack = (box) => (box.matches("h1, h2 > *") ? 4 : 0);
  const hides = (box) =>
    view.getComputedStyle(box).overflow !== "visible" &&
    (box.scrollHeight > box.clientHeight + slack(box) || box.scrollWidth > box.clientWidth);

  const inspect = (whole) => {
    const lacks = (part) => {
      const drawn = all(part).filter((one) => one.checkVisibility());
      return !drawn.length || !drawn.every((one) => isInside(one.getBoundingClientRect()));
    };
    const faults = parts.filter(lacks).map((part) => `${part} is out of sight`);
    const cut = all(boxes).filter(hides);
    faults.push(...cut.map((box) => `${box.className || box.tagName} is cut or scrolls`));
    const svg = all(parts[1]).find((one) => one.checkVisibility());
    if (svg?.clientWidth !== svg?.viewBox.baseVal.width) faults.push("the picture is scaled");
    const shown = words(all(".current > .caption > .prose")[0]);
    const start = shown.replace(/ …$/, "");
    const isWhole = shown === whole || !wantsSentences || /[.!?][”’")]*$/.test(shown);
    if (!start || !whole.startsWith(start) || !isWhole) faults.push(`the prose reads “${shown}”`);
    return faults;
  };

  const faults = [];
  for (const width of widths) {
    resize(width, 520);
    for (const [index, tick] of all("[data-go]").entries()) {
      tick.click();
      await Promise.resolve();
      const place = `${new URL(address).pathname} at ${width} px, step ${index + 1}`;
      faults.push(...inspect(written[index]).map((fault) => `${place}: ${fault}`));
    }
  }
  return faults;
}

/** Whether a walkthrough's key step fits a laptop's window; if thorough, also switched and on a phone. */
export async function findStageFaults({ address, isThorough }) {
  const { view, resize } = await window.inFrame(address, 1366, 650);
  const one = (selector) => view.document.querySelector(selector);
  const faults = [];
  const check = (box, what) => {
    const excess = Math.max(box.scrollHeight - box.clientHeight, box.scrollWidth - box.clientWidth);
    if (excess > 0) faults.push(`${new URL(address).pathname}: ${what} hides ${excess} px`);
  };
  one(`.ticks [data-go="${one(".story > h2 > .label").closest(".step").dataset.at}"]`).click();
  const { top, bottom } = one(".stage").getBoundingClientRect();
  if (top < 0 || bottom > 650) faults.push(`${address}: the stage is from ${top} to ${bottom}`);
  check(one(".screen"), "the stage");
  if (!isThorough) return faults;
  for (const button of view.document.querySelectorAll(".state.current [data-show]")) {
    button.click();
    check(one(".screen"), `the stage with the ${button.dataset.show}`);
  }
  resize(360, 740);
  check(one(".state.current"), "a phone's stage");
  return faults;
}
