"""The page hears, once, that a server's tool which asked has run."""

import pytest

from pagehand.assistant.client import Tab
from tests.assistant.support import call


class Listening(Tab):
    heard = 0

    def announce_change(self):
        self.heard += 1


@pytest.mark.parametrize(("decision", "heard"), [("approve", 1), ("reject", 0)])
async def test_only_a_tool_that_asked_and_ran_is_announced(host, new_tab, decision, heard):
    host.script(call("list_notes"), call("delete_note", id=3), "Done", "Hello")
    tab = new_tab(tab=(page := Listening()))
    await tab.say("Go")
    assert page.heard == 0
    await tab.decide(decision)
    await tab.say("Hello")
    await new_tab(tab=page).open()
    assert page.heard == heard


async def test_a_page_that_loaded_after_the_card_hears_of_it_too(host, new_tab):
    host.script(call("delete_note", id=3), "Done")
    first = new_tab(tab=(page := Listening()))
    await first.say("Go")
    first.chat.dispose()
    await (await new_tab().open()).decide()
    await new_tab(tab=page).open()
    assert page.heard == 1
