"""A tab fetches only the messages that it lacks."""

import asyncio

import pytest

from pagehand.assistant import ConversationRecord, Message, ToolCall
from tests.assistant.client.world import OWNER, World, in_world
from tests.assistant.support import call


async def store(world, turns, text="Words"):
    messages = []
    for turn in range(turns):
        messages += [
            Message(id=f"u{turn}", role="user", content=text),
            Message(id=f"c{turn}", role="assistant", content="", tool_calls=(ToolCall(f"t{turn}", "quick_tool", {}),)),
            Message(
                id=f"r{turn}", role="tool", content="1", tool_call_id=f"t{turn}", metadata={"outcome": {"status": "ok"}}
            ),
            Message(id=f"a{turn}", role="assistant", content=text),
        ]
    record = ConversationRecord(id="c1", app_key=OWNER.app_key, user_id=OWNER.user_id, messages=messages)
    await world.storage.save(record, expected_revision=None)


@pytest.mark.parametrize("page_size", [None, 10])
@in_world
async def test_a_turns_traffic_does_not_grow_with_the_conversation(short, page_size):
    async def bytes_of_a_turn(world, turns):
        await store(world, turns)
        page = await world.open_page(page_size=page_size).open()
        world.script(call("quick_action"), "Done")
        before = page.bytes_moved
        await page.say("Go")
        assert page.state.messages == world.messages[-len(page.state.messages) :]
        return page.bytes_moved - before

    assert await bytes_of_a_turn(World(), 500) < 1.1 * await bytes_of_a_turn(short, 5)


@in_world
async def test_a_conversation_opens_at_its_end_and_no_page_parts_a_call_from_its_result(world):
    await store(world, 10)
    page = await world.open_page(page_size=6).open()
    assert page.state.messages == world.messages[-7:]
    while page.state.has_earlier:
        assert set(page.steps) == {"ok"}
        await asyncio.gather(page.chat.load_earlier(), page.chat.load_earlier())
    assert page.state.messages == world.messages


@in_world
async def test_without_a_page_size_a_conversation_opens_whole_in_several_requests(world):
    await store(world, 15, "x" * 100_000)
    page = await world.open_page().open()
    assert (page.state.messages, page.state.has_earlier, len(world.requests)) == (world.messages, False, 3)


@in_world
async def test_a_conversation_that_was_rewritten_is_read_again(world):
    await store(world, 5)
    page = await world.open_page().open()
    await world.storage.delete(OWNER, "c1")
    await store(world, 2, "Other words")
    await asyncio.sleep(5)
    assert page.state.messages == world.messages
