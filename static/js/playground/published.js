// The published scenario that the address names. Only its ids go back into the address.
/* global Elements, StoryLink */
/* exported Published, StandIn */
"use strict";

/** @typedef {{ source: string, variant: string | null }} Story */

class Published {
  /** @type {{ variant: string | null, steps: string[], checked: boolean }[]} */
  runs = [];
  slug = "";
  source = "";
  /** What the address named and the site does not have. */
  missing = "";
  /** Why the story in the address could not be read. */
  fault = "";
  /** Whether it came with the address, from anyone. */
  isForeign = false;
  #root;
  #timer = 0;

  /** @param {string} root */
  constructor(root) {
    this.#root = root;
  }

  /**
   * Loads it, or else the blank cluster, and gives the variant and step to open at.
   * @param {string} blank
   */
  async open(blank) {
    if (StoryLink.isGiven()) {
      try {
        const { source, variant, step } = await StoryLink.read();
        this.replace(source, true);
        return { variant, step };
      } catch (error) {
        this.fault = `${error instanceof Error ? error.message : error}. This is a blank cluster.`;
      }
    }
    const query = new URLSearchParams(location.search);
    const names = ["scenario", "variant", "step"];
    const [slug, variant, step] = names.map((name) => query.get(name) || null);
    const options = Array.from(Elements.get("scenario", HTMLSelectElement).options);
    const option =
      options.find(({ value }) => value === slug) ??
      options.find(({ dataset }) => slug && dataset.aliases?.split(" ").includes(slug));
    this.source = blank;
    if (option?.value) {
      option.selected = true;
      await Elements.load(`${this.#root}scenarios/${encodeURIComponent(option.value)}/source.js`);
      Object.assign(this, Reflect.get(window, "PLAYGROUND_SCENARIO"), { slug: option.value });
    }
    // A variant's own step has the variant's id.
    const run = this.run(variant ?? step) ?? this.run(null);
    const steps = run?.steps ?? [];
    const number = Number(/^(?:step-)?(\d+)$/.exec(step ?? "")?.[1]);
    const id = steps.find((id) => id === step) ?? steps[number - 1] ?? null;
    if (slug && !option) this.missing = "scenario, so this is a blank cluster";
    else if (variant && !this.run(variant)) this.missing = "variant, so this is the main story";
    else if (step && !id) this.missing = "step, so this is the first";
    return { variant: run?.variant ?? null, step: id };
  }

  /**
   * Sets out from a text that this site does not have.
   * @param {string} source
   * @param {boolean} isForeign
   */
  replace(source, isForeign) {
    Object.assign(this, { source, isForeign, slug: "", runs: [] });
    Elements.get("foreign").hidden = !isForeign;
    Elements.get("scenario", HTMLSelectElement).value = "";
  }

  /** @param {string | null} variant */
  run(variant) {
    return this.runs.find((run) => run.variant === variant);
  }

  /**
   * Says how the reader's run stands to the published one that it started from.
   * @param {string | null} variant
   * @param {RunView | null} run
   */
  showStanding(variant, run) {
    const { get, make } = Elements;
    const published = this.run(variant);
    const isChecked = run?.isPublished && published?.checked;
    const whose = this.isForeign ? "A reader’s story, not checked" : "Your own run, model only";
    const own = run?.isPublished && published ? "Model only" : whose;
    const mark = make(
      "b",
      { className: isChecked ? "done" : "open" },
      isChecked ? "Checked against Kafka" : own,
    );
    const relation = run?.isPublished
      ? "The run of"
      : run
        ? Published.#tally(run)
        : "It does not start, unlike";
    const link = make("a", { href: this.address("scenarios", variant) }, "the walkthrough");
    get("standing").replaceChildren(mark, published ? make("span", {}, `${relation} `, link) : "");
  }

  /** @param {RunView} run */
  static #tally({ steps, missingSteps }) {
    /** @type {(count: number, one: string, several: string) => string[]} */
    const tell = (count, one, several) =>
      count ? [count === 1 ? `1 step ${one}` : `${count} steps ${several}`] : [];
    const counts = [
      ...tell(steps.filter((step) => step.differs).length, "differs", "differ"),
      ...tell(steps.filter((step) => step.isOwn).length, "is new", "are new"),
      ...tell(missingSteps, "is not played", "are not played"),
    ];
    return counts.length ? `${counts.join(", ")}, compared with` : "Every step ends as in";
  }

  /**
   * @param {"scenarios" | "embed"} section
   * @param {string | null} variant
   */
  address(section, variant) {
    const folders = [this.slug, variant ?? []].flat().map(encodeURIComponent);
    return `${this.#root}${section}/${folders.join("/")}/index.html`;
  }

  /**
   * @param {string | null} variant
   * @param {string} step
   */
  remember(variant, step) {
    // A reload is to bring that story again.
    if (this.isForeign) return;
    const run = this.run(variant);
    const ids = {
      scenario: this.slug,
      variant: run?.variant,
      step: run?.steps.includes(step) && step,
    };
    const query = new URLSearchParams();
    Object.entries(ids).forEach(([name, id]) => id && query.set(name, id));
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => {
      try {
        history.replaceState(null, "", query.size ? `?${query}` : location.pathname);
      } catch {
        // The address is a convenience, and the step is shown without it.
      }
    }, 300);
  }
}

/** Takes the playground's place until the engine has come, with the published story's player. */
class StandIn {
  /** @type {string | null} The step that the reader is at. */
  step;
  #status = Elements.make("p", { className: "aside", role: "status" }, "Loading the engine…");
  #place = Elements.make("div", { className: "playground stand-in" }, this.#status);
  #player = Elements.make("iframe", { title: "The published story", width: 720, height: 520 });

  /**
   * @param {Published} published
   * @param {string | null} variant
   * @param {string | null} step
   */
  constructor(published, variant, step) {
    this.step = step;
    Elements.get("playground").before(this.#place);
    if (!published.slug) return;
    const theme = getComputedStyle(document.documentElement).colorScheme;
    const query = new URLSearchParams({ step: step ?? "1", theme });
    const player = this.#player;
    player.src = `${published.address("embed", variant)}?${query}`;
    // A page on disk has no origin to name.
    player.onload = () => player.contentWindow?.postMessage({ stepmark: "follow" }, "*");
    addEventListener("message", ({ source, data }) => {
      if (source === player.contentWindow && data?.stepmark === "step") this.step = data.step;
    });
    this.#status.append(" Until it is here, you can step through the story as it was published.");
    this.#place.append(player);
  }

  /** Says no longer that the engine is on its way. Unless that runs, the player stays. */
  endWait() {
    this.#status.textContent = "";
  }

  /** Gives way to the playground. */
  leave() {
    const hadFocus = document.activeElement === this.#player;
    this.#place.remove();
    Elements.get("playground").hidden = false;
    if (hadFocus) Elements.get("next").focus();
  }
}
