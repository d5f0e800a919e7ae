// pagehand as a classic script. It defines the global `pagehand`, and does what its tag's attributes ask for.
import { createLoad } from "../loader/load.js";
import { followScriptTag } from "../loader/tag/script-tag.js";

// An injected element can take the name `currentScript`.
const tag = document.currentScript instanceof HTMLScriptElement ? document.currentScript : undefined;
const folder = tag?.src ? new URL(".", tag.src).href : undefined;
globalThis.pagehand = followScriptTag(tag, createLoad(BUILD, folder));
