// The chat panel and its parts as React components. Python draws them; React only mounts them and fills their slots.

import { createContext, createElement, useContext, useEffect, useInsertionEffect, useRef, useState } from "react";
import { createPortal } from "react-dom";

/** @typedef {import("./pagehand.js").Assistant & {element: HTMLElement}} Panel */

const SLOTS = ["header", "emptyState", "composer"];
/** The panel reads these each time it needs them, so a change of them does not mount it again. */
const LIVE_VALUES = ["headers", "context"];

/** What an `AssistantSurface` shares with the parts inside it. */
const SurfaceContext = createContext(/** @type {{api: unknown, controller: Panel} | null} */ (null));

export const AssistantPanel = (/** @type {object} */ props) => createElement(Part, { ...props, part: "panel" });
export const AssistantSurface = (/** @type {object} */ props) => createElement(Part, { ...props, part: "surface" });
export const MessageList = (/** @type {object} */ props) => createElement(Part, { ...props, part: "messages" });
export const Composer = (/** @type {object} */ props) => createElement(Part, { ...props, part: "composer" });

/** @param {any} ownProps */
function Part(ownProps) {
  const { className, style, children, ...props } = { ...useContext(SurfaceContext), ...ownProps };
  const container = useRef(null);
  const { panel, slots, messages, loadFailed } = usePanel(container, props);
  const shared = panel ? { api: props.api, controller: panel } : null;
  return createElement(
    "div",
    { ref: container, className, style },
    loadFailed && createElement(FailureNotice, { labels: props.labels }),
    panel && createPortal(createElement(SurfaceContext.Provider, { value: shared }, children), panel.element),
    Object.entries(slots).map(([name, node]) => createPortal(props[name], node, name)),
    [...messages].map(([id, { message, node }]) => createPortal(props.renderMessage?.(message), node, id)),
  );
}

/** @param {{labels?: Record<string, string>}} props */
function FailureNotice({ labels }) {
  return createElement(
    "div",
    { className: "pagehand-failure" },
    createElement(
      "p",
      { role: "alert", lang: labels?.loadFailed ? undefined : "en" },
      labels?.loadFailed ?? "The assistant could not be loaded.",
    ),
    createElement("button", { type: "button", onClick: () => location.reload() }, labels?.reload ?? "Reload the page"),
  );
}

const NOT_MOUNTED = {
  panel: /** @type {Panel | undefined} */ (undefined),
  /** The node that React fills, for each slot in use. @type {Record<string, Element>} */
  slots: {},
  /** The same for each message that `renderMessage` draws. @type {Map<string, {message: object, node: Element}>} */
  messages: new Map(),
  loadFailed: false,
};

/** Keep a panel mounted in the container. @param {{current: Element | null}} container @param {any} props */
function usePanel(container, props) {
  const [state, setState] = useState(NOT_MOUNTED);
  const latest = useRef(props);
  useInsertionEffect(() => {
    latest.current = props;
  });

  useEffect(() => {
    /** @type {Panel | undefined} */
    let panel;
    let wanted = true;
    const mount = async () => {
      const [api, runtime, controller] = await Promise.all([props.api, props.runtime, props.controller]);
      if (!api) throw new TypeError("The api prop must be what load() gives, or the promise of it");
      if (!wanted) return;
      const { options, slots } = optionsOf(latest, (message, node) =>
        setState((old) => ({ ...old, messages: new Map(old.messages).set(message.id, { message, node }) })),
      );
      panel = await api.mountAssistant(container.current, { ...options, runtime, controller });
      if (!wanted) return panel?.dispose();
      setState((old) => ({ ...old, panel, slots }));
      latest.current.onReady?.(panel);
    };
    Promise.resolve(props.api).catch(() => wanted && setState({ ...NOT_MOUNTED, loadFailed: true }));
    // The app works without its assistant, so a failure is no cause for an error boundary.
    mount().catch((error) => wanted && console.error("pagehand: the panel could not be mounted.", error));
    return () => {
      wanted = false;
      panel?.dispose();
      setState(NOT_MOUNTED);
    };
  }, [props.api, props.runtime, props.controller, declaredBy(props)]);
  return state;
}

/** Text that changes only when the panel must be mounted again. @param {any} props */
function declaredBy(props) {
  const byPresence = ["api", "runtime", "controller", ...SLOTS, ...LIVE_VALUES];
  const declared = Object.entries(props).map(([name, value]) =>
    byPresence.includes(name) || typeof value === "function" ? [name, value !== undefined] : [name, value],
  );
  return JSON.stringify(declared);
}

/**
 * The options of `mountAssistant`. Their functions forward to the latest render's.
 * @param {{current: any}} latest
 * @param {(message: any, node: Element) => void} onMessageNode
 */
function optionsOf(latest, onMessageNode) {
  const options = { ...latest.current, api: undefined, onReady: undefined };
  const isGiven = (/** @type {string} */ name) => options[name] !== undefined;
  const slots = Object.fromEntries(SLOTS.filter(isGiven).map((name) => [name, document.createElement("div")]));
  for (const name of Object.keys(options).filter(isGiven)) {
    if (!LIVE_VALUES.includes(name) && typeof options[name] !== "function") continue;
    options[name] = (/** @type {unknown[]} */ ...values) => {
      const value = latest.current[name];
      return typeof value === "function" ? value(...values) : value;
    };
  }
  if (options.renderMessage) {
    options.renderMessage = (/** @type {object} */ message) => {
      const drawn = latest.current.renderMessage?.(message);
      if (drawn === undefined || drawn === null || drawn === false) return drawn;
      const node = document.createElement("div");
      onMessageNode(message, node);
      return node;
    };
  }
  return { options: { ...options, ...slots }, slots };
}
