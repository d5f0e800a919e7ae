// `pagehand.register()`: actions that a page offers before Python is there to check them.

/** @typedef {{actions: readonly any[], page: any, unregister?: () => void}} Registration */

/** Keeps each registration until its disposer is called, so that one made early, or before a crash, is not lost. */
export class Registrations {
  /** @type {Set<Registration>} */
  #live = new Set();
  /** Gives the shared runtime, while there is an interpreter. @type {(() => import("../../pagehand.js").ActionRuntime) | undefined} */
  #runtime;

  /** @param {readonly any[]} actions @param {unknown} page @returns {() => void} the disposer */
  add(actions, page) {
    if (!Array.isArray(actions)) throw new TypeError("register takes a list of actions, even for one");
    /** @type {Registration} */
    const registration = { actions: [...actions], page };
    this.#live.add(registration);
    this.#submit(registration);
    return () => {
      if (this.#live.delete(registration)) registration.unregister?.();
    };
  }

  /** Register everything, in the order it came, with a new interpreter. @param {import("../load.js").Connection} connection */
  join(connection) {
    this.#runtime = () => connection.call("sharedRuntimeOfTag");
    connection.onCrash(() => (this.#runtime = undefined));
    for (const registration of this.#live) this.#submit(registration);
  }

  /** @param {Registration} registration */
  #submit(registration) {
    try {
      registration.unregister = this.#runtime?.().register(registration.actions, registration.page);
    } catch (error) {
      // Reported and not thrown, so that a page behaves the same whether or not Python happened to be up.
      this.#live.delete(registration);
      console.error("pagehand: register() refused a list of actions.", error);
    }
  }
}
