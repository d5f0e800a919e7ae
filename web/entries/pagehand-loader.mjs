// pagehand as an ES module that does nothing until `load()` is called.
/* LOADER */
export const load = createLoad(BUILD, new URL(".", import.meta.url).href);
