"""The demo's story, with the loop in the page and on a server. The demo's own CSP is the strict one."""

import json
import runpy
from functools import partial
from pathlib import Path

import pytest
from playwright.sync_api import expect

from pagehand.bundle.assistant_site import create_site
from pagehand.bundle.demo import build_demo, use_server
from tests.server.support import running_in_thread
from tests.support.accessibility import violations
from tests.support.chat import Chat
from tests.support.kept_tab import KeptTab
from tests.support.site import ROOT, Tab, serving

FILL = "Set name Billing, endpoint billing.example/hooks, events payments, retries 99, timeout 15"


def visit(url, tab):
    tab.page.goto(url)
    Chat(tab.page).input.wait_for()


def start_over(tab):
    """A visitor does this with the demo's own buttons."""
    chat = Chat(tab.page)
    # The warning goes by itself if the last turn ends meanwhile, and the visitor must then ask again.
    while True:
        chat.button("New conversation").click()
        chat.button("Leave anyway").evaluate_all("(buttons) => buttons.forEach((button) => button.click())")
        tab.page.wait_for_timeout(100)
        if tab.page.locator("#welcome").is_visible():
            break
    chat.input.fill("")
    tab.js("location.hash = ''; document.getElementById('reset').click()")


@pytest.fixture(scope="module")
def _in_page(browser, tmp_path_factory):
    with (
        serving(build_demo(tmp_path_factory.mktemp("demo"), quick=True)) as site,
        KeptTab(browser, partial(visit, site.url), start_over) as kept,
    ):
        yield kept


@pytest.fixture(scope="module")
def _on_server(browser, tmp_path_factory):
    folder = build_demo(tmp_path_factory.mktemp("demo"), quick=True)
    use_server(folder, model_name="the-model")
    model = runpy.run_path(str(Path(ROOT, "web/demo/stand_in.py")))["StandIn"]()
    with (
        running_in_thread(
            create_site(folder=folder, database=tmp_path_factory.mktemp("data") / "demo.db", model=model)
        ) as url,
        KeptTab(browser, partial(visit, url), start_over) as kept,
    ):
        yield kept


@pytest.fixture
def loop_runs():
    """A test that needs a server parametrizes this name."""
    return "in_page"


@pytest.fixture
def demo(request, browser, loop_runs):
    """The page, as a new visitor finds it, and its panel."""
    with request.getfixturevalue(f"_{loop_runs}").lent(request) as tab:
        yield tab.page, Chat(tab.page)


either = pytest.mark.parametrize("loop_runs", ["in_page", "on_server"])


def form(page):
    return page.evaluate("Object.values(Object.fromEntries(new FormData(document.forms.draft)))")


@either
def test_the_story(demo):
    page, chat = demo
    chat.input.press_sequentially(FILL)
    page.keyboard.press("Enter")
    expect(chat.card.locator("dt")).to_have_text(["Name", "Endpoint", "Events", "Retries", "Timeout"])
    expect(chat.card.locator(".change").nth(3)).to_have_text("RetriesBefore: 3After: 10")
    assert form(page) == ["", "", "all", "3", "10"]
    page.emulate_media(reduced_motion="no-preference")
    chat.button("Fill the form").click()
    expect(page.locator("pagehand-overlay .arrow")).to_be_visible()
    page.emulate_media(reduced_motion="reduce")
    chat.answered("would not take 99 for retries, and has 10")
    assert form(page) == ["Billing", "https://billing.example/hooks", "payments", "10", "15"]

    chat.ask("Delete the ledger")
    expect(chat.card).to_contain_text("https://ledger.example/hooks")
    chat.button("Don't allow").press("Enter")
    chat.answered("I have not done that")
    expect(chat.input).to_be_focused()
    expect(page.locator("#rows tr")).to_have_count(4)

    page.get_by_role("button", name="Run a slow test").click()
    expect(page.locator("#progress")).to_be_visible()
    expect(page.get_by_role("button", name="Show failed deliveries")).to_be_disabled()
    page.locator("pagehand-overlay").get_by_role("button", name="Stop").click()
    chat.idle()
    expect(page.locator("#progress")).to_be_hidden()
    chat.expect_steps(*["ok"] * 6, "declined", "stopped")

    chat.root.get_by_text("5 changes").click()
    expect(chat.root.locator(".undo li")).to_have_count(5)
    chat.button("Undo").click()
    expect(chat.root.get_by_role("status")).to_have_text("Undid 5 changes.")
    assert form(page) == ["", "", "all", "3", "10"]

    page.get_by_role("button", name="Delete Legacy CRM").last.click()
    expect(chat.card).to_contain_text("Delete Legacy CRM?")
    chat.input.fill("half a thought")
    page.reload()
    expect(chat.card).to_contain_text("Delete Legacy CRM?")
    expect(chat.input).to_have_value("half a thought")
    chat.expect_steps(*["undone"] * 5, "ok", "declined", "stopped", "ok")
    chat.button("Delete").press("Space")
    chat.answered("I deleted Legacy CRM, which leaves 3")
    expect(page.locator("#rows tr")).to_have_count(3)
    chat.button("Undo").press("Enter")
    expect(page.locator("#rows tr")).to_have_count(4)


@either
def test_a_csv_file_is_added_after_one_question_and_one_card_and_then_undone(demo):
    page, chat = demo
    page.set_viewport_size({"width": 360, "height": 720})
    chat.root.locator("input[type=file]").set_input_files(ROOT / "web/demo/endpoints.csv")
    expect(chat.root).to_contain_text("endpoints.csv")
    chat.ask("Add these")
    expect(chat.root).to_contain_text("The file has 3 endpoints")
    chat.card.get_by_role("radio", name="orders").press("Space")
    page.keyboard.press("Enter")
    expect(chat.card.locator(".record")).to_have_text(["Invoicing", "Returns, Europe", "Data lake"])
    assert violations(page, "html") == []
    chat.button("Add them").press("Enter")
    chat.answered("I added Invoicing")
    expect(page.locator("#rows tr").nth(5)).to_contain_text("returns.example/eu/inboundorders")
    page.reload()
    chat.button("Undo").press("Enter")
    expect(page.locator("#rows tr")).to_have_count(4)


@either
def test_the_panels_stop_by_mouse_and_by_keyboard(demo):
    page, chat = demo
    for stop in (chat.button("Stop").click, lambda: chat.button("Stop").press("Enter")):
        chat.ask("test the endpoints, then list the integrations")
        expect(page.locator("#progress")).to_be_visible()
        stop()
        chat.idle()
    chat.expect_steps("stopped", "stopped")
    expect(chat.input).to_be_focused()


def test_an_edited_card_runs_as_edited_and_is_undone_after_a_reload(demo):
    page, chat = demo
    chat.ask(f"{FILL}, then save, then delete Ledger")
    chat.button("Edit").click()
    chat.card.get_by_label("Name").fill("Invoices")
    chat.card.get_by_label("Events").select_option("alerts")
    chat.card.get_by_role("spinbutton", name="Retries").fill("50")
    chat.button("Review the change").click()
    chat.button("Fill the form").click()
    expect(chat.card).to_contain_text("Delete Ledger?")
    chat.button("Edit").click()
    chat.card.get_by_role("radio", name="Warehouse").check()
    chat.button("Review the change").click()
    chat.button("Delete").click()
    chat.answered("would not take 50 for retries, and has 10")
    expect(chat.replies.last).to_contain_text("I deleted Warehouse")
    names = page.locator("#rows td:first-child")
    expect(names).to_have_text(["On-call pager", "Legacy CRM", "Ledger", "Invoices"])
    expect(page.locator("#rows tr").last).to_contain_text("alerts10")
    page.reload()
    chat.button("Undo").click()
    expect(chat.root.get_by_role("status")).to_have_text("Undid 7 changes.")
    expect(names).to_have_text(["Warehouse", "On-call pager", "Legacy CRM", "Ledger"])
    assert form(page) == ["", "", "all", "3", "10"]


def test_undo_keeps_what_the_visitor_has_edited_since(demo):
    page, chat = demo
    chat.ask("set name to Billing and retries to 4")
    chat.button("Fill the form").click()
    chat.answered("I filled in the form")
    page.locator("#draft [name=name]").fill("Mine")
    chat.button("Undo").click()
    expect(chat.root.get_by_role("status")).to_have_text(
        "Undid 1 change. “Set name to Billing” was not undone, because it has been changed since."
    )
    assert form(page) == ["Mine", "", "all", "3", "10"]


def test_an_edit_under_an_open_card_makes_it_stale(demo):
    page, chat = demo
    chat.ask("set name to Billing and retries to 4")
    expect(chat.card).to_be_visible()
    page.locator("#draft [name=name]").fill("Mine")
    chat.button("Fill the form").click()
    chat.answered("That did not work")
    chat.expect_steps("stale", "not_run")
    assert form(page) == ["Mine", "", "all", "3", "10"]


def test_the_form_is_read_as_it_is_typed(demo):
    page, chat = demo
    page.locator("#draft [name=name]").fill("Mine")
    page.locator("#draft [name=url]").fill("not an address")
    page.locator("#save").click()
    expect(page.locator("#form-error")).to_have_text('"not an address" is not an address')
    chat.ask("Fill in the form")
    expect(chat.card.locator(".change").nth(1)).to_contain_text("Before: not an address")
    chat.button("Fill the form").click()
    chat.answered("I filled in the form")
    chat.button("Undo").click()
    expect(page.locator("#draft [name=name]")).to_have_value("Mine")
    assert form(page) == ["Mine", "not an address", "all", "3", "10"]

    page.once("dialog", lambda dialog: dialog.accept())
    page.locator("#draft [name=name]").press_sequentially(" too")
    page.get_by_role("button", name="Delete Ledger").click()
    expect(page.locator("#rows tr")).to_have_count(3)


def test_tabs_share_the_data_and_undo_leaves_alone_what_has_since_been_saved_or_reset(demo):
    page, chat = demo
    visit(page.url, other_tab := Tab(other := page.context.new_page()))
    page.bring_to_front()
    chat.ask("Set name One, endpoint one.example")
    chat.button("Fill the form").click()
    expect(chat.button("Undo")).to_be_visible()
    page.locator("#save").click()
    chat.button("Undo").click()
    expect(chat.root.get_by_role("status")).to_contain_text("was not undone")
    other.locator("#draft [name=name]").fill("Two")
    other.locator("#draft [name=url]").fill("two.example")
    other.locator("#save").click()
    expect(page.locator("#rows tr")).to_have_count(6)

    chat.ask("Set name Three, endpoint three.example, then save, then delete Ledger")
    chat.button("Fill the form").click()
    chat.button("Don't allow").and_(chat.card.filter(has_text="Delete Ledger").locator("button")).click()
    chat.answered("Three is saved")
    page.get_by_role("button", name="Reset data").click()
    chat.button("Undo").click()
    expect(chat.root.get_by_role("status")).to_contain_text("“Save the integration” was not undone")
    expect(other.locator("#rows tr")).to_have_count(4)
    assert other_tab.problems == []


def test_a_turn_follows_the_actions_of_another_view(demo):
    page, chat = demo
    expect(page.get_by_text("not a language model")).to_be_visible()
    chat.ask("Show failed deliveries, then list the integrations; sing")
    chat.answered("I only match patterns")
    chat.expect_steps("ok", "ok", "ok", "ok")
    expect(chat.replies.last.locator("tbody tr")).to_have_count(2 + 4)


@pytest.mark.parametrize("loop_runs", ["on_server"])
def test_with_a_server_the_page_names_its_model(demo):
    page, _ = demo
    expect(page.locator("#header")).to_have_text("Assistant the-model")


def test_the_inspector_sends_any_call(demo):
    page, _ = demo
    inspector = page.locator("pagehand-inspector")
    inspector.get_by_label("Name").fill("delete_integration")
    inspector.locator("textarea").fill(json.dumps({"id": 1}))
    inspector.locator("button.primary").click()
    page.get_by_role("alertdialog").get_by_role("button", name="Delete").click()
    expect(inspector).to_contain_text('"deleted": "Warehouse"')


@pytest.mark.parametrize(("scheme", "width"), [("light", 1200), ("dark", 360)])
def test_the_whole_page_is_accessible(demo, scheme, width):
    page, chat = demo
    page.emulate_media(color_scheme=scheme)
    page.set_viewport_size({"width": width, "height": 760})
    chat.ask(FILL)
    expect(chat.card).to_be_visible()
    assert violations(page, "html") == []
    assert page.evaluate("document.documentElement.scrollWidth") == width
