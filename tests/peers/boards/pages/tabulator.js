// `draw(options)` makes the grid anew. `state()` gives its rows by their number, as Tabulator holds them.
import { TabulatorFull } from "tabulator-tables";
import "tabulator-tables/dist/css/tabulator.css";
import { asMoney, asPercent, EXTRA, newHolder, orders, save, STATUSES } from "../parts/orders.js";

let table;

globalThis.draw = ({ isSorted, isWide, url }) =>
  new Promise((resolve) => {
    table?.destroy();
    table = new TabulatorFull(newHolder(), {
      data: orders(),
      height: 500,
      renderHorizontal: isWide ? "virtual" : "basic",
      initialSort: isSorted ? [{ column: "price", dir: "asc" }] : [],
      columnDefaults: { width: 140 },
      columns: [
        { title: "Number", field: "id" },
        { title: "Customer", field: "customer", editor: "input" },
        {
          ...{ title: "Price", field: "price", editor: "number", sorter: "number", validator: "min:0" },
          formatter: (cell) => asMoney(cell.getValue()),
        },
        { title: "Status", field: "status", editor: "list", editorParams: { values: STATUSES } },
        { title: "Paid", field: "paid", editor: "tickCross", formatter: "tickCross" },
        { title: "Rate", field: "rate", editor: "number", formatter: (cell) => asPercent(cell.getValue()) },
        ...(isWide ? EXTRA.map((field) => ({ title: field.toUpperCase(), field, editor: "input" })) : []),
      ],
    });
    table.on("cellEdited", (cell) => {
      const [row, old] = [cell.getRow(), { [cell.getField()]: cell.getOldValue() }];
      if (isSorted) table.setSort("price", "asc");
      save(url, cell.getData(), () => row.update(old));
    });
    table.on("tableBuilt", () => resolve());
  });

globalThis.state = () => Object.fromEntries(table.getData().map((order) => [order.id, order]));
