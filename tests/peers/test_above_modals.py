"""Questions, Stop and the panel above the modals of real component libraries, which must stay open and filled in."""

import pytest
from playwright.sync_api import expect

from tests.e2e.panel import SET_UP
from tests.support.chat import Chat
from tests.support.libraries import library_page
from tests.support.provider_server import ProviderServer, chat_reply
from tests.support.site import PLAYWRIGHT, Tab, serving

pytestmark = pytest.mark.peers

STAGE = """
    window.acting = api.createActionRuntime({confirm: api.createDomConfirm(), controlledRegion: "body", feedbackHoldMs: 0,
        feedback: api.createDomFeedback({banner: {acting: "Working", cancel: "Halt"}})});
    acting.register([
        {name: "gated", policy: "confirm", run: () => "ran"},
        {name: "slow", run: (_, {signal}) => new Promise((_, reject) => (signal.onabort = reject))},
    ]);
    window.start = (name) => void (window.outcome = acting.execute({name}).then((r) => r.reason ?? r.result));
    document.body.insertAdjacentHTML("beforeend", '<aside id="chat" style="position:absolute;top:60px;right:0;width:280px;height:480px"></aside>');
"""


@pytest.fixture(scope="module")
def provider():
    with ProviderServer() as server:
        yield server


@pytest.fixture(scope="module", params=["antd", "mui", "radix", "bootstrap"])
def library_tab(request, browser, bundle, provider):
    with serving(bundle.parent) as site, browser.new_context(**PLAYWRIGHT["CONTEXT"]) as context:
        tab = Tab(context.new_page()).open(library_page(site, f"{request.param}-modal"))
        tab.js(STAGE)
        tab.js(SET_UP, provider.base_url)
        tab.js("window.panel = await api.mountAssistant('#chat', connection)")
        tab.page.get_by_role("button", name="Add supplier").click()
        tab.page.wait_for_function(
            "document.activeElement.closest('[role=dialog]') || document.activeElement.querySelector(':scope:not(body) [role=dialog]')"
        )
        yield tab


@pytest.fixture
def tab(library_tab):
    """The user is filling in the modal. After the test it must be as they left it, and still take their typing."""
    page = library_tab.page
    company = page.get_by_label("Company")
    company.click()
    company.fill("Acme")
    yield library_tab
    company.click()
    page.keyboard.press("End")
    page.keyboard.type(" Ltd")
    assert library_tab.js("return [state().open, state().Company, saved]") == [True, "Acme Ltd", []]
    assert library_tab.take_problems() == []


def test_a_question_is_answered_by_a_double_click(tab):
    tab.js("start('gated')")
    tab.page.get_by_role("button", name="Allow", exact=True).dblclick(delay=30)
    assert tab.js("return outcome") == "ran"
    expect(tab.page.get_by_label("Company")).to_be_focused()


def test_a_question_is_answered_by_keyboard(tab):
    tab.js("start('gated')")
    expect(tab.page.get_by_role("button", name="Don't allow")).to_be_focused()
    tab.page.keyboard.press("Tab")
    for _ in range(3):  # Enter is held. Its repeats would submit the modal's form.
        tab.page.keyboard.down("Enter")
    tab.page.keyboard.up("Enter")
    assert tab.js("return outcome") == "ran"


@pytest.mark.parametrize(("name", "shown", "outcome"), [("gated", "Don't allow", "user"), ("slow", "Halt", "stopped")])
def test_a_held_escape_ends_only_what_is_ours(tab, name, shown, outcome):
    tab.js("start(arg)", name)
    expect(tab.page.get_by_role("button", name=shown)).to_be_visible()
    for _ in range(3):
        tab.page.keyboard.down("Escape")
        assert tab.js("return outcome") == outcome
    tab.page.keyboard.up("Escape")


def test_the_banners_stop_can_be_clicked(tab):
    tab.js("start('slow')")
    tab.page.get_by_role("button", name="Halt").dblclick(delay=30)
    assert tab.js("return outcome") == "stopped"


def test_the_panel_takes_typing_and_its_card_can_be_answered(tab, provider):
    chat = Chat(tab.page)
    provider.queue(chat_reply(calls=[("rename", {"to": "Plans"})]), chat_reply("Renamed"))
    field = chat.root.locator("textarea")  # Not by role: the libraries hide the rest of the page from screen readers.
    field.click()
    tab.page.keyboard.type("Rename it")
    expect(field).to_have_value("Rename it")
    tab.page.keyboard.press("Enter")
    chat.card.locator("[part=approve]").click()
    expect(chat.replies.last).to_have_text("Renamed")
    field.press("Escape")


def test_a_question_that_comes_while_the_user_is_in_the_modal_is_asked_above_it(tab, provider):
    provider.queue(chat_reply(calls=[("rename", {"to": "Later"})]), chat_reply("Renamed again"))
    tab.js("await panel.send('Rename it')")
    tab.page.get_by_role("alertdialog").get_by_role("button", name="Allow", exact=True).click()
    expect(Chat(tab.page).replies.last).to_have_text("Renamed again")
