export const FRUIT = ["Apple", "Banana", "Cherry", "Date", "Elder"];

/** Adds a heading and a list of these names to the page, and gives the list. */
export function addList(title, names, { tag = "ul", style = "" } = {}) {
  const section = document.body.appendChild(document.createElement("section"));
  section.appendChild(document.createElement("h2")).textContent = title;
  const list = section.appendChild(document.createElement(tag));
  list.style.cssText = `min-height: 30px; width: 400px; ${style}`;
  for (const name of names) {
    const item = list.appendChild(document.createElement(tag === "ul" ? "li" : "div"));
    item.style.cssText = "padding: 6px; margin: 3px; border: 1px solid";
    item.dataset.id = item.textContent = name;
  }
  return list;
}
