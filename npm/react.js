"use client";

import { useInsertionEffect, useLayoutEffect, useRef, useState } from "react";

export { AssistantPanel, AssistantSurface, Composer, MessageList } from "./components.js";

/** @typedef {import("./pagehand.js").ActionRuntime} Runtime */
/** @typedef {import("./pagehand.js").ActionContext} Context */

const CALLBACKS = ["run", "policy", "label", "confirmPrompt", "confirmLabel", "preview", "currentState"];
const reported = new WeakSet();

/** @type {typeof import("./react.js").useActions} */
export const useActions = (source, actions, page) => {
  if (!Array.isArray(actions)) throw new TypeError("useActions takes an array of actions, even for one");
  const runtime = useRuntime(source);
  const nextCommit = useNextCommit();
  const latest = useRef({ actions, page });
  useInsertionEffect(() => {
    latest.current = { actions, page };
  });

  // Registering again would end the actions' grants, undo steps and open questions.
  const declared = JSON.stringify(
    [actions.map((action) => [action, action.policy]), typeof page === "object" && page?.suggestions],
    (_, value) => (typeof value === "function" ? { function: true } : value),
  );
  // In the same commit as `latest`, so that a new function never runs under an old policy.
  useLayoutEffect(() => {
    const forwarded = actions.map((action, index) => forward(action, () => latest.current.actions[index], nextCommit));
    return runtime?.register(forwarded, () => {
      const { page } = latest.current;
      return typeof page === "function" ? page() : page;
    });
  }, [runtime, declared]);
};

/** @param {any} action @param {() => any} latest @param {() => Promise<void>} nextCommit */
function forward(action, latest, nextCommit) {
  const copy = { ...action };
  for (const name of CALLBACKS.filter((name) => typeof action[name] === "function")) {
    const call = (/** @type {unknown[]} */ ...values) => latest()[name](...values);
    const run = (/** @type {unknown} */ args, /** @type {Context} */ context) =>
      call(args, withCommittedUndo(context, nextCommit));
    copy[name] = name === "run" ? untilCommitted(run, nextCommit) : call;
  }
  return Object.setPrototypeOf(copy, action);
}

/** @param {Context} context @param {() => Promise<void>} nextCommit @returns {Context} */
function withCommittedUndo(context, nextCommit) {
  /** @type {Context["onUndo"]} */
  const onUndo = (undo, options) =>
    // What is no function goes on as it is, for the runtime to refuse.
    context.onUndo(typeof undo === "function" ? untilCommitted(undo, nextCommit) : undo, options);
  // By descriptor, so that `feedback` is still made only when it is read.
  const copy = Object.create(Object.getPrototypeOf(context), Object.getOwnPropertyDescriptors(context));
  return Object.assign(copy, { onUndo });
}

/**
 * Waits for the state that `change` set, or the next call or undo would see old closures, DOM and revision.
 * @param {(...values: any[]) => unknown} change @param {() => Promise<void>} nextCommit
 */
function untilCommitted(change, nextCommit) {
  return async (/** @type {unknown[]} */ ...values) => {
    try {
      return await change(...values);
    } finally {
      await nextCommit();
    }
  };
}

/** @param {Runtime | PromiseLike<Runtime> | null | undefined} source */
function useRuntime(source) {
  const [resolved, setResolved] = useState(/** @type {Runtime | undefined} */ (undefined));
  useLayoutEffect(() => {
    if (!source || !("then" in source)) return setResolved(undefined);
    let current = true;
    source.then(
      (runtime) => current && setResolved(runtime),
      (error) => {
        // The app works without its assistant, so this is no cause for an error boundary.
        if (!reported.has(source)) console.error("pagehand: useActions has no runtime.", error);
        reported.add(source);
        if (current) setResolved(undefined);
      },
    );
    return () => void (current = false);
  }, [source]);
  return source && "then" in source ? resolved : source;
}

/** Gives a function that waits until React has shown the updates made so far, or the component has gone. */
function useNextCommit() {
  const [asked, ask] = useState(0);
  const waiting = useRef(/** @type {(() => void)[] | null} */ (null));
  useLayoutEffect(() => {
    const waiters = (waiting.current = /** @type {(() => void)[]} */ ([]));
    return () => {
      waiting.current = null;
      for (const release of waiters) release();
    };
  }, [asked]);
  /** @returns {Promise<void>} */
  return () =>
    new Promise((resolve) => {
      if (!waiting.current) return resolve();
      waiting.current.push(resolve);
      ask((count) => count + 1);
    });
}
