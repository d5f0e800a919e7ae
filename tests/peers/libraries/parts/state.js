// Every page reports its widgets' values through `state()`, by label, as the library itself holds them.

const readers = {};

globalThis.state = () => Object.fromEntries(Object.entries(readers).map(([label, read]) => [label, read() ?? null]));
/** What the page's forms have saved. */
globalThis.saved = [];

export function report(label, read) {
  readers[label] = read;
}

export const COUNTRIES = ["Argentina", "Chile", "China", "Côte d’Ivoire", "Niger", "Nigeria", "Norway", "Peru"];
export const COLOURS = ["Red", "Green", "Blue", "Dark blue", "Yellow"];
export const TERMS = ["Net 30", "Net 60", "Prepaid"];
export const PARTS = Array.from({ length: 400 }, (_, index) => `Part ${index + 1}`);
const CITIES = ["Lima", "Limerick", "Lisbon", "Oslo", "Osaka", "Santiago"];

/** Answers late, as a server would. */
export async function searchCities(text) {
  await new Promise((resolve) => setTimeout(resolve, 400));
  return text ? CITIES.filter((city) => city.toLowerCase().includes(text.toLowerCase())) : [];
}
