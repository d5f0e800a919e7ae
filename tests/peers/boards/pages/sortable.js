// `draw(options)` makes the page anew. `state()` gives each list's order as SortableJS holds it.
import Sortable from "sortablejs";
import { addList, FRUIT } from "../parts/lists.js";

globalThis.draw = ({ isSideways, isUneven, ...options } = {}) => {
  document.body.replaceChildren();
  const shape = isSideways ? { tag: "div", style: "display: flex" } : {};
  const lists = { Fruit: FRUIT, Basket: ["Fig", "Grape"], Bin: [] };
  globalThis.drops = 0;
  const sortables = Object.entries(lists).map(([title, names]) => {
    const list = addList(title, names, shape);
    for (const [at, item] of [...list.children].entries()) {
      if (options.handle) item.prepend(Object.assign(document.createElement("b"), { textContent: "⠿ " }));
      if (isUneven) item.style.height = `${[20, 900, 20, 200, 20][at]}px`;
    }
    return [title, new Sortable(list, { group: "all", onEnd: () => globalThis.drops++, ...options })];
  });
  globalThis.state = () => Object.fromEntries(sortables.map(([title, sortable]) => [title, sortable.toArray()]));
};
