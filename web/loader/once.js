/**
 * Give a function that runs `work` on its first call and shares the result, but tries again after a failure.
 * @template T
 * @param {() => Promise<T>} work
 */
export function onceSuccessful(work) {
  /** @type {Promise<T> | undefined} */
  let attempt;
  return () =>
    (attempt ??= work().catch((error) => {
      attempt = undefined;
      throw error;
    }));
}
