// Closes the header's menu as menus close. It opens by itself, also without scripts.
"use strict";

{
  const menu = () => document.querySelector(".menu[open]");

  for (const kind of ["click", "focusin"]) {
    document.addEventListener(kind, ({ target }) => {
      if (target instanceof Node && !menu()?.contains(target)) menu()?.removeAttribute("open");
    });
  }

  document.addEventListener("keydown", ({ key }) => {
    if (key !== "Escape") return;
    menu()?.querySelector("summary")?.focus();
    menu()?.removeAttribute("open");
  });
}
