// The console's data and rules. It knows nothing of assistants: a click and an action call the same functions.

const KEY = "relay-console-1";
export const EVENTS = ["all", "orders", "payments", "alerts"];
const SAMPLE = [
  { id: 1, name: "Warehouse", url: "https://warehouse.example/orders", events: "orders", retries: 5, timeout: 10 },
  { id: 2, name: "On-call pager", url: "https://pager.example/v2/events", events: "alerts", retries: 8, timeout: 5 },
  { id: 3, name: "Legacy CRM", url: "https://crm.example/inbound", events: "all", retries: 1, timeout: 30 },
  { id: 4, name: "Ledger", url: "https://ledger.example/hooks", events: "payments", retries: 3, timeout: 20 },
];

/** The form's fields, as a new form has them. */
export const BLANK = { name: "", url: "", events: "all", retries: "3", timeout: "10" };

export const DELIVERIES = [
  { event: "order.created", integration: "Warehouse", code: 200, status: "delivered" },
  { event: "payment.settled", integration: "Ledger", code: 200, status: "delivered" },
  { event: "order.created", integration: "Legacy CRM", code: 502, status: "failed" },
  { event: "alert.raised", integration: "On-call pager", code: 202, status: "delivered" },
  { event: "payment.refunded", integration: "Legacy CRM", code: 504, status: "failed" },
];

/**
 * @typedef {typeof BLANK} Draft
 * @typedef {keyof Draft} Field
 * @typedef {(typeof SAMPLE)[number] & {health?: string}} Integration
 * @typedef {{integrations: Integration[], nextId: number}} Data
 */

/** A value that the console does not accept. Its message is for whoever gave it. */
export class InvalidValue extends Error {}

/** Fires `change` when this tab or another changes the data. */
export const changes = new EventTarget();
addEventListener("storage", () => changes.dispatchEvent(new Event("change")));

/** The data is read afresh for each use, since another tab may have changed it. @returns {Data} */
const read = () => JSON.parse(localStorage.getItem(KEY) ?? "null") ?? { integrations: [...SAMPLE], nextId: 5 };
export const integrations = () => read().integrations;

/** @template T @param {(data: Data) => T} change */
function update(change) {
  const data = read();
  const result = change(data);
  localStorage.setItem(KEY, JSON.stringify(data));
  changes.dispatchEvent(new Event("change"));
  return result;
}

/** @param {string} text @param {number} least @param {number} most */
function clamp(text, least, most) {
  if (!text || Number.isNaN(Number(text))) throw new InvalidValue(`"${text}" is not a number`);
  return Math.min(most, Math.max(least, Math.round(Number(text))));
}

/** @param {string} text */
function address(text) {
  const full = `https://${text.replace(/^https?:\/\//i, "")}`;
  const isAddress = !text.includes(" ") && URL.canParse(full) && /\w\.\w/.test(new URL(full).hostname);
  if (!isAddress) throw new InvalidValue(`"${text}" is not an address`);
  return new URL(full).href;
}

/** What would be stored, which is not always what was typed. @param {Field} field @param {unknown} value */
export function normalise(field, value) {
  const text = String(value).trim().replace(/\s+/g, " ");
  if (field === "retries") return clamp(text, 0, 10);
  if (field === "timeout") return clamp(text, 1, 60);
  if (field === "name") return text.slice(0, 40);
  if (field === "url") return text && address(text);
  if (!EVENTS.includes(text.toLowerCase())) throw new InvalidValue(`Events must be one of ${EVENTS.join(", ")}`);
  return text.toLowerCase();
}

/** The integration that these fields would make. @param {Partial<Draft>} draft @returns {Omit<Integration, "id">} */
export function checked(draft) {
  const fields = /** @type {[Field, string][]} */ (Object.entries({ ...BLANK, ...draft }));
  /** @type {any} */
  const integration = Object.fromEntries(fields.map(([field, value]) => [field, normalise(field, value)]));
  if (!integration.name || !integration.url) throw new InvalidValue("An integration needs a name and an endpoint");
  return integration;
}

/** Adds all of them or, if one is invalid, none. @param {Partial<Draft>[]} drafts */
export function add(drafts) {
  const valid = drafts.map(checked);
  return update((data) => {
    const added = valid.map((fields) => ({ id: data.nextId++, ...fields }));
    data.integrations.push(...added);
    return added;
  });
}

/** @param {number[]} ids */
export function remove(...ids) {
  update((data) => (data.integrations = data.integrations.filter(({ id }) => !ids.includes(id))));
}

/** @param {Integration} integration */
export function restore(integration) {
  update((data) => (data.integrations = [...data.integrations, integration].sort((a, b) => a.id - b.id)));
}

/** The console is a mock-up, so this waits as a request would and sends none. @param {number} id @param {AbortSignal} [signal] */
export async function testEndpoint(id, signal) {
  await new Promise((resolve, reject) => {
    setTimeout(resolve, 2000);
    signal?.addEventListener("abort", () => reject(signal.reason));
  });
  const tested = (/** @type {Integration} */ each) =>
    each.id === id ? { ...each, health: each.name.includes("Legacy") ? "failing" : "healthy" } : each;
  update((data) => (data.integrations = data.integrations.map(tested)));
}

/** Ids go on counting, so that an undo in any tab cannot mistake a new record for the one that it made. */
export function reset() {
  update((data) => (data.integrations = SAMPLE));
}
