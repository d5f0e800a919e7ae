"""Tables in the panel, with the turn, the reading and the queries in the page."""

import io
import json

import python_calamine

from tests.e2e.test_parts import roles_in
from tests.support.files import as_base64, workbook
from tests.support.provider_server import chat_reply

ATTACH = "return panel.attach(new File([Uint8Array.from(atob(arg[1]), (c) => c.charCodeAt(0))], arg[0]))"
TABLE_PARTS = {"tables", "queries", "exports", "texts", "workbooks"}


def parts_fetched(site):
    return {role.rpartition("_")[0] for role in roles_in(site.requests)} & TABLE_PARTS


def test_files_are_read_queried_and_written_in_the_page(chat, provider):
    provider.queue(chat_reply("Hello"))
    chat.ask("Hi")
    chat.answered("Hello")
    assert parts_fetched(chat.site) == set()

    assert chat.js(ATTACH, ["Prices.csv", as_base64("Name;Price\nCafé crème;4,50\nThé;19,99\n".encode("cp1252"))])
    assert chat.js(ATTACH, ["Stock.xlsx", as_base64(workbook(A=[["Name", "Left"], ["Thé", 3]]))])
    sql = "SELECT Name, round(Price * 1.05, 2) AS Price, [Left] FROM prices JOIN stock USING (Name)"
    provider.queue(chat_reply(calls=[("query_tables", {"sql": sql, "download": "new.xlsx"})]), chat_reply("Here"))
    chat.ask("Raise them")
    chat.answered("Here")
    result = json.loads(provider.requests[-1].json["messages"][-1]["content"])
    data = chat.js("return [...await (await panel.readAttachment(arg)).bytes()]", result["download"]["id"])
    sheet = python_calamine.load_workbook(io.BytesIO(bytes(data))).get_sheet_by_index(0, load_merged_cells=False)
    assert sheet.to_python() == [["Name", "Price", "Left"], ["Thé", 20.99, 3]]
    assert (parts_fetched(chat.site), "stdlib" in roles_in(chat.site.requests)) == (TABLE_PARTS, False)


def test_an_action_in_javascript_gives_a_table_and_takes_rows_by_a_query(chat, provider):
    chat.js("""runtime.register([
        {name: "orders", run: (_, ctx) => ctx.tables.save("orders", {columns: ["id"], rows: Array.from({length: 900}, (_, id) => [id])})},
        {name: "ship", prepare: async ({sql}, ctx) => ({basis: (await ctx.tables.query(sql)).rows.length}),
         run: async ({sql}, ctx) => [ctx.basis, (await ctx.tables.query(sql)).rows.at(-1)]},
    ])""")
    calls = [("orders", {}), ("ship", {"sql": "SELECT nothing"}), ("ship", {"sql": "SELECT * FROM orders"})]
    provider.queue(chat_reply(calls=calls), chat_reply("Shipped"))
    chat.ask("Ship them")
    chat.answered("Shipped")
    saved, mistake, shipped = (json.loads(each["content"]) for each in provider.requests[-1].json["messages"][-3:])
    assert (saved["result"]["row_count"], mistake["status"], shipped["result"]) == (900, "invalid_args", [900, [899]])
