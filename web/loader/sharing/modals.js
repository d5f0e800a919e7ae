// Keeps an element that sits in the site's own container within the user's reach while the page has a modal open.
// `floating.js` does the same for one that floats over the page.

import {
  focusedElement,
  ignoresPointer,
  isOurs,
  isShown,
  openDialogs,
  openModals,
  selfAndAncestors,
  topmostNativeModal,
} from "./dialogs.js";
import { whileModalsChange } from "./floating.js";
import { shield } from "./shield.js";

const CONTROLS = "a[href], button, input, select, textarea, [contenteditable]";
const LOOK_AGAIN_MS = 250;

/**
 * For an element in a container of the site's, such as the panel. It stays where it is, but is drawn above a modal's
 * backdrop, unless it would then cover one of the modal's controls. Nothing can lift it above a native modal.
 * @param {HTMLElement} host has an open shadow root, with one element in it
 * @returns {() => void} stops this
 */
export function liftAboveModals(host) {
  /** @type {(() => void) | undefined} */
  let lower;
  shield(host);
  const stop = whileModalsChange(host, (open) => {
    const modals = open.filter((modal) => !selfAndAncestors(host).includes(modal));
    host.style.pointerEvents = modals.length && ignoresPointer(host.ownerDocument) ? "auto" : "";
    const [surface, ...others] = /** @type {HTMLElement[]} */ ([...(host.shadowRoot?.children ?? [])]);
    const box = host.getBoundingClientRect();
    const floats = host.parentElement && isOurs(host.parentElement); // The launcher has already lifted it.
    if (
      modals.length &&
      !floats &&
      !others.length &&
      isInSight(host) &&
      !modals.some((modal) => hasControlIn(modal, box))
    ) {
      lower ??= lift(host, surface);
      for (const side of /** @type {const} */ (["left", "top", "width", "height"]))
        surface.style[side] = `${box[side]}px`;
    } else {
      lower = void lower?.();
    }
    return modals.length > 0;
  });
  return () => (stop(), lower?.());
}

/**
 * Calls `ask`, at most once, if the user cannot answer the question that is shown in `node`. It must then be asked in a
 * dialog of our own. That is so if the panel is covered, or a modal holds the focus away from it. A dialog may also
 * come later, and one that takes no focus gives no sign of that. Gives the function that stops looking.
 * @param {Element} node @param {() => void} ask
 */
export function whenBlockedByModal(node, ask) {
  const page = node.ownerDocument;
  const around = selfAndAncestors(node);
  const ours = around.filter((each) => each.localName.startsWith("pagehand-"));
  const [panel, host] = [ours[0] ?? node, ours.at(-1) ?? node];
  const isApart = (/** @type {Element} */ dialog) => !around.includes(dialog);
  const hasModal = () => [...openModals(page), topmostNativeModal(page) ?? []].flat().some(isApart);
  const isCoveredAt = (/** @type {Element} */ part) => {
    const [topmost, ...beneath] = elementsAtMiddleOf(part);
    const isTurnedOff =
      around.some((each) => each.matches("[inert]")) || getComputedStyle(part).pointerEvents === "none";
    return topmost && !host.contains(topmost) && (isTurnedOff || beneath.some((each) => host.contains(each)));
  };
  if ((!selfAndAncestors(focusedElement(page)).includes(host) && hasModal()) || isCoveredAt(panel)) {
    ask();
    return () => {};
  }
  const timer = setInterval(() => {
    const dialogs = openDialogs(page).filter(isApart);
    // The user who has opened a dialog themselves will come back to the question.
    if (!dialogs.length || dialogs.some((dialog) => dialog.matches(":focus-within"))) return;
    if (!isCoveredAt(node.querySelector(".answers > :last-child") ?? panel)) return;
    clearInterval(timer);
    ask();
  }, LOOK_AGAIN_MS);
  return () => clearInterval(timer);
}

/** Shows `surface` as a popover that looks the same, while `host` keeps its room. @param {HTMLElement} host @param {HTMLElement} surface */
function lift(host, surface) {
  const { border, padding, overflow, backgroundColor, color } = getComputedStyle(surface);
  const { width, height } = getComputedStyle(host);
  const ownStyle = surface.style.cssText;
  Object.assign(host.style, { minWidth: width, minHeight: height });
  const placement = { position: "fixed", inset: "auto", margin: "0" };
  Object.assign(surface.style, { border, padding, overflow, backgroundColor, color }, placement);
  surface.popover = "manual";
  surface.showPopover();
  return () => {
    surface.popover = null;
    surface.style.cssText = ownStyle;
    Object.assign(host.style, { minWidth: "", minHeight: "" });
  };
}

/** @param {Element} node */
function elementsAtMiddleOf(node) {
  const { left, top, width, height } = node.getBoundingClientRect();
  return width && height ? node.ownerDocument.elementsFromPoint(left + width / 2, top + height / 2) : [];
}

/** Whether it would show if nothing lay over it. @param {Element} host */
function isInSight(host) {
  return host.checkVisibility({ opacityProperty: true }) && elementsAtMiddleOf(host).includes(host);
}

/** @param {Element} modal @param {DOMRect} box */
function hasControlIn(modal, box) {
  return [...modal.querySelectorAll(CONTROLS)].some((control) => {
    const { left, top, right, bottom } = control.getBoundingClientRect();
    return left < box.right && right > box.left && top < box.bottom && bottom > box.top && isShown(control);
  });
}
