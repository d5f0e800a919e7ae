"""The facts that the rules and the cards go by, as a real page gives them. `tests/page` tests what is made of them."""

import pytest

from tests.e2e.page.hands import Hands
from tests.page.controls import CASES, SITE, asks, control

# No link is followed and no form is sent, and the log says what would have been.
STAY = """<script>
document.body.onclick = (event) => { log.push("click"); if (event.target.closest("a")) event.preventDefault(); document.body.dataset.n = Math.random(); };
document.body.onsubmit = (event) => { log.push("submit"); event.preventDefault(); };
</script>"""
ORDERS = """<table><tr><td id=first>Ann<td><button onclick="log.push(first.textContent)">Delete</button>
<tr><td>Bob<td><button>Delete</button></table>"""

DESCRIBE_THE_LAST_CONTROL = """
import js
from pagehand.browser import create_page_helpers

helpers = await create_page_helpers()
page, described = helpers._page, []
for html in PAGES:
    js.document.body.innerHTML = html
    ref = (await helpers.read())["outline"].rpartition("[ref=")[2].partition("]")[0]
    facts = page.dom.describe(page.refs.element_of(page.dom, ref))
    described.append(facts._asdict() | {key: getattr(facts, key) and getattr(facts, key)._asdict() for key in ("link", "form")})
described
"""


def has(found, stated):
    if isinstance(stated, dict):
        return found is not None and all(has(found[name], fact) for name, fact in stated.items())
    return set(stated) <= set(found) if isinstance(stated, list) else found == stated


def test_the_markup_of_each_case_of_the_rules_gives_its_facts(show):
    tab = show("").tab
    origin = tab.js("history.replaceState(0, '', '/'); return location.origin")
    described = tab.py(DESCRIBE_THE_LAST_CONTROL.replace("PAGES", repr([case.html for case in CASES])))
    for case, found in zip(CASES, described, strict=True):
        for place in filter(None, (found["link"], found["form"])):
            place["url"] = place["url"].replace(origin, SITE)
        assert has(found, case.facts), (case, found)
        assert asks(case.step, control(**found)) is case.asks, case


def test_a_harmless_click_does_not_ask_and_a_no_sends_nothing(show):
    hands = show(f"<a href=/orders>Orders</a><form><button aria-expanded=false>More</button></form>{STAY}")
    refused = hands.click("button", "More", confirm=False)
    assert (refused.response["reason"], refused.question["undoable"]) == ("user", False)
    assert hands.click("link", "Orders", confirm=False).question is None
    assert hands.tab.js("return log") == ["click"]


def test_a_card_names_the_row_the_dialog_and_another_site(show):
    hands = show(f"""{ORDERS}<a href="https://other.example/a?b=1">Partner</a>
        <div><div><b>Invoice 7</b><button>Void</button></div></div>
        <div role=dialog><h2>Delete Ann?</h2><button>Yes</button></div>""")
    prompts = [
        hands.click(role, name, confirm=False, nth=nth).question["prompt"]
        for role, name, nth in [
            ("button", "Delete", 1),
            ("link", "Partner", 0),
            ("button", "Void", 0),
            ("button", "Yes", 0),
        ]
    ]
    assert prompts == [
        'Click "Delete" in the row "Bob"?',
        'Click "Partner"? This leaves the site for https://other.example/a?b=1',
        'Click "Void" beside "Invoice 7"?',
        'Click "Yes" in the dialog "Delete Ann?"?',
    ]


def test_a_submit_shows_what_differs_from_how_the_page_came(show):
    hands = show(f"""<form aria-label=Supplier><label>Company <input value=Acme></label><label>Town <input value=Lima></label>
        <label>Note <input id=note></label><label>Password <input id=word type=password></label><button>Save</button></form>{STAY}""")
    hands.page.fill("#note", "typed by the user")
    hands.page.fill("#word", "hunter2")
    hands.fill({"Company": "Zenith"})
    question = hands.click("button", "Save").question
    assert question["prompt"].startswith('Click "Save" in the form "Supplier"?')
    assert [list(row.values()) for row in question["preview"]] == [
        ["Company", "Acme", "Zenith"],
        ["Note", "", "typed by the user"],
        ["Password", None, "(private)"],
    ]
    assert hands.tab.js("return log.at(-1)") == "submit"


@pytest.mark.parametrize(
    ("change", "reason", "cause"),
    [
        ("b.disabled = true", "disabled", "is disabled"),
        ("box.ariaDisabled = 'true'", "disabled", "is disabled"),
        ("box.inert = true", "inert", "is inert"),
        ("b.remove()", "gone", "is gone"),
        ("box.dataset.pagehand = 'off'", "gone", "is gone"),
        ("b.hidden = true", "covered", "no longer shown"),
        ("b.style.pointerEvents = 'none'", "covered", "does not take the pointer"),
        ("veil.style = 'position: fixed; inset: 0; margin: 0'", "covered", 'covered by another element ("Wait")'),
        ("modal.showModal()", "covered", 'covered by a dialog ("Cookies")'),
        ("b.textContent = 'Publish'", "stale", "role or name"),
    ],
)
def test_a_control_that_cannot_be_used_is_refused_with_the_cause_and_no_card(show, change, reason, cause):
    hands = show(
        "<div id=box><button id=b onclick=log.push(1)>Draft</button></div><p id=veil>Wait</p><dialog id=modal aria-label=Cookies></dialog>"
    )
    hands.read()
    hands.tab.js(change)
    outcome = hands.click("button", "Draft")
    assert (outcome.response["reason"], outcome.response["ran"], outcome.question) == (reason, False, None)
    assert cause in outcome.response["message"]
    assert hands.tab.js("return log") == []


@pytest.mark.parametrize(
    "html", [ORDERS, "<div><span id=first>Ann</span><button onclick=log.push(1)>Delete</button></div>"]
)
def test_a_row_that_now_holds_another_record_is_stale(show, html):
    hands = show(html)
    hands.read()
    hands.tab.js("first.textContent = 'Cy'")
    assert hands.click("button", "Delete").response["reason"] == "stale"
    assert hands.tab.js("return log") == []
    hands.read()
    assert hands.click("button", "Delete").response["ok"]


@pytest.mark.parametrize(
    ("html", "change"),
    [
        (ORDERS, "first.textContent = 'Cy'; await runtime.execute({name: 'read_page'})"),
        (
            "<form onsubmit='log.push(1); return false'><input id=sum value=5><button>Delete</button></form>",
            "sum.value = 500",
        ),
        ("<a id=a href=//one.example onclick='log.push(1); return false'>Delete</a>", "a.href = '//two.example'"),
    ],
)
def test_a_yes_covers_only_what_the_card_showed(show, html, change):
    hands = show(html)
    response = hands.tab.js(
        f"return runtime.execute({{name: 'click', args: arg}}, {{confirm: async () => {{ {change}; return true; }}}})",
        {"ref": hands.ref(r"\w+", "Delete")},
    )
    assert (response["reason"], response["ran"]) == ("stale", False)
    assert hands.tab.js("return log") == []


def test_a_step_is_judged_again_after_the_cursor_has_moved(show):
    hands = show(f"<form><button id=b type=button aria-expanded=false>More</button></form>{STAY}")
    response = hands.tab.js(
        """
        const feedback = {...api.noopFeedback(), click: async () => void (b.type = "submit")};
        const own = api.createActionRuntime({feedback});
        own.register(await api.createPageActions());
        return own.execute({name: "click", args: arg}).finally(own.dispose);""",
        {"ref": hands.ref("button", "More")},
    )
    assert response["reason"] == "stale"
    assert hands.tab.js("return log") == []


def test_a_click_on_a_tab_never_lands_on_the_button_inside_it(show):
    hands = show(
        "<div role=tab aria-label=Report style='width: fit-content' onclick=log.push(event.target.role)><button>Close</button></div>"
    )
    assert hands.click("tab", "Report").question is None
    assert hands.tab.js("return log") == ["tab"]


def test_a_button_under_a_fixed_header_is_scrolled_clear(show):
    hands = show("""<header style="position: fixed; inset: 0 0 auto; height: 120px; background: red"></header>
        <div style="margin: 1500px 0"><button id=b onclick=log.push(1)>Pay</button></div>""")
    hands.tab.js("b.scrollIntoView()")
    assert hands.click("button", "Pay").response["ok"]
    assert hands.tab.js("return log") == [1]


def test_the_sites_ask_sees_the_step_and_may_answer_late_or_fail(show):
    ask = """{ask(step) {
        log.push([step.action, step.role, step.name, step.asks, step.detail, step.element.localName]);
        if (step.name === "Broken") throw new Error("Oops");
        return {Next: false, Tab: Promise.resolve(true)}[step.name];
    }}"""
    tabs = "".join(f"<button role=tab>{name}</button>" for name in ("Tab", "Broken", "Usual"))
    hands = show(f"<button>Next</button>{tabs}", ask)
    asked = [name for name in ("Next", "Tab", "Broken", "Usual") if hands.click(r"\w+", name, confirm=False).question]
    assert asked == ["Tab", "Broken"]
    assert hands.tab.js("return log[0]") == ["click", "button", "Next", True, "click", "button"]
    [warning] = hands.tab.take_problems()
    assert "Oops" in warning


def test_only_what_is_inside_the_root_is_in_reach(show):
    everywhere = show("<button>Outside</button><main><button>Inside</button><p class=ad>Buy</p></main>")
    outside = everywhere.ref("button", "Outside")
    hands = Hands(everywhere.tab, "{root: 'main', off: ['.ad', '.other']}")
    assert "Inside" in hands.read()
    assert "Outside" not in hands.outline
    assert "Buy" not in hands.outline
    assert hands.call("click", {"ref": outside}).response["reason"] == "gone"


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("{privat: '.a'}", "unknown field 'privat'"),
        ("{private: '..a'}", "not a valid CSS selector"),
        ("{off: ['[a', '.b']}", "not a valid CSS selector"),
        ("{off: 3}", "must be a CSS selector"),
        ("{root: 3}", "root must be"),
        ("{ask: false}", "ask must be a function"),
    ],
)
def test_a_bad_option_is_refused(shared_tab, options, message):
    assert message in shared_tab.js(f"return api.createPageActions({options}).catch((error) => error.message)")


def test_our_own_question_is_invisible_and_out_of_reach(show):
    hands = show("<button>Pay</button>")
    outlines = hands.tab.js(
        """
        const stop = new AbortController();
        const asking = runtime.execute({name: "click", args: arg}, {confirm: api.createDomConfirm(), signal: stop.signal});
        while (!document.querySelector("pagehand-confirm")) await new Promise((resolve) => setTimeout(resolve, 5));
        const reads = [await runtime.execute({name: "read_page"}), await runtime.execute({name: "read_page", args: {find: "Allow"}})];
        stop.abort();
        await asking;
        return reads.map((read) => read.result.outline);""",
        {"ref": hands.ref("button", "Pay")},
    )
    assert outlines == [hands.outline, ""]


def test_an_item_of_a_menu_belongs_to_the_row_that_opened_it(show):
    hands = show("""<table><tr><td>Ann<td><button aria-haspopup=menu onclick="list.hidden = false">More</button>
        <tr><td id=who>Bob<td><button aria-haspopup=menu onclick="list.hidden = false">More</button></table>
        <div id=list role=menu hidden><button role=menuitem>Remove</button></div>""")
    hands.outline = hands.click("button", "More", nth=1).result["changes"]
    assert (
        hands.click("menuitem", "Remove", confirm=False)
        .question["prompt"]
        .startswith('Click "Remove" in the row "Bob"?')
    )
    hands.tab.js("who.textContent = 'Cy'")
    assert hands.click("menuitem", "Remove").response["reason"] == "stale"
