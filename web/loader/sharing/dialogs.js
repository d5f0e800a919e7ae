// Finds the page's open dialogs by their roles and states, and never by one library's class names.

const DIALOG = "dialog[open], [role=dialog], [role=alertdialog], [aria-modal=true]";

/** Dialogs in shadow roots, which no query of the document finds. They are noted when they take the focus. */
const seenByFocus = /** @type {Set<Element>} */ (new Set());

/** A node and its ancestors as rendered, through slots and shadow roots. @param {any} node @returns {Element[]} */
export function selfAndAncestors(node) {
  const found = [];
  for (; node; node = node.assignedSlot ?? node.parentElement ?? node.getRootNode().host) found.push(node);
  return found;
}

/** Whether this is one of pagehand's elements, or lies inside one. @param {Element} node */
export const isOurs = (node) => selfAndAncestors(node).some((each) => each.localName.startsWith("pagehand-"));

/** @param {Element} node */
export const isShown = (node) => node.checkVisibility({ visibilityProperty: true });

/** The element that has the focus, however deep in open shadow roots it lies. @param {Document} page */
export function focusedElement(page) {
  let focused = page.activeElement;
  while (focused?.shadowRoot?.activeElement) focused = focused.shadowRoot.activeElement;
  return focused;
}

/** @param {Document} page */
export function noteFocusedDialogs(page) {
  for (const node of selfAndAncestors(focusedElement(page))) {
    if (node.matches(DIALOG) && node.getRootNode() !== page && !isOurs(node)) seenByFocus.add(node);
  }
}

/** The page's own dialogs that are showing, whether or not they block the rest of it. @param {Document} page */
export function openDialogs(page) {
  for (const dialog of seenByFocus) if (!isShown(dialog)) seenByFocus.delete(dialog);
  return [...page.querySelectorAll(DIALOG), ...seenByFocus].filter(
    (dialog) => dialog.ownerDocument === page && isShown(dialog) && !isOurs(dialog),
  );
}

/** Those that block the rest of it. Some libraries do not say so, and only turn off its clicks. @param {Document} page */
export function openModals(page) {
  return openDialogs(page).filter((dialog) => dialog.matches(":modal, [aria-modal=true]") || ignoresPointer(page));
}

/** @param {Document} page */
export const ignoresPointer = (page) => Boolean(page.body) && getComputedStyle(page.body).pointerEvents === "none";

/**
 * The `<dialog>` that `showModal()` opened last, outside of which everything is inert. It may be our own.
 * @param {Document} page @returns {Element | undefined}
 */
export function topmostNativeModal(page) {
  // Its backdrop covers the corner of the window. A query for `:modal` gives document order, not that of opening.
  let hit = page.elementFromPoint(0, 0);
  for (let inner; (inner = hit?.shadowRoot?.elementFromPoint(0, 0)) && inner !== hit;) hit = inner;
  const covering = selfAndAncestors(hit).find((node) => node.matches("dialog:modal"));
  return covering ?? page.querySelector("dialog:modal") ?? undefined;
}
