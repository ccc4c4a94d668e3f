// A story in an address's fragment, which a browser sends to no server.
/* exported StoryLink */
"use strict";

/** @typedef {{ source: string, variant: string | null, step: string | null }} Shared */

class StoryLink {
  static PREFIX = "#story=";
  /** In characters. Chat programs and some browsers cut a longer address. */
  static LONGEST = 16_000;
  /** In bytes, as for any scenario. */
  static LARGEST = 1 << 20;

  static isGiven = () => location.hash.startsWith(StoryLink.PREFIX);

  /**
   * It fails with words for the reader.
   * @param {Shared} story
   */
  static async write(story) {
    const packed = new Blob([JSON.stringify(story)])
      .stream()
      .pipeThrough(new CompressionStream("gzip"));
    const bytes = new Uint8Array(await new Response(packed).arrayBuffer());
    const letters = btoa(Array.from(bytes, (byte) => String.fromCharCode(byte)).join(""));
    const fragment =
      StoryLink.PREFIX + letters.replaceAll("+", "-").replaceAll("/", "_").replaceAll("=", "");
    if (fragment.length > StoryLink.LONGEST)
      throw new Error("This story is too long for a link. Download its source, and send that.");
    return location.href.split(/[?#]/)[0] + fragment;
  }

  /**
   * It fails with words for the reader. The checksum of gzip tells a link that was cut or changed.
   * @returns {Promise<Shared>}
   */
  static async read() {
    const tooLarge = new Error("This link’s story is larger than the playground opens");
    if (location.hash.length > StoryLink.LONGEST) throw tooLarge;
    let size = 0;
    try {
      const letters = location.hash
        .slice(StoryLink.PREFIX.length)
        .replaceAll("-", "+")
        .replaceAll("_", "/");
      const bytes = Uint8Array.from(atob(letters), (letter) => letter.charCodeAt(0));
      const limit = new TransformStream({
        transform(chunk, stream) {
          if ((size += chunk.length) > StoryLink.LARGEST) throw tooLarge;
          stream.enqueue(chunk);
        },
      });
      const unpacked = new Blob([bytes])
        .stream()
        .pipeThrough(new DecompressionStream("gzip"))
        .pipeThrough(limit);
      const { source, variant, step } = await new Response(unpacked).json();
      const id = (/** @type {unknown} */ value) => (typeof value === "string" ? value : null);
      if (typeof source === "string") return { source, variant: id(variant), step: id(step) };
    } catch {
      if (size > StoryLink.LARGEST) throw tooLarge;
    }
    throw new Error("This link is damaged, perhaps cut short on its way. Ask for it again");
  }
}
