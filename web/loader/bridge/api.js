// The object that `load()` gives: each entry forwards to `pagehand/browser/api.py`.

import { ActionError, Boundary } from "./boundary.js";
import { nextTask } from "../document.js";
import { failureNotice } from "./failure-notice.js";
import { createHost } from "./host.js";
import { callPython } from "../interpreter.js";
import { N_ } from "../messages.js";
import { partsForPython } from "../parts.js";
import { tagPrograms } from "../tag/tag-programs.js";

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
const LABELS = { loadFailed: N_("The assistant could not be loaded."), reload: N_("Reload the page") };

/** The part that an assistant with these options needs. Only a server's turns run without the engine. @param {any} options */
const assistantPart = (options) => (options?.model || options?.agui ? "engine" : "panel");

/** @param {import("../../pagehand.js").Target} target */
function elementOf(target) {
  const found = typeof target === "function" ? target() : target;
  return typeof found === "string" ? document.querySelector(found) : found;
}

/**
 * Join a started interpreter to the page, and give the API.
 * @param {import("../interpreter.js").Interpreter} interpreter
 * @param {import("../language.js").PageLanguage} language
 * @param {string} version
 * @param {symbol} pinKey
 * @param {() => void} onDeath
 */
export function connect({ pyodide, parts }, language, version, pinKey, onDeath) {
  const boundary = new Boundary();
  /** @type {Set<() => void>} */
  const crashListeners = new Set();
  /** Gives the function that removes the listener. @param {() => void} listener */
  const onCrash = (listener) => {
    crashListeners.add(listener);
    return () => void crashListeners.delete(listener);
  };
  const host = Object.assign(createHost(boundary, pinKey), {
    /** @param {Element} panel @param {string} message @param {string} buttonLabel */
    explainOnCrash: (panel, message, buttonLabel) => onCrash(() => panel.before(failureNotice(message, buttonLabel))),
    nextTask,
    ...partsForPython(parts),
  });
  const handle = callPython(pyodide, "pagehand.browser.api.attach", host, boundary);

  const hostsHandler = pyodide._api.on_fatal;
  pyodide._api.on_fatal = (/** @type {unknown} */ cause) => {
    if (host.handleOf(host.pinned()) !== undefined) host.pin();
    onDeath();
    for (const listener of crashListeners) listener(); // Our elements are still in their places.
    boundary.die(cause);
    hostsHandler?.(cause);
  };

  /** @param {string} name @param {unknown[]} values @returns {any} */
  const call = (name, ...values) => boundary.call(handle, name, ...values);
  /** @param {string} part @param {string} name @param {unknown[]} values */
  const callWithPart = async (part, name, ...values) => {
    await Promise.all([parts.load(part), language.catchUp()]);
    return call(name, ...values);
  };
  /** @param {string} name @param {unknown[]} values */
  const callWithLibrary = (name, ...values) => callWithPart("library", name, ...values);
  /** @type {any} */
  const api = { version, ActionError };
  for (const name of IMMEDIATE) api[name] = (/** @type {unknown[]} */ ...values) => call(name, ...values);
  for (const [name, part] of Object.entries(ON_DEMAND))
    api[name] = (/** @type {unknown[]} */ ...values) => callWithPart(part, name, ...values);
  api.createAssistant = (/** @type {any} */ options) =>
    callWithPart(assistantPart(options), "createAssistant", options);
  /** @type {HTMLElement | undefined} */
  let notice;
  api.mountAssistant = async (/** @type {any} */ container, /** @type {any} */ options) => {
    notice?.remove();
    await parts.load(assistantPart(options)).catch((error) => {
      const { loadFailed = language.translate(LABELS.loadFailed), reload = language.translate(LABELS.reload) } =
        options?.labels ?? {};
      elementOf(container)?.append((notice = failureNotice(loadFailed, reload)));
      throw error;
    });
    await language.catchUp();
    return call("mountAssistant", container, options);
  };
  /**
   * @param {Element} container @param {object} options
   * @param {(activity: import("../../launcher/memory.js").Activity) => void} onActivity
   * @param {import("../../window/index.js").WindowControls | undefined} controls
   * @returns {Promise<import("../../launcher/panel-parts.js").Panel>}
   */
  const mountInWindow = (container, options, onActivity, controls) =>
    callWithPart(assistantPart(options), "mountInWindow", container, options, onActivity, controls);
  return {
    api: Object.freeze(api),
    pyodide,
    call,
    callWithLibrary,
    mountInWindow,
    onCrash,
    tag: tagPrograms(api, call, callWithLibrary),
  };
}
