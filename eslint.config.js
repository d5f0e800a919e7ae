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
    // ESLint does not count a component's use in JSX as a use of its name.
    files: ["**/*.jsx"],
    languageOptions: { parserOptions: { ecmaFeatures: { jsx: true } } },
    rules: { "no-unused-vars": ["error", { varsIgnorePattern: "^[A-Z]", argsIgnorePattern: "^[A-Z]" }] },
  },
  {
    // `pagehand bundle` puts its facts in place of BUILD.
    files: ["web/entries/**", "web/loader/index.js", "web/loader/tag/script-tag.js", "web/launcher/**"],
    languageOptions: { globals: { BUILD: "readonly" } },
  },
];
