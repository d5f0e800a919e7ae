/** 300 orders, of which none has the price or the number of another. */
export const orders = () =>
  Array.from({ length: 300 }, (_, at) => ({
    id: `PO-${1001 + at}`,
    customer: `Customer ${at % 40}`,
    price: 10 + at,
    status: (at + 1) % 7 ? "Open" : "Late",
    paid: false,
    rate: 0.1,
    ...Object.fromEntries(EXTRA.map((field) => [field, `${field}${at}`])),
  }));
export const EXTRA = [..."abcdefghijkl"];
export const STATUSES = ["Open", "Late", "Closed"];
export const asMoney = (price) => `$${Number(price).toLocaleString("en", { minimumFractionDigits: 2 })}`;
export const asPercent = (rate) => `${Math.round(rate * 100)} in 100`;

export function newHolder() {
  const holder = document.createElement("div");
  holder.style.cssText = "height: 500px; width: 900px";
  document.body.replaceChildren(holder);
  return holder;
}

/** Sends an edit to the server at `url`, if there is one, and takes it back if that refuses it. */
export async function save(url, order, takeBack) {
  if (url && !(await fetch(url, { method: "PATCH", body: JSON.stringify(order) })).ok) takeBack();
}
