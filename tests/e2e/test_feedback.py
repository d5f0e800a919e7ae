import pytest
from playwright.sync_api import expect

RUNTIME = """
    window.words = {acting: "Working", done: "Done", cancel: "Stop"};
    window.feedback = api.createDomFeedback({accent: () => window.accent ?? "1,2,3", banner: () => words});
    window.runtime = api.createActionRuntime({feedback, controlledRegion: () => document.body, feedbackHoldMs: arg ?? 1e6,
        titleStatus: {acting: "[AI]", awaitingUser: "[You]"}, confirm: () => new Promise((r) => (window.answer = r))});
    window.finish = [];
    const run = (_, ctx) => new Promise((resolve, reject) => {
        window.ctx = ctx;
        finish.push(resolve);
        ctx.signal.onabort = reject;
    });
    runtime.register([{name: "slow", run}, {name: "gated", policy: "confirm", run}]);
    window.start = (name = "slow") => void (window.response = runtime.execute({name}));
"""
SCROLLER = (
    '<div id="list" style="height:200px;overflow:auto;margin:50px"><div style="position:sticky;top:0;height:60px;background:#eee"></div>'
    + "".join(f'<div id="r{n}" style="height:30px">Row {n}</div>' for n in range(60))
    + "</div>"
)


@pytest.fixture
def stage(shared_tab):
    """Sets the page's body, and makes a runtime that draws."""

    def prepare(body="", hold=None):
        shared_tab.js("document.body.innerHTML = arg", body)
        shared_tab.js(RUNTIME, hold)
        return shared_tab

    yield prepare
    shared_tab.js(
        "runtime.dispose(); document.body.innerHTML = document.body.style.cssText = ''; document.title = 'Console'"
    )
    shared_tab.js("document.documentElement.style.cssText = ''; document.body.inert = false; scrollTo(0, 0)")
    assert shared_tab.page.locator("pagehand-overlay").count() == 0


def part(tab, name):
    return tab.page.locator(f"[part={name}]")


def frames(tab):
    tab.js("for (let n = 0; n < 2; n++) await new Promise(requestAnimationFrame)")


def assert_ringed(tab, locator):
    frames(tab)
    assert part(tab, "ring").bounding_box() == pytest.approx(locator.bounding_box(), abs=1.5)


def test_cursor_lands_on_its_target_and_a_press_is_only_drawn(stage):
    tab = stage('<button style="margin:200px" onclick="window.clicked = true">Go</button>')
    tab.js("start(); await ctx.feedback.click('button'); ctx.feedback.highlight('button')")
    target, cursor = tab.page.get_by_text("Go").bounding_box(), part(tab, "cursor").bounding_box()
    assert (cursor["x"], cursor["y"]) == pytest.approx(
        (target["x"] + target["width"] / 2, target["y"] + target["height"] / 2), abs=2
    )
    assert tab.js("return [window.clicked ?? false, document.querySelector('button').style.length]") == [False, 4]
    expect(part(tab, "ring")).to_have_css("outline-color", "rgb(1, 2, 3)")
    tab.page.get_by_text("Go").click()
    assert tab.js("return window.clicked") is True


def test_missing_targets_are_skipped(stage):
    tab = stage()
    assert (
        tab.js("""
        start();
        for (const target of ["#nothing", "#not a [selector", null, undefined, () => null, document.createElement("p"), 7]) {
            for (const method of ["reveal", "moveCursor", "click", "highlight"]) await ctx.feedback[method](target);
        }
        finish[0]();
        return (await response).status;""")
        == "ok"
    )
    expect(part(tab, "ring")).to_be_hidden()


def test_empty_form_is_a_target(stage):
    tab = stage('<form style="height:40px"></form>')
    tab.js("feedback.highlight(document.querySelector('form'))")
    assert_ringed(tab, tab.page.locator("form"))


def test_ring_follows_a_row_clips_to_its_scroller_and_vanishes_with_it(stage):
    tab = stage(SCROLLER)
    row, top = tab.page.locator("#r30"), tab.page.locator("#list").bounding_box()["y"]
    tab.js("await feedback.reveal('#r30'); feedback.highlight('#r30')")
    assert row.bounding_box()["y"] == top + 170  # Scrolled no further than needed.
    assert_ringed(tab, row)

    tab.js("list.scrollTop += 125")
    frames(tab)
    assert part(tab, "ring").bounding_box() == pytest.approx(row.bounding_box() | {"y": top + 60, "height": 15}, abs=1)

    tab.js("list.scrollTop += 500")
    expect(part(tab, "ring")).to_be_hidden()
    tab.js("await feedback.reveal('#r30')")
    assert row.bounding_box()["y"] == top + 60  # Just clear of the sticky header.
    assert_ringed(tab, row)

    tab.js("r30.remove()")
    expect(part(tab, "ring")).to_be_hidden()


@pytest.mark.parametrize(
    "change",
    [
        "document.body.style.zoom = 1.25",
        "document.documentElement.style.zoom = 1.5",
        "document.body.style.transform = 'scale(.8)'",
        "document.querySelector('input').style.width = '400px'",
    ],
)
def test_ring_follows_zoom_transforms_and_resizing(stage, change):
    tab = stage('<input style="margin:120px">')
    tab.js(f"feedback.highlight('input'); {change}")
    assert_ringed(tab, tab.page.locator("input"))


def test_ring_escapes_an_overflow_that_its_target_escapes(stage):
    tab = stage('<div style="overflow:hidden;height:5px"><input style="position:fixed;top:200px"></div>')
    tab.js("feedback.highlight('input')")
    assert_ringed(tab, tab.page.locator("input"))


def test_ring_reaches_into_shadow_roots_and_frames(stage):
    tab = stage(
        '<p id="shell"></p><iframe style="position:absolute;left:120px;top:80px;padding:7px" srcdoc="<button>In frame</button>"></iframe>'
    )
    tab.js(
        "shell.attachShadow({mode: 'open'}).innerHTML = '<button>In shadow</button>'; feedback.highlight(() => shell.shadowRoot.firstChild)"
    )
    assert_ringed(tab, tab.page.get_by_text("In shadow"))
    framed = tab.page.frame_locator("iframe").get_by_text("In frame")
    framed.wait_for()
    tab.js("feedback.highlight(frames[0].document.querySelector('button'))")
    assert_ringed(tab, framed)
    tab.js("document.querySelector('iframe').remove()")
    expect(part(tab, "ring")).to_be_hidden()


def test_banner_and_title_stay_until_the_last_call_settles(stage):
    tab = stage()
    tab.js("start(); window.first = response; start(); finish[0](); await first")
    expect(tab.page.get_by_role("status")).to_have_text("WorkingStop")
    assert tab.page.title() == "[AI] Console"
    tab.js("words.done = 'Fertig'; finish[1](); await response")
    assert (tab.page.title(), part(tab, "frame").get_attribute("data-state")) == ("Console", "done")
    expect(part(tab, "banner")).to_have_text("Fertig", use_inner_text=True)


def test_visuals_come_down_after_the_hold_and_a_settled_call_cannot_draw(stage):
    tab = stage("<input>", hold=10)
    tab.js("start(); finish[0](); await response")
    expect(tab.page.locator("pagehand-overlay")).to_have_count(0)
    tab.js("ctx.feedback.highlight('input')")
    assert tab.page.locator("pagehand-overlay").count() == 0


def test_done_does_not_stay_up_beside_the_next_question(stage):
    tab = stage()
    tab.js("start(); finish[0](); await response")
    expect(part(tab, "banner")).to_have_text("Done", use_inner_text=True)
    tab.js("start('gated')")
    expect(tab.page.locator("pagehand-overlay")).to_have_count(0)


def test_there_is_no_banner_without_words(stage):
    tab = stage()
    tab.js("words = undefined; start()")
    expect(part(tab, "frame")).to_be_visible()
    expect(part(tab, "banner")).to_be_hidden()


def test_stop_works_by_keyboard_when_the_body_is_inert(stage):
    tab = stage()
    tab.js("document.body.inert = true; start()")
    for _ in range(2):  # The first Tab may only bring the focus back from the browser's own controls.
        if not part(tab, "stop").evaluate("(stop) => stop.matches(':focus')"):
            tab.page.keyboard.press("Tab")
    tab.page.keyboard.press("Enter")
    assert tab.js("return (await response).reason") == "stopped"


def test_stop_can_be_clicked_above_the_topmost_modal(stage):
    tab = stage(
        '<dialog id="upper" style="zoom:1.2;transform:scale(.9)" onclick="window.leaked = true"><input></dialog><dialog id="lower"></dialog>'
    )
    tab.js(
        "start(); lower.showModal(); await new Promise(requestAnimationFrame); upper.showModal(); feedback.highlight('input')"
    )
    assert_ringed(tab, tab.page.locator("input"))
    part(tab, "stop").click()
    assert tab.js("return [(await response).reason, window.leaked ?? false, upper.open]") == ["stopped", False, True]

    tab.js("start(); upper.remove(); lower.close()")
    part(tab, "stop").click()
    assert tab.js(
        "return [(await response).reason, document.querySelector('pagehand-overlay').parentNode.localName]"
    ) == ["stopped", "html"]


def test_reduced_motion_waits_for_no_animation(stage):
    tab = stage("<input>")
    tab.page.emulate_media(reduced_motion="reduce")
    winner = tab.js(
        "return Promise.race([feedback.click('input').then(() => 'click'), new Promise((r) => setTimeout(r, 0, 'timer'))])"
    )
    tab.page.emulate_media(reduced_motion="no-preference")
    assert winner == "click"


def test_waiting_for_the_user_outranks_acting(stage):
    tab = stage()
    assert tab.js("""
        start(); start("gated");
        const titles = [document.title];
        answer(false); await response;
        return [...titles, document.title];""") == ["[You] Console", "[AI] Console"]


@pytest.mark.parametrize(("change", "expected"), [("'Inbox'", "Inbox"), ("'(1) ' + document.title", "(1) Console")])
def test_title_that_the_page_sets_meanwhile_stays(stage, change, expected):
    assert (
        stage().js(f"start(); document.title = {change}; finish[0](); await response; return document.title")
        == expected
    )


def test_hosts_own_feedback_gets_plain_values(scene):
    assert scene("""
        const seen = [];
        const names = ["reveal", "moveCursor", "click", "highlight", "setControlledRegion", "clear"];
        const feedback = Object.fromEntries(names.map((name) => [name, (...values) => void seen.push([name, ...values])]));
        const other = api.createActionRuntime({feedback, controlledRegion: "main", feedbackHoldMs: 0});
        other.register([action({async run(_, ctx) { await ctx.feedback.moveCursor("#a"); await aborted(ctx.signal); }})]);
        const response = other.execute({name: "act"});
        await tick();
        seen[0].pop()();
        const reason = (await response).reason;
        await until(() => seen.length === 4);
        return [reason, seen.map((call) => call.filter(Boolean).join())];
    """) == ["stopped", ["setControlledRegion,main,acting", "moveCursor,#a", "setControlledRegion,main,done", "clear"]]


def test_noop_feedback_draws_nothing(scene):
    assert scene("""
        const other = api.createActionRuntime({feedback: api.noopFeedback(), controlledRegion: "body"});
        other.register([action({run: (_, ctx) => ctx.feedback.click("body").then(() => document.querySelector("pagehand-overlay"))})]);
        return other.execute({name: "act"});""") == {"ok": True, "status": "ok", "action": "act", "result": None}


@pytest.mark.parametrize(
    ("ending", "expected"),
    [
        ("finish[0](NaN); finish[1]()", "Did not finish"),
        ("words.stopped = 'Angehalten'; runtime.stop()", "Angehalten"),
    ],
)
def test_the_banner_says_how_the_calls_ended(stage, ending, expected):
    tab = stage()
    tab.js(f"start(); start(); {ending}; await response")
    expect(part(tab, "banner")).to_have_text(expected, use_inner_text=True)
    tab.js("start(); finish[2](); await response")
    expect(part(tab, "banner")).to_have_text("Done", use_inner_text=True)


def test_the_users_escape_stops_from_anywhere_and_is_then_the_pages_again(stage):
    tab = stage("<dialog id=modal><input></dialog>")
    tab.js("modal.showModal(); start(); modal.dispatchEvent(new KeyboardEvent('keydown', {key: 'Escape'}))")
    assert tab.js("return ctx.signal.aborted") is False
    tab.page.keyboard.press("Escape")
    assert tab.js("return [(await response).reason, modal.open]") == ["stopped", True]
    tab.page.keyboard.press("Escape")
    expect(tab.page.locator("#modal")).to_be_hidden()


@pytest.mark.parametrize("key", ["Enter", "Escape"])
def test_the_focus_returns_from_stop_even_into_a_shadow_root(stage, key):
    tab = stage("<p id=shell></p>")
    tab.js("shell.attachShadow({mode: 'open'}).innerHTML = '<input>'; shell.shadowRoot.firstChild.focus(); start()")
    part(tab, "stop").press(key)
    assert tab.js("return (await response).reason") == "stopped"
    expect(tab.page.locator("input")).to_be_focused()
