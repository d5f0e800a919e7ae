/** `pagehand bundle` puts the list of the other assets in place of this name. */
declare const BUILD: import("./assets.js").Build & {
  /** In an entry script, the path of `web/window`. */ window: string;
  /** In an entry script, the path of the launcher's words in each language. */ words: Record<string, string>;
};
