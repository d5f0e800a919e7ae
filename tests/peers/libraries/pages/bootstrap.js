import "bootstrap/dist/css/bootstrap.css";
import { addOptions, byId, reportChanges } from "../parts/plain-form.js";
import { COUNTRIES } from "../parts/state.js";

addOptions(byId("country"), COUNTRIES, "Chile");
for (const label of ["Company", "Country", "Discount"]) reportChanges(label, byId(label.toLowerCase()));
reportChanges("Preferred", byId("preferred"), () => byId("preferred").checked);
reportChanges("Pinned", byId("pinned"), () => byId("pinned").checked);
reportChanges("View", byId("view"), () => byId("view").querySelector(":checked").value);
