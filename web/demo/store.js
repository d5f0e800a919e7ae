// The console's data and rules. It knows nothing of assistants: a click and an action call the same functions.

const KEY = "relay-console-1";
const BLANK = { name: "", url: "", events: "all", retries: 3, timeout: 10 };
const SAMPLE = [
  { id: 1, name: "Warehouse", url: "https://warehouse.example/orders", events: "orders", retries: 5, timeout: 10 },
  { id: 2, name: "On-call pager", url: "https://pager.example/v2/events", events: "alerts", retries: 8, timeout: 5 },
  { id: 3, name: "Legacy CRM", url: "https://crm.example/inbound", events: "all", retries: 1, timeout: 30 },
  { id: 4, name: "Ledger", url: "https://ledger.example/hooks", events: "payments", retries: 3, timeout: 20 },
];

export const DELIVERIES = [
  { event: "order.created", integration: "Warehouse", code: 200, status: "delivered" },
  { event: "payment.settled", integration: "Ledger", code: 200, status: "delivered" },
  { event: "order.created", integration: "Legacy CRM", code: 502, status: "failed" },
  { event: "alert.raised", integration: "On-call pager", code: 202, status: "delivered" },
  { event: "payment.refunded", integration: "Legacy CRM", code: 504, status: "failed" },
];

/** @typedef {typeof BLANK} Draft @typedef {keyof Draft} Field @typedef {Draft & {id: number, health?: string}} Integration */

/** @returns {{draft: Draft, integrations: Integration[], nextId: number}} */
const initial = () => structuredClone({ draft: BLANK, integrations: SAMPLE, nextId: 5 });
/** @type {ReturnType<typeof initial>} */
export const state = JSON.parse(localStorage.getItem(KEY) ?? "null") ?? initial();
export const changes = new EventTarget();

function commit() {
  localStorage.setItem(KEY, JSON.stringify(state));
  changes.dispatchEvent(new Event("change"));
}

/** @param {unknown} value @param {number} least @param {number} most */
function clamp(value, least, most) {
  if (Number.isNaN(Number(value))) throw new Error(`"${value}" is not a number`);
  return Math.min(most, Math.max(least, Math.round(Number(value))));
}

/** What the form would hold, which is not always what was typed. @param {Field} field @param {unknown} value */
export function normalise(field, value) {
  const text = String(value).trim().replace(/\s+/g, " ");
  if (field === "retries") return clamp(value, 0, 10);
  if (field === "timeout") return clamp(value, 1, 60);
  if (field === "name") return text.slice(0, 40);
  if (field === "events") {
    if (!["all", "orders", "payments", "alerts"].includes(text.toLowerCase()))
      throw new Error("Events must be all, orders, payments or alerts");
    return text.toLowerCase();
  }
  const address = `https://${text.replace(/^https?:\/\//i, "")}`;
  if (text && !URL.canParse(address)) throw new Error(`"${text}" is not an address`);
  return text && new URL(address).href;
}

/** @param {Field} field @param {unknown} value */
export function setField(field, value) {
  Object.assign(state.draft, { [field]: normalise(field, value) });
  commit();
}

export function save() {
  if (!state.draft.name || !state.draft.url) throw new Error("An integration needs a name and an endpoint");
  const integration = { id: state.nextId++, ...state.draft };
  state.integrations.push(integration);
  setDraft(BLANK);
  return integration;
}

/** @param {Draft} draft */
export function setDraft({ name, url, events, retries, timeout }) {
  state.draft = { name, url, events, retries, timeout };
  commit();
}

export const isDraftBlank = () => JSON.stringify(state.draft) === JSON.stringify(BLANK);

/** @param {number} id */
export function remove(id) {
  state.integrations = state.integrations.filter((integration) => integration.id !== id);
  commit();
}

/** @param {Integration} integration */
export function restore(integration) {
  state.integrations = [...state.integrations, integration].sort((a, b) => a.id - b.id);
  commit();
}

/** The console is a mock-up, so this waits as a request would and sends none. @param {number} id @param {AbortSignal} [signal] */
export async function testEndpoint(id, signal) {
  await new Promise((resolve, reject) => {
    setTimeout(resolve, 2000);
    signal?.addEventListener("abort", () => reject(signal.reason));
  });
  const integration = state.integrations.find((candidate) => candidate.id === id);
  if (integration) integration.health = integration.name.includes("Legacy") ? "failing" : "healthy";
  commit();
}

export function reset() {
  Object.assign(state, initial());
  commit();
}
