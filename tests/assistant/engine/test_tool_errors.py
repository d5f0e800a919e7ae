"""What a model, a user and the log each hear of a tool's error, and who may use a tool."""

import logging
import re

import pydantic
import pytest

from pagehand.actions import ActionError
from pagehand.assistant import AssistantController, Tool, tool
from tests.assistant.support import Host, call, context_for, results

URL = "https://billing.example/v1?api_key=k3y-0f-th3-h0st&page=2"


def raising(error):
    def function(*_):
        raise error

    return function


async def told_of(error, place="run"):
    host, hooks = Host().script(call("probe"), "Done"), {"run": lambda args, ctx: None, place: raising(error)}
    await host.turn("Go", tools=[Tool("probe", approval_required=False, **hooks)])
    record = await host.record()
    assert "k3y" not in f"{record.to_json()}{host.events}"
    return results(record.messages)[0]


@pytest.mark.parametrize("place", ["run", "prepare"])
@pytest.mark.parametrize("error", [ValueError(f"orders at {URL}"), PermissionError(13, "Denied", f"orders at {URL}")])
async def test_an_unexpected_error_is_told_by_an_id_that_the_log_explains(error, place, caplog):
    told = await told_of(error, place)
    assert "orders" not in str(told)
    assert re.search(r"error_\w+", told["detail"])[0] in caplog.text
    assert "orders at https://billing.example/v1?api_key=[private]&page=2" in caplog.text
    assert "k3y" not in caplog.text


async def test_an_error_that_is_meant_for_them_is_passed_on_with_its_secrets_masked():
    assert (await told_of(ActionError(f"No order at {URL}")))["detail"].endswith("?api_key=[private]&page=2")
    with pytest.raises(pydantic.ValidationError) as invalid:
        pydantic.create_model("Order", count=(int, ...))(other="k3y")
    assert (await told_of(invalid.value))["detail"] == "count: Field required"


@pytest.mark.parametrize(("place", "status"), [("run", "failed"), ("prepare", "not_run")])
async def test_a_denial_is_a_plain_refusal(place, status, caplog):
    told = await told_of(PermissionError("Only managers may."), place)
    assert (told["status"], told["reason"], told["detail"], caplog.text) == (
        status,
        "forbidden",
        "Only managers may.",
        "",
    )


async def test_a_tool_that_finds_its_target_changed_did_not_run():
    told = await told_of(ActionError("The price is 5 now", reason="stale"))
    assert (told["status"], told["reason"]) == ("not_run", "stale")


async def test_a_reversal_whose_conditional_write_misses_halts_and_can_be_tried_again():
    row, intruders = {"price": 3}, [7]

    @tool(approval_required=False)
    def set_price(ctx):
        ctx.undo_with("restore", {}, expect=4)
        row["price"] = 4

    @tool(reversal_only=True, current_state=lambda args: row["price"])
    def restore(ctx):
        row["price"] = intruders.pop() if intruders else row["price"]
        if row["price"] != ctx.basis:
            raise ActionError("Changed", reason="stale")
        row["price"] = 3

    chat = AssistantController(backend=Host().script(call("set_price"), "Done").backend(tools=[set_price, restore]))
    await chat.send("Go")
    await chat.wait()
    await chat.undo()
    assert (chat.state.last_undo.reason, row["price"]) == ("edited", 7)
    row["price"] = 4
    await chat.undo()
    assert (chat.state.last_undo.ok, row["price"]) == (True, 3)
    chat.dispose()


async def test_a_tool_is_offered_and_run_only_while_the_user_has_its_permissions():
    host = Host().script(call("wipe"), "Done")
    host.tools = [tool(lambda: host.ran.append("wipe"), name="wipe", permissions=["notes:write"])]
    await host.decide(await host.turn("Go"), context=context_for(user_permissions=[]))
    assert (host.ran, [len(request.tools) for request in host.model.requests]) == ([], [1, 0])
    with pytest.raises(TypeError, match="list of text"):
        tool(lambda: None, name="wipe", permissions="notes:write")


@pytest.mark.parametrize("line_break", ["\n", "\r", "\x85", "\u2028", "\x1b[1G"])
def test_no_text_can_start_a_line_of_the_log(line_break, caplog):
    forged = f"x{line_break}ERROR forged"
    logging.getLogger("pagehand").warning("The tool %s failed", forged, exc_info=ValueError(forged))
    first, *others = caplog.text.splitlines()
    assert (first.endswith("ERROR forged failed"), "\x1b" in caplog.text) == (True, False)
    assert {line[:4] for line in others} == {"  | "}
