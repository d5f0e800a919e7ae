// For each way of sending: how a request is described, how it is sent now or later with its outcome noted, and how it
// is failed as a network error would fail it.

import { taps } from "../../loader/taps.js";
import { apart, causeNow, enter, withCause } from "./causes.js";

/**
 * @typedef {import("../../loader/taps.js").Outgoing} Outgoing
 * @typedef {(status: Facts.Ending["status"]) => void} OnEnd
 * @typedef {object} Carrier
 * @property {Partial<Facts.Request>} [facts]
 * @property {(onEnd: OnEnd) => any} send gives what the page's call returns
 * @property {() => any} fail the same
 * @property {(decided: Promise<boolean>, onEnd: OnEnd) => any} hold the same, for a request that goes or fails later
 */

/** A socket gives no status. A step waits this long for whatever the server says next. */
const LONGEST_REPLY_MS = 1000;

/** @param {Outgoing} request @param {any} view @returns {Carrier} */
function fetchCarrier({ values: [to, init], send }, view) {
  const cause = causeNow();
  const failure = () => new view.TypeError("Failed to fetch");
  /** @param {OnEnd} onEnd @param {any[]} others */
  const sendNoted = (onEnd, ...others) =>
    apart(() => send(...others)).then(
      (/** @type {Response} */ response) => (onEnd(response.status || "sent"), response),
      (/** @type {any} */ error) => {
        onEnd(error?.name === "AbortError" ? "cancelled" : "network error");
        throw error;
      },
    );
  const given = init?.headers ?? to?.headers ?? {};
  return {
    facts: {
      headers: (given[Symbol.iterator] ? [...given] : Object.entries(given)).map(([name]) => String(name)),
      sendsCookies: (init?.credentials ?? to?.credentials) === "include",
    },
    send: (onEnd) => withCause(sendNoted(onEnd), cause),
    fail: () => view.Promise.reject(failure()),
    hold(decided, onEnd) {
      const copy = () => new view.Request(to, init); // The page may change its own objects while the user thinks.
      const response = new view.Promise((/** @type {any} */ resolve, /** @type {any} */ reject) => {
        const request = copy();
        const giveUp = () => (onEnd("cancelled"), reject(request.signal.reason));
        if (request.signal.aborted) giveUp();
        request.signal.addEventListener("abort", giveUp);
        decided.then((goes) => (goes ? sendNoted(onEnd, request).then(resolve, reject) : reject(failure())));
      });
      response.catch((/** @type {any} */ error) => error instanceof view.TypeError && onEnd("network error"));
      return withCause(response, cause);
    },
  };
}

/** @param {Outgoing} request @param {any} view @returns {Carrier} */
function xhrCarrier({ sender: xhr, send }, view) {
  const [opening, cause] = [taps.opened.get(xhr), causeNow()];
  const canWait = !opening || opening.values.length < 3 || Boolean(opening.values[2]);
  /** A request that never left has no events of its own. @param {string} type */
  const endUnsent = (type) => {
    enter(cause);
    Object.defineProperty(xhr, "readyState", { value: xhr.DONE, configurable: true });
    for (const each of ["readystatechange", type, "loadend"]) xhr.dispatchEvent(new view.ProgressEvent(each));
    delete xhr.readyState;
  };
  /** @param {OnEnd} onEnd */
  const sendNoted = (onEnd) => {
    const listening = new AbortController();
    const on = (/** @type {string} */ type, /** @type {() => void} */ listener) =>
      xhr.addEventListener(type, listener, { capture: true, signal: listening.signal });
    // The page's handlers may use the object again, so its status is read before they run.
    on("readystatechange", () => xhr.readyState === xhr.DONE && (enter(cause), xhr.status && onEnd(xhr.status)));
    on("abort", () => onEnd("cancelled"));
    for (const type of ["load", "error"]) on(type, () => enter(cause));
    on("loadend", () => (enter(cause), listening.abort(), onEnd("network error")));
    try {
      send();
    } catch (error) {
      listening.abort();
      onEnd("network error");
      throw error;
    }
  };
  return {
    facts: { headers: opening?.headers ?? [], sendsCookies: xhr.withCredentials, canWait },
    send: sendNoted,
    fail() {
      if (!canWait) throw new view.DOMException("Failed to load", "NetworkError");
      Promise.resolve().then(() => endUnsent("error"));
    },
    hold(decided, onEnd) {
      let isAborted = false;
      // The browser ignores `abort` on a request that it has not been given.
      xhr.abort = () => {
        isAborted = delete xhr.abort;
        onEnd("cancelled");
        endUnsent("abort");
      };
      decided.then((goes) => {
        delete xhr.abort;
        if (isAborted || taps.opened.get(xhr) !== opening) onEnd("cancelled");
        else if (goes) sendNoted(onEnd);
        else endUnsent("error");
      });
    },
  };
}

/** @param {Outgoing} request @returns {Carrier} */
function beaconCarrier({ send }) {
  /** @param {OnEnd} onEnd */
  const sendNoted = (onEnd) => {
    const isQueued = send();
    onEnd(isQueued ? "sent" : "network error");
    return isQueued;
  };
  return {
    send: sendNoted,
    fail: () => false,
    hold: (decided, onEnd) => (decided.then((goes) => goes && sendNoted(onEnd)), true),
  };
}

/** @param {Outgoing} request @param {any} view @param {import("./causes.js").Step} step @returns {Carrier} */
function socketCarrier({ sender: socket, body, send }, view, step) {
  /** @param {OnEnd} onEnd @param {any[]} others */
  const sendNoted = (onEnd, ...others) => {
    const isOpen = socket.readyState === view.WebSocket.OPEN;
    if (isOpen) socket.addEventListener("message", step.waitFor(LONGEST_REPLY_MS), { once: true });
    onEnd(isOpen ? "sent" : "network error");
    send(...others);
  };
  return {
    facts: { sendsCookies: true },
    send: sendNoted,
    fail() {},
    hold(decided, onEnd) {
      const copy = ArrayBuffer.isView(body) || body instanceof view.ArrayBuffer ? structuredClone(body) : body;
      decided.then((goes) => goes && sendNoted(onEnd, copy));
    },
  };
}

export const CARRIERS = { fetch: fetchCarrier, xhr: xhrCarrier, beacon: beaconCarrier, socket: socketCarrier };
