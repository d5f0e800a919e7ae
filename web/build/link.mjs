// Run by `pagehand bundle`: node link.mjs NODE_MODULES_FOLDER SCRIPT...
//
// It joins each script and all that it imports into one small file, so that a browser makes one request for them.
// It reads the value of the scripts' constant `BUILD` as JSON, and prints the linked scripts as a JSON list.

import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { basename, join } from "node:path";
import { text } from "node:stream/consumers";
import { fileURLToPath } from "node:url";

const [installed, ...scripts] = process.argv.slice(2);
const esbuild = createRequire(import.meta.url)(join(installed, "esbuild"));
const web = fileURLToPath(new URL("..", import.meta.url));
const { dependencies } = JSON.parse(readFileSync(join(web, "package.json"), "utf8"));
const BUILD = await text(process.stdin);

/** `import text from "./name.css"` gives the stylesheet's text, without its comments and blanks. */
const stylesheetsAsText = {
  name: "stylesheets as text",
  /** @param {any} build */
  setup: (build) =>
    build.onLoad({ filter: /\.css$/ }, async (/** @type {{path: string}} */ { path }) => {
      const { code } = await esbuild.transform(readFileSync(path), { loader: "css", minify: true });
      return { contents: code.trim(), loader: "text" };
    }),
};

/** @type {Record<string, object>} */
const OPTIONS_BY_NAME = {
  // A classic script would otherwise put its names in the page's global scope.
  "pagehand.js": { banner: { js: '(()=>{"use strict";' }, footer: { js: "})();" } },
  // A site's own bundler may read these two, and needs the comments that tell it to leave our `import()` alone.
  "pagehand.mjs": { minifyWhitespace: false },
  "pagehand-loader.mjs": { minifyWhitespace: false },
};

/** @param {string} script */
async function link(script) {
  const { outputFiles } = await esbuild.build({
    entryPoints: [script],
    bundle: true,
    format: "esm",
    minifyIdentifiers: true,
    minifySyntax: true,
    minifyWhitespace: true,
    define: { BUILD },
    plugins: [stylesheetsAsText],
    // esbuild's comments name each file from here, so they hold no path of this machine.
    absWorkingDir: web,
    // pagehand may be installed inside a site's project, whose own packages and settings must not replace ours.
    alias: Object.fromEntries(Object.keys(dependencies).map((name) => [name, join(installed, name)])),
    tsconfigRaw: {},
    write: false,
    ...OPTIONS_BY_NAME[basename(script)],
  });
  return outputFiles[0].text;
}

await Promise.all(scripts.map(link)).then(
  (linked) => console.log(JSON.stringify(linked)),
  () => (process.exitCode = 1), // esbuild has already printed the cause.
);
