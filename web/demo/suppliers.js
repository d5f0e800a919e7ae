// An ordinary page. It knows nothing of pagehand, and the assistant works it through the built-in page actions.

const form = /** @type {HTMLFormElement} */ (document.getElementById("draft"));
const rows = /** @type {HTMLTableSectionElement} */ (document.getElementById("rows"));
const news = /** @type {HTMLElement} */ (document.getElementById("news"));

/** @param {string} company @param {string} country @param {string} since */
function addSupplier(company, country, since) {
  const row = rows.insertRow();
  const remove = Object.assign(document.createElement("button"), { className: "quiet", textContent: "Remove" });
  for (const cell of [company, country, since, remove]) row.insertCell().append(cell);
  remove.addEventListener("click", () => {
    row.remove();
    news.textContent = `${company} was removed.`;
  });
}

form.addEventListener("submit", (event) => {
  event.preventDefault();
  const [company, country, since] = ["company", "country", "since"].map((name) => String(new FormData(form).get(name)));
  addSupplier(company, country, since);
  form.reset();
  news.textContent = `${company} was added.`;
});

addSupplier("Andes Copper", "Chile", "2019-03-04");
addSupplier("Baobab Paper", "Kenya", "2021-11-22");
addSupplier("Kiso Optics", "Japan", "2023-06-12");
