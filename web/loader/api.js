// The object that `load()` gives: each entry forwards to `pagehand/browser/api.py`.

import { ActionError, Boundary } from "./boundary.js";
import { createHost } from "./host.js";

/** In the snapshot, so they answer at once. */
const IMMEDIATE = [
  "createActionRuntime",
  "getSharedActionRuntime",
  "resetSharedActionRuntime",
  "createDomFeedback",
  "noopFeedback",
  "createDomConfirm",
  "exposeToWebMcp",
  "toProviderTools",
  "toProviderResult",
];
/** These give a promise, since each waits for a part of the bundle. */
const ON_DEMAND = {
  runPython: "library",
  mountInspector: "inspector",
  createPageActions: "page",
  createPageHelpers: "page",
};
const LOAD_FAILED = "The assistant could not be loaded. Reload the page to try again.";

/** The part that an assistant with these options needs. Only a server's turns run without the engine. @param {any} options */
const assistantPart = (options) => (options?.model || options?.agui ? "engine" : "panel");

/** @type {HTMLElement | undefined} */
let explanation;

/** @param {import("../pagehand.js").Target} container @param {string} text */
function explainIn(container, text) {
  const target = typeof container === "function" ? container() : container;
  explanation ??= document.createElement("p");
  Object.assign(explanation, { role: "alert", textContent: text });
  (typeof target === "string" ? document.querySelector(target) : target)?.append(explanation);
}

/**
 * Join a started interpreter to the page, and give the API.
 * @param {import("./interpreter.js").Interpreter} interpreter
 * @param {string} version
 * @param {symbol} pinKey
 * @param {() => void} onDeath
 */
export function connect({ pyodide, parts }, version, pinKey, onDeath) {
  const boundary = new Boundary();
  const host = Object.assign(createHost(boundary, pinKey), {
    loadPart: (/** @type {string} */ name) => parts.load(name),
    partScript: (/** @type {string} */ name) => parts.scripts.get(name),
    loadLibraryNow: (/** @type {string} */ wantedModule) => parts.loadLibraryNow(wantedModule),
  });
  const attach = pyodide.runPython(`__import__("pagehand.browser.api").browser.api.attach`);
  const handle = attach(host, boundary);
  attach.destroy();

  const hostsHandler = pyodide._api.on_fatal;
  pyodide._api.on_fatal = (/** @type {unknown} */ cause) => {
    if (host.handleOf(host.pinned()) !== undefined) host.pin();
    onDeath();
    boundary.die(cause);
    hostsHandler?.(cause);
  };

  /** @param {string} part @param {string} name @param {unknown[]} values */
  const callWithPart = async (part, name, ...values) => {
    await parts.load(part);
    return boundary.call(handle, name, ...values);
  };
  /** @param {string} name @param {unknown[]} values */
  const callWithLibrary = (name, ...values) => callWithPart("library", name, ...values);
  /** @type {any} */
  const api = { version, ActionError };
  for (const name of IMMEDIATE)
    api[name] = (/** @type {unknown[]} */ ...values) => boundary.call(handle, name, ...values);
  for (const [name, part] of Object.entries(ON_DEMAND))
    api[name] = (/** @type {unknown[]} */ ...values) => callWithPart(part, name, ...values);
  api.createAssistant = (/** @type {any} */ options) =>
    callWithPart(assistantPart(options), "createAssistant", options);
  api.mountAssistant = async (/** @type {any} */ container, /** @type {any} */ options) => {
    await parts.load(assistantPart(options)).catch((error) => {
      explainIn(container, options?.labels?.loadFailed ?? LOAD_FAILED);
      throw error;
    });
    explanation?.remove();
    return boundary.call(handle, "mountAssistant", container, options);
  };
  return { api: Object.freeze(api), pyodide, callWithPart, callWithLibrary };
}
