// The settings that matter to a story, as inputs that take only what Kafka does.
/* global Elements */
/* exported SettingsPanel */
"use strict";

/**
 * @typedef {object} Control
 * @property {string} table
 * @property {string} owner
 * @property {string} name
 * @property {string} value
 * @property {string | null} was
 * @property {string[]} choices
 * @property {string} least
 * @property {string} most
 * @property {boolean} isWhole
 */

/** @typedef {Pick<Control, "table" | "owner" | "name" | "value">} Choice */

class SettingsPanel {
  /** How long typing must pause before a number counts, in milliseconds. */
  static PAUSE = 200;

  /** @type {{ control: Control, input: HTMLInputElement | HTMLSelectElement, note: HTMLElement }[]} */
  #rows = [];
  #layout = "";
  #onChange;

  /** @param {(control: Control, value: string) => void} onChange */
  constructor(onChange) {
    this.#onChange = onChange;
  }

  /**
   * @param {Control[]} controls
   * @param {boolean} isOwnChange Whether the reader may be typing on in one of them.
   */
  show(controls, isOwnChange) {
    const layout = JSON.stringify(
      controls.map(({ table, owner, name, most }) => [table, owner, name, most]),
    );
    if (layout !== this.#layout) this.#build(controls);
    this.#layout = layout;
    controls.forEach((control, nth) => {
      const { input, note } = this.#rows[nth];
      if (isOwnChange && input.matches("input:focus") && !input.validity.valid) return;
      if (
        input instanceof HTMLSelectElement &&
        !Array.from(input.options).some(({ value }) => value === control.value)
      ) {
        input.append(new Option(control.value || "unset", control.value));
      }
      if (!(isOwnChange && input.matches("input:focus"))) input.value = control.value;
      input.ariaInvalid = null;
      input.classList.toggle("differs", control.was !== null);
      note.className = control.was === null ? "" : "open";
      note.textContent =
        control.was === null ? SettingsPanel.#range(control) : `was ${control.was || "unset"}`;
    });
  }

  /**
   * Marks the choice with which the story does not run.
   * @param {Choice} choice
   */
  refuse({ table, owner, name, value }) {
    for (const { control, input, note } of this.#rows) {
      if (control.table !== table || control.owner !== owner || control.name !== name) continue;
      if (!input.matches("input:focus")) input.value = value;
      input.ariaInvalid = "true";
      Object.assign(note, { className: "loss", textContent: "does not run" });
    }
  }

  /** @param {Control} control */
  static #range({ least, most }) {
    if (!least || Number(least) < -2) return "";
    return most && Number(most) < 1e9 ? `${least} to ${most}` : `${least} or more`;
  }

  /** @param {Control[]} controls */
  #build(controls) {
    const { get, make } = Elements;
    /** @type {Map<string, HTMLElement>} */
    const groups = new Map();
    this.#rows = controls.map((control) => {
      const kind = control.table.replace(/\B[A-Z]/, " $&");
      const name = control.owner === "cluster" ? "" : control.owner;
      const legend = make("legend", {}, make("span", { className: "label" }, kind), ` ${name}`);
      const group = groups.get(kind + name) ?? make("fieldset", {}, legend);
      groups.set(kind + name, group);
      const words = control.name.split(/(?<=\.)/).flatMap((word) => [word, make("wbr", {})]);
      const note = make("small", {});
      const input = control.choices.length ? this.#choice(control) : this.#number(control, note);
      group.append(make("label", {}, make("code", {}, ...words), note, input));
      return { control, input, note };
    });
    const none = make(
      "p",
      { className: "aside" },
      "This story has no setting to change here. Any can be set under Write it.",
    );
    get("settings").replaceChildren(...(groups.size ? groups.values() : [none]));
  }

  /** @param {Control} control */
  #choice(control) {
    // Kafka takes both, and they are the same.
    const choices = control.choices.filter(
      (choice) => choice !== "-1" || !control.choices.includes("all"),
    );
    const select = Elements.make("select", {}, ...choices.map((choice) => new Option(choice)));
    select.onchange = () => this.#onChange(control, select.value);
    return select;
  }

  /**
   * @param {Control} control
   * @param {HTMLElement} note
   */
  #number(control, note) {
    const { least: min, most: max, isWhole } = control;
    const input = Elements.make("input", {
      type: "number",
      min,
      max,
      step: isWhole ? "1" : "any",
      required: true,
    });
    let timer = 0;
    input.oninput = (event) => {
      clearTimeout(timer);
      input.ariaInvalid = input.validity.valid ? null : "true";
      if (input.validity.valid) {
        const pause = event instanceof InputEvent ? SettingsPanel.PAUSE : 0;
        timer = setTimeout(() => this.#onChange(control, input.value), pause);
      } else {
        Object.assign(note, { className: "loss", textContent: input.validationMessage });
      }
    };
    return input;
  }
}
