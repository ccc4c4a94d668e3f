// Finds the pages of the search index that fit a query, and the parts of each that fit best.
/* exported Ranking */
"use strict";

/**
 * @typedef {{ at: string, label?: string, title: string, text: string, names?: string }} IndexPart
 * @typedef {object} IndexPage
 * @property {string} folder
 * @property {string} title
 * @property {string} question
 * @property {string} tags
 * @property {string} level
 * @property {IndexPart[]} parts
 * @typedef {{ page: IndexPage, parts: IndexPart[], score: number, found: number }} Hit
 */

class Ranking {
  static #FILLERS = new Set(
    `a an and are at be by can can't cannot did do does for from how i in is it kafka my of on or
     the to was what when why with`.split(/\s+/),
  );

  /** @type {{ page: IndexPage, head: string, parts: string[][] }[]} */
  #pages;

  /** @param {IndexPage[]} index */
  constructor(index) {
    const fold = Ranking.#fold;
    this.#pages = index.map((page) => ({
      page,
      head: fold(`${page.title} · ${page.question} · ${page.tags}`),
      parts: page.parts.map((part) => [part.title, part.names ?? "", part.text].map(fold)),
    }));
  }

  /** @param {string} text */
  static #fold = (text) => text.normalize("NFC").toLowerCase().replaceAll("’", "'");

  /**
   * The words of a query that count, each as a pattern for the start of a word.
   * @param {string} query
   */
  static patterns(query) {
    const words = Ranking.#fold(query)
      .split(/[\s,;:?!"“”`()]+/)
      // People paste an exception with its package, and settings as environment variables.
      .map((word) => word.replace(/^(org|java)\.[\w.]*\.(?=\w+$)|\.+$/g, ""))
      .filter(Boolean)
      .slice(0, 16);
    const telling = words.filter((word) => !Ranking.#FILLERS.has(word));
    return (telling.length ? telling : words).map((word) => {
      const stem = /^[a-z]+$/.test(word) ? word.replace(/(?<=.{4})(ing|e[ds]|e|s)$/, "") : word;
      const text = stem.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&").replace(/_|\\\./g, "[._]");
      return new RegExp(/^[a-z0-9]/.test(stem) ? `(?<![a-z0-9])${text}` : text, "i");
    });
  }

  /**
   * The pages that have most of the query's words, best first.
   * @param {string} query
   * @returns {Hit[]}
   */
  find(query) {
    const patterns = Ranking.patterns(query);
    const phrase = Ranking.#fold(query.trim());
    const has = this.#pages.map(({ head, parts }) =>
      patterns.map((word) => word.test(head) || parts.flat().some((text) => word.test(text))),
    );
    const rarities = patterns.map((_, nth) =>
      Math.log(1 + has.length / (has.filter((words) => words[nth]).length || 1)),
    );
    /** @param {string} text */
    const weigh = (text) =>
      patterns.reduce((sum, word, nth) => sum + (word.test(text) ? rarities[nth] : 0), 0) *
      (patterns.length > 1 && text.includes(phrase) ? 2 : 1);

    const hits = this.#pages.map(({ page, head, parts }, nth) => {
      const scored = parts
        .map(([title, names, text], index) => ({
          part: page.parts[index],
          score: (title === phrase ? 8 : 2) * weigh(title) + 2 * weigh(names) + weigh(text),
        }))
        .filter(({ score }) => score > 0)
        .sort((a, b) => b.score - a.score);
      const best = scored.filter(({ score }) => score >= scored[0].score / 2).slice(0, 2);
      return {
        page,
        parts: best.map(({ part }) => part),
        score:
          4 * weigh(head) + best.reduce((sum, { score }, rank) => sum + score / (1 + 3 * rank), 0),
        found: has[nth].filter(Boolean).length,
      };
    });
    const most = Math.max(1, Math.ceil(patterns.length / 2), ...hits.map((hit) => hit.found));
    // A long query is a description, and the right page may put one of its words differently.
    const least = patterns.length > 2 && most === patterns.length ? most - 1 : most;
    /** @param {Hit} hit */
    const rank = (hit) => hit.score * hit.found;
    return hits.filter((hit) => hit.found >= least).sort((a, b) => rank(b) - rank(a));
  }
}
