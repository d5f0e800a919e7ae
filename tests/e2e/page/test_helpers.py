"""The helpers for a site's own actions, in JavaScript and in Python, and the page actions as Python makes them."""

import pytest

FORM = """<form onsubmit="setTimeout(() => done.hidden = false, 1500); return false">
<label>Company <input id=company value=Acme></label><div class=country><select aria-label=Country><option>Peru<option>Chile</select></div>
<label>Password <input id=word type=password></label><input id=code aria-label=Code disabled><button>Save</button></form><p id=done hidden>Saved</p>"""

IN_JAVASCRIPT = """
const page = await api.createPageHelpers();
runtime.register([{
    name: "save", policy: "confirm",
    preview: ({country}) => [page.change(".country", country)],
    async run({country}, ctx) {
        const filled = await page.fill(".country", country, ctx);
        await page.click(page.find("save", "button"), ctx);
        const shown = await page.waitFor("#done", ctx);
        return [filled, page.value("#company"), (await page.read(shown)).outline];
    },
}]);
"""
IN_PYTHON = """
import js
from pagehand.actions import action
from pagehand.browser import create_page_helpers
from pagehand.browser._ffi.values import python_object_of

page = await create_page_helpers()

@action(policy="confirm", preview=lambda args: [page.change(".country", args["country"])])
async def save(country: str, ctx):
    filled = await page.fill(".country", country, ctx)
    await page.click(page.find("save", "button"), ctx)
    shown = await page.wait_for("#done", ctx)
    return [filled, page.value("#company"), (await page.read(shown))["outline"]]

python_object_of(js.runtime).register([save])
None
"""


@pytest.mark.parametrize("language", ["js", "py"])
def test_an_action_of_the_sites_own_fills_clicks_and_waits(show, language):
    hands = show(FORM)
    hands.tab.js(IN_JAVASCRIPT) if language == "js" else hands.tab.py(IN_PYTHON)
    outcome = hands.call("save", {"country": "Chile"})
    assert outcome.question["preview"] == [{"label": "Country", "before": "Peru", "after": "Chile"}]
    assert outcome.result == [{"label": "Country", "value": "Chile"}, "Acme", "- text: Saved"]
    assert hands.undo()["reason"] == "nothing"  # The form was saved, and putting its field back would undo nothing.
    assert "Chile" in hands.call("save", {"country": "Chili"}).response["message"]


@pytest.mark.parametrize(
    ("use", "error"),
    [
        ("page.fill('#missing', 'x')", 'ActionError: "#missing" is not on this page'),
        ("page.fill('#word', 'x')", "ActionError: That textbox is private"),
        ("page.value('#word')", "ActionError: That textbox is private"),
        ("page.fill('#code', 'x')", 'ActionError: The textbox "Code" is disabled'),
        ("page.find('Town')", 'ActionError: No control is called "Town"'),
        ("page.waitFor('#done', null, 30)", 'ActionError: "#done" did not appear within 30 ms'),
        ("page.fill('#company', {a: 1})", "TypeError: A field's value must be"),
        ("page.click('button', {how: 'right'})", "TypeError: ctx must be"),
        ("page.pressKey('button', 'Return')", "TypeError: key must be one of Enter"),
    ],
)
def test_a_helper_says_what_is_wrong(show, use, error):
    script = f"const page = await api.createPageHelpers(); try {{ await {use} }} catch (e) {{ return `${{e.name}}: ${{e.message}}` }}"
    assert show(FORM).tab.js(script).startswith(error)


def test_the_helpers_press_keys_and_wait_outside_any_action(show):
    script = """const page = await api.createPageHelpers();
        await page.pressKey(page.find("* company:"), "Enter");
        await page.waitFor(() => !done.hidden);
        await page.settled();
        return (await page.read("#done")).outline;"""
    assert show(FORM).tab.js(script) == "- text: Saved"


def test_a_helper_follows_a_selector_to_a_button_that_is_drawn_anew(show):
    script = """const page = await api.createPageHelpers();
        const feedback = {...api.noopFeedback(), click: async () => void (box.innerHTML += "")};
        const own = api.createActionRuntime({feedback});
        own.register([{name: "go", run: (_, ctx) => page.click("button", ctx)}]);
        await own.execute({name: "go"}).finally(own.dispose);
        return log;"""
    assert show("<p id=box><button onclick=log.push(1)>Go</button>").tab.js(script) == [1]


def test_python_makes_the_same_actions(show):
    result = show(
        FORM
    ).tab.py("""
        import re
        from pagehand.actions import create_action_runtime
        from pagehand.browser import create_page_actions

        steps = []
        own = create_action_runtime()
        own.register(await create_page_actions(off=".country", ask=lambda step: steps.append(step.name) or False))
        outline = (await own.execute(name="read_page")).result["outline"]
        ref = re.search(r'"Company" .ref=(e[0-9]+)', outline)[1]
        filled = await own.execute(name="fill_fields", args={"fields": [{"ref": ref, "value": "Zenith"}]})
        [[each["name"] for each in own.list()], "Country" in outline, steps, filled.result["fields"][0]["value"], (await own.undo()).ok]""")
    assert result == [
        ["read_page", "fill_fields", "click", "press_key", "drag", "scroll", "read_table", "point_at", "run_steps"],
        False,
        ["Company"],
        "Zenith",
        True,
    ]


def test_stop_ends_a_step_before_its_events(show):
    hands = show("<button onclick=log.push(1)>Pay</button>")
    response = hands.tab.js(
        """
        const own = api.createActionRuntime({confirm: () => true, feedback: {...api.noopFeedback(), click: () => own.stop()}});
        own.register(await api.createPageActions());
        return own.execute({name: "click", args: arg}).finally(own.dispose);""",
        {"ref": hands.ref("button", "Pay")},
    )
    assert response["reason"] == "stopped"
    assert hands.tab.js("return log") == []


def test_a_step_shows_the_cursor_and_the_ring_which_are_not_read_or_in_the_way(show):
    hands = show("<button id=b>Pay</button>")
    shown = hands.tab.js(
        """
        const own = api.createActionRuntime({confirm: () => true, feedback: api.createDomFeedback({banner: {acting: "Working"}})});
        own.register(await api.createPageActions());
        b.onclick = () => log.push(...[".ring", ".cursor"].map((part) => !document.querySelector("pagehand-overlay").shadowRoot.querySelector(part).hidden));
        return own.execute({name: "click", args: arg}).finally(own.dispose);""",
        {"ref": hands.ref("button", "Pay")},
    )
    assert shown["result"] == {"changes": "Nothing on the page changed."}
    assert hands.tab.js("return log") == [True, True]
