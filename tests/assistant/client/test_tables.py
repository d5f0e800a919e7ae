"""Tables, from the controller to the model, in this process and through the server."""

import json

import pytest

from pagehand.actions import Draft, action
from pagehand.assistant import tool
from pagehand.tables import Table
from tests.assistant.support import call, results
from tests.support.files import workbook

CSV = "Name;Price\n" + "".join(f"Item {number};{number},50\n" for number in range(1, 301))


async def stored_names(host):
    return sorted(each.attachment.name for each in await host.files.list(host.context.owner))


def offered(request):
    return "query_tables" in [each.name for each in request.tools]


async def test_a_file_is_a_table_that_the_model_queries_and_hands_back(host, tab):
    host.script(
        "Hello.",
        call("query_tables", sql="SELECT * FROM new_products"),
        call("query_tables", sql="SELECT * FROM new_products WHERE Price > 299", download="dear.csv", **{"as": "dear"}),
        call("query_tables", sql="SELECT Prize FROM dear"),
        "Done.",
    )
    assert await tab.chat.attach("unsent.csv", b"a,b\n1,2")
    await tab.chat.detach(tab.state.attachments[0].id)
    await tab.say("Hi")
    assert await tab.chat.attach("New products.csv", CSV.encode("cp1252"))
    await tab.say("Go")

    told = host.model.requests[1].messages[-1].content
    summary = json.loads(told.splitlines()[1])
    assert (summary["table"], summary["row_count"], summary["rows"][0]) == ("new_products", 300, ["Item 1", 1.5])
    assert ("Item 6" in told, [offered(each) for each in host.model.requests[:2]]) == (False, [False, True])
    everything, dear, mistake = results(tab.state.messages)
    assert (len(everything["rows"]), everything["row_count"], dear["table"]) == (100, 300, "dear")
    assert "no such column: Prize" in mistake["detail"]
    file = await tab.chat.read_attachment(dear["download"]["id"])
    assert file.decode("utf-8-sig") == "Name,Price\r\nItem 299,299.5\r\nItem 300,300.5\r\n"
    await host.files.delete_expired("9999")
    assert await stored_names(host) == ["New products.csv", "dear", "dear.csv", "new_products"]
    await tab.chat.delete("c1")
    assert await stored_names(host) == []


async def test_each_sheet_and_each_file_has_a_name_of_its_own(host, tab):
    host.script("Read.").model.takes_files = False
    for _ in range(2):
        assert await tab.chat.attach("Stock.xlsx", workbook(First=[["a"], [1]], Prices=[["b"], [2]]))
    await tab.say("Go")
    names = [table["table"] for file in tab.state.messages[0].attachments for table in file.tables]
    assert names == ["stock", "stock_prices", "stock_2", "stock_prices_2"]


@pytest.mark.parametrize("kind", ["tool", "action"])
async def test_tools_and_actions_give_tables_and_take_rows_by_a_query(host, connect, kind):
    seen = []

    def orders():
        return Table.from_records({"id": number} for number in range(1000))

    async def prepare(args, ctx):
        return Draft(basis=len((await ctx.tables.query(args["rows"])).rows))

    async def ship(rows: str, ctx):
        table = await ctx.tables.query(rows)
        seen.append((ctx.basis, table.columns, table.rows[-1]))
        return await ctx.tables.save("shipped", table)

    if kind == "tool":
        tools = [tool(orders, approval_required=False), tool(ship, approval_required=False, prepare=prepare)]
        tab = (await connect(tools=tools))()
    else:
        tab = (await connect())()
        tab.runtime.register([action(orders), action(ship, prepare=prepare)])
    host.script(
        call("orders"),
        call("ship", rows="SELECT * FROM order"),
        call("ship", rows="SELECT id FROM orders WHERE id % 2"),
        call("query_tables", sql="SELECT count(*) FROM shipped"),
        "Done.",
    )
    await tab.say("Go")
    first, mistake, saved, count = (each.get("result", each) for each in results(tab.state.messages))
    assert (first["table"], len(first["rows"]), first["row_count"]) == ("orders", 5, 1000)
    assert ("syntax error" in mistake["message"], seen) == (True, [(500, ["id"], [999])])
    assert (saved["table"], count["rows"]) == ("shipped", [[500]])


async def test_a_result_that_cannot_be_stored_still_reaches_the_model(host, connect):
    @tool(approval_required=False)
    def orders():
        return Table(["id"], [[number] for number in range(20)])

    tab = (await connect(tools=[orders], attachment_quota_bytes=0))()
    host.script(call("orders"), "Done.")
    await tab.say("Go")
    [result] = results(tab.state.messages)
    assert (len(result["rows"]), result["not_stored"]) == (20, "This assistant keeps no files or tables.")
