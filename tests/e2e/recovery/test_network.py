"""When the network fails, nothing is lost or done twice, and the panel catches up by itself."""

import asyncio
import threading

import pytest
from playwright.sync_api import expect

from pagehand.testing import ScriptedModel

call = ScriptedModel.call
UNREACHABLE = "could not be reached"


def ship_while_cut_off(shop, chat):
    """The action has run, and its result has not reached the server."""
    chat.ask("Ship it")
    chat.page.wait_for_function("() => window.finishShipping")
    shop.refused.add("/assistant")
    chat.js("finishShipping()")
    expect(chat.error).to_contain_text(UNREACHABLE)
    chat.expect_steps("ok")


@pytest.mark.parametrize("then", ["wait", "reload"])
def test_a_result_that_the_page_holds_is_delivered(shop, chat, then):
    shop.script(call("ship"), "Shipped")
    ship_while_cut_off(shop, chat)
    if then == "reload":
        chat.reload()
    shop.refused.clear()
    chat.answered("Shipped")
    expect(chat.error).to_be_empty()
    assert ("parcel 7" in shop.heard(), chat.ran()) == (True, ["ship"])


def test_that_result_and_its_undo_reach_the_model_before_the_users_next_message(shop, chat):
    shop.script(call("ship"), "Noted")
    ship_while_cut_off(shop, chat)
    chat.button("Undo").click()
    chat.expect_steps("undone")
    chat.input.fill("Never mind")
    shop.refused.clear()
    chat.js("await panel.wait(); await panel.send('Never mind')")
    chat.answered("Noted")
    roles = [message.role for message in shop.model.requests[-1].messages]
    assert (roles, "parcel 7" in shop.heard()) == (["user", "assistant", "tool", "system", "user"], True)
    assert chat.ran() == ["ship", "unship"]


def test_a_message_sent_while_offline_leaves_the_question_open(shop, chat):
    shop.script(call("rename"), "Renamed")
    chat.ask("Rename it")
    expect(chat.card).to_be_visible()
    chat.set_offline(True)
    chat.say("Wait")
    expect(chat.error).to_contain_text(UNREACHABLE)
    chat.set_offline(False)
    expect(chat.error).to_be_empty()
    chat.button("Allow").click()
    chat.answered("Renamed")
    expect(chat.input).to_have_value("Wait")
    assert chat.ran() == ["rename"]


def test_a_message_whose_answer_was_lost_is_stored_once_across_a_reload(shop, chat):
    shop.script("First", "Second")
    shop.unanswered.add("/turns")
    shop.refused.add("/conversations")
    chat.say("Order one")
    expect(chat.error).to_contain_text(UNREACHABLE)

    # The new page cannot see the conversation either, so the user sends the text again.
    chat.reload()
    shop.unanswered.clear()
    expect(chat.input).to_have_value("Order one")
    chat.input.press("Enter")
    expect(chat.input).to_have_value("")
    shop.refused.clear()
    chat.answered("First")

    # This time the new page finds the message, and keeps only what was typed after it.
    shop.unanswered.add("/turns")
    shop.refused.add("/conversations")
    chat.say("Order two")
    expect(chat.error).to_contain_text(UNREACHABLE)
    chat.input.press_sequentially(" and then")
    shop.unanswered.clear()
    shop.refused.clear()
    chat.reload().answered("Second")
    expect(chat.input).to_have_value("and then")
    expect(chat.said).to_have_text(["Order one", "Order two"])


def test_a_reloaded_page_catches_up_with_the_text_that_is_streaming(shop, chat):
    go_on = threading.Event()

    async def half_a_reply(request):
        request.on_delta("So far")
        await asyncio.to_thread(go_on.wait, 60)
        return "So far, so good"

    shop.script(half_a_reply)
    chat.ask("How is it going?")
    expect(chat.replies).to_have_text("So far")
    expect(chat.reload().replies).to_have_text("So far")
    go_on.set()
    chat.answered("so good")
    expect(chat.replies).to_have_count(1)
