// What a step sets off that leaves no trace in the document: requests, timers, the browser's own dialogs, new tabs.
// A few functions of the window are wrapped while the step runs, and are put back when it ends. `requests/` has those
// that stay wrapped.

import { setOwnTimer } from "../loader/taps.js";
import { noteChooser } from "./fields/handover.js";
import { labelOf } from "./reading/labels.js";
import { noticeMenusOpenedBy } from "./menus.js";
import { isSecret } from "./privacy.js";
import { actFor, causeNow, enter } from "./requests/causes.js";
import { gateRequests } from "./requests/gate.js";
import { isInScope, isWithheld, scopeInForce, within } from "./scope.js";
import { closestAcross, windowOf } from "./tree.js";

/** A timer counts as part of the step if it is set this soon after something that the step caused. */
const CONSEQUENCE_MS = 80;
/** Timers that set further timers stop counting after this long, or a page with a clock would never settle. */
const LONGEST_CHAIN_MS = 1200;
const [SHORTEST_TIMER_MS, LONGEST_TIMER_MS] = [60, 1000];
const STEP_EVENTS = ["click", "contextmenu", "mouseover", "keyup", "input", "change", "scroll", "drop", "pointerup"];

/** Watches one step, from its first event until `end`. */
export class Activity {
  /** @type {Facts.Happening[]} */
  happenings = [];
  /** @type {Set<AnyElement>} */
  kept = new Set();
  /** Requests, timers and loading frames that the step still waits for. @type {Set<unknown>} */
  #pending = new Set();
  /** @type {(() => void)[]} */
  #restorers = [];
  #causedAt = performance.now();
  #timerFiredAt = -Infinity;
  #formValues = postedValues();
  /** @type {Map<string, number>} */
  #reads = new Map();
  isOpen = true;
  endedAt = Infinity;

  /**
   * @param {number} number @param {import("./requests/gate.js").Listener} listener
   * @param {AnyElement} [element] the step's target, whose frame is watched as well
   */
  constructor(number, listener, element) {
    this.number = number;
    this.listener = listener;
    gateRequests(element);
    actFor(this);
    const ownView = element ? windowOf(element) : window;
    for (const view of new Set([window, ownView])) {
      for (const type of STEP_EVENTS) this.#listen(view, type, () => (this.#causedAt = performance.now()), true);
      this.#watchTimers(view);
      this.#watchDialogs(view);
      this.#watchTabs(view);
      this.#watchChoosers(view, element);
    }
    this.#listen(window, "pagehide", () => this.happenings.push({ kind: "left" }));
    if (element) this.#restorers.push(noticeMenusOpenedBy(element));
    const frame = ownView === window ? null : ownView.frameElement;
    if (!frame) return;
    this.#listen(ownView, "beforeunload", () => this.#pending.add(frame));
    this.#listen(frame, "load", () => this.#finish(frame));
  }

  isBusy() {
    return this.#pending.size > 0 || performance.now() - Math.max(this.#causedAt, this.#timerFiredAt) < CONSEQUENCE_MS;
  }

  isWaiting() {
    return this.#pending.size > 0;
  }

  hasEditedForm() {
    return [...this.#formValues].some(([field, value]) => valueOf(field) !== value);
  }

  /** Stay busy until the function that this gives is called, or for at most so long. @param {number} [ms] */
  waitFor(ms) {
    const finish = () => this.#pending.has(finish) && this.#finish(finish);
    this.#pending.add(finish);
    if (ms) setOwnTimer(finish, ms);
    return finish;
  }

  /** The same for what may be only polling, which never prolongs the step past so long. @param {number} ms */
  waitBriefly(ms) {
    const [finish, left] = [() => void this.#pending.delete(finish), this.#causedAt + ms - performance.now()];
    if (left > 0) (this.#pending.add(finish), setOwnTimer(finish, left));
    return finish;
  }

  /** Gives how often the page has now read from there, with no known cause, during this step. @param {string} place */
  countRead(place) {
    this.#reads.set(place, (this.#reads.get(place) ?? 0) + 1);
    return this.#reads.get(place) ?? 0;
  }

  /** Put the window back as it was. Gives what happened. */
  end() {
    for (const restore of this.#restorers.splice(0)) restore();
    [this.isOpen, this.endedAt] = [false, performance.now()];
    this.#formValues.clear();
    this.kept.clear();
    enter(undefined);
    return this.happenings;
  }

  /** @param {unknown} work */
  #finish(work) {
    this.#pending.delete(work);
    this.#causedAt = performance.now();
  }

  /** @param {EventTarget} target @param {string} type @param {(event: any) => void} listener */
  #listen(target, type, listener, capture = false) {
    target.addEventListener(type, listener, capture);
    this.#restorers.push(() => target.removeEventListener(type, listener, capture));
  }

  /** @param {any} owner @param {string} name @param {(call: (...values: any[]) => any, values: any[], self: any) => any} around */
  #wrap(owner, name, around) {
    const original = owner[name];
    let isActive = true;
    const wrapper = /** @this {any} */ function (/** @type {any[]} */ ...values) {
      const call = (/** @type {any[]} */ ...given) => original.apply(this, given);
      return isActive ? around(call, values, this) : call(...values);
    };
    owner[name] = wrapper;
    this.#restorers.push(() => {
      isActive = false; // The page may have kept the wrapper, or wrapped it in turn.
      // A frame that has gone to another origin throws when it is touched, and has a new window anyway.
      if (Object.getPrototypeOf(owner) && owner[name] === wrapper) owner[name] = original;
    });
  }

  /** @param {any} view */
  #watchTimers(view) {
    this.#wrap(view, "setTimeout", (call, [work, delay, ...rest]) => {
      const now = performance.now();
      const isChained = now - this.#timerFiredAt < CONSEQUENCE_MS && now - this.#causedAt < LONGEST_CHAIN_MS;
      const isCaused = isChained || now - this.#causedAt < CONSEQUENCE_MS;
      const isShort = delay >= SHORTEST_TIMER_MS && delay <= LONGEST_TIMER_MS;
      if (!isCaused || !isShort || causeNow()?.step !== this || typeof work !== "function")
        return call(work, delay, ...rest);
      const timer = call(() => {
        this.#pending.delete(timer);
        this.#timerFiredAt = performance.now();
        work.apply(view, rest);
      }, delay);
      this.#pending.add(timer);
      return timer;
    });
    this.#wrap(view, "clearTimeout", (call, [timer]) => (this.#pending.delete(timer), call(timer)));
  }

  /** @param {any} view */
  #watchDialogs(view) {
    for (const kind of /** @type {const} */ (["alert", "confirm", "prompt"])) {
      this.#wrap(view, kind, (call, values) => {
        const answer = call(...values);
        // What the user typed into a prompt is for the page, and may be a password.
        this.happenings.push({ kind, text: String(values[0] ?? ""), wentAhead: answer !== false && answer !== null });
        this.#causedAt = performance.now();
        return answer;
      });
    }
  }

  /** @param {any} view @param {AnyElement} [target] */
  #watchChoosers(view, target) {
    const isAnswered = (/** @type {AnyElement} */ input) => {
      const chooser = noteChooser(input, target);
      if (chooser === "shown") this.happenings.push({ kind: "chooser" });
      return chooser === "answered";
    };
    const onClick = (/** @type {any} */ event) =>
      !event.isTrusted && isAnswered(event.composedPath()[0]) && event.preventDefault();
    this.#listen(view, "click", onClick, true);
    // A script's own input is often not in the document, and then the window hears nothing of it.
    for (const name of ["click", "showPicker", "dispatchEvent"]) {
      this.#wrap(view.HTMLInputElement.prototype, name, (call, values, input) => {
        const opens = name !== "dispatchEvent" || values[0]?.type === "click";
        return opens && isAnswered(input) ? undefined : call(...values);
      });
    }
  }

  /** @param {any} view */
  #watchTabs(view) {
    const { open } = view;
    this.#wrap(view, "open", (call, [url, target, features = ""]) => {
      if (!opensTab(view, target || "_blank")) return call(url, target, features);
      const isCutOff = /noopener|noreferrer/i.test(features);
      const tab = isCutOff ? openCutOff(view, open, url, features) : call(url, target, features);
      this.happenings.push({ kind: "tab", wentAhead: Boolean(tab) });
      return isCutOff ? null : tab;
    });
    // A link does not tell whether its tab was blocked. So when no handler has taken the click, we open the tab.
    this.#listen(view, "click", (event) => {
      const link = closestAcross(event.composedPath()[0], "a[href]");
      if (!link || event.isTrusted || event.defaultPrevented) return;
      if (link.hasAttribute("download")) return void this.happenings.push({ kind: "download" });
      const target = link.target || (link.ownerDocument.querySelector("base")?.target ?? "");
      if (!opensTab(view, target) || !/^https?:$/.test(link.protocol)) return;
      event.preventDefault();
      const keepsOpener = !/noopener|noreferrer/i.test(link.rel) && (target !== "_blank" || /opener/i.test(link.rel));
      const tab = keepsOpener
        ? open.call(view, link.href, target)
        : openCutOff(view, open, link.href, /noreferrer/i.test(link.rel) ? "noreferrer" : "");
      this.happenings.push({ kind: "tab", wentAhead: Boolean(tab) });
    });
    // A script's own link, which is often not in the document, is heard of only here.
    const onNavigate = (/** @type {any} */ event) =>
      event.downloadRequest !== null && this.happenings.push({ kind: "download" });
    if (view.navigation) this.#listen(view.navigation, "navigate", onNavigate);
    this.#listen(view, "submit", (event) => {
      const target = event.submitter?.getAttribute("formtarget") ?? event.target.getAttribute("target") ?? "";
      if (event.defaultPrevented) this.happenings.push({ kind: "submit" });
      else if (opensTab(view, target)) this.happenings.push({ kind: "tab" });
    });
    const scope = scopeInForce();
    const onInvalid = (/** @type {any} */ event) => this.happenings.push(within(scope, () => refusalOf(event.target)));
    this.#listen(view, "invalid", onInvalid, true);
  }
}

/** @param {any} field */
function valueOf(field) {
  return `${field.checked} ${field.value}`;
}

/** The named fields of the forms that post, with their values. */
function postedValues() {
  const fields = [...document.querySelectorAll("form[method=post i] :is(input, select, textarea)[name]")];
  return new Map(fields.map((field) => [field, valueOf(field)]));
}

/** What the browser's own bubble says when it will not submit a form. Its words may quote the value. @param {AnyElement} field @returns {Facts.Happening} */
function refusalOf(field) {
  if (!isInScope(field) || isWithheld(field)) return { kind: "invalid" };
  return { kind: "invalid", label: labelOf(field), text: isSecret(field) ? "" : field.validationMessage };
}

/** @param {any} view @param {string} target */
function opensTab(view, target) {
  if (["", "_self", "_top", "_parent", view.name].includes(target)) return false;
  return !document.querySelector(`iframe[name="${CSS.escape(target)}"]`);
}

/**
 * Open a tab that cannot reach back to this page. With `noopener`, `window.open` gives null whether or not it was
 * blocked. So the tab is opened without that, and cut off before its page can load.
 * @param {any} view @param {typeof window.open} open @param {string} url @param {string} features
 */
function openCutOff(view, open, url, features) {
  const hidesReferrer = Boolean(url) && /noreferrer/i.test(features);
  const otherFeatures = features.split(",").filter((feature) => !/noopener|noreferrer/i.test(feature));
  const tab = open.call(view, hidesReferrer ? "" : url, "_blank", otherFeatures.join());
  if (tab) tab.opener = null;
  if (tab && hidesReferrer) {
    const href = new URL(url, view.document.baseURI).href;
    Object.assign(tab.document.createElement("a"), { href, rel: "noreferrer" }).click();
  }
  return tab;
}
