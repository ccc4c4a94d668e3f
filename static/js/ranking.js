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
 * @typedef {{ page: IndexPage, parts: IndexPart[], score: number, isWhole: boolean }} Hit
 */

class Ranking {
  /** How many rare words an exception, a code or a setting is worth. */
  static #NAME = 3;
  static #HINT = 0.5;
  /** Of two pages that fit alike, the basic one is the likelier need. */
  static #INTRODUCTORY = 1.2;
  /** How far behind the best a page of a long query may fall. */
  static #ENOUGH = 0.15;

  /** @type {{ page: IndexPage, head: string, parts: string[][] }[]} */
  #pages;

  /** @param {IndexPage[]} index */
  constructor(index) {
    this.#pages = index.map((page) => ({
      page,
      head: Ranking.fold(
        `${page.title} · ${page.question} · ${page.tags} · ${page.folder.split("/").at(-2)}`,
      ),
      parts: page.parts.map((part) => [part.title, part.names ?? "", part.text].map(Ranking.fold)),
    }));
  }

  /**
   * Text as it is compared. To a pattern, a word starts after a dot but not after an underscore.
   * @param {string} text
   */
  static fold = (text) =>
    text.normalize("NFC").toLowerCase().replaceAll("’", "'").replaceAll("_", ".");

  /**
   * The pages that fit a query, best first.
   * @param {Query} query
   * @returns {Hit[]}
   */
  find({ terms, hints, phrase }) {
    const patterns = [...terms.map((term) => term.pattern), ...hints];
    const has = this.#pages.map(({ head, parts }) =>
      patterns.map((word) => word.test(head) || parts.flat().some((text) => word.test(text))),
    );
    const weights = patterns.map((_, nth) => {
      const rarity = Math.log(1 + has.length / (has.filter((words) => words[nth]).length || 1));
      return rarity * (terms[nth]?.isName ? Ranking.#NAME : terms[nth] ? 1 : Ranking.#HINT);
    });
    /** @param {boolean[]} found */
    const total = (found) => found.reduce((sum, is, nth) => sum + (is ? weights[nth] : 0), 0);
    /** @param {string} text */
    const weigh = (text) =>
      total(patterns.map((word) => word.test(text))) *
      (terms.length > 1 && text.includes(phrase) ? 2 : 1);

    const hits = this.#pages.map(({ page, head, parts }, nth) => {
      const scored = parts
        .map(([title, names, text], index) => ({
          part: page.parts[index],
          score: (title === phrase ? 8 : 2) * weigh(title) + weigh(names) + weigh(text),
        }))
        .filter(({ score }) => score > 0)
        .sort((a, b) => b.score - a.score);
      const best = scored.filter(({ score }) => score >= scored[0].score / 2).slice(0, 2);
      const body = scored.slice(0, 4).reduce((sum, { score }, rank) => sum + score / 2 ** rank, 0);
      const ease = page.level === "Introductory" ? Ranking.#INTRODUCTORY : 1;
      const found = has[nth].slice(0, terms.length);
      return {
        page,
        parts: best.map(({ part }) => part),
        score: (4 * weigh(head) + body) * total(found) * ease,
        isWhole: found.every(Boolean),
      };
    });
    const ranked = hits.filter((hit) => hit.score).sort((a, b) => b.score - a.score);
    // A long query is a description, and the right page may put some of its words differently.
    const isStrict = terms.length <= 2 && ranked.some((hit) => hit.isWhole);
    const least = isStrict ? Infinity : (ranked[0]?.score ?? 0) * Ranking.#ENOUGH;
    return ranked.filter((hit) => hit.isWhole || hit.score >= least);
  }
}
