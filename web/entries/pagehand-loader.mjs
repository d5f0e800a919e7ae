// pagehand as an ES module that does nothing until `load()` is called.
import { createLoad } from "../loader/load.js";

export const load = createLoad(BUILD, new URL(".", import.meta.url).href);
