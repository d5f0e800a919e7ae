// The page as it is drawn: one tree that runs through open shadow roots, slots and same-origin frames.

/** @param {Node} node */
export function isElement(node) {
  return node.nodeType === Node.ELEMENT_NODE;
}

/** The document or shadow root that a node is in. @param {Node} node @returns {any} */
export function rootOf(node) {
  return node.getRootNode();
}

/** @param {ParentNode} root @param {string} selector @returns {AnyElement[]} */
export function all(root, selector) {
  return /** @type {AnyElement[]} */ ([...root.querySelectorAll(selector)]);
}

/** @param {ParentNode} root @param {string} selector @returns {AnyElement | null} */
export function one(root, selector) {
  return root.querySelector(selector);
}

/** @param {Node} node @returns {AnyElement | null} */
export function parentOf(node) {
  const { assignedSlot, parentNode } = /** @type {any} */ (node);
  const parent = assignedSlot ?? parentNode;
  if (!parent || isElement(parent)) return parent;
  return parent.nodeType === Node.DOCUMENT_NODE ? (parent.defaultView?.frameElement ?? null) : (parent.host ?? null);
}

/** Innermost first. @param {AnyElement} element */
export function ancestorsOf(element, most = Infinity) {
  const found = [];
  for (let part = parentOf(element); part && found.length < most; part = parentOf(part)) found.push(part);
  return found;
}

/** The elements just after and just before. @param {AnyElement} element */
export function neighboursOf(element) {
  return /** @type {AnyElement[]} */ ([element.nextElementSibling, element.previousElementSibling].filter(Boolean));
}

/** Text nodes and elements, in the order in which they are drawn. @param {AnyElement} element @returns {any[]} */
export function childNodesOf(element) {
  if (element.localName === "slot") {
    const assigned = element.assignedNodes?.() ?? [];
    if (assigned.length) return assigned;
  }
  const nodes = [];
  for (let node = (element.shadowRoot ?? element).firstChild; node; node = node.nextSibling) nodes.push(node);
  return nodes;
}

/** @param {AnyElement} element @returns {AnyElement[]} */
export function childrenOf(element) {
  return childNodesOf(element).filter(isElement);
}

/** Every element inside `element`, in drawing order. Frames are not entered. @param {AnyElement} element */
export function descendantsOf(element) {
  const found = [];
  const waiting = childrenOf(element).reverse();
  for (let next; (next = waiting.pop());) {
    found.push(next);
    for (const child of childrenOf(next).reverse()) waiting.push(child);
  }
  return found;
}

/** @param {AnyElement} element */
export function subtreeOf(element) {
  return [element, ...descendantsOf(element)];
}

/**
 * The element itself or its nearest ancestor that passes `test`, which is a function or a selector.
 * @param {AnyElement | null} element @param {string | ((element: AnyElement) => unknown)} test @returns {AnyElement | null}
 */
export function closestAcross(element, test) {
  while (element && !(typeof test === "string" ? matches(element, test) : test(element))) element = parentOf(element);
  return element;
}

/** A form's fields hide its properties of the same name, so the method is not looked up on it. @param {AnyElement} element @param {string} selector */
export function matches(element, selector) {
  return Element.prototype.matches.call(element, selector);
}

/** Whether `inner` is `outer` or is drawn inside it. @param {AnyElement} outer @param {AnyElement | null} inner */
export function containsAcross(outer, inner) {
  return closestAcross(inner, (element) => element === outer) !== null;
}

/** The element that really has the focus, however deep it lies. @param {Document} [page] @returns {AnyElement | null} */
export function activeElement(page = document) {
  let active = /** @type {AnyElement | null} */ (page.activeElement);
  for (let inner; (inner = (active?.shadowRoot ?? active?.contentDocument)?.activeElement);) active = inner;
  return active;
}

/** The elements that an attribute such as `aria-controls` lists by id. @param {AnyElement} element @param {string} attribute @returns {AnyElement[]} */
export function byIds(element, attribute) {
  const root = rootOf(element);
  const ids = element.getAttribute(attribute)?.split(/\s+/) ?? [];
  return ids.map((id) => id && root.getElementById?.(id)).filter(Boolean);
}

/** Whether the element is laid out and not `visibility: hidden`. It may still be transparent or clipped. @param {AnyElement} element @returns {boolean} */
export function isRendered(element) {
  if (element.checkVisibility({ visibilityProperty: true })) return true;
  // An element with `display: contents`, such as a slot, has no box of its own, and yet its children are drawn.
  const parent = element.isConnected && getComputedStyle(element).display === "contents" && parentOf(element);
  return Boolean(parent && isRendered(parent));
}

/** @param {AnyElement} element @returns {any} */
export function windowOf(element) {
  return element.ownerDocument.defaultView;
}
