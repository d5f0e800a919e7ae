import "../parts/jquery-global.js";
import "jquery-ui/dist/jquery-ui.js";
import "jquery-ui/dist/themes/base/jquery-ui.css";
import $ from "jquery";
import { addOptions, byId } from "../parts/plain-form.js";
import { COUNTRIES, report, searchCities } from "../parts/state.js";

addOptions(byId("country"), COUNTRIES, "Chile");
$("#country").selectmenu();
report("Country", () => $("#country").val());

$("#city").autocomplete({ source: ({ term }, respond) => searchCities(term).then(respond) });
report("City", () => $("#city").val());

const day = (id) => $.datepicker.formatDate("yy-mm-dd", $(id).datepicker("getDate"));
$("#due").datepicker();
report("Due", () => day("#due"));
$("#shipped").datepicker({ dateFormat: "dd.mm.yy" });
report("Shipped", () => day("#shipped"));

$("#quantity").spinner({ min: 1, max: 99 });
report("Quantity", () => $("#quantity").spinner("value"));

$("#insured, #terms input").checkboxradio();
report("Insured", () => $("#insured").checkboxradio("widget").hasClass("ui-checkboxradio-checked"));
report("Terms", () => $("#terms .ui-checkboxradio-checked input").val());

$("#discount").slider({ value: 20 });
report("Discount", () => $("#discount").slider("value"));
