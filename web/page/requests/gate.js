// Shows Python each request that a step sets off, before it leaves, and does as Python says: `pagehand/page/writes`.

import { tapWindow, taps, wrap } from "../../loader/taps.js";
import { rootOf, windowOf } from "../tree.js";
import { CARRIERS } from "./carriers.js";
import { causeNow, onTimer, stepBehind, withCause } from "./causes.js";
import { addressOf, watchSubmits } from "./submits.js";

/**
 * @typedef {import("../../loader/taps.js").Outgoing} Outgoing
 * @typedef {(name: "onRequest" | "onEnding", json: string) => string | undefined} Listener Python's ear
 */

const KEPT_KEY = "pagehand:writes";
const LONGEST_BODY = 100_000;
/** A read that may be only the page's polling is waited for this long. */
const LONGEST_DOUBTFUL_MS = 1000;

/** What settles each held request, by its number. @type {Map<number, (goes: boolean) => void>} */
const held = new Map();
/** @type {WeakSet<object>} */
const gatedWindows = new WeakSet();
let lastNumber = 0;

/** Gate the page's window and its frames, and the forms in the shadow root of this element. @param {AnyElement} [element] */
export function gateRequests(element) {
  taps.gate = { judge, causeNow, onTimer };
  const frames = [...document.querySelectorAll("iframe")].map((frame) => frame.contentDocument?.defaultView);
  for (const view of [window, element && windowOf(element), ...frames]) if (view) gateWindow(view);
  const root = element && rootOf(element);
  if (element && root?.host) watchSubmits(root, windowOf(element), judge);
}

/** @param {any} view */
function gateWindow(view) {
  if (gatedWindows.has(view.Response)) return;
  gatedWindows.add(view.Response);
  tapWindow(view);
  watchSubmits(view, view, judge);
  for (const name of ["json", "text"]) wrap(view.Response.prototype, name, (call) => withCause(call()));
}

/** @param {number} number @param {boolean} goes */
export function release(number, goes) {
  held.get(number)?.(goes);
  held.delete(number);
}

/** @param {Outgoing} request @param {any} view @param {() => import("./carriers.js").Carrier} [carrierOfForm] */
function judge(request, view, carrierOfForm) {
  const { kind, method, body, values, send } = request;
  const isOurs = kind === "fetch" && values[1]?.pagehand;
  const behind = isOurs ? undefined : stepBehind(request, method === "GET");
  const url = behind && addressOf(request.url, view);
  if (!behind || !url || !/^(http|ws)s?:$/.test(url.protocol)) return kind === "fetch" ? withCause(send()) : send();

  const { step, isSure, mayBePolling } = behind;
  const carrier = kind === "form" ? carrierOfForm?.() : CARRIERS[kind](request, view, step);
  if (!carrier) return send();
  const number = ++lastNumber;
  const facts = {
    ...{ number, step: step.number, kind, method, url: url.href, isSure },
    ...{ isSameOrigin: url.origin.replace(/^ws/, "http") === location.origin, ...carrier.facts },
  };
  /** @param {unknown} text */
  const verdictOn = (text) => {
    const readable = typeof text === "string" && text.length <= LONGEST_BODY ? text : "";
    return step.listener("onRequest", JSON.stringify({ ...facts, body: readable }));
  };
  /** @type {(() => void) | undefined} */
  let finish;
  let hasEnded = false;
  /** @type {import("./carriers.js").OnEnd} */
  const onEnd = (status) => {
    if (hasEnded) return;
    hasEnded = true;
    finish?.();
    step.listener("onEnding", JSON.stringify({ number, status }));
  };
  /** @param {string | undefined} verdict @returns {Promise<boolean>} */
  const decision = async (verdict) => {
    const goes = verdict === "hold" ? await new Promise((resolve) => held.set(number, resolve)) : verdict !== "fail";
    if (goes && !hasEnded && kind !== "form") finish = step.waitFor();
    return goes;
  };

  // The body of a Request object cannot be read at once, and it may be only a GraphQL query.
  const [given] = values;
  if (kind === "fetch" && !values[1]?.body && /json/.test(given?.headers?.get?.("Content-Type")) && !given.bodyUsed) {
    const decide = (/** @type {unknown} */ text) => decision(verdictOn(text));
    return carrier.hold(given.clone().text().then(decide, decide).finally(step.waitFor()), onEnd);
  }
  const verdict = verdictOn(body);
  if (verdict === "fail") return carrier.fail();
  if (verdict === "hold") return carrier.hold(decision(verdict), onEnd);
  if (verdict !== "go") return send();
  if (kind !== "form") finish = mayBePolling ? step.waitBriefly(LONGEST_DOUBTFUL_MS) : step.waitFor();
  return carrier.send(onEnd);
}

/** Keep a text for the tab's next page, and give the one that was kept before. @param {string} text @param {string} [name] */
export function swapKept(text, name) {
  const key = name ? `pagehand:${name}` : KEPT_KEY;
  try {
    const before = sessionStorage.getItem(key) ?? "";
    if (text) sessionStorage.setItem(key, text);
    else sessionStorage.removeItem(key);
    return before;
  } catch {
    return ""; // Where storage is forbidden, no call is settled by the next page either.
  }
}
