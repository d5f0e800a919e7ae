// Signs that an element handles the pointer. Browsers do not list an element's listeners, so these are its attributes,
// its `on…` properties, and the tables of handlers that frameworks keep on the element itself.

const PRESS = /^(on|@|v-on:|x-on:|\w+[-:])?(dbl|double)?(click|mousedown|contextmenu)\b/i;
const HOVER = /^(on|@|v-on:|x-on:|\w+[-:])?mouse(enter|over)\b/i;
const REQUEST_ATTRIBUTE = /^(data-)?(action|href|hx-(get|post|put|patch|delete))$/;

/** Gives "press", or "hover" if the element handles only that, or "". @param {AnyElement} element */
export function handlerOf(element) {
  if (element.onclick || element.onmousedown || element.ondblclick || element.oncontextmenu) return "press";
  const attributes = element.hasAttributes() ? element.getAttributeNames() : [];
  if (attributes.some((name) => PRESS.test(name) || REQUEST_ATTRIBUTE.test(name))) return "press";
  const handled = eventsInTables(element);
  if (handled.some((name) => PRESS.test(name))) return "press";
  const isHovered =
    element.onmouseenter || element.onmouseover || [...attributes, ...handled].some((name) => HOVER.test(name));
  return isHovered ? "hover" : "";
}

/** The names of the handlers in the plain objects that scripts have hung on the element. @param {any} element */
function eventsInTables(element) {
  const names = [];
  for (const key of Reflect.ownKeys(element)) {
    const table = element[key];
    if (!table || Object.getPrototypeOf(table) !== Object.prototype) continue;
    for (const name in table) if (name.startsWith("on") && table[name]) names.push(name);
    // A list that counts its delegated handlers keeps those for elements further down.
    for (const name in table.events ?? {}) {
      if (table.events[name]?.length > (table.events[name]?.delegateCount ?? 0)) names.push(name);
    }
  }
  return names;
}
