// "Build it": what can be added to the cluster, and taken away.
/* global Elements */
/* exported BuildPanel */
"use strict";

/** @typedef {{ heading: string, title: string, change: string | object }} Offer */

class BuildPanel {
  #onChange;

  /** @param {(change: Offer["change"]) => void} onChange */
  constructor(onChange) {
    this.#onChange = onChange;
  }

  /** @param {Offer[]} offers */
  show(offers) {
    const { get, make } = Elements;
    const old = Array.from(get("changes").querySelectorAll("button"));
    const focused = old.findIndex((button) => button.matches(":focus"));
    /** @type {Map<string, HTMLElement>} */
    const groups = new Map();
    for (const { heading, title, change } of offers) {
      const group =
        groups.get(heading) ??
        make("fieldset", {}, make("legend", { className: "label" }, heading));
      const button = make("button", { type: "button", className: "button" }, title);
      // The second click of a double click would remove whatever took this one's place.
      button.onclick = ({ detail }) =>
        (detail < 2 || title.startsWith("Add")) && this.#onChange(change);
      groups.set(heading, group).get(heading)?.append(button);
    }
    const none = make(
      "p",
      { className: "aside" },
      "A story with several clusters is changed under Write it.",
    );
    get("changes").replaceChildren(...(groups.size ? groups.values() : [none]));
    const buttons = Array.from(get("changes").querySelectorAll("button"));
    const heir =
      buttons.find(({ textContent }) => textContent === old[focused]?.textContent) ??
      buttons[focused - 1];
    heir?.focus({ preventScroll: true });
  }
}
