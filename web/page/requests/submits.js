// A form that is posted is a request too. It is noticed in three ways, since a page can hide any one of them: by its
// `submit` event, by a call of `submit()`, and by the navigation that follows.

import { wrap } from "../../loader/taps.js";
import { apart } from "./causes.js";

/**
 * @typedef {import("./carriers.js").Carrier} Carrier
 * @typedef {(request: import("../../loader/taps.js").Outgoing, view: any, carrier: () => Carrier) => any} Judge
 */

/** @type {WeakSet<object>} */
const watched = new WeakSet();
/** The form that was last let go. Its navigation follows in a moment, and is not judged again. */
let expected = { url: "", until: 0 };
const LONGEST_MOMENT_MS = 1000;

/** Watch a window's forms, or those of a shadow root, whose events stay inside it. @param {any} holder @param {any} view @param {Judge} judge */
export function watchSubmits(holder, view, judge) {
  const key = holder === view ? view.HTMLFormElement : holder;
  if (watched.has(key)) return;
  watched.add(key);
  const onSubmit = (/** @type {any} */ event) => {
    if (!event.isTrusted) return; // The browser submits nothing for an event that a script made.
    afterHandlers(event, () => {
      const isLetGo = () => judgeForm(event.target, event.submitter, view, judge);
      if (!event.defaultPrevented && !isLetGo()) event.preventDefault();
    });
  };
  holder.addEventListener("submit", onSubmit, true);
  if (holder !== view) return;
  wrap(
    view.HTMLFormElement.prototype,
    "submit",
    (call, _, form) => void (judgeForm(form, null, view, judge) && call()),
  );
  view.navigation?.addEventListener("navigate", (/** @type {any} */ event) => {
    const { url } = event.destination;
    const isExpected = url === expected.url && performance.now() < expected.until;
    if (isExpected) expected.until = 0;
    if (!event.formData || isExpected) return;
    /** @type {Carrier} */
    const carrier = { facts: { canWait: false }, send: () => true, fail: () => false, hold: () => false };
    if (!judge(posting(url), view, () => carrier)) event.preventDefault();
  });
}

/** Call `last` once all the page's handlers have had the event, wherever they stop it. @param {Event} event @param {() => void} last */
function afterHandlers(event, last) {
  const [path, listening] = [event.composedPath(), new AbortController()];
  const listener = (/** @type {Event} */ heard) => {
    const isAtEnd = heard.cancelBubble || heard.currentTarget === path.at(-1);
    if (heard === event && !isAtEnd) return;
    listening.abort();
    if (heard === event) last();
  };
  for (const part of path) part.addEventListener(event.type, listener, { signal: listening.signal });
}

/** An address as the window reads it, if it is one. @param {string} written @param {any} view */
export function addressOf(written, { document: { baseURI } }) {
  return URL.canParse(written, baseURI) ? new URL(written, baseURI) : undefined;
}

/** @param {string} url @returns {import("../../loader/taps.js").Outgoing} */
function posting(url) {
  return { kind: "form", method: "POST", url, body: undefined, send: () => true, values: [], sender: undefined };
}

/** Gives whether the browser may submit the form now. @param {any} form @param {any} submitter @param {any} view @param {Judge} judge */
function judgeForm(form, submitter, view, judge) {
  // A field with such a name as "action" hides the form's own property.
  const setting = (/** @type {string} */ name) =>
    submitter?.getAttribute(`form${name}`) ?? view.Element.prototype.getAttribute.call(form, name);
  const url = addressOf(setting("action") || view.document.URL, view)?.href;
  if (!url || setting("method")?.toLowerCase() !== "post" || !form.isConnected) return true;
  const target = setting("target") ?? view.document.querySelector("base[target]")?.target ?? "";

  /** @param {import("./carriers.js").OnEnd} onEnd */
  const noteAnswer = (onEnd) => {
    const isOwnView = ["", "_self"].includes(target);
    const frame = isOwnView ? view.frameElement : view.document.querySelector(`iframe[name="${CSS.escape(target)}"]`);
    const replacesPage = isOwnView ? view === window : ["_top", "_parent"].includes(target);
    if (replacesPage) return true; // The page that comes has the status.
    const status = () => frame.contentDocument && arrivalOf(frame.contentWindow)?.status;
    if (frame) frame.addEventListener("load", () => onEnd(status() || "sent"), { once: true });
    else onEnd("sent");
    return true;
  };
  /** @type {Carrier["hold"]} */
  const hold = (decided, onEnd) => {
    const settings = { action: url, method: "post", target, enctype: setting("enctype"), rel: setting("rel") };
    const submit = copyOf(form, submitter, view, { ...settings, "accept-charset": setting("accept-charset") });
    decided.then((goes) => goes && noteAnswer(onEnd) && apart(submit));
    return false;
  };
  const goes = judge(posting(url), view, () => ({ send: noteAnswer, fail: () => false, hold }));
  if (goes) expected = { url, until: performance.now() + LONGEST_MOMENT_MS };
  return goes;
}

/**
 * A function that posts what the form holds now, even if the form has changed or gone by then.
 * @param {any} form @param {any} submitter @param {any} view @param {Record<string, string | null>} attributes
 */
function copyOf(form, submitter, view, attributes) {
  const [entries, copy] = [[...new view.FormData(form, submitter)], view.document.createElement("form")];
  for (const [name, value] of Object.entries(attributes)) if (value !== null) copy.setAttribute(name, value);
  copy.addEventListener("formdata", (/** @type {FormDataEvent} */ event) => {
    event.stopPropagation(); // The page's own listeners have added their fields already.
    for (const name of [...event.formData.keys()]) event.formData.delete(name);
    for (const [name, value] of entries) event.formData.append(name, value);
  });
  return () => {
    view.document.documentElement.append(copy);
    copy.submit();
    setTimeout(() => copy.remove(), LONGEST_MOMENT_MS); // Some browsers drop the navigation of a form that has been removed.
  };
}

/** How a window came by its page, unless that was by a reload or by Back. @param {any} view @returns {Facts.Arrival | null} */
export function arrivalOf(view) {
  const [entry] = view.performance.getEntriesByType("navigation");
  if (entry?.type !== "navigate") return null;
  return { status: entry.responseStatus ?? 0, askedAt: view.performance.timeOrigin / 1000 };
}
