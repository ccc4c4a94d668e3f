// Marks the answer to a question. The model chose the right one when the page was built.
/* exported Question */
"use strict";

class Question {
  /** @param {Element} card */
  static isOpen = (card) => !card.matches(".answered, .skipped");

  /**
   * Shows the right choice, and how the reader's own fared, if there is one.
   * @param {Element} card
   * @param {Element | null} chosen
   */
  static mark(card, chosen) {
    const choices = Array.from(card.querySelectorAll("[data-choice]"));
    const right = choices[Number(card.getAttribute("data-answer"))];
    card.classList.add("answered");
    // A disabled button would drop the keyboard's focus.
    choices.forEach((choice) => choice.setAttribute("aria-disabled", "true"));
    chosen?.classList.toggle("loss", chosen !== right);
    chosen?.lastElementChild?.replaceChildren("your answer");
    right.classList.add("done");
    if (chosen !== right) right.lastElementChild?.replaceChildren("the model");

    const verdict = card.querySelector(".result b");
    if (!verdict) return;
    verdict.className = chosen === right ? "done" : "loss";
    verdict.textContent = chosen === right ? "Right." : chosen ? "Not so." : "";
    verdict.parentElement?.removeAttribute("hidden");
  }

  /** @param {(card: Element) => void} onSettle Called when the reader answers or skips one. */
  static listen(onSettle) {
    document.addEventListener("click", ({ target }) => {
      const button =
        target instanceof Element ? target.closest("[data-choice], [data-skip]") : null;
      const card = button?.closest(".predict");
      if (!button || !card || !Question.isOpen(card)) return;
      if (button.matches("[data-skip]")) card.classList.add("skipped");
      else Question.mark(card, button);
      onSettle(card);
    });
  }
}
