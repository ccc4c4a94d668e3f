// Reads what was typed or pasted into the search box as terms that the site has.
/* global Ranking */
/* exported Query */
"use strict";

/**
 * @typedef {object} Term
 * @property {string} word
 * @property {RegExp} pattern
 * @property {boolean} isName Whether it is an exception, an error code or a setting.
 */

class Query {
  static #FILLERS = new Set(
    `a after an and are at be been but by can can't cannot did do does even for from has have how i
     if in is it kafka my not of on or since so still than that the there this though to was were
     what when which why with`.split(/\s+/),
  );
  static #MOST_CHARACTERS = 4000;
  static #MOST_WORDS = 80;
  static #LONGEST_WORD = 100;
  /** Kafka's own tools and texts say all three. */
  static #RECORD = ["record", "message", "event"];
  static #NAME = /^[a-z]\w*[._][a-z]|^\w+Exception$/i;
  /** A level, a time of day, an exception with its message, a stack frame, or librdkafka's form. */
  static #LOG_LINE =
    /\b(?:FATAL|ERROR|WARN|INFO|DEBUG)\b|\d\d:\d\d:\d\d|(?:Exception|Error): |\.java:\d|%\d\|/;
  /** What a log line has that says nothing of the trouble. */
  static #NOISE = [
    /\bat [\w.$/<>]+\([^()]*\)/g, // A stack frame
    /\[[^[\]]*\]/g, // The thread or the client
    /\b(?:[a-z]+\.)+(?![A-Z]\w*Exception)[A-Z][\w$]*/g, // The logger
    /\b(?:FATAL|ERROR|WARN|INFO|DEBUG|Caused by)\b/g,
  ];

  /** @type {Term[]} */
  terms = [];
  /** @type {RegExp[]} What a page need not have, but fits better with. */
  hints = [];
  /** @type {{ typed: string, meant: string }[]} */
  corrections = [];
  /** @type {string[]} Words that no page has, and that are left out. */
  missing = [];
  #vocabulary;

  /**
   * @param {string} typed
   * @param {Vocabulary} vocabulary
   */
  constructor(typed, vocabulary) {
    this.#vocabulary = vocabulary;
    let text = typed.slice(0, Query.#MOST_CHARACTERS).trim();
    this.isLogLine = Query.#LOG_LINE.test(text) && text.includes(" ");
    if (this.isLogLine) text = Query.#NOISE.reduce((rest, noise) => rest.replace(noise, " "), text);
    const words = text
      .split(/[\s,;:?!"“”`(){}|]+/)
      .map((word) => word.replace(/^'|^-+|^(?:[a-z]+\.)+(?=[A-Z][a-z])|['.]+$/g, ""))
      // A log's numbers and ids are its own.
      .filter((word) => word && !(this.isLogLine && /^[^=]*\d/.test(word)))
      .map((word) => word.slice(0, Query.#LONGEST_WORD));
    const telling = words.filter((word) => !Query.#isFiller(word));
    const distinct = Array.from(new Set(telling.length ? telling : words));
    distinct.slice(0, Query.#MOST_WORDS).forEach((word) => this.#read(word));
    this.hints = this.terms.flatMap((term, nth) => Query.#hints(term, this.terms[nth + 1]));
    for (const { typed, meant } of this.corrections) text = text.replace(typed, meant);
    for (const word of this.missing) text = text.replace(word, "");
    this.phrase = Ranking.fold(text.trim());
  }

  /** @param {string} word */
  static #isFiller = (word) => Query.#FILLERS.has(Ranking.fold(word));

  /** @param {string} word */
  static #stem = (word) => word.replace(/^([a-z]{4,}?)(?:ing|e[ds]|e|s)$/, "$1");

  /**
   * A pattern for the start of a word.
   * @param {string} word
   */
  static #source(word) {
    const stem = Query.#stem(Ranking.fold(word));
    const text = stem.replace(/[\\^$*+?()[\]{}|]/g, "\\$&").replaceAll(".", "[._]");
    return /^\w/.test(stem) ? `\\b${text}` : text;
  }

  /**
   * The words within a name, which still say what it is about.
   * @param {string} name
   */
  static #pieces(name) {
    const spaced = name.replace(/Exception$/, "").replace(/([a-z])([A-Z])/g, "$1 $2");
    const pieces = spaced.toLowerCase().split(/[ ._=-]+/);
    return pieces.filter((piece) => /^[a-z]{3,}$/.test(piece) && !Query.#isFiller(piece));
  }

  /**
   * A term next to the one that follows it, and a setting in plain words.
   * @param {Term} term
   * @param {Term} [next]
   */
  static #hints({ word, pattern, isName }, next) {
    const pair = next ? [`${pattern.source}\\w*\\W+(?:\\w{1,4} )?${next.pattern.source}`] : [];
    const pieces = isName && word.includes(".") ? Query.#pieces(word) : [];
    return [...pair, ...pieces.map(Query.#source)].map((source) => new RegExp(source, "i"));
  }

  /** @param {string} word */
  #read(word) {
    if (this.#add(word)) return;
    const [name, value] = word.split("=");
    const known = name && (this.#respell(name) ?? this.#mend(name));
    const meant = known && [`${known}=${value}`, known].find((one) => this.#add(one));
    const pieces = meant ? [meant] : Query.#pieces(name).filter((piece) => this.#add(piece));
    // A program's message has many words that no page needs.
    if (this.isLogLine && !Query.#NAME.test(name)) return;
    if (pieces.length) this.corrections.push({ typed: word, meant: pieces.join(" ") });
    else this.missing.push(word);
  }

  /**
   * Adds a word as a term, if some page has it.
   * @param {string} word
   */
  #add(word) {
    const isRecord = Query.#RECORD.includes(word.toLowerCase().replace(/s$/, ""));
    const synonyms = isRecord ? Query.#RECORD : this.#vocabulary.synonyms(word);
    // Prose and tags have a code as plain words.
    const forms = synonyms.flatMap((name) => [name, name.replaceAll("_", " ")]);
    const sources = new Set((forms.length ? forms : [word]).map(Query.#source));
    const pattern = new RegExp(`(?:${[...sources].join("|")})`, "i");
    if (!this.#vocabulary.has(pattern)) return false;
    if (this.terms.every((term) => term.pattern.source !== pattern.source)) {
      this.terms.push({ word, pattern, isName: Query.#NAME.test(word) });
    }
    return true;
  }

  /**
   * The setting within a name such as `KAFKA_CFG_LOG_DIRS` or `spring.kafka.producer.acks`.
   * @param {string} name
   */
  #respell(name) {
    // A mirror has settings that start with `consumer.` too.
    const pieces = name.replace(/^spring[._]kafka[._][a-z]+(?=[._])/i, "kafka").split(/[._]/);
    const isPrefixed = pieces.some((piece) => piece.toLowerCase() === "kafka");
    const tails = pieces.map((_, nth) => pieces.slice(nth).join("."));
    const known = tails.map((tail) => this.#vocabulary.spelling(tail));
    /** @param {string} word */
    const isSetting = (word) =>
      word.includes(".") || (isPrefixed && this.#vocabulary.has(RegExp(`(?:^| )${word}=`, "i")));
    return known.find((word, nth) => word && (nth ? isSetting(word) : !this.isLogLine));
  }

  /**
   * The word that a slip was meant to be. Programs make none.
   * @param {string} word
   */
  #mend(word) {
    if (this.isLogLine) return undefined;
    const bare = word.replace(/^kafka_(?:cfg_)?/i, "");
    const stem = Query.#stem(bare.toLowerCase());
    return (
      this.#vocabulary.nearest(bare, true) ??
      (stem.length > 5 && stem.length < bare.length
        ? this.#vocabulary.nearest(stem, false)
        : undefined)
    );
  }
}
