import js from "@eslint/js";
import globals from "globals";

export default [
  { ignores: [".venv/", "**/dist/", "**/public/pagehand/"] },
  js.configs.recommended,
  {
    languageOptions: { globals: { ...globals.browser, pagehand: "readonly" } },
    // A strict CSP forbids these, and text must stay text.
    rules: {
      "no-eval": "error",
      "no-implied-eval": "error",
      "no-new-func": "error",
      "no-restricted-properties": ["error", { property: "innerHTML" }, { property: "insertAdjacentHTML" }],
    },
  },
  { files: ["web/build/**", "**/*.config.js", "**/scripts/**"], languageOptions: { globals: globals.node } },
  {
    // `pagehand bundle` puts the loader's modules in place of each entry's LOADER comment.
    files: ["web/entries/**"],
    languageOptions: { globals: { BUILD: "readonly", createLoad: "readonly", followScriptTag: "readonly" } },
  },
];
