"""A page with all that a window can get in the way of, and a model that works it."""

import json
import re

from pagehand.testing import ScriptedModel
from tests.e2e.launcher.site import tag

DESKTOP, UPRIGHT, SIDEWAYS = ({"width": w, "height": h} for w, h in ((1280, 800), (360, 640), (844, 390)))

STYLE = """
:root {color-scheme: light dark; font: 15px system-ui}
body {margin: 0} main {padding: 44px 12px 0} h1 {margin: 8px 0}
header {position: fixed; top: 0; left: 0; width: 100%; height: 40px; display: flex; justify-content: end; background: #357}
label {display: block; margin: 12px 0} label input {display: block; width: min(260px, 90%); height: 24px}
.far {width: fit-content; margin-left: auto} .far input {width: 200px} #notes {width: 98%}
table {width: 1500px; border-collapse: collapse} td {border: 1px solid gray; padding: 6px}
dialog {width: 600px}
#sheet {position: fixed; inset: 0; display: grid; place-items: center; background: #0008}
#sheet > div, #centred, #drawer {background: Canvas; padding: 16px} #sheet > div {width: 600px}
#centred {position: fixed; top: 50%; left: 50%; width: 90vw; translate: -50% -50%}
#drawer {position: fixed; inset: 0 0 0 auto; width: 300px; transform: translateX(100%); transition: transform 0.05s}
#drawer.open {transform: none} [hidden] {display: none !important}
"""
FIELDS = ("Name", "Street", "Town", "Country", "Phone", "Email", "Website", "Price")
BODY = "".join(f'<label class="{"far" * (name == "Price")}">{name} <input id={name}></label>' for name in FIELDS)
BODY += "<label>Notes <input id=notes></label><button id=save>Save</button>"
BODY += "<header><button id=account>Account</button></header>"
WIDE = f"""<table><tr>{"<td>Cell</td>" * 11}<td id=last>Last</td></table><dialog id=native>Native</dialog>
<div id=sheet hidden><div id=inSheet>In a sheet</div></div><div id=centred hidden>Centred</div><div id=drawer>Drawer</div>"""

SCRIPT = """
window.isCovered = (node) => {
    const box = node.getBoundingClientRect(), root = document.querySelector("pagehand-launcher").shadowRoot;
    return [...root.querySelector(".layer").children].map((part) => part.getBoundingClientRect()).some(
        (over) => over.left < box.right && over.right > box.left && over.top < box.bottom && over.bottom > box.top);
};
window.isInSight = (node) => {
    const box = node.getBoundingClientRect();
    return box.left >= 0 && box.right <= innerWidth && box.top >= 0 && box.bottom <= innerHeight && !isCovered(node);
};
// For each control that was worked, whether it was on the screen and uncovered each time.
window.worked = {};
for (const type of ["input", "click"]) {
    document.addEventListener(type, ({target}) => {
        const {top, bottom} = target.getBoundingClientRect();
        if (target.id) worked[target.id] = worked[target.id] !== false && bottom > 0 && top < innerHeight && !isCovered(target);
    });
}
pagehand.register([
    {name: "wait", label: "Check the stock", run: (_, ctx) => new Promise((resolve) => {
        window.release = resolve;
        ctx.signal.addEventListener("abort", resolve);
    })},
    {name: "go", run: ({to}, ctx) => ctx.afterResponse(() => location.assign(to))},
]);
"""


def office_page(shop, body=BODY, attributes=""):
    head = f'<link rel="stylesheet" href="{shop.file("office.css", STYLE)}">{tag(f"data-page-actions {attributes}")}'
    return shop.page(body, head, heading="Supplier", script=SCRIPT)


def open_office(shop, tab, size, body=BODY, attributes=""):
    tab.page.set_viewport_size(size)
    visitor = shop.open(tab, office_page(shop, body, attributes))
    visitor.bar = visitor.host.locator("[part=bar]")
    return visitor


def _ref(request, name):
    outline = next(each.content for each in request.messages if each.tool_name == "read_page")
    return re.search(rf'"{name}".*?\[ref=(\w+)\]', json.loads(outline)["result"]["outline"])[1]


def fill(*names):
    return lambda request: ScriptedModel.call(
        "fill_fields", fields=[{"ref": _ref(request, name), "value": "12"} for name in names]
    )


def on(action, name, **arguments):
    return lambda request: ScriptedModel.call(action, ref=_ref(request, name), **arguments)


def job(rows):
    steps = [{"do": "fill", "target": {"name": name}, "value": {"column": "n"}} for name in ("Name", "Price")]
    steps += [{"do": "call", "name": "wait", "args": {}}]
    query = " UNION ".join(f"SELECT 'Item {n}' AS n" for n in range(rows))
    return ScriptedModel.call("run_steps", title="Enter the items", for_each=query, steps=steps)


READ, WAIT = ScriptedModel.call("read_page"), ScriptedModel.call("wait")
