// Shows a term's definition on hover, focus or tap. Without this, a term is a link to the glossary.
"use strict";

{
  /** How long the pointer may take from a term to its definition, in milliseconds. */
  const GRACE = 250;
  const card = Object.assign(document.createElement("div"), {
    className: "definition",
    id: "sm-definition",
  });
  /** @type {HTMLAnchorElement | null} */
  let shown = null;
  let timer = 0;
  /** Whether the last press was a finger's on a term that was closed. */
  let isFirstTap = false;

  /** @param {Event} event */
  function termOf({ target }) {
    const term = target instanceof Element && target.closest("[data-term]");
    return term instanceof HTMLAnchorElement ? term : null;
  }

  function hide() {
    clearTimeout(timer);
    shown?.removeAttribute("aria-describedby");
    shown = null;
    card.remove();
  }

  /** @param {HTMLAnchorElement} term */
  function show(term) {
    hide();
    shown = term;
    const [title, link, words] = ["b", "a", "p"].map((tag) => document.createElement(tag));
    title.textContent = term.dataset.term ?? "";
    words.textContent = term.dataset.definition ?? "";
    // The term itself is the keyboard's way there.
    if (term.href) Object.assign(link, { href: term.href, textContent: "Glossary", tabIndex: -1 });
    card.replaceChildren(title, link, words);
    card.role = "tooltip";
    term.setAttribute("aria-describedby", card.id);
    (term.closest("main") ?? document.body).append(card);

    const line = Array.from(term.getClientRects()).at(-1) ?? term.getBoundingClientRect();
    const room = document.documentElement.clientWidth - card.offsetWidth - 8;
    const left = Math.max(8, Math.min(line.left - 24, room));
    const isBelow = line.bottom + card.offsetHeight + 8 < innerHeight;
    const top = isBelow
      ? line.bottom + 6
      : term.getBoundingClientRect().top - card.offsetHeight - 6;
    Object.assign(card.style, { left: `${left + scrollX}px`, top: `${top + scrollY}px` });
  }

  /** @param {Event} event */
  const isInCard = ({ target }) => target instanceof Node && card.contains(target);

  document.addEventListener("pointerover", (event) => {
    if (event.pointerType === "touch") return;
    const term = termOf(event);
    clearTimeout(timer);
    if (term && term !== shown) show(term);
    else if (!term && !isInCard(event) && !shown?.matches(":focus-visible"))
      timer = setTimeout(hide, GRACE);
  });
  document.addEventListener("pointerdown", (event) => {
    isFirstTap = event.pointerType === "touch" && termOf(event) !== shown;
    if (!termOf(event) && !isInCard(event)) hide();
  });
  document.addEventListener("click", (event) => {
    const term = termOf(event);
    if (!term || !isFirstTap) return;
    isFirstTap = false;
    event.preventDefault();
    show(term);
  });
  document.addEventListener("focusin", (event) => {
    const term = termOf(event);
    if (term) show(term);
    else if (!isInCard(event)) hide();
  });
  document.addEventListener("keydown", ({ key }) => key === "Escape" && hide());
  addEventListener("resize", hide);
}
