import pytest
from playwright.sync_api import expect

from tests.support.accessibility import violations


@pytest.fixture
def tab(shared_tab):
    shared_tab.js("""
        document.body.innerHTML = '<input id="field"><dialog id="modal"></dialog>';
        window.confirmer = api.createDomConfirm({labels: {decline: "Keep it"}});
        window.runtime = api.createActionRuntime({confirm: confirmer});
        runtime.register([{name: "remove", policy: "confirm", confirmScope: "turn", confirmLabel: "Delete", run: () => "gone",
            confirmPrompt: ({id}) => `Delete ${id}?`, preview: ({id}) => [{label: "Row", before: id, after: null}]}]);
        window.responses = [];
        window.start = (id, options) => void responses.push(runtime.execute({name: "remove", args: {id}}, options));
    """)
    yield shared_tab
    shared_tab.js("runtime.dispose()")
    expect(shared_tab.page.locator("pagehand-confirm")).to_have_count(0)


def outcomes(tab):
    return tab.js("return (await Promise.all(responses)).map((response) => response.reason ?? response.result)")


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_dialog_is_accessible_and_its_text_stays_text(tab, scheme):
    tab.page.emulate_media(color_scheme=scheme)
    tab.js("start('<img src=x>')")
    dialog = tab.page.get_by_role("alertdialog")
    expect(dialog).to_contain_text("Delete <img src=x>?")
    expect(dialog).to_contain_text("rest of this request")
    expect(dialog.locator("[part=preview]")).to_have_text("RowBefore: <img src=x>After: empty")
    assert violations(tab.page, "pagehand-confirm") == []
    assert dialog.locator("img").count() == 0


def test_escape_and_a_stray_enter_decline_and_the_focus_returns(tab):
    tab.page.locator("#field").focus()
    for key in ("Escape", "Enter"):
        tab.js("start(1)")
        expect(tab.page.get_by_role("button", name="Keep it")).to_be_focused()
        tab.page.keyboard.press(key)
        expect(tab.page.locator("#field")).to_be_focused()
    assert outcomes(tab) == ["user", "user"]


def test_one_question_at_a_time_even_above_a_modal(tab):
    tab.js("modal.showModal(); start(1); start(2)")
    expect(tab.page.get_by_role("alertdialog")).to_contain_text("Delete 1?")
    tab.page.get_by_role("button", name="Delete").dblclick(delay=50)
    expect(tab.page.get_by_role("alertdialog")).to_contain_text("Delete 2?")
    tab.page.get_by_role("button", name="Keep it").click()
    assert outcomes(tab) == ["gone", "user"]


def test_stop_takes_down_the_open_question_and_the_queued_ones(tab):
    tab.js("start(1); start(2)")
    expect(tab.page.get_by_role("alertdialog")).to_be_visible()
    tab.js("runtime.stop()")
    assert outcomes(tab) == ["stopped", "stopped"]


@pytest.mark.parametrize("handler", ["confirmer", "async (request) => Boolean(await confirmer(request))"])
def test_an_edit_is_checked_asked_about_audited_and_told_in_the_response(tab, handler):
    tab.js(f"""
        window.audit = [];
        runtime.observe({{onAudit: ({{status, args, editedArgs}}) => audit.push([status, args.sum, editedArgs?.sum ?? null])}});
        runtime.register([{{name: "pay", policy: ({{sum}}) => (sum > 100 ? "confirm" : "auto"), run: ({{sum}}) => sum,
            label: ({{sum}}) => `Pay ${{sum}}`, inputSchema: {{properties: {{sum: {{type: "number", multipleOf: 5}}}}}}}}]);
        responses.push(runtime.execute({{name: "pay", args: {{sum: 500}}}}, {{confirm: {handler}}}));
    """)
    dialog, keyboard = tab.page.get_by_role("alertdialog"), tab.page.keyboard
    expect(dialog.get_by_role("button", name="Keep it")).to_be_focused()
    for key in ("Shift+Tab", "Enter", "Escape", "Enter", "ControlOrMeta+a", "7", "Enter"):
        keyboard.press(key)
    expect(dialog.locator(".problem")).to_have_text("“Sum” must be a multiple of 5")
    assert violations(tab.page, "pagehand-confirm") == []
    keyboard.type("5\n")
    expect(dialog).to_contain_text("Pay 75")
    expect(dialog.get_by_role("button", name="Keep it")).to_be_focused()
    keyboard.press("Tab")
    keyboard.press("Enter")
    [response] = tab.js("return Promise.all(responses)")
    assert (response["result"], response["editedArgs"], "edited" in response["note"]) == (75, {"sum": 75}, True)
    assert tab.js("return audit") == [["edited", 500, 75], ["ok", 75, None]]


def test_host_can_wrap_the_handler(tab):
    tab.js("start(1, {grants: false, confirm: (request) => confirmer({...request, prompt: 'Reworded'})})")
    expect(tab.page.get_by_role("alertdialog")).to_contain_text("Reworded")
    expect(tab.page.get_by_role("alertdialog")).not_to_contain_text("rest of this request")
    tab.page.get_by_role("button", name="Delete").click()
    assert outcomes(tab) == ["gone"]


@pytest.mark.parametrize("name", ["Delete", "Keep it"])
def test_a_double_click_answers_one_question_and_does_not_reach_the_page(tab, name):
    tab.js("""
        window.seen = [];
        field.style.cssText = "position: fixed; inset: 0; width: 100%; height: 100%";
        for (const type of ["mousedown", "click", "dblclick"]) field.addEventListener(type, () => seen.push(type));
        start(1);
    """)
    tab.page.get_by_role("button", name=name).dblclick(delay=50)
    assert (outcomes(tab), tab.js("return seen")) == (["gone" if name == "Delete" else "user"], [])
    tab.page.locator("#field").click()
    assert tab.js("return seen") == ["mousedown", "click"]


@pytest.mark.parametrize("key", ["Enter", "Escape"])
def test_a_held_key_declines_one_question(tab, key):
    tab.js("start(1); start(2)")
    for prompt in ("Delete 1?", "Delete 2?", "Delete 2?"):
        expect(tab.page.get_by_role("alertdialog")).to_contain_text(prompt)
        tab.page.keyboard.down(key)
    tab.page.keyboard.up(key)
    tab.page.get_by_role("button", name="Delete").click()
    assert outcomes(tab) == ["user", "gone"]
