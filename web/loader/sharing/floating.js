// Keeps a floating element within the user's reach while the page has a modal open, whichever library drew it.
//
// A modal takes the focus when it opens. That is when we look, and then once a frame until it has closed.

import { isOurs, openModals, topmostNativeModal } from "./dialogs.js";
import { shield, shieldState } from "./shield.js";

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
  hideFromHydration();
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

/** Calls `update` now, when the focus moves, and each frame for as long as it gives true. @param {Element} host @param {(modals: Element[]) => boolean} update */
export function whileModalsChange(host, update) {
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

/**
 * React 18 hydrates a whole document by walking from sibling to sibling. If anything follows `<body>`, it throws the
 * server's page away and draws it again. That may begin at any time, so `<body>` itself passes over our elements.
 */
function hideFromHydration() {
  Object.defineProperty(document.body ?? {}, "nextSibling", {
    configurable: true,
    get() {
      let next = this;
      do next = Reflect.get(Node.prototype, "nextSibling", next);
      while (shieldState.shielded.has(next));
      return next;
    },
  });
}

/** Where the browser can, this keeps the element's focus and scroll positions. @param {Element} node @param {any} parent */
function move(node, parent) {
  if (node.isConnected && parent.moveBefore) parent.moveBefore(node, null);
  else parent.append(node);
}
