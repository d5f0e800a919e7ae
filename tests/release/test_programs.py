"""Adapters, backends and clients that were written for the release work with the present code."""

import asyncio

from pagehand.assistant import ConversationRecord, Message, TransportModel
from pagehand.model import TextBlock, TokenUsage, ToolTurn
from pagehand.server import SqlDatabase
from pagehand.testing import check_approvals, check_storage
from tests.release import program
from tests.release.history import PROGRAM
from tests.server.support import running


async def test_a_model_stores_and_backends_of_the_users_own():
    await program.own_adapters()


def test_that_program_really_is_one_for_the_release(release):
    assert release.run(PROGRAM, "own_adapters") == ""


async def test_those_stores_still_pass_the_contract():
    await check_storage(program.Conversations())
    await check_approvals(program.Approvals())


async def test_a_transport_of_the_users_own():
    async def transport(call):
        call.on_text(answer := f"{call.model} heard {len(call.messages)} message")
        return ToolTurn([TextBlock(answer)], "end_turn", TokenUsage(input_tokens=5, output_tokens=4))

    model = TransportModel(transport, model="small", max_output_tokens=100, timeout_ms=60_000, max_history_chars=999)
    page = program.Page(
        program.LocalBackend(context=program.CONTEXT, model=model, storage=program.Conversations()), "c"
    )
    state = await page.do(page.chat.send("Hello"))
    assert (state.messages[-1].content, state.usage.output_tokens) == ("small heard 1 message", 4)


async def test_the_server_with_the_users_own_stores():
    deleted = []
    async with running(program.server(program.Database(), deleted)) as url:
        await program.client(url)
    assert deleted == [("zoë", 3)]


async def test_the_released_client_against_the_present_server(release, tmp_path):
    deleted = []
    async with running(program.server(tmp_path / "chat.db", deleted)) as url:
        await asyncio.to_thread(release.run, PROGRAM, "client", url)
    assert deleted == [("zoë", 3)]


async def test_the_released_client_gets_all_of_a_long_conversation(release, tmp_path):
    database = SqlDatabase(tmp_path / "chat.db")
    messages = [Message(id=f"m{n}", role=("user", "assistant")[n % 2], content="Hello") for n in range(600)]
    record = ConversationRecord(id="long", app_key="notes", user_id="zoë", messages=messages)
    await database.conversations.save(record, expected_revision=None)
    async with running(program.server(database, [])) as url:
        assert await asyncio.to_thread(release.run, PROGRAM, "count_messages", url, "long") == "602\n"
    await database.close()
