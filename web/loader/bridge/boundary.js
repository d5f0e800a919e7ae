// The JavaScript side of the one boundary with Python; `pagehand/browser/_ffi/bridge.py` is the other.
//
// Python objects are known here by number, so a host never holds a proxy, and a call to a freed one does nothing.
// Replies in both directions are text: "=" and JSON, "!" and a thrown error, or "?" and why a value is not JSON.
// A Python coroutine that has not finished replies with a number, and its real reply follows under that number.
//
// Libraries such as zone.js replace `Promise` with one that lacks its newer methods, so only its constructor is used.

import { encode, messageOf } from "./encode.js";

const ACTION_ERROR = Symbol.for("pagehand.ActionError");

export class ActionError extends Error {
  /** @param {string} message @param {{reason?: string, cause?: unknown}} [options] */
  constructor(message, options) {
    super(message, options);
    this.name = "ActionError";
    this.reason = options?.reason;
    // A brand, since the error may come from another copy of this file.
    Object.defineProperty(this, ACTION_ERROR, { value: true });
  }
}

/** Anything can be thrown, and reading it can throw again, as with a revoked proxy. @param {any} error */
export function isActionError(error) {
  try {
    return error?.[ACTION_ERROR] === true;
  } catch {
    return false;
  }
}

/** @param {any} error */
export function thrownReply(error) {
  const described = { message: messageOf(error), isActionError: isActionError(error) };
  const reason = described.isActionError && typeof error.reason === "string" ? messageOf(error.reason) : undefined;
  return `!${JSON.stringify({ ...described, reason })}`;
}

/** Give the value in a reply from Python, or throw its error. @param {any} reply @returns {any} */
function decode(reply) {
  if (typeof reply !== "string") return reply;
  const value = JSON.parse(reply.slice(1));
  if (reply[0] === "=") return value;
  if (value.isActionError) throw new ActionError(value.message, { reason: value.reason ?? undefined });
  throw new (value.misuse ? TypeError : Error)(value.message, { cause: value.traceback });
}

/**
 * The host's code has given a promise. Python passes `replyTo` the handle that is to be told the outcome.
 * @typedef {{replyTo: (handle: number) => void}} LaterReply
 */

export class Boundary {
  /** Python sets this to its one entry point. @type {(handle: number, ...values: unknown[]) => unknown} */
  invoke = () => undefined;
  /** Set once the interpreter has crashed. @type {Error | undefined} */
  death;
  /** What must be taken off the page if it does. @type {Set<() => void>} */
  crashCleanups = new Set();
  /** The Python coroutines that have not finished. @type {Map<number, {resolve: Function, reject: Function}>} */
  #unfinished = new Map();

  /** Call Python. A coroutine gives a promise, unless it finishes at once. @param {number} handle @param {unknown[]} values @returns {any} */
  call(handle, ...values) {
    if (this.death) throw this.death;
    const reply = this.invoke(handle, ...values);
    if (typeof reply !== "number") return decode(reply);
    return new Promise((resolve, reject) => this.#unfinished.set(reply, { resolve, reject }));
  }

  /** Call Python for an event that nobody is waiting on. @param {number} handle @param {unknown[]} values */
  tell(handle, ...values) {
    return this.death ? undefined : this.call(handle, ...values);
  }

  /** Python has finished the coroutine for which it gave this number. @param {number} ticket @param {unknown} reply */
  finish(ticket, reply) {
    const waiting = this.#unfinished.get(ticket);
    this.#unfinished.delete(ticket);
    try {
      waiting?.resolve(decode(reply));
    } catch (error) {
      waiting?.reject(error);
    }
  }

  /**
   * Call the host's code, and give its outcome as a reply for Python.
   * @param {() => any} work
   * @param {(value: unknown) => string} [write]
   * @returns {string | LaterReply}
   */
  attempt(work, write = encode) {
    const reply = replyOf(work, write, thrownReply);
    if (typeof reply === "string") return reply;
    return { replyTo: async (handle) => void this.tell(handle, await reply) };
  }

  /** The interpreter has crashed, so nothing that waits for it will be answered. @param {unknown} cause */
  die(cause) {
    this.death = new Error("pagehand's Python interpreter has crashed. Reload the page.", { cause });
    for (const { reject } of this.#unfinished.values()) reject(this.death);
    for (const cleanUp of this.crashCleanups) cleanUp();
  }
}

/**
 * What `work` gives or throws, as a reply. If it gives a promise of any library's, this gives one that never rejects.
 * @param {() => any} work
 * @param {(value: unknown) => string} write
 * @param {(error: unknown) => string} writeThrown
 */
export function replyOf(work, write, writeThrown) {
  try {
    const value = work();
    return typeof value?.then === "function" ? laterReplyOf(value, write, writeThrown) : write(value);
  } catch (error) {
    return writeThrown(error);
  }
}

/** @param {unknown} promise @param {(value: unknown) => string} write @param {(error: unknown) => string} writeThrown */
async function laterReplyOf(promise, write, writeThrown) {
  try {
    return write(await promise);
  } catch (error) {
    return writeThrown(error);
  }
}
