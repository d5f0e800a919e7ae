// The JavaScript of the page actions. It gathers facts and sends events, and `pagehand/browser/page` decides.

export * from "./events.js";
export * from "./fields/index.js";
export * from "./labels.js";
export * from "./names.js";
export * from "./privacy.js";
export * from "./roles.js";
export * from "./scope.js";
export * from "./tree.js";
export * from "./watch.js";
