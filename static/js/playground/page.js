// The playground's state, which is a scenario's text, and the reader's way back through it.
/* global ActionsPanel, Downloads, Editor, Elements, Published, Runner, SettingsPanel, Stage */
"use strict";

/**
 * @typedef {object} Moment
 * @property {string} source
 * @property {string | null} variant The story of the source that is shown.
 * @property {string | null} origin The published story that it is compared with.
 * @property {string | null} step
 * @property {string} [cause] Changes in a row with one cause are undone together.
 */

class Playground {
  static BLOCKED =
    "This site’s content security policy keeps the playground from running. It needs " +
    "'wasm-unsafe-eval' in script-src, and worker-src blob:. The walkthroughs need neither.";

  /** @type {EngineFiles} */
  #files = Reflect.get(window, "PLAYGROUND_ENGINE");
  #runner = new Runner(this.#files.module);
  #published = new Published(Elements.get("playground").dataset.root ?? "");
  #stage = new Stage(
    (step) => this.#show({ ...this.#now, step }),
    (actor) => this.#pick(actor),
  );
  #settings = new SettingsPanel(({ table, owner, name }, value) =>
    this.#edit({ set: { table, owner, name, value } }, `${table} ${owner} ${name}`),
  );
  #actions = new ActionsPanel(
    (actor) => this.#pick(actor),
    (action) => this.#edit({ act: action }),
  );
  #editor = new Editor((source) => this.#change({ ...this.#now, source, cause: "typing" }));
  #tabs = Array.from(
    document.querySelectorAll("[role=tab]"),
    (tab) => /** @type {HTMLElement} */ (tab),
  );

  /** @type {Moment} */
  #now = { source: "", variant: null, origin: null, step: null };
  /** @type {Moment[]} */
  #past = [];
  /** The texts that the reader has, or can get again. */
  #saved = new Set([""]);
  /** Edits wait for each other, since each starts from the text that the last one gave. */
  #edits = Promise.resolve(false);
  /** @type {string[]} */
  #actors = [];

  async open() {
    const { get } = Elements;
    const { variant, step } = await this.#published.open(this.#files.blank);
    const { source, missing } = this.#published;
    this.#saved.add(source);
    if (missing) this.#warn(`This site has no such ${missing}.`);
    get("undo").onclick = () =>
      this.#past.length &&
      this.#show({ .../** @type {Moment} */ (this.#past.pop()), cause: undefined });
    get("reset").onclick = () =>
      this.#change({ ...this.#now, source, variant: this.#now.origin, cause: undefined });
    get("variant").onchange = () => {
      const variant = get("variant", HTMLSelectElement).value || null;
      this.#show({
        ...this.#now,
        variant,
        origin: this.#published.run(variant) ? variant : null,
        step: variant,
      });
    };
    for (const button of document.querySelectorAll("[data-export]")) {
      button.addEventListener("click", () =>
        this.#download(button.getAttribute("data-export") ?? ""),
      );
    }
    this.#tabs.forEach((tab, nth, all) => {
      tab.onclick = () => this.#openTab(tab);
      tab.onkeydown = ({ key, altKey }) => {
        const direction = { ArrowLeft: all.length - 1, ArrowRight: 1 }[key];
        if (direction && !altKey) this.#openTab(all[(nth + direction) % all.length]).focus();
      };
    });
    addEventListener("beforeunload", (event) => {
      if (!this.#saved.has(this.#editor.text)) event.preventDefault();
    });
    this.#openTab(this.#tabs[this.#published.slug ? 0 : 1]);
    await this.#show({ source, variant, origin: variant, step });
  }

  /** @param {string} text */
  #warn(text) {
    Object.assign(Elements.get("notice"), { textContent: text, hidden: !text });
  }

  /**
   * The engine's answer about the present moment, or nothing if it gives none.
   * @param {string | object} task
   */
  async #ask(task) {
    const { source, variant, origin, step } = this.#now;
    const published = { source: this.#published.source, variant: origin };
    try {
      return await this.#runner.ask({ story: { source, variant }, published, step, task });
    } catch (error) {
      const reason = error instanceof Error ? error.message : "";
      if (reason === "Blocked") this.#warn(Playground.BLOCKED);
      else if (reason !== "Superseded")
        this.#showProblem(
          "The engine stopped, perhaps for lack of memory. Your text is still here.",
        );
    }
  }

  /**
   * Has the engine make a change to the text, and says whether it did.
   * @param {object} task
   * @param {string} [cause]
   */
  #edit(task, cause) {
    return (this.#edits = this.#edits.then(async () => {
      this.#runner.hurry();
      const before = this.#now.source;
      const answer = await this.#ask(task);
      if (answer?.refusal) this.#showProblem(answer.refusal.message, answer.refusal.hint);
      else if (answer === null)
        this.#showProblem("The source has to be mended first, under Write it.");
      if (!answer?.source || this.#now.source !== before) return false;
      this.#change({ ...this.#now, ...answer, variant: null, cause });
      return true;
    }));
  }

  /** @param {Moment} moment */
  #change(moment) {
    if (moment.source === this.#now.source) return;
    if (!moment.cause || moment.cause !== this.#now.cause) this.#past.push(this.#now);
    Elements.get("saved").textContent = "";
    this.#show(moment);
  }

  /** @param {Moment} moment */
  async #show(moment) {
    const { get } = Elements;
    if (moment.source !== this.#now.source) {
      this.#runner.hurry();
      this.#editor.text = moment.source;
    }
    this.#now = moment;
    get("undo").ariaDisabled = String(this.#past.length === 0);
    get("reset").ariaDisabled = String(moment.source === this.#published.source);
    get("playground").ariaBusy = "true";
    /** @type {{ problems: Problem[], run: RunView | null } | undefined} */
    const view = await this.#ask("view");
    if (this.#now !== moment) return;
    get("playground").ariaBusy = "false";
    if (!view) return;
    get("playground").hidden = false;
    get("playground").classList.toggle("stale", !view.run);
    this.#editor.showProblems(view.problems);
    const error = view.problems.find(({ severity }) => severity === "error");
    const effect = view.run
      ? `The story stops after step ${view.run.steps.length}.`
      : "The stage shows the last story that ran.";
    this.#showProblem(error ? `${effect} Line ${error.line}: ${error.message}` : "", error?.hint);
    this.#published.showStanding(moment.origin, view.run);
    if (view.run) this.#showRun(view.run);
  }

  /** @param {RunView} run */
  #showRun(run) {
    const { get } = Elements;
    Object.assign(this.#now, { step: run.steps[run.index].id, variant: run.variant });
    this.#published.remember(this.#now.origin, run.steps[run.index].id);
    get("title").textContent = run.title;
    const stories = get("variant", HTMLSelectElement);
    const options = run.variants.map(([id, title]) => new Option(title, id));
    stories.replaceChildren(new Option("As first told", ""), ...options);
    stories.value = run.variant ?? "";
    stories.parentElement?.toggleAttribute("hidden", options.length === 0);
    this.#stage.show(run);
    this.#settings.show(run.controls, Boolean(this.#now.cause));
    this.#actors = run.actors;
    this.#listActions();
  }

  /**
   * @param {string} message
   * @param {string | null} [hint]
   */
  #showProblem(message, hint) {
    Elements.get("problem").replaceChildren(
      ...(message ? [message, Elements.make("small", {}, hint ?? "")] : []),
    );
  }

  /** @param {HTMLElement} chosen */
  #openTab(chosen) {
    for (const tab of this.#tabs) {
      Object.assign(tab, {
        ariaSelected: String(tab === chosen),
        tabIndex: tab === chosen ? 0 : -1,
      });
      document
        .getElementById(tab.getAttribute("aria-controls") ?? "")
        ?.toggleAttribute("hidden", tab !== chosen);
    }
    this.#listActions();
    return chosen;
  }

  /** @param {string} actor */
  #pick(actor) {
    this.#actions.actor = actor;
    this.#openTab(this.#tabs[1]);
    Elements.get("actors").scrollIntoView({ block: "nearest" });
  }

  /** The engine tries each action, so they are listed only while in sight. */
  async #listActions() {
    const isInSight = !Elements.get("break").hidden && this.#actors.length > 0;
    if (isInSight) this.#actions.showActors(this.#actors);
    const [moment, actor] = [this.#now, this.#actions.actor];
    this.#stage.mark(isInSight ? actor : "");
    const actions = isInSight && (await this.#ask({ actions: { actor } }));
    if (actions && this.#now === moment && this.#actions.actor === actor)
      this.#actions.showActions(actions);
  }

  /** @param {string} kind */
  async #download(kind) {
    const { source, step } = this.#now;
    const answer = await this.#ask(Downloads.task(kind, this.#files.sheets));
    Downloads.save(kind, answer, { source, step, slug: this.#published.slug });
    if (kind === "source") this.#saved.add(source);
  }
}

new Playground().open().catch(() => {
  Object.assign(Elements.get("notice"), {
    textContent: "The scenario could not be loaded.",
    hidden: false,
  });
});
