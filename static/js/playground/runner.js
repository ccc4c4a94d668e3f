// Runs the engine in a worker, so that no script can freeze the page.
/* global Elements */
/* exported Runner */
"use strict";

/** @typedef {{ text: string, done: (answer: any) => void, fail: (error: Error) => void }} Waiting */

class Runner {
  /** How long a request may run on once a newer one has made it pointless, in milliseconds. */
  static PATIENCE = 500;

  /** @type {Worker | undefined} */
  #worker;
  /** @type {Waiting[]} */
  #waiting = [];
  /** @type {string[]} The unpacker and the packed engine, in base64. */
  #module = [];

  /**
   * Fetches the engine, which has to come before any request.
   * @param {string} root
   */
  async load(root) {
    await Elements.load(`${root}js/playground/module.js`);
    this.#module = Reflect.get(window, "PLAYGROUND_MODULE");
  }

  /** The worker's whole program. It is sent as text, since a page on disk can start no other. */
  static #work = () => {
    /** @type {Promise<any> | undefined} */
    let engine;
    /**
     * Both modules take a request in their one buffer, and leave their answer there.
     * @param {any} module
     * @param {Uint8Array} request
     */
    const call = ({ memory, buffer, answer }, request) => {
      /** @param {number} length */
      const bytes = (length) => {
        const address = buffer(length) >>> 0;
        return new Uint8Array(memory.buffer, address, length);
      };
      bytes(request.length).set(request);
      return bytes(answer());
    };
    /** @param {BufferSource} code */
    const instantiate = async (code) => (await WebAssembly.instantiate(code)).instance.exports;
    /** @param {string[]} modules */
    const start = async (modules) => {
      const [unpacker, packed] = modules.map((text) =>
        Uint8Array.from(atob(text), (byte) => byte.charCodeAt(0)),
      );
      return instantiate(call(await instantiate(unpacker), packed));
    };
    onmessage = async ({ data }) => {
      if (!engine) return void (engine = start(data));
      try {
        const answer = call(await engine, new TextEncoder().encode(data));
        postMessage({ answer: JSON.parse(new TextDecoder().decode(answer)) });
      } catch (error) {
        postMessage({ failure: error instanceof Error ? error.name : "Error" });
      }
    };
  };

  /**
   * The engine's answer. It fails with an error whose message is `Superseded` if a newer request
   * ended it, `Blocked` if the page may not run the engine, or else what stopped the engine.
   * @param {object} request
   * @returns {Promise<any>}
   */
  ask(request) {
    return new Promise((done, fail) => this.#send({ text: JSON.stringify(request), done, fail }));
  }

  /** Says that what has been asked so far is no longer worth a long wait. */
  hurry() {
    const stale = [...this.#waiting];
    setTimeout(() => {
      if (!stale.includes(this.#waiting[0])) return;
      const fresh = this.#waiting.splice(
        this.#waiting.findLastIndex((one) => stale.includes(one)) + 1,
      );
      this.#stop("Superseded");
      fresh.forEach((request) => this.#send(request));
    }, Runner.PATIENCE);
  }

  /** @param {Waiting} request */
  #send(request) {
    this.#waiting.push(request);
    try {
      (this.#worker ??= this.#start()).postMessage(request.text);
    } catch {
      this.#stop("Blocked");
    }
  }

  #start() {
    const program = new Blob([`(${Runner.#work})()`], { type: "text/javascript" });
    const worker = new Worker(URL.createObjectURL(program));
    worker.onerror = () => this.#stop("Blocked");
    worker.onmessage = ({ data }) => {
      if (data.failure) this.#stop(data.failure === "CompileError" ? "Blocked" : data.failure);
      else this.#waiting.shift()?.done(data.answer);
    };
    worker.postMessage(this.#module);
    return worker;
  }

  /** @param {string} reason */
  #stop(reason) {
    this.#worker?.terminate();
    this.#worker = undefined;
    this.#waiting.splice(0).forEach(({ fail }) => fail(new Error(reason)));
  }
}
