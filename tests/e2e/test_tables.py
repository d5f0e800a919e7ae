"""Tables in the panel, with the turn, the reading and the queries in the page."""

import io
import json

import python_calamine
from playwright.sync_api import expect

from tests.e2e.test_parts import roles_in
from tests.support.accessibility import violations
from tests.support.files import as_base64, workbook
from tests.support.provider_server import chat_reply

ATTACH = "return panel.attach(new File([Uint8Array.from(atob(arg[1]), (c) => c.charCodeAt(0))], arg[0]))"
TABLE_PARTS = {"tables", "queries", "exports", "texts", "workbooks"}


def files_fetched(page):
    """By the page's or the worker's own account, since the server never hears of what is in the browser's cache."""
    return roles_in(page.evaluate("performance.getEntriesByType('resource').map(({name}) => new URL(name).pathname)"))


def parts_fetched(page):
    return {role.rpartition("_")[0] for role in files_fetched(page)} & TABLE_PARTS


def test_files_are_read_queried_and_written_in_the_page(panel_page, provider):
    chat = panel_page().reload().mount()  # An earlier test may have fetched the parts.
    provider.queue(chat_reply("Hello"))
    chat.ask("Hi")
    chat.answered("Hello")
    assert parts_fetched(chat.page) == set()

    assert chat.js(ATTACH, ["Prices.csv", as_base64("Name;Price\nCafé crème;4,50\nThé;19,99\n".encode("cp1252"))])
    assert chat.js(ATTACH, ["Stock.xlsx", as_base64(workbook(A=[["Name", "Left"], ["Thé", 3]]))])
    sql = "SELECT Name, round(Price * 1.05, 2) AS Price, [Left] FROM prices JOIN stock USING (Name)"
    provider.queue(chat_reply(calls=[("query_tables", {"sql": sql, "download": "new.xlsx"})]), chat_reply("Here"))
    chat.ask("Raise them")
    chat.answered("Here")
    with chat.page.expect_download() as download:
        chat.button("Download new.xlsx").click()
    data = download.value.path().read_bytes()
    sheet = python_calamine.load_workbook(io.BytesIO(data)).get_sheet_by_index(0, load_merged_cells=False)
    assert sheet.to_python() == [["Name", "Price", "Left"], ["Thé", 20.99, 3]]
    [worker] = chat.page.workers
    assert (parts_fetched(chat.page), parts_fetched(worker)) == ({"tables"}, TABLE_PARTS - {"tables"})
    assert "stdlib" not in files_fetched(chat.page) | files_fetched(worker)


def test_an_action_in_javascript_gives_a_table_and_takes_rows_by_a_query(chat, provider):
    chat.js("""runtime.register([
        {name: "orders", run: (_, ctx) => ctx.tables.save("orders", {columns: ["id"], rows: Array.from({length: 900}, (_, id) => [id])})},
        {name: "ship", prepare: async ({sql}, ctx) => ({basis: (await ctx.tables.query(sql)).rows.length}),
         run: async ({sql}, ctx) => [ctx.basis, (await ctx.tables.query(sql)).rows.at(-1)]},
    ])""")
    calls = [("orders", {}), ("ship", {"sql": "SELECT nothing"}), ("ship", {"sql": "SELECT * FROM orders"})]
    provider.queue(chat_reply(calls=calls[:2]), chat_reply(calls=calls[2:]), chat_reply("Shipped"))
    chat.ask("Ship them")
    chat.answered("Shipped")
    results = [each["content"] for each in provider.requests[-1].json["messages"] if each["role"] == "tool"]
    saved, mistake, shipped = map(json.loads, results)
    assert (saved["result"]["row_count"], mistake["status"], shipped["result"]) == (900, "invalid_args", [900, [899]])


def test_a_table_is_drawn_with_its_notes_and_sorts_and_opens_with_all_its_rows(chat, provider):
    rows = "".join(f"<b>Item {number}</b>;{number * 37 % 250},5;01/02/2024\n" for number in range(1, 251))
    assert chat.js(ATTACH, ["Prices.csv", as_base64(f"Name;Price;Due\n{rows}".encode())])
    query = {"sql": "SELECT Name, Price FROM prices WHERE Price < 2", "download": "cheap.csv"}
    provider.queue(chat_reply(calls=[("query_tables", query)]), chat_reply("Two are cheap."))
    chat.ask("Which are cheap?")
    chat.answered("Two are cheap.")
    file, result = chat.root.locator("pagehand-table").first, chat.root.locator(".steps pagehand-table")
    expect(result.locator("td")).to_have_text(["<b>Item 223</b>", "1.5", "<b>Item 250</b>", "0.5"])
    expect(chat.root.locator(".user .aside")).to_contain_text("01/02/2024 could have the day or the month first")
    expect(file.get_by_role("status")).to_have_text("Rows 1–5 of 250")
    for cheapest_or_dearest in ("0.5", "249.5"):
        file.get_by_role("button", name="Price").click()
        expect(file.locator("td").nth(1)).to_have_text(cheapest_or_dearest)
    assert violations(chat.page, "pagehand-assistant") == []

    file.get_by_role("button", name="Open in full").press("Enter")
    dialog = chat.page.get_by_role("dialog", name="prices")
    for _ in range(2):
        dialog.get_by_role("button", name="Next rows").click()
    expect(dialog.get_by_role("status")).to_have_text("Rows 201–250 of 250")
    expect(dialog.locator("tbody tr")).to_have_count(50)
    assert violations(chat.page, "pagehand-confirm") == []
    chat.page.keyboard.press("Escape")
    expect(dialog).to_have_count(0)
    expect(file.get_by_role("button", name="Open in full")).to_be_focused()


def test_no_query_takes_the_interpreter_down(chat, provider):
    assert chat.js(ATTACH, ["a.csv", as_base64(b"a\n1")])
    queries = {
        "SELECT " + "(" * 9000 + "1" + ")" * 9000: "The query failed",
        "SELECT " + "+".join("a" * 240) + " FROM a": "[[240]]",
        "SELECT json_valid(printf('%.*c', 9000, '['))": "[[0]]",
        " UNION ".join(["SELECT 1"] * 490): "[[1]]",
        "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) SELECT zeroblob(190000), i FROM n ORDER BY -i": "too much memory",
        "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n LIMIT 400000) SELECT max(i) FROM n": "[[400000]]",
    }
    provider.queue(*(chat_reply(calls=[("query_tables", {"sql": sql})]) for sql in queries), chat_reply("Still here"))
    chat.ask("Go")
    chat.answered("Still here")
    for expected, request in zip(queries.values(), provider.requests[1:], strict=True):
        assert expected in request.json["messages"][-1]["content"]
