// The JavaScript side of filling in fields. `pagehand/browser/page/fields` holds the recipes that use it.

export * from "./calendar.js";
export * from "./editor.js";
export * from "./facts.js";
export * from "./popup.js";
export * from "./typing.js";
export * from "./value.js";
