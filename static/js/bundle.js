// Starts a single-file copy: shows the page that ?page= names, then runs that page's scripts.
"use strict";

{
  const wanted = new URLSearchParams(location.search).get("page");
  // A large file takes a moment to read, during which its first page would show.
  document.documentElement.hidden = Boolean(wanted);

  const start = () => {
    /** @type {{ pages: Record<string, { html: string | null, scripts: string[] }>, scripts: Record<string, string> }} */
    const { pages, scripts } = JSON.parse(document.getElementById("sm-bundle")?.textContent ?? "");
    const page = wanted && Object.hasOwn(pages, wanted) ? pages[wanted] : Object.values(pages)[0];
    if (page.html) {
      const parsed = new DOMParser().parseFromString(page.html, "text/html");
      document.title = parsed.title;
      document.body.replaceWith(parsed.body);
    }
    document.documentElement.hidden = false;
    for (const path of page.scripts) {
      document.head.append(
        Object.assign(document.createElement("script"), { text: scripts[path] }),
      );
    }
    const place = Array.from(document.querySelectorAll("[id]")).find(
      ({ id }) => location.hash === `#${encodeURIComponent(id)}`,
    );
    place?.scrollIntoView();
  };

  document.addEventListener("DOMContentLoaded", start);
}
