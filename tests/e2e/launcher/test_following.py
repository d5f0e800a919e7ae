"""The launcher follows the user from page to page."""

import pytest
from playwright.sync_api import expect

from pagehand.testing import ScriptedModel
from tests.e2e.launcher.site import tag
from tests.support.site import Tab

call = ScriptedModel.call


def test_an_open_window_stays_open_without_taking_the_focus_and_a_closed_one_starts_nothing(shop, visit, model):
    model.replies.append("Hello to you.")
    second = shop.page(heading="Second")
    visitor = visit(f'<a href="{second}">Next</a>').open()
    visitor.ask("Hello")
    visitor.answered("Hello to you.")
    visitor.page.get_by_role("link").click()
    visitor.page.wait_for_url(f"**{second}")
    visitor.answered("Hello to you.")
    expect(visitor.field).not_to_be_focused()

    visitor.close.click()
    shop.requests.clear()
    visitor.page.add_init_script(
        "const real = fetch; window.fetches = 0; window.fetch = (...values) => (fetches++, real(...values))"
    )
    visitor.page.reload()
    expect(visitor.launcher).to_be_visible()
    assert (visitor.js("return fetches"), shop.assets()) == (0, set())


@pytest.mark.parametrize("kind", ["defer", 'type="module"'])
def test_a_turn_resumes_only_once_the_new_page_has_registered(shop, visit, model, kind):
    register = (
        'pagehand.load().then((api) => api.getSharedActionRuntime().register([{name: "late", run: () => "here"}]))'
    )
    late = shop.script(register, kind)
    second = shop.page(late, script=None)
    model.replies += [call("go", to=second), call("late"), "Found it."]
    shop.held.add(late.split('"')[-2])
    visitor = visit().open()
    with visitor.page.expect_navigation(wait_until="commit"):
        visitor.say("Go")
    visitor.page.wait_for_function("() => window.pagehand")
    visitor.js("await pagehand.load()")
    assert len(model.requests) == 1
    shop.held.clear()
    visitor.answered("Found it.")
    assert [tool.name for tool in model.requests[1].tools] == ["late", "ask_user"]


def test_a_closed_launcher_shows_a_waiting_question_on_every_page(shop, visit, model):
    model.replies += [call("rename", to="Store"), "Renamed."]
    shop.held.add("/turns")
    visitor = visit(head=tag('data-button="when-asking"'))
    visitor.js("pagehand.open()")
    visitor.ready().say("Rename it")
    visitor.close.click()
    expect(visitor.launcher).to_be_hidden()
    shop.held.clear()
    expect(visitor.launcher).to_have_text("Waiting for your answer")

    shop.held.add("/wasm-")
    visitor.page.reload()
    expect(visitor.launcher).to_have_text("Waiting for your answer")
    shop.held.clear()
    expect(visitor.card).to_be_attached()
    visitor.open().button("Allow").click()
    visitor.answered("Renamed.")
    visitor.close.click()
    expect(visitor.launcher).to_be_hidden()


def test_a_page_from_the_back_forward_cache_shows_the_window_as_it_was_left(shop, caching_context):
    second = shop.page(heading="Second")
    visitor = shop.open(Tab(caching_context.new_page()), shop.page())
    visitor.js("window.cached = true")
    visitor.page.goto(shop.url + second)
    visitor.open()
    visitor.page.go_back(wait_until="commit")
    visitor.page.wait_for_function(
        "() => window.cached && document.querySelector('pagehand-assistant')?.checkVisibility()"
    )
