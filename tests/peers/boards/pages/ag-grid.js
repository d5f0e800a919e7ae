// `draw(options)` makes the grid anew. `state()` gives its rows by their number, as AG Grid holds them.
import { AllCommunityModule, createGrid, ModuleRegistry } from "ag-grid-community";
import { asMoney, asPercent, EXTRA, newHolder, orders, save, STATUSES } from "../parts/orders.js";

ModuleRegistry.registerModules([AllCommunityModule]);
let grid;

globalThis.draw = ({ isSorted, isWide, url }) =>
  new Promise((resolve) => {
    grid?.destroy();
    grid = createGrid(newHolder(), {
      rowData: orders(),
      defaultColDef: { editable: true, width: 140 },
      columnDefs: [
        { field: "id", headerName: "Number", editable: false, pinned: isWide ? "left" : null },
        { field: "customer" },
        {
          field: "price",
          sort: isSorted ? "asc" : null,
          valueFormatter: ({ value }) => asMoney(value),
          valueSetter: ({ data, newValue }) => newValue >= 0 && Boolean(Object.assign(data, { price: newValue })),
        },
        { field: "status", cellEditor: "agSelectCellEditor", cellEditorParams: { values: STATUSES } },
        { field: "paid" },
        { field: "rate", valueFormatter: ({ value }) => asPercent(value) },
        ...(isWide ? EXTRA.map((field) => ({ field })) : []),
      ],
      onCellValueChanged({ data, colDef, oldValue }) {
        if (isSorted) grid.refreshClientSideRowModel("sort");
        save(url, data, () => grid.applyTransaction({ update: [Object.assign(data, { [colDef.field]: oldValue })] }));
      },
      onFirstDataRendered: () => resolve(),
    });
  });

globalThis.state = () => Object.fromEntries(grid.getGridOption("rowData").map((order) => [order.id, order]));
