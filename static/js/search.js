// The home page's search box and level filter. The index loads when the box is first used.
/* global Query, Ranking, Vocabulary */
"use strict";

document.documentElement.classList.add("scripted");

for (const finder of document.querySelectorAll("[data-search]")) {
  const SHOWN = 30;
  const ON_DEMAND = ["search-index", "vendor/ufuzzy", "vocabulary", "query"];
  const root = finder.getAttribute("data-root");
  const [input] = finder.querySelectorAll("input");
  const levels = Array.from(finder.querySelectorAll("button"));
  const [results, status, list, catalogue] = [
    ".results",
    ".results [role=status]",
    ".results ol",
    "#sm-scenarios",
  ].map((selector) => /** @type {HTMLElement} */ (document.querySelector(selector)));
  const given = new URLSearchParams(location.search);
  let level = levels.find((button) => button.value === given.get("level"))?.value ?? "";
  /** @type {Map<string, Promise<unknown>>} */
  const scripts = new Map();
  /** @type {{ ranking: Ranking, vocabulary: Vocabulary } | undefined} */
  let library;
  let addressTimer = 0;

  /** @param {string} name */
  const fetchScript = (name) => {
    const arrival =
      scripts.get(name) ??
      new Promise((onload, fail) => {
        // The next keystroke tries again.
        const onerror = () => fail(scripts.delete(name));
        document.head.append(make("script", { src: `${root}js/${name}.js`, onload, onerror }));
      });
    scripts.set(name, arrival);
    return arrival;
  };

  const load = async () => {
    // A single-file copy has run them all already.
    if (scripts.size || !("SEARCH_INDEX" in window)) await Promise.all(ON_DEMAND.map(fetchScript));
    const [index, synonyms, Fuzzy] = ["SEARCH_INDEX", "SEARCH_SYNONYMS", "uFuzzy"].map((name) =>
      Reflect.get(window, name),
    );
    return (library ??= {
      ranking: new Ranking(index),
      vocabulary: new Vocabulary(index, synonyms ?? [], Fuzzy),
    });
  };

  /**
   * @param {string} tag
   * @param {object} properties
   * @param {(Node | string)[]} children
   */
  const make = (tag, properties, ...children) => {
    const element = Object.assign(document.createElement(tag), properties);
    element.append(...children);
    return element;
  };

  /**
   * The text with the query's words marked.
   * @param {string} text
   * @param {RegExp} words
   */
  const marked = (text, words) =>
    text.split(words).map((piece, nth) => (nth % 2 ? make("mark", {}, piece) : piece));

  /**
   * The stretch of a part in which the query first shows.
   * @param {IndexPart} part
   * @param {RegExp} words
   */
  const excerpt = ({ text, names = "" }, words) => {
    const named = names.split(" ").filter((name) => words.test(name));
    if (named.length && !words.test(text)) return `${named.join(" · ")} · ${text.slice(0, 110)}…`;
    const start = text.lastIndexOf(" ", Math.max(text.search(words) - 60, 0)) + 1;
    const end = text.indexOf(" ", start + 170);
    return (start ? "…" : "") + (end < 0 ? text.slice(start) : `${text.slice(start, end)}…`);
  };

  /**
   * @param {Hit} hit
   * @param {RegExp} words
   */
  const entry = ({ page, parts }, words) => {
    const address = (/** @type {string} */ at) => `${root}${page.folder}${at || "index.html"}`;
    const lines = parts.map((part) => {
      const name = [part.label, part.title].filter(Boolean).join(" · ") || "Introduction";
      const link = make("a", { href: address(part.at) }, ...marked(name, words));
      return make("p", { className: "part" }, link, " ", ...marked(excerpt(part, words), words));
    });
    const link = make("a", { href: address("") }, ...marked(page.question || page.title, words));
    const title = page.question ? [make("p", {}, ...marked(page.title, words))] : [];
    return make("li", {}, make("h3", {}, link), ...title, ...lines);
  };

  /**
   * How the query was understood, where that differs from what was typed.
   * @param {Query} query
   */
  const remarks = ({ isLogLine, terms, corrections, missing }) => {
    const quote = (/** @type {string[]} */ words) => words.map((word) => `“${word}”`).join(", ");
    const names = terms.filter((term) => term.isName).map((term) => term.word);
    return [
      isLogLine && `Read as a log line${names.length ? ` about ${quote(names)}` : ""}.`,
      ...corrections.map(({ typed, meant }) => `Searched for “${meant}” instead of “${typed}”.`),
      missing.length && `No page has ${quote(missing)}.`,
    ].filter(Boolean);
  };

  const search = async () => {
    const loaded = await load().catch(() => undefined);
    if (!loaded) {
      status.textContent = "The search index could not be loaded.";
      return;
    }
    const query = new Query(input.value, loaded.vocabulary);
    const hits = loaded.ranking.find(query).filter(({ page }) => !level || page.level === level);
    const sources = query.terms.map(({ pattern }) => `${pattern.source}\\w*`);
    const words = new RegExp(`(${sources.join("|") || "$^"})`, "i");
    list.replaceChildren(...hits.slice(0, SHOWN).map((hit) => entry(hit, words)));
    const count = hits.length > SHOWN ? `The best ${SHOWN} of ${hits.length}` : hits.length || "No";
    const found = `${count} ${level.toLowerCase()} page${hits.length === 1 ? "" : "s"} found.`;
    const advice = hits.length ? [] : [`Try other words${level && ", or all levels"}.`];
    status.textContent = [found, ...remarks(query), ...advice].join(" ");
  };

  const show = () => {
    levels.forEach((button) => button.setAttribute("aria-pressed", String(button.value === level)));
    for (const module of catalogue.querySelectorAll("section")) {
      const rows = Array.from(module.querySelectorAll("a.row"));
      rows.forEach((row) =>
        row.toggleAttribute("hidden", Boolean(level) && row.getAttribute("data-level") !== level),
      );
      module.hidden = rows.every((row) => row.hasAttribute("hidden"));
    }
    catalogue.hidden = Boolean(input.value.trim());
    results.hidden = !catalogue.hidden;
    if (catalogue.hidden) search();
  };

  /** Lets Back return to the same results. */
  const remember = () => {
    const address = new URL(location.href);
    for (const [name, value] of Object.entries({ q: input.value, level })) {
      if (value) address.searchParams.set(name, value);
      else address.searchParams.delete(name);
    }
    try {
      history.replaceState(null, "", address);
    } catch {
      // The results are shown without it.
    }
  };

  const update = () => {
    show();
    clearTimeout(addressTimer);
    addressTimer = setTimeout(remember, 300);
  };

  input.value = given.get("q") ?? "";
  show();
  input.addEventListener("focus", () => load().catch(() => undefined));
  input.addEventListener("input", update);
  list.addEventListener("click", remember);
  finder.addEventListener("submit", (event) => {
    event.preventDefault();
    list.querySelector("a")?.focus();
  });
  for (const button of levels) {
    button.addEventListener("click", () => {
      level = button.value;
      update();
    });
  }
  document.addEventListener("keydown", (event) => {
    // WCAG 2.1.4 rules out a shortcut of one character that cannot be switched off.
    const isModified = (event.ctrlKey || event.metaKey) && !event.altKey && !event.shiftKey;
    if (!isModified || event.key.toLowerCase() !== "k" || event.target === input) return;
    event.preventDefault();
    input.focus();
  });
  const followAddress = () => {
    if (location.hash === `#${input.id}`) input.focus();
    if (!location.hash.startsWith(`#${catalogue.id}`) || !catalogue.hidden) return;
    input.value = "";
    update();
  };
  addEventListener("hashchange", followAddress);
  if (!input.value) followAddress();
}
