// Thin wrappers around the ways in which a page sends requests and sets timers. A page's scripts may keep `fetch` from
// their first moment, so the script tag installs these at once. They pass every call on, and only remember what the
// page sends by itself, until the page actions put a gate in (`web/page/requests`).

/**
 * @typedef {object} Outgoing a request that is about to leave
 * @property {"fetch" | "xhr" | "beacon" | "socket" | "form"} kind
 * @property {string} method
 * @property {string} url
 * @property {any} body
 * @property {(...others: any[]) => any} send makes the page's call, with other arguments if there are any
 * @property {any[]} values the page's arguments
 * @property {any} sender the object whose method the page called
 * @typedef {{cause: any, delay: number, repeats: boolean}} Timer
 * @typedef {{judge: (request: Outgoing, view: any) => any, causeNow: () => any, onTimer: (timer: Timer) => void}} Gate
 * @typedef {object} Taps
 * @property {WeakSet<object>} windows those that are wrapped, each known by one of its own objects
 * @property {WeakMap<object, {values: any[], headers: string[]}>} opened how each XMLHttpRequest was set up
 * @property {Map<string, number>} unprompted how often the page has sent each kind of request with nobody acting on it
 * @property {number} userAt when the user last pressed or typed in the page
 * @property {boolean} [isInTimer]
 * @property {boolean} [isOurCall]
 * @property {Gate} [gate]
 */

/** What a page sends this long after anyone acted on it, it sends by itself. */
export const UNPROMPTED_AFTER_MS = 5000;
const MOST_KINDS = 500;
const USER_EVENTS = ["pointerdown", "pointerup", "keydown", "keyup", "beforeinput"];

const page = /** @type {any} */ (globalThis);
/** Every copy of this file on the page shares it. @type {Taps} */
export const taps = (page[Symbol.for("pagehand.taps@1")] ??= {
  windows: new WeakSet(),
  opened: new WeakMap(),
  unprompted: new Map(),
  userAt: -UNPROMPTED_AFTER_MS,
});

/** Where a request goes, and, if its body is text, that with what it says, numbers aside. @param {Outgoing} request */
export function kindsOf({ method, url, body }) {
  const place = method + url.split("?")[0];
  const text = body ?? "";
  return typeof text === "string" ? [place, `${place} ${text.slice(0, 2000).replace(/\d+/g, "")}`] : [place];
}

/** @param {Outgoing} request */
export async function noteUnprompted(request) {
  await 0; // The request leaves first, so the page does not wait for our notes.
  const { unprompted } = taps;
  if (unprompted.size > MOST_KINDS) unprompted.clear();
  for (const kind of kindsOf(request)) unprompted.set(kind, (unprompted.get(kind) ?? 0) + 1);
}

/** Put `around` in the place of a method, for good. @param {any} owner @param {string} name @param {(call: (...others: any[]) => any, values: any[], self: any) => any} around */
export function wrap(owner, name, around) {
  owner[name] = new Proxy(owner[name], {
    apply: (original, self, values) =>
      around((...others) => Reflect.apply(original, self, others.length ? others : values), values, self),
  });
}

/** @param {any} view a window */
export function tapWindow(view) {
  const requests = view.XMLHttpRequest.prototype;
  if (taps.windows.has(requests)) return;
  taps.windows.add(requests);

  /** @param {any} owner @param {string} name @param {Outgoing["kind"]} kind @param {(sender: any, ...values: any[]) => any[]} read gives the method, the address and the body */
  const tap = (owner, name, kind, read) =>
    wrap(owner, name, (send, values, sender) => {
      const [method, url, body] = read(sender, ...values);
      const request = { kind, method: `${method}`.toUpperCase(), url: `${url}`, body, send, values, sender };
      if (taps.gate) return taps.gate.judge(request, view);
      if (performance.now() - taps.userAt > UNPROMPTED_AFTER_MS) noteUnprompted(request);
      return send();
    });
  tap(view, "fetch", "fetch", (_, to, init) => [
    init?.method ?? to?.method ?? "GET",
    to?.url ?? to,
    init?.body ?? to?.body,
  ]);
  tap(requests, "send", "xhr", (xhr, body) => [...(taps.opened.get(xhr)?.values ?? ["POST", ""]).slice(0, 2), body]);
  tap(view.Navigator.prototype, "sendBeacon", "beacon", (_, url, body) => ["POST", url, body]);
  tap(view.WebSocket.prototype, "send", "socket", (socket, data) => ["SEND", socket.url, data]);
  wrap(requests, "open", (call, values, xhr) => (taps.opened.set(xhr, { values, headers: [] }), call()));
  wrap(requests, "setRequestHeader", (call, [name], xhr) => (taps.opened.get(xhr)?.headers.push(name), call()));

  for (const name of ["setTimeout", "setInterval"]) {
    wrap(view, name, (call, [work, delay, ...rest]) => {
      if (typeof work !== "function") return call();
      const timer = { cause: taps.gate?.causeNow(), delay, repeats: !!taps.isInTimer };
      const run = () => {
        taps.gate?.onTimer(timer);
        timer.repeats = taps.isInTimer = true;
        try {
          work.apply(view, rest);
        } finally {
          taps.isInTimer = false;
        }
      };
      return call(run, delay);
    });
  }
  const onInput = (/** @type {any} */ event) => {
    if (event.isTrusted && !event.target.localName?.startsWith("pagehand-")) taps.userAt = performance.now();
  };
  for (const type of USER_EVENTS) view.addEventListener(type, onInput, { capture: true, passive: true });
}

/** Set a timer for pagehand itself, which is never taken for a consequence of a step. @param {() => void} work @param {number} ms */
export function setOwnTimer(work, ms) {
  taps.isOurCall = true;
  try {
    return setTimeout(() => ((taps.isInTimer = false), work()), ms);
  } finally {
    taps.isOurCall = false;
  }
}
