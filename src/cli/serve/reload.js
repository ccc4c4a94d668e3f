// Reloads a previewed page, on the same step, when the site has been built again.
"use strict";

{
  /**
   * @typedef {object} Place
   * @property {number} scroll
   * @property {{ id: string, number: string, top: number }} [step]
   */

  const KEY = `stepmark-place ${location.pathname}`;
  const { edition, status } = document.currentScript?.dataset ?? {};
  /** The errors, or "not found", in the place of the page that the author was on. */
  const isStandIn = status !== "200";
  const isEmbed = document.body.matches(".embed");
  let question = new AbortController();

  /** @returns {HTMLElement[]} */
  const steps = () => Array.from(document.querySelectorAll(".step[data-step], .frame[data-step]"));

  /** Leaves the author's place in the tab's storage, which outlasts any number of stand-ins. */
  function reload() {
    if (!isStandIn) {
      const current = steps().find((step) => step.matches(".current"));
      const step = current && {
        id: current.dataset.step,
        number: current.dataset.at,
        top: current.getBoundingClientRect().top,
      };
      sessionStorage.setItem(KEY, JSON.stringify({ scroll: scrollY, step }));
      history.scrollRestoration = "manual";
    }
    location.reload();
  }

  /**
   * Names the step in the address before the page's own scripts read that, and then scrolls.
   * @param {Place} place
   */
  function returnTo({ scroll, step: before }) {
    // A step without an id of its own gets another when its title is reworded.
    const step =
      steps().find(({ dataset }) => dataset.step === before?.id) ??
      steps().find(({ dataset }) => dataset.at === before?.number) ??
      steps().at(-1);
    const address = new URL(location.href);
    const id = step?.dataset.step;
    if (id && isEmbed) address.searchParams.set("step", id);
    else if (id && (scroll > 0 || address.hash)) address.hash = encodeURIComponent(id);
    history.replaceState(history.state, "", address);
    addEventListener("load", () => {
      if (step && before && scroll > 0) scrollBy(0, step.getBoundingClientRect().top - before.top);
      else scrollTo(0, scroll);
      // The chosen step need not be the one that the scroll suggests.
      if (step) dispatchEvent(new Event("hashchange"));
      sessionStorage.removeItem(KEY);
      // Any sooner, and the browser would restore the scroll of the stand-in.
      setTimeout(() => (history.scrollRestoration = "auto"));
    });
  }

  /** @param {AbortSignal} signal */
  async function watch(signal) {
    while (!signal.aborted) {
      try {
        const answer = await fetch(`/.preview/edition?after=${edition}`, { signal });
        if ((await answer.text()) !== edition) return reload();
      } catch {
        // The server may come back.
        await new Promise((done) => setTimeout(done, 1000));
      }
    }
  }

  // A browser has only six connections to a server, which hidden tabs would use up.
  function follow() {
    question.abort();
    question = new AbortController();
    if (!document.hidden) watch(question.signal);
  }

  const place = sessionStorage.getItem(KEY);
  if (place && !isStandIn) returnTo(JSON.parse(place));
  document.addEventListener("visibilitychange", follow);
  follow();
}
