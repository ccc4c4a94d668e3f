// A walkthrough page: its stage, its address and its scroll all follow one another.
/* global Player */
"use strict";

{
  const [stage] = Player.all(".stage");
  const [screen] = Player.all(".screen");
  const [list] = Player.all(".steps");
  const steps = Player.all(".step");
  const states = Player.all(".step > .state");
  const hasStage = matchMedia("screen and (min-width: 1100px)");
  let addressTimer = 0;
  /** @type {(() => string) | undefined} Gives the fragment that the address is yet to get. */
  let pending;
  /** The step that the page was last scrolled to. The reader may have chosen another since. */
  let scrolledTo = 0;
  /** Whether the reader was among the steps then, rather than above or below them. */
  let wasReading = false;

  const player = new Player((step, control) => {
    // A reader who has gone on to the tables below steps through those, and stays there.
    if (!control?.closest(".invariants") && !isStageGone()) reveal(step);
    setAddressSoon(() => fragmentOf(step));
  });

  /** @param {Element} element */
  const fragmentOf = (element) => `#${encodeURIComponent(element.id)}`;

  /**
   * Browsers throw if a held key or a long scroll changes the address too often.
   * @param {() => string} fragment
   */
  function setAddressSoon(fragment) {
    pending = fragment;
    clearTimeout(addressTimer);
    addressTimer = setTimeout(setAddress, 400);
  }

  function setAddress() {
    const fragment = pending?.() ?? location.hash;
    pending = undefined;
    if (fragment === location.hash) return;
    try {
      history.replaceState(history.state, "", location.href.split("#")[0] + fragment);
    } catch {
      // The address is a convenience, and the step is shown without it.
    }
  }

  /** @param {Element} element */
  const topOf = (element) => element.getBoundingClientRect().top;

  function isStageGone() {
    return topOf(stage) < -stage.offsetHeight / 2;
  }

  /** Takes as read the first step whose heading is in the top half, or else the one above. */
  function noteScroll() {
    const next = steps.findIndex((step) => topOf(step) >= 0);
    if (next < 0) scrolledTo = steps.length;
    else scrolledTo = Math.max(topOf(steps[next]) < innerHeight / 2 ? next + 1 : next, 1);
    const withheld = steps.findIndex((step) => step.matches(".withheld"));
    if (withheld >= 0) scrolledTo = Math.min(scrolledTo, Math.max(withheld, 1));
    wasReading = topOf(list) < innerHeight / 2 && !isStageGone();
  }

  /**
   * Brings a step into sight with the whole stage, so that the controls then stay where they are.
   * @param {HTMLElement} step
   */
  function reveal(step) {
    if (hasStage.matches) scrollBy(0, topOf(stage) - parseFloat(getComputedStyle(stage).top));
    step.scrollIntoView({ block: hasStage.matches ? "nearest" : "start" });
    noteScroll();
  }

  /** @param {boolean} onStage */
  function layOut(onStage) {
    if (onStage !== screen.hasChildNodes()) {
      states.forEach((state, index) => (onStage ? screen : steps[index]).append(state));
    }
    list.style.paddingBottom = onStage ? `${roomForStage()}px` : "";
  }

  /** The stage sticks only as far as the list reaches, and must be whole beside the last steps. */
  function roomForStage() {
    const number = player.number;
    let room = 0;
    for (let late = steps.length, below = 0; late > 0 && below < innerHeight; late--) {
      below += player.show(late).offsetHeight;
      room = Math.max(room, stage.offsetHeight - below);
    }
    player.show(number);
    return room;
  }

  function addressed() {
    try {
      return document.getElementById(decodeURIComponent(location.hash.slice(1)));
    } catch {
      // A stray `%` names nothing.
      return null;
    }
  }

  /** The fragment that leads to where the reader is. One that still does so is kept. */
  function whereabouts() {
    const step = steps[player.number - 1];
    const target = addressed();
    if (target && !target.contains(list)) {
      const { top, bottom } = target.getBoundingClientRect();
      const isInSight = bottom > 0 && top < innerHeight;
      if (isInSight && (list.contains(target) ? step.contains(target) : !wasReading)) {
        return location.hash;
      }
    }
    if (isStageGone()) {
      const begun = Player.all(".section[id]").filter((one) => topOf(one) < innerHeight / 2);
      return fragmentOf(begun.at(-1) ?? step);
    }
    if (step.matches(".withheld")) return "";
    return player.number > 1 || (wasReading && scrollY > 0) ? fragmentOf(step) : "";
  }

  function followAddress() {
    const step = addressed()?.closest(".step");
    if (!step) return;
    player.pause();
    player.show(Number(step.getAttribute("data-at")));
  }

  function followScroll() {
    const before = scrolledTo;
    noteScroll();
    setAddressSoon(whereabouts);
    if (scrolledTo === before) return;
    player.pause();
    // Scrolling down towards a step that the reader chose must not go back to an earlier one.
    const isAhead = player.number > scrolledTo && topOf(steps[player.number - 1]) < innerHeight;
    if (scrolledTo < before || !isAhead) player.show(scrolledTo);
  }

  player.show(1);
  layOut(hasStage.matches);
  addEventListener("resize", () => {
    const isNewLayout = hasStage.matches !== screen.hasChildNodes();
    layOut(hasStage.matches);
    if (isNewLayout && wasReading) reveal(steps[player.number - 1]);
  });
  document.addEventListener("stagechange", () => layOut(hasStage.matches));
  document.addEventListener("stepopen", (event) =>
    player.go(/** @type {CustomEvent} */ (event).detail),
  );
  addEventListener("beforeprint", () => layOut(false));
  addEventListener("afterprint", () => layOut(hasStage.matches));

  followAddress();
  addEventListener("hashchange", () => {
    followScroll();
    followAddress();
  });
  document.addEventListener("click", (event) => {
    const link = event.target instanceof Element ? event.target.closest("a") : null;
    if (!link || event.defaultPrevented) return;
    // Back is to return to this place.
    setAddress();
    // A link to the step that the address already names changes no address.
    if (link.href === location.href) followAddress();
  });
  addEventListener("scroll", followScroll, { passive: true });
  // After a reload or Back, the browser may have restored the scroll before anyone listened.
  addEventListener("pageshow", () => scrollY > 0 && followScroll());
  // The reader may be on the way to copy the address.
  addEventListener("blur", setAddress);

  steps.forEach((step, index) => {
    step.addEventListener("click", (event) => {
      const link = event.target instanceof Element ? event.target.closest("a") : null;
      const isOwnLink = link?.matches(".story > h2 > a") && !Player.hasModifier(event);
      const isSelecting = getSelection()?.type === "Range";
      const isAnswering = event.target instanceof Element && event.target.closest(".predict");
      if (isAnswering || !hasStage.matches || (link ? !isOwnLink : isSelecting)) return;
      if (link) event.preventDefault();
      player.go(index + 1);
    });
  });
}
