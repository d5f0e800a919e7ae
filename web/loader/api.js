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
/** These wait for the rest of Python to be fetched. */
const ON_DEMAND = ["runPython", "mountInspector", "createAssistant"];
const LOAD_FAILED = "The assistant could not be loaded. Reload the page to try again.";

/** Runs `work` once, unless it fails. @template T @param {() => Promise<T>} work */
export function onceSuccessful(work) {
  /** @type {Promise<T> | undefined} */
  let attempt;
  return () =>
    (attempt ??= work().catch((error) => {
      attempt = undefined;
      throw error;
    }));
}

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
 * @param {import("./interpreter.js").Interpreter} interpreter
 * @param {string} version
 * @param {symbol} pinKey
 * @param {() => void} onDeath
 */
export function connect({ pyodide, loadLibrary }, version, pinKey, onDeath) {
  const boundary = new Boundary();
  const host = createHost(boundary, pinKey);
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

  const library = onceSuccessful(loadLibrary);
  /** @param {string} name @param {unknown[]} values */
  const callWithLibrary = async (name, ...values) => {
    await library();
    return boundary.call(handle, name, ...values);
  };
  /** @type {any} */
  const api = { version, ActionError };
  for (const name of IMMEDIATE)
    api[name] = (/** @type {unknown[]} */ ...values) => boundary.call(handle, name, ...values);
  for (const name of ON_DEMAND) api[name] = (/** @type {unknown[]} */ ...values) => callWithLibrary(name, ...values);
  api.mountAssistant = async (/** @type {any} */ container, /** @type {any} */ options) => {
    await library().catch((error) => {
      explainIn(container, options?.labels?.loadFailed ?? LOAD_FAILED);
      throw error;
    });
    explanation?.remove();
    return boundary.call(handle, "mountAssistant", container, options);
  };
  return { api: Object.freeze(api), pyodide, callWithLibrary };
}
