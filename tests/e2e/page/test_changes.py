"""What a step sends to the page, how long it waits, and what it says has changed."""

import pytest

from tests.e2e.page.hands import ref_in, without_refs

NOTHING = "Nothing on the page changed."


def test_a_result_has_the_new_and_altered_lines_in_their_place_and_what_went(show):
    hands = show("""<h1>Orders</h1><p id=tip>A tip</p><table><tr><th>Who<th>State<tr><td>Ann<td>paid<tr><td>Bob<td id=s>late
        <td><button onclick="s.textContent = 'cancelled'; tip.remove(); again.hidden = false">Cancel</button></table>
        <button id=again hidden>Reorder</button>""")
    result = hands.click("button", "Cancel").result
    assert without_refs(result["changes"]).splitlines() == [
        "- table [ref]",
        "  - row: Who | State",
        "  - row [ref]: Bob | cancelled",
        '    - button "Cancel" [ref]',
        '- button "Reorder" [ref]',
    ]
    assert result["gone"] == "- text: A tip"
    assert hands.call("click", {"ref": ref_in(result["changes"], "button", "Reorder")}).result == {"changes": NOTHING}


def test_a_control_whose_record_the_step_changed_is_shown_again_and_stays_usable(show):
    hands = show("<div><span id=n>0</span><button onclick='n.textContent++'>More</button></div>")
    assert '"More"' in hands.click("button", "More").result["changes"]
    assert hands.click("button", "More").response["ok"]
    assert hands.tab.js("return n.textContent") == "2"


@pytest.mark.parametrize(
    "work",
    [
        "setTimeout(() => setTimeout(done, 400), 400)",
        "fetch('/slow').then(done)",
        "{ const r = new XMLHttpRequest(); r.open('GET', '/slow'); r.onload = done; r.send(); }",
    ],
)
def test_a_step_waits_for_the_timers_and_requests_that_it_set_off(show, work):
    hands = show(
        f"""<p id=out></p><button onclick="const done = () => out.textContent = 'Saved'; out.textContent = 'Saving'; {work}">Save</button>""",
        real_time="slow" in work,
    )
    hands.page.route("**/slow", lambda route: (hands.page.wait_for_timeout(400), route.fulfill(body="")))
    functions = "[fetch, setTimeout, confirm, open, XMLHttpRequest.prototype.send]"
    hands.tab.js(f"window.before = {functions}")
    assert hands.click("button", "Save").result["changes"].count("Saved") == 1
    assert hands.tab.js(f"return {functions}.every((now, n) => now === before[n])")


def test_a_page_that_never_rests_is_read_all_the_same(show):
    hands = show("""<p id=ticks></p><hr><button role=tab onclick="(window.tick = () => {
        ticks.dataset.n = log.push(1); window.ticker = setTimeout(tick, 20) })()">Go</button>""")
    click = "return runtime.execute({name: 'click', args: arg}).finally(() => clearTimeout(ticker))"
    assert hands.tab.js(click, {"ref": hands.ref("tab", "Go")})["result"] == {"changes": NOTHING}
    assert hands.tab.js("return log.length") > 50


def test_what_a_toast_said_is_in_the_next_result_even_once_it_is_gone(show):
    hands = show("""<button>Save</button><script>document.querySelector("button").onclick = () => {
        const toast = Object.assign(document.createElement("div"), {role: "status", textContent: "Refused: over the limit"});
        setTimeout(() => document.body.append(toast), 600);
        setTimeout(() => (toast.remove(), log.push("gone")), 1600);
    }</script>""")
    first = hands.click("button", "Save").result
    hands.page.wait_for_function("log.length")
    second, third = hands.call("read_page").result, hands.call("read_page").result
    assert first.get("said", []) + second.get("said", []) == ["Refused: over the limit"]
    assert "said" not in third


def test_a_message_between_steps_is_kept_and_one_that_was_always_there_is_not_repeated(show):
    hands = show("<p role=status>Ready</p><p id=warning role=alert hidden>Offline</p>")
    hands.read()
    hands.tab.js("warning.hidden = false; document.body.className = 'dim'")
    hands.tab.js("warning.hidden = true")
    assert hands.call("read_page").result["said"] == ["Offline"]


@pytest.mark.parametrize(("agrees", "answer"), [(True, "OK"), (False, "Cancel")])
def test_the_user_answers_the_browsers_own_question(show, agrees, answer):
    hands = show("<button onclick=\"log.push(confirm('Really delete?'))\">Delete</button>")
    hands.page.once("dialog", lambda dialog: dialog.accept() if agrees else dialog.dismiss())
    notes = hands.click("button", "Delete").result["notes"]
    assert notes == [f'The browser asked the user "Really delete?", and they chose {answer}.']
    assert hands.tab.js("return log") == [agrees]


def test_what_the_user_types_into_a_prompt_stays_in_the_page(show):
    hands = show("<button onclick=\"prompt('Your password')\">Unlock</button>")
    hands.page.once("dialog", lambda dialog: dialog.accept("hunter2"))
    assert hands.click("button", "Unlock").result["notes"] == [
        'The browser asked the user "Your password", and they answered.'
    ]


def test_the_browsers_refusal_to_submit_is_reported(show):
    hands = show("<form><label>Company <input required></label><button>Save</button></form>")
    [note] = hands.click("button", "Save").result["notes"]
    assert note.startswith('The browser found the field "Company" invalid')


def test_a_submit_that_changes_nothing_says_so_or_shows_what_is_still_invalid(show):
    hands = show("""<form onsubmit="return false"><input id=sum aria-label=Sum aria-invalid=true aria-describedby=why>
        <p id=why>Too high</p><button>Save</button></form>""")
    assert "old value too" in hands.fill({"Sum": "5"}).result["fields"][0]["message"]
    assert '"Sum" [invalid]' in hands.click("button", "Save").result["changes"]
    hands.tab.js("sum.ariaInvalid = null")
    assert "neither an error nor a confirmation" in hands.click("button", "Save").result["notes"][0]


def test_a_menu_that_opens_on_mouseenter_is_opened_by_hover_with_no_question(show):
    hands = show("""<div id=top1><span style="cursor: pointer">Reports</span><a id=sub hidden href=/sales>Sales</a></div>
        <style>#css:hover + a { display: block !important }</style><button id=css>Other</button><a href=/x style="display: none">Never</a>
        <script>top1.addEventListener("mouseenter", () => sub.hidden = false); top1.addEventListener("mouseleave", () => sub.hidden = true)</script>""")
    opened = hands.click("generic", "Reports", how="hover")
    assert opened.question is None
    assert '- link "Sales"' in opened.result["changes"]
    left = hands.click("button", "Other", how="hover").result
    assert left["gone"] == '- link "Sales"'
    assert hands.click("button", "Other", how="hover").result == {"changes": NOTHING}


@pytest.mark.parametrize(
    ("how", "real"), [("click", {}), ("double", {"click_count": 2}), ("right", {"button": "right"})]
)
def test_a_click_sends_the_events_of_a_real_one(show, how, real):
    hands = show("""<button id=b><b>Go</b></button><script>
        for (const type of ["pointerdown", "mousedown", "focus", "pointerup", "mouseup", "click", "dblclick", "contextmenu"])
          b.addEventListener(type, (e) => b.dataset.n = log.push([type, e.target.localName, e.button, type.includes("mouse") && e.detail]))</script>""")
    hands.click("button", "Go", how=how)
    ours = hands.tab.js("b.blur(); return log.splice(0)")
    hands.page.click("#b", **real)
    assert ours == hands.tab.js("return log")


def test_keys_do_what_the_browser_would(show):
    hands = show("""<form onsubmit="log.push('submit ' + event.submitter.id); return false"><input aria-label=Name>
        <input type=checkbox aria-label=Paid><button id=save>Save</button></form>
        <button onclick="box.showModal()">Open</button><dialog id=box aria-label=Help><button>Fine</button></dialog>""")
    hands.press("textbox", "Name", "Enter")
    assert hands.tab.js("return log") == ["submit save"]
    assert "[checked]" in hands.press("checkbox", "Paid", "Space").result["changes"]
    hands.press("checkbox", "Paid", "Shift+Tab")
    assert hands.tab.js("return document.activeElement.ariaLabel") == "Name"
    hands.outline = hands.press("button", "Open", "Enter").result["changes"]
    assert hands.press("dialog", "Help", "Escape").result["gone"] == '- dialog "Help" [modal]'


@pytest.mark.parametrize(
    ("start", "key"), [("A", "Tab"), ("First", "Tab"), ("B", "Tab"), ("B", "Shift+Tab"), ("No stop", "Tab"), ("No stop", "Shift+Tab")]
)  # fmt: skip
def test_tab_goes_where_the_browsers_own_does(show, start, key):
    hands = show("""<button aria-label=A></button><input type=radio name=r aria-label=Off><input type=radio name=r aria-label=On checked>
        <button disabled>x</button><div inert><button>x</button></div><button aria-label=B></button>
        <button aria-label="No stop" tabindex=-1></button><details><summary aria-label=C>c</summary><button>x</button></details>
        <button aria-label=First tabindex=1></button>""")
    hands.press("button", start, key)
    ours = hands.tab.js("return document.activeElement.ariaLabel")
    hands.page.get_by_label(start, exact=True).press(key)
    assert ours == hands.tab.js("return document.activeElement.ariaLabel")


def test_scrolling_shows_more_of_a_virtual_list_and_says_when_it_ends(show):
    hands = show(
        """<div id=list aria-label=People role=group style="height: 100px; overflow: auto"><div id=inner style="height: 2000px; position: relative"></div></div>
        <script>(list.onscroll = () => inner.innerHTML = `<p style="position: absolute; margin: 0; top: ${list.scrollTop}px">From ${list.scrollTop}</p>`)()</script>""",
        real_time=True,
    )
    ref = hands.ref("group", "People")
    outcome = hands.call("scroll", {"ref": ref, "to": "down"})
    assert outcome.question is None
    assert "From 85" in outcome.result["changes"]
    assert "From 1900" in hands.call("scroll", {"to": "bottom"}).result["changes"]
    hands.tab.js("clock.jumps = true")
    assert "nothing further" in hands.call("scroll", {"ref": ref, "to": "right"}).result["notes"][0]
    assert "nothing further" in hands.call("scroll", {"ref": ref, "to": "down"}).result["notes"][0]


def test_a_client_side_route_gives_the_new_views_outline(show):
    hands = show(
        """<nav><a href=/orders onclick="history.pushState(0, '', this.href); view.textContent = 'All orders'; return false">Orders</a></nav><p id=view>Home</p>"""
    )
    result = hands.click("link", "Orders").result
    assert result["url"].endswith("/orders")
    assert without_refs(result["outline"]) == '- navigation\n  - link "Orders" [ref]\n- text: All orders'


def test_a_form_that_closes_is_said_to_have_been_submitted_and_a_check_is_no_refusal(show):
    hands = show("""<form id=entry><label>Name <input></label><label>Town <input required></label><button>Save</button></form>
        <script>entry.oninput = () => entry.checkValidity();
        entry.onsubmit = (event) => { event.preventDefault(); entry.remove() }</script>""")
    assert "notes" not in hands.fill({"Name": "Acme"}).result
    assert "does not submit its form" in hands.click("button", "Save").result["notes"][0]
    hands.fill({"Town": "Oslo"})
    assert "was submitted" in hands.click("button", "Save").result["notes"][0]
