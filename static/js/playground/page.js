// The playground's state, which is a scenario's text, and the reader's way back through it.
/* global ActionsPanel, BuildPanel, Downloads, Editor, Elements, Published, Runner, SettingsPanel, Stage, StandIn, StoryLink */
"use strict";

/**
 * @typedef {object} Moment
 * @property {string} source
 * @property {string | null} variant The story of the source that is shown.
 * @property {string | null} origin The published story that it is compared with.
 * @property {string | null} step
 * @property {Choice} [choice] The setting that led to it.
 */

class Playground {
  static BLOCKED =
    "This site’s content security policy keeps the playground from running. It needs " +
    "'wasm-unsafe-eval' in script-src, and worker-src blob:. The walkthroughs need neither.";

  /** @type {{ sheets: string[], blank: string }} */
  #files = Reflect.get(window, "PLAYGROUND_ENGINE");
  #root = Elements.get("playground").dataset.root ?? "";
  #runner = new Runner();
  #published = new Published(this.#root);
  /** @type {StandIn | undefined} */
  #standIn;
  #stage = new Stage(
    (step) => this.#show({ ...this.#now, step }),
    (actor, place) => this.#pickOnStage(actor, place),
  );
  #building = new BuildPanel((change) => this.#edit({ build: change }));
  #settings = new SettingsPanel(({ table, owner, name }, value) =>
    this.#edit({ set: { table, owner, name, value } }),
  );
  #actions = new ActionsPanel(
    (actor) => this.#pick(actor),
    (action) => this.#edit({ act: action }),
  );
  #editor = new Editor((source) => this.#change({ ...this.#now, source, choice: undefined }));
  #tabs = Array.from(
    document.querySelectorAll("[role=tab]"),
    (tab) => /** @type {HTMLElement} */ (tab),
  );

  /** @type {Moment} */
  #now = { source: "", variant: null, origin: null, step: null };
  /** @type {Moment[]} */
  #past = [];
  /** @type {Moment[]} */
  #undone = [];
  #redo = Elements.make("button", { type: "button", className: "button" }, "Redo");
  /** The texts that the reader has, or can get again. */
  #saved = new Set([""]);
  /** Edits wait for each other, since each starts from the text that the last one gave. */
  #edits = Promise.resolve(false);
  /** @type {string[]} */
  #actors = [];

  async open() {
    const { variant, step } = await this.#published.open(this.#files.blank);
    const { source, missing, fault } = this.#published;
    this.#saved.add(source);
    if (missing) this.#warn(`This site has no such ${missing}.`);
    if (fault) this.#warn(fault);
    const standIn = (this.#standIn = new StandIn(this.#published, variant, step));
    try {
      await this.#runner.load(this.#root);
    } catch {
      standIn.endWait();
      return this.#warn("The engine could not be loaded. Reload the page to try again.");
    }
    this.#offerHistory();
    this.#listen();
    this.#openTab(this.#tabs[this.#published.slug ? 0 : 1]);
    await this.#show({ source, variant, origin: variant, step: standIn.step });
    standIn.endWait();
  }

  #listen() {
    const { get } = Elements;
    get("variant").onchange = () => {
      const variant = get("variant", HTMLSelectElement).value || null;
      this.#show({
        ...this.#now,
        variant,
        origin: this.#published.run(variant) || !this.#published.slug ? variant : null,
        step: variant,
      });
    };
    for (const button of document.querySelectorAll("[data-export]")) {
      button.addEventListener("click", () =>
        this.#download(button.getAttribute("data-export") ?? ""),
      );
    }
    const file = get("file", HTMLInputElement);
    get("choose").onclick = () => file.click();
    file.onchange = () => this.#openFile(file.files?.[0]).finally(() => (file.value = ""));
    get("share").onclick = () => this.#share();
    addEventListener("hashchange", () => StoryLink.isGiven() && location.reload());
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
  }

  #offerHistory() {
    const { get } = Elements;
    const undo = () => this.#travel(this.#past, this.#undone);
    const redo = () => this.#travel(this.#undone, this.#past);
    get("undo").after(this.#redo);
    get("undo").onclick = undo;
    this.#redo.onclick = redo;
    get("reset").onclick = () => {
      const { origin, step } = this.#now;
      this.#change({ source: this.#published.source, variant: origin, origin, step });
    };
    // The browser's own history of the editor ends at each change from outside it.
    document.addEventListener("keydown", (event) => {
      const travel = { z: event.shiftKey ? redo : undo, y: event.ctrlKey && redo };
      const go = Reflect.get(travel, event.key?.toLowerCase());
      const hasOwn = event.target instanceof HTMLInputElement;
      if (!go || hasOwn || event.altKey || !(event.ctrlKey || event.metaKey)) return;
      event.preventDefault();
      go();
    });
  }

  /**
   * @param {Moment[]} from
   * @param {Moment[]} to
   */
  #travel(from, to) {
    this.#editor.flush();
    const moment = from.pop();
    if (!moment) return;
    to.push(this.#now);
    this.#show(moment);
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
        Stage.tell({
          message: "The engine stopped, perhaps for lack of memory. Your text is still here.",
        });
    }
  }

  /**
   * Has the engine make a change to the text, and says whether it did.
   * @param {{ set?: Choice, act?: Action, build?: Offer["change"] }} task
   */
  #edit(task) {
    return (this.#edits = this.#edits.then(async () => {
      this.#runner.hurry();
      const before = this.#now;
      const answer = await this.#ask(task);
      if (answer === undefined || this.#now.source !== before.source) return false;
      if (!answer?.source) {
        const broken = { message: "The source has to be mended first, under Write it." };
        await this.#show({ ...this.#now, choice: undefined }, [answer?.refusal ?? broken]);
        return false;
      }
      const { source, step, leftOut } = answer;
      const message =
        "This variant is now the only story, without what you wrote in " +
        `“${leftOut.join("”, “")}”. Undo brings that back.`;
      const moment = { ...this.#now, source, step, variant: null, choice: task.set };
      this.#change(moment, leftOut.length ? [{ message }] : []);
      return true;
    }));
  }

  /**
   * @param {Moment} moment
   * @param {{ message: string }[]} [remarks]
   */
  #change(moment, remarks) {
    if (moment.source === this.#now.source) return;
    this.#past.push(this.#now);
    this.#undone.length = 0;
    this.#show(moment, remarks);
  }

  /**
   * @param {Moment} moment
   * @param {{ message: string }[]} remarks What to say of the way there.
   */
  async #show(moment, remarks = []) {
    const { get } = Elements;
    if (moment.source !== this.#now.source) {
      this.#runner.hurry();
      this.#editor.text = moment.source;
      get("saved").textContent = get("shared").textContent = "";
      get("link").hidden = true;
    }
    this.#now = moment;
    get("undo").ariaDisabled = String(this.#past.length === 0);
    this.#redo.ariaDisabled = String(this.#undone.length === 0);
    get("reset").ariaDisabled = String(moment.source === this.#published.source);
    get("playground").ariaBusy = "true";
    /** @type {View | undefined} */
    const view = await this.#ask("view");
    if (this.#now !== moment) return;
    get("playground").ariaBusy = "false";
    if (!view) return;
    this.#standIn?.leave();
    get("playground").classList.toggle("stale", !view.run);
    this.#editor.showProblems(view.problems);
    this.#published.showStanding(moment.origin, view.run);
    this.#showStories(view);
    const error = view.problems.find(({ severity }) => severity === "error");
    const effect = view.run
      ? `The story ends early, with step ${view.run.steps.length}.`
      : "The stage shows the last story that ran.";
    const stops = error
      ? [{ ...error, message: `${effect} Line ${error.line}: ${error.message}` }]
      : [];
    const warnings = (view.run?.warnings ?? []).slice(0, 3);
    const lines = warnings.map((one) => ({ ...one, message: `Line ${one.line}: ${one.message}` }));
    Stage.tell(...remarks, ...stops, ...lines);
    // A step that a mistake has cut off shows again once that is mended.
    if (view.run && !error) moment.step = view.run.steps[view.run.index].id;
    if (view.run) this.#showRun(view.run);
    else if (moment.choice) this.#settings.refuse(moment.choice);
  }

  /** @param {View} view */
  #showStories({ variant, variants, run }) {
    const stories = Elements.get("variant", HTMLSelectElement);
    const options = variants.map(([id, title]) => new Option(title, id));
    stories.replaceChildren(new Option("As first told", ""), ...options);
    stories.value = variant ?? "";
    // A variant starts from the main story's set-up.
    stories.disabled = !run && !variant;
    stories.parentElement?.toggleAttribute("hidden", options.length === 0);
    if (run) this.#now.variant = variant;
  }

  /** @param {RunView} run */
  #showRun(run) {
    this.#published.remember(this.#now.origin, run.steps[run.index].id);
    Elements.get("title").textContent = run.title;
    this.#stage.show(run);
    this.#settings.show(run.controls, Boolean(this.#now.choice));
    this.#building.show(run.changes);
    this.#actors = run.actors;
    this.#listActions();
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

  /**
   * @param {string} actor
   * @param {{ x: number, y: number }} place
   */
  #pickOnStage(actor, place) {
    this.#actions.actor = actor;
    this.#actions.openMenu(place);
    this.#openTab(this.#tabs[1]);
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

  /** @param {File | undefined} file */
  async #openFile(file) {
    if (!file) return;
    if (file.size > StoryLink.LARGEST)
      return this.#warn(`${file.name} is larger than the limit of 1 MiB.`);
    const source = (await file.text()).replaceAll("\r\n", "\n");
    this.#warn("");
    this.#editor.flush();
    this.#published.replace(source, false);
    this.#saved.add(source);
    this.#change({ source, variant: null, origin: null, step: null });
  }

  /** The link has what a download would: no secrets, and no words that were written for another run. */
  async #share() {
    const { get } = Elements;
    this.#editor.flush();
    const { variant, step } = this.#now;
    try {
      const answer = await this.#ask("source");
      if (!answer) throw new Error("There is no link, as the engine could not look for secrets.");
      const link = await StoryLink.write({
        source: answer.text,
        variant: answer.changes.includes("alone") ? null : variant,
        step,
      });
      Object.assign(get("link"), { value: link, hidden: false }).focus();
      get("link", HTMLInputElement).select();
      const isCopied = await navigator.clipboard?.writeText(link).then(
        () => true,
        () => false,
      );
      const secrets = answer.changes.includes("secrets") ? ` ${Downloads.CHANGES.secrets}` : "";
      get("shared").textContent =
        `${isCopied ? "Copied." : "Copy it from here."} The whole story is in the link.${secrets}`;
    } catch (error) {
      get("shared").textContent = error instanceof Error ? error.message : "";
    }
  }

  /** @param {string} kind */
  async #download(kind) {
    const { source, step } = this.#now;
    let answer = await this.#ask(Downloads.task(kind, this.#files.sheets));
    // A text that stops the engine can still be had, since finding its secrets takes no run.
    if (kind === "source") answer ??= await this.#runner.ask({ redact: source }).catch(() => null);
    Downloads.save(kind, answer, { step, slug: this.#published.slug });
    if (kind === "source" && answer && !answer.changes.includes("alone")) this.#saved.add(source);
  }
}

new Playground().open().catch(() => {
  Object.assign(Elements.get("notice"), {
    textContent: "The scenario could not be loaded.",
    hidden: false,
  });
});
