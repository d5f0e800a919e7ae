// What Python asks of JavaScript: plain objects and functions to give to hosts, and calls of the hosts' own.

import { focusedElement, isShown } from "../sharing/dialogs.js";
import { createShadowHost } from "../sharing/elements.js";
import { MAX_LENGTH, encode, messageOf } from "./encode.js";
import { floatAboveModals } from "../sharing/floating.js";
import { borrowFocus, withPageFocus } from "../sharing/focus.js";
import { guardPage, guardPageUnderModal, onEscape, spendGesture } from "../sharing/guard.js";
import { liftAboveModals, whenBlockedByModal } from "../sharing/modals.js";
import { createRuns } from "./runs.js";
import { focusField, watchShortcut } from "../sharing/shortcut.js";
import { setOwnTimer } from "../taps.js";

const OTHER_SPELLINGS = Object.entries({
  args: ["arguments", "input", "parameters"],
  callId: ["id", "call_id", "toolCallId"],
});

/** A provider's own call, passed on as it is, would run with no arguments or no once-only check. @param {any} call */
function misnamed(call) {
  for (const [field, spellings] of OTHER_SPELLINGS) {
    const found = call?.[field] === undefined && spellings.find((spelling) => call?.[spelling] !== undefined);
    if (found) return `?came with the field ${found}, which execute() takes as ${field}`;
  }
  return undefined;
}

/** @typedef {{handle: number}} Link */

/** @param {import("./boundary.js").Boundary} boundary @param {symbol} pinKey */
export function createHost(boundary, pinKey) {
  const page = /** @type {any} */ (globalThis);
  /** @type {WeakMap<object, Link>} */
  const links = new WeakMap();
  /** @type {ReturnType<typeof setTimeout> | undefined} */
  let sharedTimer;
  const collector = new FinalizationRegistry((/** @type {number} */ handle) => boundary.tell(handle, "release"));

  /** Methods marked * give a promise. @param {Link} link @param {string} methods */
  const methodsOf = (link, methods) => {
    /** @type {Record<string, (...values: any[]) => any>} */
    const facade = {};
    for (const method of methods.split(" ")) {
      const name = method.replace("*", "");
      const call = (/** @type {unknown[]} */ ...values) => boundary.call(link.handle, name, ...values);
      facade[name] = name === method ? call : async (...values) => call(...values);
    }
    return facade;
  };

  /** @param {Link} link @param {any} call @param {unknown} options */
  const execute = async (link, call, options) => {
    let name;
    let reachedPython = false;
    try {
      const { callId, args, requestId } = call ?? {};
      name = call?.name;
      // Text past the limit is refused anyway, and the wasm heap would keep the room it took for good.
      const input = typeof args === "string" ? `"${args.slice(0, MAX_LENGTH + 1)}` : encode(args);
      const checkedInput = misnamed(call) ?? input;
      reachedPython = !boundary.death;
      return await boundary.call(link.handle, "execute", callId, name, checkedInput, requestId, options);
    } catch (error) {
      const detail = messageOf(boundary.death ?? error);
      // Python answers every call itself, so here its answer was lost, and the action may well have run.
      const ran = reachedPython;
      const message = `${detail} ${ran ? "The outcome of the call is unknown." : "The call did not run."}`;
      return { ok: false, status: "failed", action: typeof name === "string" ? name : "", ran, message, detail };
    }
  };

  return {
    ...createRuns(boundary, methodsOf),
    encode,

    /** @param {number} handle */
    wrap:
      (handle) =>
      (/** @type {unknown[]} */ ...values) =>
        boundary.tell(handle, ...values),
    finish: (/** @type {number} */ ticket, /** @type {unknown} */ reply) => boundary.finish(ticket, reply),
    setTimer: (/** @type {number} */ handle, /** @type {number} */ ms) => setOwnTimer(() => boundary.tell(handle), ms),
    /** As `setTimer`, in place of the one that this set before. @param {number} handle @param {number} ms */
    setSharedTimer(handle, ms) {
      clearTimeout(sharedTimer);
      sharedTimer = setOwnTimer(() => boundary.tell(handle), Math.ceil(ms));
    },
    clearTimer: (/** @type {number} */ timer) => clearTimeout(timer),

    /**
     * A Python object as a plain one; with the single method "()", as a function. It is released when collected.
     * @param {number} handle @param {string} methods
     */
    present(handle, methods) {
      const link = { handle };
      const facade = methodsOf(link, methods);
      if (facade.execute) facade.execute = (call, options) => execute(link, call, options);
      const presented = facade["()"] ?? facade;
      links.set(presented, link);
      collector.register(link, handle);
      return presented;
    },
    weakly: (/** @type {object} */ value) => new WeakRef(value),
    handleOf: (/** @type {any} */ value) => links.get(value)?.handle,
    redirect: (/** @type {object} */ facade, /** @type {number} */ handle) =>
      void Object.assign(links.get(facade) ?? {}, { handle }),

    /** Inherited fields count too: a `policy` on a class must not be missed. @param {any} value @param {string} known */
    keysOf(value, known) {
      if (typeof value !== "object" || Array.isArray(value)) return undefined;
      const keys = new Set([...Object.keys(value), ...known.split(" ").filter((key) => key in value)]);
      return encode([...keys].filter((key) => value[key] !== undefined)).slice(1);
    },

    /** Parse `json` into an object, and add handles to it. @param {string} json @param {any[]} pairs */
    build(json, ...pairs) {
      const built = JSON.parse(json);
      while (pairs.length) built[pairs.shift()] = pairs.shift();
      return built;
    },

    /** Call with JSON data, for JSON data. @param {Function} work @param {string} [json] */
    exchange: (work, json) => boundary.attempt(() => (json === undefined ? work() : work(JSON.parse(json)))),
    /** Call with handles; of the result, only whether it was exactly true comes back. @param {Function} work @param {unknown[]} values */
    perform: (work, ...values) =>
      boundary.attempt(
        () => work(...values),
        (value) => `=${value === true}`,
      ),
    /** As `perform`, on a method. @param {any} owner @param {string} method @param {unknown[]} values */
    performOn: (owner, method, ...values) =>
      boundary.attempt(
        () => owner[method](...values),
        () => "=null",
      ),
    /** Call with JSON data, and log whatever goes wrong. @param {Function} listener @param {string} [json] */
    notify(listener, json) {
      const log = (/** @type {unknown} */ error) => console.error("pagehand: a callback threw", error);
      try {
        const outcome = json === undefined ? listener() : listener(JSON.parse(json));
        outcome?.then?.(undefined, log);
      } catch (error) {
        log(error);
      }
    },

    /** Hold a Web Lock, if the page may, until the function that this gives is called. @param {string} name */
    holdLock(name) {
      let release = () => {};
      const released = new Promise((resolve) => (release = () => resolve(undefined)));
      navigator.locks.request(name, () => released).catch(() => {});
      return release;
    },

    createShadowHost,
    focusedElement,
    liftAboveModals,
    spendGesture,
    withPageFocus,
    borrowFocus: untilCrash(borrowFocus),
    floatAboveModals: untilCrash(floatAboveModals),
    guardPage: untilCrash(guardPage),
    guardPageUnderModal: untilCrash(guardPageUnderModal),
    onEscape: untilCrash(onEscape),
    whenBlockedByModal: untilCrash(whenBlockedByModal),
    reachByShortcut: untilCrash((keys, panel, field) =>
      watchShortcut(
        () => keys,
        () => field,
        () => isShown(panel) && focusField(field),
      ),
    ),

    pinned: () => page[pinKey],
    /** @param {object} [runtime] */
    pin(runtime) {
      if (runtime) page[pinKey] = runtime;
      else delete page[pinKey];
    },

    /** Remove `element` if the interpreter dies. Gives the function that cancels this. @param {Element} element */
    removeOnDeath: (element) => onCrash(() => element.remove()),
    /** @param {string} marked @param {string} original */
    retitleOnDeath: (marked, original) => onCrash(() => document.title === marked && (document.title = original)),
  };

  /** What `begin` starts also ends if the interpreter dies. @param {(...values: any[]) => () => void} begin */
  function untilCrash(begin) {
    return (/** @type {any[]} */ ...values) => {
      const end = begin(...values);
      const forget = onCrash(end);
      return () => (forget(), end());
    };
  }

  /** @param {() => void} cleanUp */
  function onCrash(cleanUp) {
    boundary.crashCleanups.add(cleanUp);
    return () => void boundary.crashCleanups.delete(cleanUp);
  }
}
