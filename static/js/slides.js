// A deck of slides: its keys, its address, and words that shrink until they fit.
/* global Player, Question */
"use strict";

{
  /** A clicker sends the page keys. The player has the left and right arrows. */
  const MOVES = {
    PageDown: 1,
    ArrowDown: 1,
    " ": 1,
    PageUp: -1,
    ArrowUp: -1,
    Backspace: -1,
    Home: -Infinity,
    End: Infinity,
  };
  const SMALLEST = 0.4;
  const deck = document.body;

  const player = new Player((slide) => {
    deck.classList.remove("blank");
    document
      .querySelector("[data-said]")
      ?.replaceChildren(slide.querySelector("h1, h2")?.textContent ?? "");
    try {
      history.replaceState(
        null,
        "",
        `${location.href.split("#")[0]}#${encodeURIComponent(slide.id)}`,
      );
    } catch {
      // The address is a convenience, and the slide is shown without it.
    }
  });

  function followAddress() {
    const isNamed = (/** @type {Element} */ { id }) =>
      location.hash === `#${encodeURIComponent(id)}`;
    player.show(Player.all(".slide").findIndex(isNamed) + 1);
  }

  /** Sizes are in parts of the slide, so what fits here also fits on paper. */
  function fit() {
    for (const part of Player.all(".slide > :is(header, .said)")) {
      const overflows = () =>
        part.scrollHeight > part.clientHeight + 1 || part.scrollWidth > part.clientWidth + 1;
      part.style.removeProperty("--fit");
      for (let size = 0.94; overflows() && size > SMALLEST; size -= 0.06)
        part.style.setProperty("--fit", `${size}`);
    }
  }

  function toggleProse() {
    document
      .querySelector("[data-prose]")
      ?.setAttribute("aria-pressed", String(deck.classList.toggle("with-prose")));
    fit();
  }

  function toggleScreen() {
    // A frame or a phone may refuse, and the slides then fill the window.
    const asked = document.fullscreenElement
      ? document.exitFullscreen()
      : document.documentElement.requestFullscreen?.();
    asked?.catch(() => {});
  }

  const blank = () => deck.classList.toggle("blank");
  /** @type {Record<string, () => unknown>} */
  const COMMANDS = { f: toggleScreen, t: toggleProse, b: blank, ".": blank };

  document.addEventListener("keydown", (event) => {
    const [move, command] = [Reflect.get(MOVES, event.key), COMMANDS[event.key.toLowerCase()]];
    const isPressing = event.key === " " && event.target instanceof HTMLButtonElement;
    if (Player.hasModifier(event) || isPressing || !(move || command)) return;
    event.preventDefault();
    if (command) command();
    else player.go(player.number + move, null, move === 1);
  });

  // Going on from a question first shows its answer.
  document.addEventListener("stepask", (event) => {
    const card = document.querySelector(".slide.current .predict");
    if (!card || !Question.isOpen(card) || !(/** @type {CustomEvent} */ (event).detail.isNext))
      return;
    event.preventDefault();
    Question.mark(card, null);
    fit();
  });
  Question.listen(fit);

  let pointerTimer = 0;
  document.addEventListener("pointermove", () => {
    deck.classList.remove("still");
    clearTimeout(pointerTimer);
    pointerTimer = setTimeout(() => deck.classList.add("still"), 2500);
  });
  document.addEventListener("stepleave", () => player.number > 0 && deck.classList.add("still"));

  document.querySelector("[data-prose]")?.addEventListener("click", toggleProse);
  document.querySelector("[data-fullscreen]")?.addEventListener("click", toggleScreen);
  addEventListener("hashchange", followAddress);
  addEventListener("resize", fit);
  followAddress();
  fit();
}
