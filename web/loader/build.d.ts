/** `pagehand bundle` puts the list of the other assets in place of this name. */
declare const BUILD: import("./assets.js").Build;
