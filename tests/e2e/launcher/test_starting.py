"""When Python starts, what the user can do until then, and what they see when it fails."""

import pytest
from playwright.sync_api import expect

from pagehand.testing import PageDriver, ScriptedModel
from tests.e2e.launcher.site import CRASH, tag


def said(request):
    return [message.content for message in request.messages if message.role == "user"]


def test_an_unopened_page_fetches_and_stores_nothing_until_the_pointer_rests(shop, new_tab):
    shop.file("app.py", "")
    (tab := new_tab()).page.clock.install()
    visitor = shop.open(tab, shop.page(head=tag('data-page-actions data-main="app.py"')))
    expect(visitor.launcher).to_have_text("Assistant")
    tab.page.clock.pause_at(tab.js("return Date.now()") / 1000 + 600)
    visitor.js("const real = fetch; window.fetches = 0; window.fetch = (...values) => (fetches++, real(...values))")
    visitor.launcher.hover()
    tab.page.clock.run_for(200)
    tab.page.mouse.move(5, 5)
    tab.page.clock.run_for(5000)
    assert visitor.js("return fetches") == 0
    tab.page.reload()
    assert shop.assets() == set()
    assert visitor.js("return sessionStorage.length + localStorage.length") == 0

    with tab.page.expect_request("**/wasm-*"):
        visitor.launcher.hover()
        tab.page.clock.run_for(400)
    expect(visitor.window).to_be_hidden()


def test_a_hover_keeps_no_files_until_the_window_opens(shop, new_tab):
    (tab := new_tab()).page.clock.install()
    visitor = shop.open(tab, shop.page())
    visitor.launcher.hover()
    tab.page.wait_for_selector("[part~=header]", state="attached")
    tab.page.clock.run_for(5000)
    assert visitor.js("return caches.keys()") == []
    visitor.launcher.click()
    tab.page.clock.run_for(5000)
    assert visitor.js("return caches.keys()") == ["pagehand-files/1"]


def test_a_message_sent_early_goes_when_python_is_up_and_typing_carries_on(shop, visit, model):
    model.replies += [ScriptedModel.call("read_heading"), "It says Shop."]
    shop.held.add("/wasm-")
    visitor = visit(script=None, body=shop.script("pagehand.register([{name: 'read_heading', run: () => 'Shop'}])"))
    visitor.js("document.addEventListener('keydown', () => (window.shortcut = true))")
    visitor.launcher.click()
    keyboard = visitor.page.keyboard
    keyboard.type("What does <b>it</b> say?\nand hen")
    for _ in "hen":
        keyboard.press("ArrowLeft")
    expect(visitor.window).to_contain_text("What does <b>it</b> say?Your message will be sent in a moment.")
    visitor.page.wait_for_function(
        "(bar) => bar.value > 0.1 && bar.value < 1", arg=visitor.host.get_by_role("progressbar").element_handle()
    )

    shop.held.clear()
    visitor.answered("It says Shop.")
    keyboard.type("t")
    expect(visitor.field).to_have_value("and then")
    assert said(model.requests[0]) == ["What does <b>it</b> say?"]
    assert visitor.js("return window.shortcut") is None
    assert shop.assets() == {
        "loader_script",
        "window_script",
        "pyodide",
        "emscripten",
        "wasm",
        "empty",
        "panel_snapshot",
    }
    visitor.page.reload()
    expect(visitor.ready().field).to_have_value("and then")


def test_an_early_message_comes_back_as_a_draft_if_the_page_is_left(shop, visit, model):
    shop.held.add("/wasm-")
    visitor = visit()
    visitor.launcher.click()
    visitor.page.keyboard.type("Delete this one\nplease")
    visitor.page.wait_for_function("() => JSON.stringify(sessionStorage).includes('please')")
    visitor.page.goto(shop.url + shop.page(heading="Another"))
    expect(visitor.field).to_have_value("Delete this one\nplease")
    expect(visitor.field).to_be_focused()
    shop.held.clear()
    expect(visitor.ready().field).to_have_value("Delete this one\nplease")
    assert model.requests == []


def test_an_early_draft_is_not_shown_to_the_next_user(shop, visit):
    shop.held.add("/wasm-")
    visitor = visit()
    visitor.launcher.click()
    visitor.page.keyboard.type("My salary")
    visitor.page.wait_for_function("() => JSON.stringify(sessionStorage).includes('My salary')")
    visitor.page.route("**/assistant/user", lambda route: route.fulfill(json={"key": "another"}))
    visitor.page.reload()
    visitor.page.wait_for_function("() => !JSON.stringify(sessionStorage).includes('My salary')")
    expect(visitor.field).to_have_value("")


def test_an_early_message_that_the_server_refuses_returns_to_the_field(shop, visit):
    shop.held.add("/wasm-")
    shop.broken.add("/assistant/")
    visitor = visit()
    visitor.launcher.click()
    visitor.page.keyboard.type("Hello\n")
    shop.held.clear()
    expect(visitor.ready().field).to_have_value("Hello")
    assert all("404" in problem for problem in visitor.tab.take_problems())


@pytest.mark.parametrize("asset", ["wasm", "page_script", "window_script"])
def test_a_failed_start_says_so_and_can_be_tried_again(shop, visit, model, asset):
    model.replies.append("Hello to you.")
    shop.held.add(f"/{asset}-")
    shop.broken.add(f"/{asset}-")
    visitor = visit(head=tag("data-page-actions"))
    visitor.launcher.click()
    visitor.page.keyboard.type("Hello\n")
    shop.held.clear()
    expect(visitor.host.get_by_role("alert")).to_have_text("The assistant could not be loaded.")
    assert any(f"/{asset}-" in problem for problem in visitor.tab.take_problems())
    shop.broken.clear()
    visitor.host.get_by_role("button", name="Retry").click()
    visitor.answered("Hello to you.")
    assert {"read_page", "rename"} <= {tool.name for tool in model.requests[0].tools}


def test_a_page_whose_files_a_new_release_removed_suggests_a_reload(shop, visit):
    visitor = visit()
    shop.broken.add("/loader_script-")
    visitor.launcher.click()
    alert = visitor.host.get_by_role("alert")
    expect(alert).to_have_text("The assistant could not be loaded.")
    visitor.page.keyboard.type("Hello\n")
    expect(alert).to_have_text("The assistant could not be loaded. Reloading the page may help.")
    visitor.tab.take_problems()
    shop.broken.clear()
    visitor.page.reload()
    expect(visitor.ready().field).to_have_value("Hello")


def test_after_a_crash_retry_brings_back_the_conversation_the_draft_and_the_actions(visit, model):
    model.replies += ["Hello to you.", ScriptedModel.call("read_heading"), "Done."]
    visitor = visit().open()
    visitor.ask("Hello")
    visitor.answered("Hello to you.")
    visitor.field.fill("Read it")
    visitor.js(CRASH)
    expect(visitor.host.get_by_role("alert")).to_have_text("The assistant stopped working.")
    visitor.tab.take_problems()
    visitor.host.get_by_role("button", name="Retry").click()
    expect(visitor.ready().field).to_have_value("Read it")
    visitor.page.keyboard.press("Enter")
    visitor.answered("Done.")
    assert "Shop" in model.requests[-1].messages[-1].content
    expect(visitor.close).to_be_visible()


@pytest.mark.parametrize("head", [tag(), '<script src="/pagehand/pagehand.js"></script>'], ids=["launcher", "plain"])
def test_actions_register_before_python_and_the_driver_starts_it(shop, visit, head):
    script = """
        pagehand.register([{name: "act", run: () => "older"}], {title: "Orders"});
        pagehand.register([{name: "withdrawn", run() {}}])();
        pagehand.register([{name: "bad name!", run() {}}, {name: "beside_it", run() {}}]);
        window.dispose = pagehand.register([{name: "act", run: () => "newer"}]);
    """
    visitor = visit(head=head, script=script)
    assert (shop.assets(), visitor.tab.take_problems()) == (set(), [])
    driver = PageDriver(visitor.page)
    assert driver.call("act").result == "newer"
    assert ["bad name!" in problem for problem in visitor.tab.take_problems()] == [True]
    visitor.js("dispose(); dispose(); pagehand.register([{name: 'late', run() {}}])")
    assert driver.call("act").result == "older"
    assert [action["name"] for action in driver.manifest()] == ["act", "late"]
    assert driver.page_context()["title"] == "Orders"
    assert visitor.host.count() == (head == tag())


@pytest.mark.parametrize("order", ["site first", "tag first", "from Python"])
def test_the_sites_defaults_apply_whichever_comes_first(shop, visit, order):
    defaults = """getSharedActionRuntime({onAudit: (event) => (window.audited = event.action), confirm: () => true})"""
    visitor = visit(head="" if order == "site first" else tag(), script=None)
    if order == "site first":
        visitor.js(f"(await import('/pagehand/pagehand.mjs')).{defaults}")
        visitor.js(
            "const tag = document.createElement('script'); tag.src = '/pagehand/pagehand.js'; tag.dataset.assistant = '/assistant'; document.head.append(tag)"
        )
    visitor.open().js(
        """pagehand.register([{name: "act", policy: "confirm", run: () => !!document.querySelector("pagehand-overlay")}])"""
    )
    if order == "tag first":
        visitor.js(f"(await pagehand.load()).{defaults}")
    elif order == "from Python":
        visitor.tab.load().py("""
            import js
            from pagehand.browser import get_shared_action_runtime
            get_shared_action_runtime(on_audit=lambda event: setattr(js, "audited", event.action), confirm=lambda _: True);""")
    call = "return [(await (await pagehand.load()).getSharedActionRuntime().execute({name: 'act'})).result, audited]"
    assert visitor.js(call) == [True, "act"]
    visitor.js("(await pagehand.load()).getSharedActionRuntime({confirm: () => false})")
    assert ["options are ignored" in problem for problem in visitor.tab.take_problems()] == [True]
