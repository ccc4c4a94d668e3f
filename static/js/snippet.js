// Rewrites a page's embed snippet as the reader chooses its story, step, picture, theme and kind.
"use strict";

/**
 * @typedef {object} EmbeddedRun
 * @property {string} title
 * @property {string} full Its title, after that of the story if it is a variant.
 * @property {string} folder The address of its page's folder, from the site's root.
 * @property {string} frame The address of its player.
 * @property {number} key The index of its key step.
 * @property {{ id: string, title: string }[]} steps
 */

for (const form of document.querySelectorAll("form[data-runs]")) {
  /** @type {EmbeddedRun[]} */
  const runs = JSON.parse(form.getAttribute("data-runs") ?? "");
  const [base, root, own] = ["base", "root", "run"].map((name) =>
    form.getAttribute(`data-${name}`),
  );
  // A site's own template may lack a menu.
  const menus = ["run", "step", "theme", "kind", "show"].map(
    (name) =>
      /** @type {HTMLSelectElement} */ (
        form.querySelector(`[name=${name}]`) ?? document.createElement("select")
      ),
  );
  const [story, step, theme, kind, picture] = menus;
  const preview = document.querySelector("[data-preview]");

  /** @param {string} text */
  const forHtml = (text) =>
    text.replace(/[&<>"]/g, (mark) => `&${{ "&": "amp", "<": "lt", ">": "gt" }[mark] ?? "quot"};`);
  /** @param {string} text */
  const forMarkdown = (text) => text.replace(/[\\`*_[\]()<>&~]/g, "\\$&").replace(/\s+/g, " ");

  /**
   * A template's text with its values in bold, escaped for where it will be pasted.
   * @param {(text: string) => string} escape
   * @returns {(texts: TemplateStringsArray, ...values: string[]) => (Node | string)[]}
   */
  const snippet =
    (escape) =>
    (texts, ...values) =>
      texts.flatMap((text, nth) => {
        const bold = Object.assign(document.createElement("b"), {
          textContent: escape(values[nth] ?? ""),
        });
        return [text, bold];
      });
  const [asHtml, asMarkdown] = [forHtml, forMarkdown].map(snippet);

  const write = () => {
    const run = runs[story.selectedIndex];
    const { id, title } = run.steps[step.selectedIndex];
    const isPicture = ["picture", "markdown"].includes(kind.value);
    const anchor = encodeURIComponent(id);
    const choices = [
      step.selectedIndex && `step=${anchor}`,
      picture.value && `show=${picture.value}`,
      theme.value && `theme=${theme.value}`,
    ];
    const query = choices.filter(Boolean).join("&");
    const shown = isPicture ? `${run.folder}${anchor}.svg` : run.frame + (query && `?${query}`);
    const page = `${base}${run.folder}index.html${step.selectedIndex ? `#${anchor}` : ""}`;
    const [source, words] = [base + shown, `${run.full}: ${title}`];
    const frame = asHtml`<iframe src="${source}"\n        title="${run.full}"\n        width="${"100%"}" height="${"520"}" loading="${"lazy"}" frameborder="${"0"}"></iframe>\n<p><a href="${page}">${run.full}</a></p>`;
    const parts = {
      fitted: [...frame, ...asHtml`\n<script src="${`${base}js/host.js`}" async></script>`],
      picture: asHtml`<a href="${page}">\n  <img src="${source}"\n       alt="${words}" width="${"720"}" style="${"max-width: 100%"}">\n</a>`,
      markdown: asMarkdown`[![${words}](${source})](${page})`,
    }[kind.value];
    theme.disabled = picture.disabled = isPicture;
    document.getElementById("sm-snippet")?.replaceChildren(...(parts ?? frame));
    preview?.setAttribute("href", root + shown);
  };

  /** A variant opens at its own step. */
  const listSteps = () => {
    const run = runs[story.selectedIndex];
    step.replaceChildren(...run.steps.map(({ title }, nth) => new Option(`${nth + 1}. ${title}`)));
    step.selectedIndex = story.selectedIndex ? run.key : 0;
  };

  /** Lets Back return to the same choices. A browser's own memory misses menus that we fill. */
  const remember = () => {
    try {
      const snippet = menus.map((menu) => menu.selectedIndex);
      history.replaceState({ ...history.state, snippet }, "");
    } catch {
      // The snippet is right without it.
    }
  };

  const recall = () =>
    menus.forEach((menu, nth) => {
      const chosen = history.state?.snippet?.[nth];
      if (menu.options[chosen]) menu.selectedIndex = chosen;
      if (menu === story) listSteps();
    });

  story.append(...runs.map((run, nth) => new Option(nth ? run.title : "As first told")));
  story.selectedIndex = Number(own);
  story.disabled = runs.length === 1;
  story.addEventListener("change", listSteps);
  form.addEventListener("change", write);
  form.addEventListener("change", remember);
  preview?.addEventListener("click", remember);
  form.setAttribute("autocomplete", "off");
  recall();
  write();
  form.removeAttribute("hidden");
}
