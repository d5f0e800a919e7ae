"""A panel beside a page of forms and lists, with the page actions and a few actions of the site's own."""

import re

import pytest

from tests.e2e.page.hands import ref_in
from tests.support.provider_server import chat_reply

ROWS = "".join(
    f"<tr id=row{n}><td>{name}<td><input value={n + 3}><td><button value={n}>Remove</button>"
    for n, name in enumerate(["Green tea", "Black tea", "Rooibos", "Chai with cardamom and ginger", "Mate", "Sencha"])
)
BODY = f"""<section id=work><form id=supplier><h2>New supplier</h2>
<label>Company: <input name=company maxlength=20></label> <label>Staff <input name=staff type=number min=1></label>
<label>Since <input name=since type=date></label> <label><input name=preferred type=checkbox> Preferred</label>
<label>Country <select name=country><option value="">Choose<option value=CL>Chile<option>Kenya<option>Norway</select></label>
<label>Markets <select name=markets multiple><option>Asia<option>Europe</select></label>
<label>Notes <textarea name=notes></textarea></label> <button type=button>Save</button></form>
<table><tr><th>Product<th>Price<th>Actions{ROWS}</table>
<button role=tab>Closed</button> <label>Contract <input id=contract type=file></label>
<ul><li draggable=true>Pack<li draggable=true>Ship</ul>
<table role=grid><tr><th>Part<th>Stock<tr><td>Bolt<td tabindex=-1>5<tr><td>Nut<td tabindex=-1>7</table><dialog id=modal></dialog></section>"""
ACTIONS = """
runtime.register(await api.createPageActions({root: "#work"}));
work.addEventListener("click", ({target}) => {
    if (target.matches("td button")) ran.push(Number(target.value));
    if (target.role === "tab") fetch("/api/orders/7", {method: "DELETE"}).catch(() => {});
});
work.querySelector("[role=grid]").addEventListener("dblclick", ({target: cell}) => {
    const input = Object.assign(document.createElement("input"), {value: cell.textContent});
    input.addEventListener("keydown", ({key}) => key === "Enter" && cell.replaceChildren(input.value));
    cell.replaceChildren(input);
    input.focus();
});
const line = {type: "object", properties: {item: {type: "string"}, count: {type: "integer", minimum: 1}}};
runtime.register([{
    name: "place_order", policy: "confirm", run: (args) => (ran.push(args), {orderNumber: 7, isPaid: false}),
    inputSchema: {type: "object", required: ["reference"], properties: {
        reference: {type: ["string", "number"]}, due: {type: "string", format: "date", title: "Due on"},
        pickUp: {type: "string", format: "date-time"}, is_urgent: {type: "boolean"},
        carrier: {enum: ["Post", "Courier", "Rail", "Ship"]}, tags: {type: "array", items: {type: "string"}},
        lines: {type: "array", items: line},
    }},
}, {
    name: "set_stock", policy: "confirm", confirmScope: "turn", confirmPrompt: "Change the stock?", run: (args) => void ran.push(args),
    label: ({item}) => `Count ${item}`,
    preview({item, count}) {
        if (count > 99) throw new api.ActionError("The shelf holds only 99");
        return [{record: item, label: "Stock", before: 0, after: count}];
    },
}]);
"""
SUPPLIER = {"Company:": "Fjord Timber", "Staff": 12, "Since": "2024-05-17", "Preferred": "yes", "Country": "CL"}
SUPPLIER |= {"Markets": ["asia"], "Notes": "Call first"}
ORDER = {"reference": 1042, "due": "2031-05-17", "pickUp": "2031-05-16T09:30:00+02:00", "is_urgent": True}
ORDER |= {
    "carrier": "Rail",
    "tags": ["tea", "bulk"],
    "lines": [{"item": "Tea", "count": 2}, {"item": "Mugs", "count": 6}],
}


class Desk:
    """Plays the model, which has read the page once."""

    def __init__(self, chat, provider):
        self.chat, self.provider, self.supplier, self.order = chat, provider, SUPPLIER, ORDER
        self.set_up()
        self.outline = chat.js("return (await runtime.execute({name: 'read_page'})).result.outline")

    def set_up(self, script=""):
        self.chat.js(f"{script}; {ACTIONS}")
        self.chat.mount("askUser: true")

    def reload(self, script=""):
        self.chat.reload()
        self.set_up(script)

    def ref(self, name, nth=0):
        return ref_in(self.outline, r"\w+", name, nth)

    def fill(self, values):
        return "fill_fields", {"fields": [{"ref": self.ref(name), "value": value} for name, value in values.items()]}

    def prices(self):
        return "fill_fields", {"fields": [{"ref": self.ref("Price", nth), "value": nth + 4.5} for nth in range(6)]}

    def click(self, name, nth=0):
        return "click", {"ref": self.ref(name, nth)}

    def drag(self):
        pack, ship = re.findall(r"\[draggable\].*?\[ref=(e\d+)\]", self.outline)
        return "drag", {"ref": ship, "to": pack}

    def cell(self):
        [ref] = re.findall(r"\[ref=(e\d+)\]: Nut \|", self.outline)
        return "fill_fields", {"fields": [{"ref": ref, "column": "Stock", "value": 8}]}

    def upload(self):
        """The user has attached two files, and the model gives the page the first."""
        files = [{"name": name, "mimeType": "text/plain", "buffer": b"Terms"} for name in ("draft.txt", "signed.txt")]
        self.chat.root.locator("input[type=file]").set_input_files(files)
        for file in files:
            self.chat.button(f"Remove {file['name']}").wait_for()
        return self.fill({"Contract": "draft.txt"})

    def job(self):
        steps = [
            {"do": "fill", "target": {"name": "Company"}, "value": {"column": "Name"}},
            {"do": "fill", "target": {"name": "Staff"}, "value": 3},
            {"do": "call", "name": "set_stock", "args": {"item": {"column": "Name"}, "count": 1}},
        ]
        query = "SELECT 'Acme' AS Name UNION SELECT 'Baobab Paper' UNION SELECT 'Cedar'"
        return "run_steps", {"title": "Add suppliers", "for_each": query, "steps": steps}

    def calls(self, *calls):
        number = len(self.provider.requests)
        self.provider.queue(chat_reply(calls=calls, call_id=lambda at: f"call_{number}_{at}"), chat_reply("Finished"))
        self.chat.ask("Do it")

    def tab_to(self, target):
        """Move the focus there with the Tab key alone."""
        target.wait_for()
        is_before = "(node) => !(node.getRootNode().activeElement?.compareDocumentPosition(node) & 4)"
        key = "Shift+Tab" if target.evaluate(is_before) else "Tab"
        for _ in range(40):
            if target.evaluate("(node) => node.matches(':focus')"):
                return self.chat.page.keyboard
            self.chat.page.keyboard.press(key)
        raise AssertionError(f"The keyboard does not reach {target}")

    def press(self, name):
        self.tab_to(self.chat.button(name)).press("Enter")


@pytest.fixture
def desk(panel_page, provider):
    return Desk(panel_page(BODY), provider)
