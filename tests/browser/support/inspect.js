// What is measured inside a page. Each function runs in the browser, and gives a list of faults.

/** Texts of the visible diagrams that overlap another, or leave their cell or their panel. */
export function findBadText() {
  const faults = [];
  // A text's box is a line's, and its letters fill about the middle three fifths of that.
  const ink = (text) => {
    const { left, right, top, bottom, height } = text.getBoundingClientRect();
    return { text, left, right, top: top + height / 5, bottom: bottom - height / 5 };
  };
  const isWithin = (box, element) => {
    const { left, right, top, bottom } = element.getBoundingClientRect();
    return (
      box.left > left - 1 && box.right < right + 1 && box.top > top - 1 && box.bottom < bottom + 1
    );
  };
  for (const diagram of document.querySelectorAll("svg.diagram")) {
    if (!diagram.getBoundingClientRect().width) continue;
    const place = diagram.closest("[data-at]")?.dataset.at ?? "none";
    const boxes = [...diagram.querySelectorAll("text")].filter((text) => text.textContent).map(ink);
    boxes.forEach((box, index) => {
      const name = `step ${place}: “${box.text.textContent}”`;
      const body = box.text.parentElement.querySelector(":scope > .body");
      const bounds = [
        diagram.closest(".pane, .pictures, .row, li, article, figure") ?? diagram,
        body ?? [],
      ].flat();
      if (!bounds.every((bound) => isWithin(box, bound))) faults.push(`${name} is clipped`);
      for (const other of boxes.slice(index + 1)) {
        const across = Math.min(box.right, other.right) - Math.max(box.left, other.left);
        const down = Math.min(box.bottom, other.bottom) - Math.max(box.top, other.top);
        if (across > 0.5 && down > 0.5) faults.push(`${name} overlaps “${other.text.textContent}”`);
      }
    });
  }
  return faults;
}

/** Diagrams without words. A thumbnail and a legend's swatch have theirs beside them. */
export function findMuteDiagrams() {
  const hasWords = (diagram) =>
    (diagram.role === "img" && diagram.ariaLabel?.length > 10) ||
    (diagram.ariaHidden === "true" && diagram.closest(".row, .legend li")?.innerText.trim());
  const mute = [...document.querySelectorAll("svg.diagram")].filter((one) => !hasWords(one));
  return mute.map((one) => `a diagram has no text: ${one.outerHTML.slice(0, 120)}`);
}

/** Starts to note what gets the focus, and says how many controls there are. */
export function watchFocus() {
  const controls = [...document.querySelectorAll("a[href], button, input, select, summary")];
  // Arrow keys lead to the other tabs of a row.
  window.unreached = new Set(
    controls.filter(
      (one) =>
        one.checkVisibility({ visibilityProperty: true }) &&
        !one.disabled &&
        !one.matches("[role=tab][tabindex='-1']"),
    ),
  );
  addEventListener("focusin", ({ target }) => {
    if (getComputedStyle(target).outlineStyle !== "none") window.unreached.delete(target);
  });
  return window.unreached.size + document.querySelectorAll("[tabindex]").length;
}

/** The controls that have not had the focus, with a ring to show it. */
export function findUnreached() {
  return [...window.unreached].map((one) => `Tab does not reach ${one.outerHTML.slice(0, 120)}`);
}

/** Needs axe-core in the page. */
export async function findViolations() {
  const runOnly = ["wcag2a", "wcag2aa", "wcag21a", "wcag21aa", "wcag22aa"];
  const options = { runOnly, resultTypes: ["violations"], preload: false };
  const { violations } = await window.axe.run(document, options);
  return violations.map(
    ({ id, nodes }) => `${id}: ${nodes.length} × ${nodes[0].html.slice(0, 120)}`,
  );
}
