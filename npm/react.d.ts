import type { Action, ActionRuntime, Live, Page } from "./pagehand.js";

/**
 * Keeps `actions` registered while the component is mounted. Write them inline: calls reach the latest render's
 * functions, and only a change to what is declared registers them again.
 */
export function useActions(
  runtime: ActionRuntime | PromiseLike<ActionRuntime> | null | undefined,
  actions: readonly Action[],
  page?: Live<Page | null | undefined>,
): void;
