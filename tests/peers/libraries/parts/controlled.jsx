import { useRef, useState } from "react";
import { flushSync } from "react-dom";
import { createRoot } from "react-dom/client";
import { report, searchCities } from "./state.js";

/** Holds one widget's value in React state, and reports it. `children` is `(value, setValue, label) => widget`. */
export function Controlled({ label, initial, as = (value) => value, children }) {
  const [value, setValue] = useState(initial);
  report(label, () => as(value));
  return <div style={{ margin: "0 0 16px" }}>{children(value, setValue, label)}</div>;
}

/** Keeps the answer to the latest search. `children` is `(cities, search, isLoading) => widget`. */
export function CitySearch({ children }) {
  const [cities, setCities] = useState([]);
  const latest = useRef("");
  const search = async (text) => {
    latest.current = text;
    setCities(null);
    const found = await searchCities(text);
    if (latest.current === text) setCities(found);
  };
  return children(cities ?? [], search, cities === null);
}

export function show(page) {
  const root = createRoot(document.body.appendChild(document.createElement("main")));
  flushSync(() => root.render(page));
}

/** Records a submitted form in `saved`, so that a test can tell whether anything was submitted. */
export function save(event) {
  event.preventDefault();
  globalThis.saved.push(globalThis.state());
}

export const idOf = (label) => label.toLowerCase().replaceAll(" ", "-");
