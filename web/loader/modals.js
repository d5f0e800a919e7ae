// Keeps an element that sits in the site's own container within the user's reach while the page has a modal open.
// `floating.js` does the same for one that floats over the page.

import { ignoresPointer, isOurs, isShown, openModals, selfAndAncestors, topmostNativeModal } from "./dialogs.js";
import { whileModalsChange } from "./floating.js";
import { shield } from "./shield.js";

const CONTROLS = "a[href], button, input, select, textarea, [contenteditable]";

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
