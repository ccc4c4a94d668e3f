// The words and names that a site has, and which of them a misspelt one may be.
/* global Ranking */
/* exported Vocabulary */
"use strict";

class Vocabulary {
  /** Longer than any setting's name, and short enough to look for every slip in. */
  static #LONGEST = 64;

  /** @type {Map<string, { word: string, count: number }>} By their keys. */
  #words = new Map();
  /** @type {Map<string, string[]>} An exception and its codes, by the key of each. */
  #synonyms = new Map();
  #text;
  #Fuzzy;

  /**
   * @param {IndexPage[]} index
   * @param {string[][]} synonyms
   * @param {typeof import("@leeoniya/ufuzzy").default} Fuzzy
   */
  constructor(index, synonyms, Fuzzy) {
    this.#Fuzzy = Fuzzy;
    const text = index
      .flatMap(({ title, question, tags, parts }) => [
        `${title} ${question} ${tags}`,
        ...parts.map((part) => `${part.title} ${part.names ?? ""} ${part.text}`),
      ])
      .join(" ");
    this.#text = Ranking.fold(text);
    for (const group of synonyms) {
      group.forEach((name) => this.#synonyms.set(Vocabulary.#key(name), group));
    }
    for (const [word] of `${synonyms.join()} ${text}`.matchAll(/[a-z]\w*(?:\.\w+)*/gi)) {
      const key = Vocabulary.#key(word);
      const known = this.#words.get(key);
      const plain = /^[A-Z][a-z]*$/.test(word) ? word.toLowerCase() : word;
      this.#words.set(key, { word: known?.word ?? plain, count: (known?.count ?? 0) + 1 });
    }
  }

  /**
   * What `max.poll.records`, `MAX_POLL_RECORDS` and `maxPollRecords` have in common.
   * @param {string} word
   */
  static #key = (word) => word.toLowerCase().replace(/[._-]/g, "");

  /** @param {RegExp} pattern */
  has(pattern) {
    return pattern.test(this.#text);
  }

  /** @param {string} name */
  synonyms(name) {
    return this.#synonyms.get(Vocabulary.#key(name)) ?? [];
  }

  /**
   * The site's way to write a word, if it has it.
   * @param {string} word
   */
  spelling(word) {
    return this.#words.get(Vocabulary.#key(word))?.word;
  }

  /**
   * The likeliest word that is one slip away: a letter wrong, missing or extra, or two swapped.
   * @param {string} word
   * @param {boolean} isWhole Otherwise it is the start of a word.
   */
  nearest(word, isWhole) {
    const key = Vocabulary.#key(word);
    if (!/^[a-z]{4,}$/.test(key) || key.length > Vocabulary.#LONGEST) return undefined;
    const fuzzy = new this.#Fuzzy({ intraMode: 1, interLft: 2, interRgt: isWhole ? 2 : 0 });
    const words = Array.from(this.#words.values());
    const near = fuzzy.filter(Array.from(this.#words.keys()), key) ?? [];
    return near.map((nth) => words[nth]).sort((a, b) => b.count - a.count)[0]?.word;
  }
}
