"""A step on its way through the gate, and what its result says."""

import pytest

from pagehand.actions import Change, noop_feedback
from pagehand.page.facts import ChangedField, Happening, Obstacle
from tests.page.controls import SITE, field, submit, to
from tests.page.still_page import StillPage, box, part, row, text
from tests.support.virtual_time import in_virtual_time


async def read(*facts, **options):
    """A page whose first control has the ref e1."""
    page = StillPage(*facts or [part("button", "Pay")], **options)
    await page.outline()
    return page


@in_virtual_time
async def test_a_confirmed_click_looks_before_the_card_after_it_and_just_before_its_events():
    page = await read()
    page.details["Pay"] = submit("post")
    page.labels = {-1: "Sum", -2: "Password"}
    page.changed = [ChangedField(-1, before="1", after="2"), ChangedField(-2, is_secret=True)]
    assert (await page.call("click", ref="e1")).result == {"changes": "Nothing on the page changed."}
    [question] = page.questions
    assert question.prompt == 'Click "Pay"? This submits the form.'
    assert question.undoable is False
    assert question.preview == [Change("Sum", "1", "2"), Change("Password", None, "(private)")]
    assert (question.undoable, page.sent, page.looks) == (False, ["click"], 4)  # One is kept in case of a reload.


@in_virtual_time
async def test_a_no_sends_nothing_and_a_harmless_step_needs_no_yes():
    page = await read()
    page.answer = lambda: False
    assert (await page.call("click", ref="e1")).reason == "user"
    assert (await page.call("press_key", ref="e1", key="Space")).reason == "user"
    assert (await page.call("press_key", ref="e1", key="Escape")).ok
    assert (len(page.questions), page.sent) == (2, ["Escape"])


@pytest.mark.parametrize(
    ("facts", "reason", "cause"),
    [
        ({"is_disabled": True}, "disabled", 'The button "Pay" is disabled'),
        ({"is_inert": True}, "inert", "is inert"),
        ({"is_secret": True}, "private", "That button is private"),
        ({"is_in_scope": False}, "off", "out of your reach"),
        ({"role": "tab"}, "stale", "The role or name of e1"),
        ({"row": "Cy"}, "stale", "The row of e1"),
    ],
)
@in_virtual_time
async def test_a_control_that_cannot_be_used_is_refused_with_the_cause_and_no_card(facts, reason, cause):
    page = await read()
    page.details["Pay"] = facts
    response = await page.call("click", ref="e1")
    assert (response.reason, response.ran, page.questions, page.sent) == (reason, False, [], [])
    assert cause in response.message


CHANGES = [
    lambda page: page.changed.append(ChangedField(-1, before="5", after="500")),
    lambda page: page.details.update(Pay=submit("post")),
    lambda page: page.details.update(Pay={"dialog": "Another order"}),
    lambda page: page.details.update(Pay={"link": to("/orders/2")["link"] | {"is_download": True}}),
    lambda page: setattr(page, "cover", Obstacle("element", "Wait")),
]


@pytest.mark.parametrize("change", CHANGES)
@pytest.mark.parametrize("moment", ["under the card", "under the cursor"])
@in_virtual_time
async def test_a_yes_covers_only_what_the_card_showed(change, moment):
    class Cursor(type(noop_feedback())):
        def relay(self, method, *arguments):
            if method == "click" and moment == "under the cursor":
                change(page)

    page = await read(feedback=Cursor())
    if moment == "under the card":
        page.answer = lambda: change(page) or True
    assert (await page.call("click", ref="e1")).reason == ("covered" if page.cover else "stale")
    assert page.sent == []


@in_virtual_time
async def test_a_name_that_was_cut_inside_a_character_is_not_taken_for_a_change():
    page = await read(part("button", "Pay \ud83d"))
    assert (await page.call("click", ref="e1")).ok


@in_virtual_time
async def test_the_sites_ask_loosens_and_tightens_but_not_past_a_mark(caplog):
    answers = {"Next": False, "Marked": False, "Tab": True, "Odd": "no", "Usual": None}
    tabs = [part("tab", name) for name in ("Tab", "Odd", "Broken", "Usual")]
    page = await read(part("button", "Next"), part("button", "Marked"), *tabs, ask=lambda step: answers[step.name])
    page.details["Marked"], page.answer = {"is_marked_ask": True}, lambda: False
    for ref in range(1, 7):
        await page.call("click", ref=f"e{ref}")
    assert [question.prompt.split('"')[1] for question in page.questions] == ["Marked", "Tab", "Odd", "Broken"]
    assert "ask() failed" in caplog.text


@in_virtual_time
async def test_a_step_that_never_ran_is_named_without_a_look_at_the_page():
    page = await read(part("textbox", "Town", value=""))
    calls = [
        ("click", {"ref": "e1", "how": "right"}),
        ("press_key", {"ref": "e9", "key": "Enter"}),
        ("fill_fields", {"fields": [{"ref": "e1", "value": "Oslo"}]}),
        ("fill_fields", {"fields": [{"ref": "e8", "value": 1}, {"ref": "e9", "value": 2}]}),
        ("read_page", {}),
    ]
    labels = [page.runtime.label(name=name, args=args) for name, args in calls]
    assert labels == ['Right-click "Town"', "Press Enter", 'Fill in "Town"', "Fill in 2 fields", "Read the page"]
    assert page.looks == 0


@in_virtual_time
async def test_a_fill_is_refused_before_any_card_or_is_stale_after_it():
    page = await read(town := part("textbox", "Town", value="Lima"), part("button", "Save"))
    page.details["Town"] = field()

    def fill(*refs):
        return page.call("fill_fields", fields=[{"ref": ref, "value": "Oslo"} for ref in refs])

    assert (await fill("e2")).reason == "not_a_field"
    assert "listed twice" in (await fill("e1", "e1")).message
    page.cover = Obstacle("dialog", "Cookies")
    assert 'covered by a dialog ("Cookies")' in (await fill("e1")).message
    assert page.questions == []
    page.cover, page.answer = None, lambda: town.update(value="Lim") or True
    assert (await fill("e1")).reason == "stale"
    assert page.questions[0].preview == [Change("Town", "Lima", "Oslo")]


@in_virtual_time
async def test_a_result_has_what_is_new_or_has_moved_and_the_first_of_what_went():
    people = box("list", *(box("listitem", text(name)) for name in ("Bob", "Ann")))
    page = await read(part("button", "Sort"), people, *(row([f"Tip {n}"], text("x")) for n in range(8)))
    page.then = people["children"].reverse
    assert (await page.call("click", ref="e1")).result == {"changes": "- listitem: Ann\n- listitem: Bob"}
    page.then = lambda: page.facts.__delitem__(slice(2, None))
    result = (await page.call("click", ref="e1")).result
    assert result["changes"] == "Nothing new appeared."
    assert result["gone"].splitlines()[-2:] == ["- row: Tip 5", "- … 2 more"]


@pytest.mark.parametrize(("path", "key"), [("/orders", "outline"), ("/#/orders", "outline"), ("/?page=2", "changes")])
@in_virtual_time
async def test_another_view_gives_its_whole_outline(path, key):
    page = await read()
    page.then = lambda: setattr(page, "url", SITE + path)
    assert (await page.call("click", ref="e1")).result.keys() - {"title"} == {"url", key}


@pytest.mark.parametrize(
    ("happening", "note"),
    [
        (Happening("alert", "Saved {x}", went_ahead=True), 'The browser told the user "Saved {x}".'),
        (Happening("prompt", "Name?", went_ahead=False), 'The browser asked the user "Name?", and they cancelled.'),
        (Happening("invalid"), "The browser found a field invalid"),
        (Happening("tab"), "The form was sent to a new tab"),
        (Happening("left"), "Another page loaded"),
        (Happening("submit"), "neither an error nor a confirmation"),
    ],
)
@in_virtual_time
async def test_what_left_no_trace_is_in_the_notes_once(happening, note):
    page = await read()
    page.happenings = [happening, happening]
    [said] = (await page.call("click", ref="e1")).result["notes"]
    assert note in said


@in_virtual_time
async def test_a_page_that_stays_busy_is_given_up_on_and_said():
    page = await read()
    page.is_busy = True
    assert "still waiting" in (await page.call("click", ref="e1")).result["notes"][0]
