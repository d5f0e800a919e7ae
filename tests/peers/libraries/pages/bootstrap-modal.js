import "bootstrap/dist/css/bootstrap.css";
import { Modal } from "bootstrap";
import { addOptions, byId } from "../parts/plain-form.js";
import { COUNTRIES, report } from "../parts/state.js";

addOptions(byId("country"), COUNTRIES, "Chile");
for (const label of ["Company", "Country"]) report(label, () => byId(label.toLowerCase()).value);
report("open", () => byId("modal").classList.contains("show"));
window.addEventListener("submit", () => Modal.getInstance(byId("modal")).hide());
