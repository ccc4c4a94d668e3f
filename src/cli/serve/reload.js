// Reloads a previewed page, on the same step, when the site has been built again.
"use strict";

{
  const edition = document.currentScript?.dataset.edition;
  let question = new AbortController();

  /** The step may have followed the scroll, or be an embed's, and so not be in the address. */
  function reload() {
    const step = document.querySelector("[data-step].current")?.getAttribute("data-step");
    const address = new URL(location.href);
    if (step && document.body.matches(".embed")) address.searchParams.set("step", step);
    else if (step && (scrollY > 0 || address.hash)) address.hash = encodeURIComponent(step);
    history.replaceState(null, "", address);
    location.reload();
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

  document.addEventListener("visibilitychange", follow);
  follow();
}
