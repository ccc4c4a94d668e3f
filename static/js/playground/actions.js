// "Break it": the actors, and what the one that is picked could do next.
/* global Elements */
/* exported ActionsPanel */
"use strict";

/** @typedef {{ title: string, line: string }} Action */

class ActionsPanel {
  actor = "";
  #onPick;
  #onAct;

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
      const title = input.value.trim().split(/\s+/).slice(0, 2).join(" ");
      if (await onAct({ title: `Your line, ${title}`, line: input.value })) input.value = "";
    };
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
    const buttons = actions.map((action) =>
      make(
        "button",
        { type: "button", onclick: () => this.#onAct(action) },
        action.title,
        " ",
        make("code", {}, action.line),
      ),
    );
    const none = make("p", { className: "aside" }, `${this.actor} can do nothing at this moment.`);
    Elements.refill(get("actions"), buttons.length ? buttons : [none]);
  }
}
