// Waits for the stages of a page's loading.

/** Settles once the HTML is parsed. Deferred scripts and modules may not have run yet. @returns {Promise<unknown>} */
export async function htmlParsed() {
  if (document.readyState !== "loading") return;
  await new Promise((resolve) => document.addEventListener("readystatechange", resolve, { once: true }));
}

/** Settles once the page's own scripts have run, deferred ones and modules included. @returns {Promise<unknown>} */
export async function scriptsRun() {
  const [timing] = /** @type {PerformanceNavigationTiming[]} */ (performance.getEntriesByType("navigation"));
  // The ready state is "interactive" both before and after the deferred scripts, so only the timing can tell.
  if (document.readyState === "complete" || timing?.domContentLoadedEventStart) return;
  await new Promise((resolve) => {
    for (const event of ["DOMContentLoaded", "load"]) addEventListener(event, resolve, { once: true });
  });
}

/** Settles once async scripts and images have loaded too, or that long after the other scripts. @param {number} patienceMs */
export async function pageLoaded(patienceMs) {
  await scriptsRun();
  if (document.readyState === "complete") return;
  await new Promise((resolve) => {
    addEventListener("load", resolve, { once: true });
    setTimeout(resolve, patienceMs);
  });
}

/** Lets the browser run other work first. Unlike a timer, a message is not held back in a hidden tab. */
export const nextTask = () =>
  new Promise((resolve) => {
    const { port1, port2 } = new MessageChannel();
    port1.onmessage = resolve;
    port2.postMessage(0);
  });
