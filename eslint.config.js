import js from "@eslint/js";
import globals from "globals";

export default [
  { ignores: ["target/", "public/", "replay/", "fuzz/", "tests/commands/", "static/js/vendor/"] },
  js.configs.recommended,
  {
    // Browsers load no modules from file://.
    files: ["static/js/**", "src/**/*.js"],
    languageOptions: { sourceType: "script", globals: globals.browser },
  },
  {
    // Tests hand functions to the page.
    files: ["tests/browser/**", "{benches,notices}/**/*.js"],
    languageOptions: { globals: { ...globals.node, ...globals.browser } },
  },
];
