// Lists in which two people have one name.
import Autocomplete from "@mui/material/Autocomplete";
import TextField from "@mui/material/TextField";
import { Select } from "antd";
import { createRoot } from "react-dom/client";
import { report } from "../parts/state.js";

const many = Array.from({ length: 60 }, (_, id) => ({ value: id, label: id % 50 === 1 ? "Ann Lee" : `Person ${id}` }));
const few = [many[0], many[1], many[51]];
const chosen = {};
for (const label of ["Short", "Virtual", "Searched", "Material"]) report(label, () => chosen[label]);

const list = (label, options, more) => (
  <p>
    <Select
      aria-label={label}
      options={options}
      onChange={(id) => (chosen[label] = id)}
      style={{ width: 200 }}
      {...more}
    />
  </p>
);
createRoot(document.body.appendChild(document.createElement("div"))).render(
  <>
    {list("Short", few)}
    {list("Virtual", many)}
    {list("Searched", many, { showSearch: { optionFilterProp: "label" } })}
    <Autocomplete
      options={few}
      getOptionKey={({ value }) => value}
      onChange={(_, option) => (chosen.Material = option?.value)}
      renderInput={(parts) => <TextField {...parts} label="Material" />}
    />
  </>,
);
