// What has to be noticed as it happens, since it cannot be read afterwards: that the page changed, what its live
// regions said, that a field was once a password, and what the user typed.

import { noteFieldAround } from "./forms.js";
import { forgetOpenersOn } from "./menus.js";
import { isSecretField, isSecretSetting, rememberSecret } from "./privacy.js";
import { isOff, isOurs, scopeRoot, strictestScope, within } from "./scope.js";
import { textOf } from "./reading/text.js";
import { all, ancestorsOf, closestAcross, containsAcross, isElement, isRendered, matches, parentOf } from "./tree.js";

const LIVE_REGION = "[role=alert], [role=status], [role=log], [aria-live=polite], [aria-live=assertive], output";
const MOST_MESSAGES = 12;
const LONGEST_MESSAGE = 400;
const LONGEST_REGION = 20_000;
const LONGEST_ANIMATION_MS = 1000;

/** @type {WeakSet<Node>} */
const watchedRoots = new WeakSet();
/** Each live region, with the text that it last had. @type {Map<AnyElement, string>} */
const liveRegions = new Map();
/** A region may be gone by the time it is reported, so its ancestors are kept with its words. @type {{text: string, holders: WeakSet<AnyElement>}[]} */
let messages = [];
/** @type {WeakMap<AnyElement, number>} */
export const userEdits = new WeakMap();
let changedAt = -Number.MAX_SAFE_INTEGER;

export function startWatching() {
  if (watchedRoots.has(document)) return;
  for (const type of ["pointerdown", "keydown"]) document.addEventListener(type, forgetOpenersOn, true);
  const watchAllOf = (/** @type {Document | ShadowRoot} */ root) => {
    watch(root);
    for (const element of all(root, "*")) if (element.shadowRoot && !isOurs(element)) watchAllOf(element.shadowRoot);
  };
  watchAllOf(document);
}

/** Watch a document or a shadow root from now on. Changes do not cross from one to another. @param {Document | ShadowRoot} root */
export function watch(root) {
  if (watchedRoots.has(root)) return;
  watchedRoots.add(root);
  const everything = { subtree: true, childList: true, characterData: true, attributes: true, attributeOldValue: true };
  new MutationObserver(onMutations).observe(root, everything);
  within(strictestScope, () => {
    for (const region of noticeWithin(root)) liveRegions.set(region, spokenText(region));
  });
  if (root.nodeType !== Node.DOCUMENT_NODE) return;
  const innermost = (/** @type {Event} */ event) => /** @type {AnyElement} */ (event.composedPath()[0]);
  root.addEventListener("input", (event) => event.isTrusted && countUserEdit(innermost(event)), true);
  for (const type of ["focusin", "pointerdown"]) {
    root.addEventListener(type, (event) => noteFieldAround(innermost(event)), true);
  }
}

/** Remember the passwords in a new part of the page, and give its live regions. @param {any} part @returns {AnyElement[]} */
function noticeWithin(part) {
  const find = (/** @type {string} */ selector) =>
    (isElement(part) && matches(part, selector) ? [part] : []).concat(all(part, selector));
  for (const password of find("input[type=password]")) isSecretField(password);
  return find(LIVE_REGION).filter((region) => !isOff(region));
}

/** @param {MutationRecord[]} records */
function onMutations(records) {
  /** Each region that may have something new to say, and whether its text was written anew. @type {Map<AnyElement, boolean>} */
  const stirred = new Map();
  /** @type {Set<AnyElement>} */
  const restyled = new Set();
  for (const record of records) {
    const { target, attributeName, addedNodes, removedNodes } = record;
    const element = /** @type {AnyElement | null} */ (isElement(target) ? target : parentOf(target));
    const nodes = /** @type {AnyElement[]} */ ([...addedNodes, ...removedNodes]);
    const isOursAlone = nodes.length > 0 && nodes.every((node) => isElement(node) && isOurs(node));
    if (isOursAlone || (element && isOurs(element))) continue;
    changedAt = performance.now();
    for (const node of addedNodes) {
      if (isElement(node)) for (const region of noticeWithin(node)) stirred.set(region, true);
    }
    if (!element) continue;
    if (attributeName) restyled.add(element);
    const isSetting = attributeName === "type" || attributeName === "autocomplete";
    if (isSetting && element.localName === "input" && isSecretSetting(attributeName, record.oldValue)) {
      rememberSecret(element);
    }
    const region = closestAcross(element, LIVE_REGION);
    if (region) stirred.set(region, stirred.get(region) || (!attributeName && region.childElementCount === 0));
  }
  for (const region of liveRegions.keys()) {
    if (!region.isConnected) liveRegions.delete(region);
    else if (!stirred.has(region) && closestAcross(region, (part) => restyled.has(part))) stirred.set(region, false);
  }
  stirred.forEach((isRewritten, region) => listenTo(region, isRewritten));
}

/** @param {AnyElement} region */
function spokenText(region) {
  // Some pages mark a whole table or form as live. What changes there is in the outline, and is no message.
  const isMessage = isRendered(region) && !region.querySelector("table, form, [role=grid]");
  return isMessage ? textOf(region, { takesUnseen: true, limit: LONGEST_REGION }) : "";
}

/** @param {AnyElement} region @param {boolean} isRewritten the same words, written again, are said again */
function listenTo(region, isRewritten) {
  const [before, now] = [liveRegions.get(region) ?? "", spokenText(region)];
  liveRegions.set(region, now);
  if (!isRewritten && before.includes(now)) return;
  // A log, or a stack of toasts, says only what was added to it.
  const added = now !== before && region.childElementCount > 1 ? now.replace(before, "").trim() : now;
  const text = added.length > LONGEST_MESSAGE ? `${added.slice(0, LONGEST_MESSAGE)}…` : added;
  if (!text || messages.some((message) => message.text === text)) return;
  messages = [...messages, { text, holders: new WeakSet([region, ...ancestorsOf(region)]) }].slice(-MOST_MESSAGES);
}

/** What live regions have said since this was last called. */
export function takeMessages() {
  const root = scopeRoot();
  const said = messages.filter((message) => message.holders.has(root)).map((message) => message.text);
  messages = [];
  return said;
}

export function secondsSinceChange() {
  return (performance.now() - changedAt) / 1000;
}

/** Whether something is still sliding or fading in or out. Spinners and progress bars, which last longer, do not count. */
export function isAnimating() {
  return document.getAnimations().some((animation) => {
    const endTime = Number(animation.effect?.getComputedTiming().endTime);
    return animation.playState === "running" && endTime <= LONGEST_ANIMATION_MS;
  });
}

/** @param {AnyElement} field */
function countUserEdit(field) {
  userEdits.set(field, userEditsOf(field) + 1);
}

/** How often the user has typed in the field since we last filled it. @param {AnyElement} field @returns {number} */
export function userEditsOf(field) {
  const active = /** @type {AnyElement | null} */ (field.shadowRoot?.activeElement);
  return userEdits.get(field) ?? (active && containsAcross(field, active) ? userEditsOf(active) : 0);
}
