// Keeps pagehand's elements within the user's reach while the page has a modal open, whichever library drew it.
//
// A modal takes the focus when it opens. That is when we look, and then once a frame until it has closed.

import { ignoresPointer, isOurs, isShown, openModals, selfAndAncestors, topmostNativeModal } from "./dialogs.js";
import { shield } from "./shield.js";

const CONTROLS = "a[href], button, input, select, textarea, [contenteditable]";

/**
 * For an element that floats over the page, such as the launcher's window. Do not add it to the page yourself.
 *
 * It lives under `<html>`, since libraries hide the children of `<body>`, and `layer` is shown as a popover, which no
 * z-index can cover. Under a native modal only that dialog's descendants take input, so it moves in there meanwhile.
 * @param {HTMLElement} host has an open shadow root
 * @param {HTMLElement} layer the element in that root which holds all that is drawn. It is always shown.
 * @returns {() => void} stops this; the caller removes the element
 */
export function floatAboveModals(host, layer) {
  /** @type {Element | undefined} */
  let lastModal;
  layer.popover = "manual";
  shield(host);
  return whileModalsChange(host, (modals) => {
    const native = topmostNativeModal(document);
    const isOurQuestion = native && isOurs(native);
    if (isOurQuestion && host.isConnected) return true;
    const parent = (!isOurQuestion && native) || document.documentElement;
    const modal = native ?? modals.at(-1);
    // The top layer is stacked in order of arrival, so we arrive again after each new modal.
    const isBeneath = host.parentNode !== parent || (modal && modal !== lastModal);
    if (host.parentNode !== parent) move(host, parent);
    if (isBeneath) layer.togglePopover(false);
    layer.togglePopover(true);
    lastModal = modal;
    return Boolean(modal);
  });
}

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
 * Whether the user could not answer a question that is shown in this element: it is covered, or a modal holds the
 * focus away from it. Such a question must be asked in a dialog of our own.
 * @param {Element} node
 */
export function isBlockedByModal(node) {
  const page = node.ownerDocument;
  const around = selfAndAncestors(node);
  const host = around.findLast((each) => each.localName.startsWith("pagehand-")) ?? node;
  const hasFocus = host.contains(page.activeElement);
  const modals = [...openModals(page), topmostNativeModal(page) ?? []].flat();
  if (!hasFocus && modals.some((modal) => !around.includes(modal))) return true;
  const panel = around.find((each) => each.localName.startsWith("pagehand-")) ?? node;
  const [topmost, ...beneath] = elementsAtMiddleOf(panel);
  return !host.contains(topmost) && beneath.some((each) => host.contains(each));
}

/** Calls `update` now, when the focus moves, and each frame for as long as it gives true. @param {Element} host @param {(modals: Element[]) => boolean} update */
function whileModalsChange(host, update) {
  const view = host.ownerDocument.defaultView ?? window;
  let frame = 0;
  const look = () => {
    frame = 0;
    if (update(openModals(host.ownerDocument))) lookSoon();
  };
  const lookSoon = () => void (frame ||= view.requestAnimationFrame(look));
  view.addEventListener("focusin", lookSoon, true);
  look();
  return () => {
    view.removeEventListener("focusin", lookSoon, true);
    view.cancelAnimationFrame(frame);
  };
}

/** Where the browser can, this keeps the element's focus and scroll positions. @param {Element} node @param {any} parent */
function move(node, parent) {
  if (node.isConnected && parent.moveBefore) parent.moveBefore(node, null);
  else parent.append(node);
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
