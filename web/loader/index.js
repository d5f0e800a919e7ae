// The half of the loader that is needed only once Python starts. Fetching it then keeps the entry scripts small.

export { start } from "./start.js";
