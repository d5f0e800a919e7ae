// The JavaScript side of the one boundary with Python; `pagehand/browser/_ffi/bridge.py` is the other.
//
// Python objects are known here by number, so a host never holds a proxy, and a call to a freed one does nothing.
// Replies in both directions are text: "=" and JSON, "!" and a thrown error, or "?" and why a value is not JSON.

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

/** @param {any} reply @returns {any} */
function decode(reply) {
  if (typeof reply !== "string") return reply instanceof Deferred ? reply.promise : reply;
  const value = JSON.parse(reply.slice(1));
  if (reply[0] === "=") return value;
  if (value.isActionError) throw new ActionError(value.message, { reason: value.reason ?? undefined });
  throw new (value.misuse ? TypeError : Error)(value.message, { cause: value.traceback });
}

/** A Python coroutine that has not finished yet. */
class Deferred {
  /** @param {Set<Deferred>} open */
  constructor(open) {
    /** @type {PromiseWithResolvers<unknown>} */
    const { promise, resolve, reject } = Promise.withResolvers();
    this.promise = promise.then(decode).finally(() => open.delete(this));
    this.settle = resolve;
    this.fail = reject;
    open.add(this);
  }
}

export class Boundary {
  /** @type {(handle: number, ...values: unknown[]) => unknown} */
  invoke = () => undefined;
  /** Set once the interpreter has crashed. @type {Error | undefined} */
  death;
  /** What to take off the page if it does. @type {Set<() => void>} */
  wills = new Set();
  /** @type {Set<Deferred>} */
  #deferred = new Set();

  /** Call Python. @param {number} handle @param {unknown[]} values @returns {any} */
  call(handle, ...values) {
    if (this.death) throw this.death;
    return decode(this.invoke(handle, ...values));
  }

  /** Call Python for an event that nobody is waiting on. @param {number} handle @param {unknown[]} values */
  tell(handle, ...values) {
    return this.death ? undefined : this.call(handle, ...values);
  }

  defer() {
    return new Deferred(this.#deferred);
  }

  /**
   * Call the host's code. A promise comes back as an object through which Python asks to be told the reply.
   * @param {() => any} work
   * @param {(value: unknown) => string} [write]
   * @param {(error: unknown) => string} [writeThrown]
   */
  attempt(work, write = encode, writeThrown = thrownReply) {
    try {
      const value = work();
      if (typeof value?.then !== "function") return write(value);
      const reply = Promise.resolve(value).then(write, writeThrown);
      const replyTo = (/** @type {number} */ handle) => void reply.then((text) => this.tell(handle, text));
      return { promise: reply, replyTo };
    } catch (error) {
      return writeThrown(error);
    }
  }

  /** @param {unknown} cause */
  die(cause) {
    this.death = new Error("pagehand's Python interpreter has crashed. Reload the page.", { cause });
    for (const deferred of this.#deferred) deferred.fail(this.death);
    for (const will of this.wills) will();
  }
}
