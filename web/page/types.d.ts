/** An element of any kind. A frame has classes of its own, so `instanceof` cannot narrow these. */
type AnyElement = HTMLElement & Record<string, any>;
