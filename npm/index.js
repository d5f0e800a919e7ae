// The real loader names its build's files by hash, so it is fetched from the served folder and never bundled.

let failures = 0;

/** @type {typeof import("./index.js").load} */
export const load = async (options) => {
  if (!options?.baseUrl) throw new TypeError("load() needs baseUrl: where the `pagehand bundle` folder is served");
  if (typeof document === "undefined") throw new Error("pagehand needs a page. Do not call load() on the server.");
  const url = new URL(`${String(options.baseUrl).replace(/\/$/, "")}/pagehand-loader.mjs`, document.baseURI);
  // A browser remembers a failed import for as long as the page lives.
  if (failures) url.search = `retry=${failures}`;
  // Browsers answer two imports of one file in any order. Copies of this package share one, so the first to ask is the
  // first to get the API, and can choose the shared runtime's defaults.
  /** @type {any} */
  const page = globalThis;
  const imports = (page[Symbol.for("pagehand.loader-imports")] ??= {});
  imports[url.href] ??= import(/* @vite-ignore */ /* webpackIgnore: true */ url.href);
  const loader = await imports[url.href].catch((/** @type {unknown} */ cause) => {
    failures += 1;
    const advice = "Serve the folder that `pagehand bundle` writes at baseUrl, with .mjs as text/javascript.";
    throw new Error(`${url.origin}${url.pathname} could not be imported. ${advice}`, { cause });
  });
  return loader.load(options);
};
