// Finds and makes the playground's elements. Text always goes in as text.
/* exported Elements */
"use strict";

document.documentElement.classList.add("scripted");

class Elements {
  /** Stand-ins for the parts that a site's own template may do without. */
  static #spares = new Map(
    ["file", "link", "foreign", "choose", "share", "shared", "changes", "menu"].map((name) => [
      name,
      document.createElement("input"),
    ]),
  );

  /**
   * @template {HTMLElement} [Kind=HTMLElement]
   * @param {string} name Its id without the prefix.
   * @param {new () => Kind} [kind]
   * @returns {Kind}
   */
  static get(name, kind) {
    const element = document.getElementById(`sm-${name}`) ?? Elements.#spares.get(name);
    if (!(element instanceof (kind ?? HTMLElement))) throw new Error(`The page has no ${name}.`);
    return /** @type {Kind} */ (element);
  }

  /**
   * @template {keyof HTMLElementTagNameMap} Tag
   * @param {Tag} tag
   * @param {object} properties
   * @param {(Node | string)[]} children
   * @returns {HTMLElementTagNameMap[Tag]}
   */
  static make(tag, properties, ...children) {
    const element = Object.assign(document.createElement(tag), properties);
    element.append(...children);
    return element;
  }

  /**
   * A message of the engine's, in which backticks mark code.
   * @param {string | null | undefined} message
   */
  static words(message) {
    const parts = (message ?? "").split(/`([^`]+)`/);
    return parts.map((part, nth) => (nth % 2 ? Elements.make("code", {}, part) : part));
  }

  /**
   * Replaces a row of buttons, and keeps the focus in its place among them.
   * @param {HTMLElement} row
   * @param {HTMLElement[]} buttons
   */
  static refill(row, buttons) {
    const focused = Array.from(row.children).findIndex((button) => button.matches(":focus"));
    row.replaceChildren(...buttons);
    if (focused >= 0) (buttons[focused] ?? buttons.at(-1))?.focus({ preventScroll: true });
  }

  /**
   * Lets a script's variable arrive.
   * @param {string} address
   */
  static load(address) {
    return new Promise((onload, onerror) =>
      document.head.append(Elements.make("script", { src: address, onload, onerror })),
    );
  }
}
