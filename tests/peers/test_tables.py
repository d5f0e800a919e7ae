"""Tables from pages that we did not write, and files that LibreOffice writes and opens."""

import asyncio
import csv
import datetime
import re
import shutil
import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from tests.e2e.page.hands import Hands
from tests.peers.programs import run
from tests.support.admin_site import admin_site
from tests.support.files import tables_in, workbook
from tests.support.libraries import library_page
from tests.support.page_assistant import assistant_head, latest_responses, questions_asked, send, wait_for_reply
from tests.support.provider_server import ProviderServer, chat_reply

pytestmark = pytest.mark.peers

#: Every seventh of 2,000 orders is late.
LATE = [f"PO-{1000 + number}" for number in range(7, 2001, 7)]
AG_GRID = """<div id="grid" style="height: 650px; width: 700px"></div><script src="/ag-grid.js"></script><script>
agGrid.createGrid(grid, {
    columnDefs: [{field: "number", pinned: "left"}, {field: "total"}, ...EXTRA.map((field) => ({field})), {field: "status"}],
    rowData: Array.from({length: COUNT}, (_, at) => ({number: `PO-${1001 + at}`, total: at + 0.5, status: (at + 1) % 7 ? "Open" : "Late",
        ...Object.fromEntries(EXTRA.map((field) => [field, field + at]))})),
    rowHeight: 25, ...OPTIONS,
})</script>"""


@pytest.fixture(scope="module")
def libreoffice(tmp_path_factory):
    if not shutil.which("soffice"):
        pytest.skip("LibreOffice is not installed")
    profile = tmp_path_factory.mktemp("libreoffice").as_uri()

    def convert(file, kind):
        run(
            "soffice",
            f"-env:UserInstallation={profile}",
            "--headless",
            "--convert-to",
            kind,
            file.name,
            cwd=file.parent,
        )
        return file.with_suffix(f".{kind}")

    return convert


def grid_page(site, npm_peers, count, extra=(), options="{}", **page):
    site.file("ag-grid.js", (npm_peers / "node_modules/ag-grid-community/dist/ag-grid-community.min.js").read_bytes())
    html = AG_GRID.replace("COUNT", str(count)).replace("EXTRA", str(list(extra))).replace("OPTIONS", options)
    return site.page(html, **page)


def table_in(outline):
    """The last, since Django's admin has small ones in its sidebar."""
    return re.findall(r"- (?:table|grid|treegrid)\b.*?\[ref=(e\d+)\]", outline)[-1]


def late_orders(page, provider, url, file):
    """Ask for them, save the file that the assistant makes, and give what `read_table` said."""
    told = []

    def model(request):
        told.extend(latest_responses(request))
        if not told:
            return chat_reply(calls=[("read_page", {})], call_id=lambda _: "a")
        if len(told) == 1:
            args = {"ref": table_in(told[0]["result"]["outline"]), "as": "orders", "all_pages": True}
            return chat_reply(calls=[("read_table", args)], call_id=lambda _: "b")
        args = {"sql": "SELECT * FROM orders WHERE Status = 'Late' ORDER BY Number", "download": file.name}
        return (
            chat_reply(calls=[("query_tables", args)], call_id=lambda _: "c") if len(told) == 2 else chat_reply("Here.")
        )

    provider.otherwise = model
    page.goto(url)
    send(page, "The late orders, as a spreadsheet")
    wait_for_reply(page, "Here.", seconds=200)
    read = told[1].get("result", told[1])
    assert (read.get("row_count"), read.get("complete")) == (2000, True), read
    assert (len(provider.requests), questions_asked(page)) == (4, [])
    content = page.evaluate(
        "async (id) => [...await (await assistant.readAttachment(id)).bytes()]", told[2]["download"]["id"]
    )
    file.write_bytes(bytes(content))
    return read


def rows_in(file):
    return list(csv.DictReader(file.read_text("utf-8").splitlines()))


def test_the_late_orders_from_behind_the_pager_of_djangos_admin(bundle, tmp_path, new_tab, libreoffice):
    with ProviderServer() as provider, admin_site(bundle, tmp_path, assistant_head(provider)) as admin:
        with closing(sqlite3.connect(tmp_path / "admin.db")) as database, database:
            database.execute("DELETE FROM shop_order")
            orders = [
                (f"PO-{1000 + n}", f"2025-{n % 12 + 1:02}-09", "open" if n % 7 else "late") for n in range(1, 2001)
            ]
            database.executemany(
                "INSERT INTO shop_order (number, supplier_id, due, status) VALUES (?, 1, ?, ?)", orders
            )
        read = late_orders(
            new_tab().page, provider, f"{admin.url}/admin/shop/order/?p=3", file := tmp_path / "late.xlsx"
        )
    assert (read["pages"], read["columns"]) == (20, ["Number", "Supplier", "Due", "Status"])
    found = [(row["Number"], row["Due"], row["Status"].lower()) for row in rows_in(libreoffice(file, "csv"))]
    assert found == [order for order in orders if order[2] == "late"]


def test_the_late_orders_from_a_virtual_grid(site, npm_peers, tmp_path, new_tab, libreoffice):
    with ProviderServer() as provider:
        url = grid_page(site, npm_peers, 2000, head=assistant_head(provider))
        late_orders(new_tab().page, provider, url, file := tmp_path / "late.xlsx")
    found = [(row["Number"], float(row["Total"])) for row in rows_in(libreoffice(file, "csv"))]
    assert found == [(number, int(number[3:]) - 1000.5) for number in LATE]


def read_all(tab):
    hands = Hands(tab)
    tab.js("window.saved = undefined; window.tables = {save: async (name, table) => (saved = table, {})}")
    call = {"name": "read_table", "args": {"ref": table_in(hands.read()), "as": "t", "all_pages": True}}
    response, table = tab.js("return [await runtime.execute(arg, {tables}), saved]", call)
    assert response.get("result", {}).get("complete"), (response, table and table["notes"])
    return table


def test_a_grid_that_draws_only_some_columns_and_has_a_pager_too(site, npm_peers, new_tab):
    extra, options = list("abcdefghij"), "{pagination: true, paginationPageSize: 50}"
    table = read_all(new_tab().open(grid_page(site, npm_peers, 120, extra, options)))
    assert table["columns"] == ["Number", "Total", *map(str.upper, extra), "Status"]
    assert [row[:-1] for row in table["rows"]] == [
        [f"PO-{1001 + at}", at + 0.5, *(f"{field}{at}" for field in extra)] for at in range(120)
    ]


def test_antds_pager(site, new_tab):
    table = read_all(new_tab().open(library_page(site, "antd-orders")))
    assert table["columns"][:5] == ["Order", "Customer", "Quantity", "Due", "Status"]
    assert [row[0] for row in table["rows"]] == [f"SO-{2001 + at}" for at in range(34)]


def test_antds_virtual_table(site, new_tab):
    table = read_all(new_tab().open(library_page(site, "antd-virtual")))
    assert table["columns"] == ["Number", "Status"]
    assert (len(table["rows"]), [number for number, status in table["rows"] if status == "Late"]) == (2000, LATE)


@pytest.mark.parametrize("kind", ["xls", "ods"])
def test_other_workbooks_give_the_same_table(tmp_path, libreoffice, kind):
    rows = [["Name", "Price", "Due", "Code"], ["Café", 19.99, datetime.date(2024, 3, 15), "00123"]]
    (file := tmp_path / "a.xlsx").write_bytes(workbook(Prices=rows))
    # Playwright's own loop may be running in this thread.
    with ThreadPoolExecutor(1) as thread:
        [table] = thread.submit(asyncio.run, tables_in("a", libreoffice(file, kind).read_bytes())).result()
    assert [table.columns, *table.rows] == [rows[0], ["Café", 19.99, "2024-03-15", "00123"]]
