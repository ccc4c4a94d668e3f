// The reader's choice of theme. Without one, or without storage, a page follows the system.
"use strict";

{
  const KEY = "stepmark-theme";
  const root = document.documentElement;
  const system = matchMedia("(prefers-color-scheme: dark)");
  /** @type {string | null} */
  let choice = null;

  const isDark = () => (choice ? choice === "dark" : system.matches);

  function apply() {
    for (const theme of ["light", "dark"]) root.classList.toggle(theme, theme === choice);
    document.querySelector("[data-theme]")?.setAttribute("aria-pressed", String(isDark()));
  }

  /** @param {(storage: Storage) => void} use */
  function withStorage(use) {
    try {
      use(localStorage);
    } catch {
      // In a sandbox, even reading the property throws.
    }
  }

  root.classList.add("scripted");
  withStorage((storage) => (choice = storage.getItem(KEY)));
  apply();
  document.addEventListener("DOMContentLoaded", apply);
  system.addEventListener("change", apply);
  document.addEventListener("click", (event) => {
    if (!(event.target instanceof Element && event.target.closest("[data-theme]"))) return;
    const wantsDark = !isDark();
    choice = wantsDark === system.matches ? null : wantsDark ? "dark" : "light";
    withStorage((storage) => (choice ? storage.setItem(KEY, choice) : storage.removeItem(KEY)));
    apply();
  });
}
