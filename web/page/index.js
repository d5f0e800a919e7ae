// The JavaScript of the page actions. It gathers facts and sends events, and `pagehand/browser/page` decides.

export * from "./activity.js";
export * from "./controls.js";
export * from "./events.js";
export * from "./fields/index.js";
export * from "./forms.js";
export * from "./gather.js";
export * from "./keys.js";
export * from "./labels.js";
export * from "./names.js";
export * from "./privacy.js";
export * from "./reach.js";
export * from "./roles.js";
export * from "./rows.js";
export * from "./scope.js";
export * from "./start.js";
export * from "./tree.js";
export * from "./watch.js";
