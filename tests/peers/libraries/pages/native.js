import { addOptions, byId, reportChanges } from "../parts/plain-form.js";
import { COLOURS, COUNTRIES, report } from "../parts/state.js";

addOptions(byId("country"), COUNTRIES, "Chile");
addOptions(byId("colours"), COLOURS, "Red");
for (const label of document.querySelectorAll("p > label")) reportChanges(label.firstChild.data.trim(), label.control);
reportChanges("Colours", byId("colours"), () => [...byId("colours").selectedOptions].map((option) => option.value));
reportChanges("Insured", byId("insured"), () => byId("insured").checked);
reportChanges("Terms", byId("terms"), () => byId("terms").querySelector(":checked").value);
report("Story", () => byId("story").innerText.trim());
