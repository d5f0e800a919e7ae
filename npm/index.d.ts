import type { LoadOptions, Pagehand } from "./pagehand.js";

// Types only: the functions come from `load()`.
export type * from "./pagehand.js";

/** `baseUrl` is where the folder that `pagehand bundle` wrote is served. Every call shares one interpreter. */
export function load(options: LoadOptions & { baseUrl: string | URL }): Promise<Pagehand>;
