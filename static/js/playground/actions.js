// "Break it": the actors, and what the one that is picked could do next.
/* global Elements */
/* exported ActionsPanel */
"use strict";

/** @typedef {{ title: string, line: string, chart?: string }} Action */

class ActionsPanel {
  actor = "";
  #onPick;
  #onAct;
  #isActing = false;

  /**
   * @param {(actor: string) => void} onPick
   * @param {(action: Action) => Promise<boolean>} onAct Says whether the action was added.
   */
  constructor(onPick, onAct) {
    this.#onPick = onPick;
    this.#onAct = onAct;
    const input = Elements.get("line", HTMLInputElement);
    Elements.get("own-line").onsubmit = async (event) => {
      event.preventDefault();
      const line = input.value.trim();
      const title = `Your line, ${line.split(/\s+/).slice(0, 2).join(" ")}`;
      if (!line || (await this.#act({ title, line }))) input.value = "";
    };
    const menu = Elements.get("menu");
    for (const kind of ["pointerdown", "wheel"]) {
      document.addEventListener(kind, ({ target }) => {
        if (!(target instanceof Node && menu.contains(target))) menu.hidden = true;
      });
    }
    document.addEventListener("keydown", ({ key }) => key === "Escape" && (menu.hidden = true));
    document.addEventListener("stepleave", () => (menu.hidden = true));
    Elements.get("actions").onkeydown = (event) => {
      if (event.repeat && event.key === "Enter") event.preventDefault();
    };
  }

  /**
   * What is on offer was tried before the step that is being added, so it has to wait.
   * @param {Action} action
   */
  async #act(action) {
    if (this.#isActing) return false;
    this.#isActing = true;
    return this.#onAct(action).finally(() => (this.#isActing = false));
  }

  /**
   * Offers the same actions where the reader picked their actor, once they are known.
   * @param {{ x: number, y: number }} place
   */
  openMenu({ x, y }) {
    const menu = Elements.get("menu");
    Object.assign(menu, {
      hidden: false,
      ariaLabel: `What ${this.actor} can do`,
    }).replaceChildren();
    menu.style.left = `${Math.max(8, Math.min(x, document.documentElement.clientWidth - 308))}px`;
    menu.style.top = `${Math.max(8, Math.min(y, innerHeight - 308))}px`;
  }

  /** @param {string[]} actors */
  showActors(actors) {
    if (!actors.includes(this.actor)) [this.actor] = actors;
    const buttons = actors.map((actor) => {
      const ariaPressed = String(actor === this.actor);
      const onclick = () => this.#onPick(actor);
      return Elements.make(
        "button",
        { type: "button", className: "button", ariaPressed, onclick },
        actor,
      );
    });
    Elements.refill(Elements.get("actors"), buttons);
  }

  /** @param {Action[]} actions */
  showActions(actions) {
    const { get, make } = Elements;
    const buttons = actions.map((action) => {
      const line = make("code", {}, action.line);
      const button = make("button", { type: "button" }, action.title, " ", line);
      // The second click of a double click would hit the action that took this one's place.
      button.onclick = ({ detail }) => detail < 2 && this.#act(action);
      return button;
    });
    const none = make("p", { className: "aside" }, `${this.actor} can do nothing at this moment.`);
    Elements.refill(get("actions"), buttons.length ? buttons : [none]);
    if (get("menu").hidden) return;
    const entries = actions.map((action) =>
      make("button", { type: "button", onclick: () => this.#act(action) }, action.title),
    );
    get("menu").replaceChildren(...(entries.length ? entries : [none.cloneNode(true)]));
  }
}
