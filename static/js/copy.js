// Copy buttons. Each names the element whose text it copies.
"use strict";

for (const button of document.querySelectorAll("[data-copy]")) {
  const source = document.getElementById(button.getAttribute("data-copy") ?? "");
  const label = button.querySelector("span");
  if (!source || !label) continue;
  let timer = 0;

  button.addEventListener("click", async () => {
    try {
      await navigator.clipboard.writeText(source.textContent ?? "");
      label.textContent = "Copied";
    } catch {
      // Plain HTTP has no clipboard, so leave the last keystroke to the reader.
      getSelection()?.selectAllChildren(source);
      label.textContent = "Selected";
    }
    clearTimeout(timer);
    timer = setTimeout(() => (label.textContent = "Copy"), 2000);
  });
}
