// Runs the actions that a host has written in JavaScript, and makes the `ctx` that they receive.

import { isActionError, replyOf, thrownReply } from "./boundary.js";
import { encode } from "./encode.js";

/** Those marked * give a promise. */
const FEEDBACK_METHODS = "*reveal *moveCursor *click highlight setControlledRegion clear";

/**
 * @param {import("./boundary.js").Boundary} boundary
 * @param {(link: {handle: number}, methods: string) => object} methodsOf makes an object that calls Python's
 */
export function createRuns(boundary, methodsOf) {
  /** The runs that can still be aborted, by the handle of their Python side. @type {Map<number, AbortController>} */
  const running = new Map();
  boundary.crashCleanups.add(() => running.forEach((controller) => controller.abort()));

  /** @param {number} handle @param {string} callId @param {AbortSignal} signal @param {AbortSignal} viewSignal */
  function createContext(handle, callId, signal, viewSignal) {
    /** @param {string} method @returns {(first?: unknown, second?: unknown) => any} */
    const inPython = (method) => (first, second) => boundary.call(handle, method, first, second);
    /** @type {object | undefined} */
    let feedback;
    /** @type {object | undefined} */
    let tables;
    return {
      callId,
      signal,
      viewSignal,
      get basis() {
        return inPython("basis")() ?? null;
      },
      get confirmed() {
        return inPython("confirmed")() === true;
      },
      get feedback() {
        return (feedback ??= methodsOf({ handle }, FEEDBACK_METHODS));
      },
      get tables() {
        return (tables ??= inPython("tables")());
      },
      progress: inPython("progress"),
      onUndo: inPython("onUndo"),
      /** @param {unknown} name @param {unknown} args @param {unknown} options */
      undoWith: (name, args, options) => inPython("undoWith")([name ?? null, args ?? null], options),
      afterResponse: inPython("afterResponse"),
      settleOnNextPage: inPython("settleOnNextPage"),
      /** @param {unknown} draft @param {unknown} options */
      ask: async (draft, options) => (await inPython("ask")(draft, options)) === true,
      /** @param {unknown} name @param {unknown} options */
      waitFor: async (name, options) => (await inPython("waitFor")(name, options)) === true,
    };
  }

  /** @param {number} handle @param {Promise<string>} reply */
  async function settleLater(handle, reply) {
    const text = await reply;
    running.delete(handle);
    boundary.tell(handle, "settle", text);
  }

  return {
    /**
     * Make the function through which Python runs an action. That gives the reply, or nothing if the reply comes later.
     * @param {object} action @param {Function} run @param {AbortSignal} viewSignal
     * @returns {(handle: number, callId: string, json: string, stopped: boolean) => string | undefined}
     */
    runnerOf: (action, run, viewSignal) => (handle, callId, json, stopped) => {
      const controller = new AbortController();
      if (stopped) controller.abort();
      else running.set(handle, controller);
      const context = createContext(handle, callId, controller.signal, viewSignal);
      const logged = (/** @type {unknown} */ error) => {
        const heededItsView = viewSignal.aborted && error === viewSignal.reason;
        // The response has only the message, and the action's author needs the stack.
        if (!controller.signal.aborted && !heededItsView && !isActionError(error)) {
          console.error("pagehand: an action threw", error);
        }
        return thrownReply(error);
      };
      const reply = replyOf(() => run.call(action, JSON.parse(json), context), encode, logged);
      if (typeof reply !== "string") return void settleLater(handle, reply);
      running.delete(handle);
      return reply;
    },

    /** Call a `prepare` or a `preview`. @param {Function} hook @param {string} json @param {string} callId @param {number} handle */
    callHook: (hook, json, callId, handle) =>
      boundary.attempt(() =>
        hook(JSON.parse(json), {
          callId,
          get signal() {
            return boundary.call(handle, "signal");
          },
          get tables() {
            return boundary.call(handle, "tables");
          },
        }),
      ),

    /** @param {number} handle @param {string} reason */
    abortRun(handle, reason) {
      const timedOut = reason === "timeout" ? new DOMException("The action timed out", "TimeoutError") : undefined;
      running.get(handle)?.abort(timedOut);
      running.delete(handle);
    },
  };
}
