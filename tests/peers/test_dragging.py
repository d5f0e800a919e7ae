"""`drag` in SortableJS, dnd-kit and Wagtail, each judged by its own state. `tests/e2e/page` has HTML drag and drop."""

import re
import time

import pytest

from tests.e2e.page.hands import Hands
from tests.peers.test_editors import simplified
from tests.support.libraries import BOARDS, library_page
from tests.support.page_assistant import assistant_head, questions_asked, run_job
from tests.support.provider_server import ProviderServer
from tests.support.site import PLAYWRIGHT, Tab
from tests.support.wagtail_site import wagtail_site

pytestmark = pytest.mark.peers

#: One after another, with the first letters of what the lists then hold.
MOVES = [
    ("Apple", "before", "Date", "BCADE FG "),
    ("Elder", "after", "Banana", "BECAD FG "),
    ("Banana", "after", "Date", "ECADB FG "),
    ("Apple", "before", "Elder", "AECDB FG "),
    ("Cherry", "after", "Fig", "AEDB FCG "),
    ("Grape", "into", "Bin", "AEDB FC G"),
]
WAYS = [
    ("sortable", {}),
    ("sortable", {"handle": "b", "animation": 150, "delay": 150, "isUneven": True}),
    ("sortable", {"forceFallback": True, "fallbackTolerance": 3, "animation": 150}),
    ("sortable", {"isSideways": True}),
    ("dnd-kit", {}),
    ("dnd-kit", {"hasHandle": True, "isUneven": True, "activationConstraint": {"distance": 8}}),
    ("dnd-kit", {"hasOverlay": True, "activationConstraint": {"delay": 250, "tolerance": 5}}),
]


@pytest.fixture(scope="module")
def draw(browser, shared_site):
    tabs = {}
    with browser.new_context(**PLAYWRIGHT["CONTEXT"]) as context:

        def draw(library, options):
            if library not in tabs:
                tabs[library] = Tab(context.new_page()).open(library_page(shared_site, library, source=BOARDS))
            tabs[library].page.bring_to_front()
            tabs[library].js("draw(arg)", options)
            return Hands(tabs[library])

        yield draw


def arguments(hands, name, where, place):
    items = [item for item in hands.read().split("- heading") for item in re.split(r"(?=- .*\[draggable\])", item)[1:]]

    def ref(words):
        return re.search(r"ref=(e\d+)", next(item for item in items if words in item))[1]

    if where == "into":
        hands.read(find=place)
    return {"ref": ref(name), "to": hands.ref("heading", place) if where == "into" else ref(place)}


def letters(tab):
    return " ".join("".join(name[0] for name in names) for names in tab.js("return Object.values(state())"))


@pytest.mark.parametrize(("library", "options"), WAYS, ids=str)
def test_each_move_takes_one_question_and_one_drop(draw, library, options):
    hands = draw(library, options)
    for count, (name, where, place, expected) in enumerate(MOVES, 1):
        outcome = hands.call("drag", arguments(hands, name, where, place) | {"where": where})
        assert (outcome.response.get("message"), letters(hands.tab)) == (None, expected)
        words = where if where == "into" else f"to just {where}"
        assert [each["prompt"] for each in outcome.questions] == [f'Move "{name}" {words} "{place}"?']
        assert hands.tab.js("return drops") == count


def test_a_thing_that_shows_late_after_its_slide_has_arrived(draw):
    hands = draw("dnd-kit", {"hasOverlay": True})
    # This is how the end of an animation reaches a page whose frames are late.
    hands.tab.js("""
        window.onfinish = Object.getOwnPropertyDescriptor(Animation.prototype, "onfinish");
        Object.defineProperty(Animation.prototype, "onfinish", {set(then) { onfinish.set.call(this, () => setTimeout(then, 700)) }})""")
    try:
        response = hands.call("drag", arguments(hands, "Grape", "into", "Bin") | {"where": "into"}).response
    finally:
        hands.tab.js('Object.defineProperty(Animation.prototype, "onfinish", onfinish)')
    assert (response.get("message"), letters(hands.tab)) == (None, "ABCDE F G")


def test_a_list_that_does_not_take_the_item_is_no_success(draw):
    hands = draw("sortable", {"group": {"name": "all", "put": False}})
    response = hands.call("drag", arguments(hands, "Apple", "after", "Fig")).response
    assert (response["reason"], letters(hands.tab)) == ("not_moved", "ABCDE FG ")


def test_the_users_own_pointer_does_not_steer_the_drag(draw):
    hands = draw("dnd-kit", {})
    call = {"name": "drag", "args": arguments(hands, "Apple", "before", "Date")}
    hands.tab.js("window.ended = null; runtime.execute(arg, {confirm: () => true}).then((r) => (ended = r))", call)
    while not hands.tab.js("return ended"):
        hands.page.mouse.move(400, 100)
        hands.page.mouse.move(410, 120)
    assert (hands.tab.js("return [ended.ok, drops]"), letters(hands.tab)) == ([True, 1], "BCADE FG ")


@pytest.mark.parametrize("library", ["sortable", "dnd-kit"])
def test_a_job_sorts_a_list_under_one_yes(site, new_tab, library):
    steps = [{"do": "drag", "target": {"name": {"column": "a"}}, "to": {"name": {"column": "b"}}, "where": "before"}]
    rows = "SELECT column1 AS a, column2 AS b FROM (VALUES ('Elder', 'Apple'), ('Banana', 'Cherry'), ('Date', 'Fig'))"
    with ProviderServer() as provider:
        tab = new_tab().open(library_page(site, library, assistant_head(provider), BOARDS))
        tab.js("draw({})")
        response = run_job(tab.page, provider, steps, rows)
    assert (response["result"]["done"], letters(tab), tab.js("return drops")) == (3, "EABC DFG ", 2)
    assert len(questions_asked(tab.page)) == 1


def test_wagtail_saves_its_blocks_in_their_new_order(bundle, tmp_path, new_tab):
    with wagtail_site(bundle, tmp_path) as wagtail:
        first, hands = wagtail.records()["live"], Hands(new_tab().open(wagtail.edit_url))
        heading, paragraph, image = first["body"]
        for by, name, moved, where, goal, body in [
            (r'button "Drag"', "Heading * Getting here", 0, "after", 1, [paragraph, heading, image]),
            (r"\[draggable\]", "Image * Ferry", 2, "before", 0, [image, paragraph, heading]),
        ]:
            refs = re.findall(rf"{by}.*?\[ref=(e\d+)\]", hands.read())
            assert len(refs) == 3, hands.outline
            outcome = hands.call("drag", {"ref": refs[moved], "to": refs[goal], "where": where})
            assert outcome.result
            assert outcome.question["prompt"].startswith(f'Move "{name}')
            deadline = time.monotonic() + 10
            while wagtail.records()["draft"]["body"] != body and time.monotonic() < deadline:
                hands.page.wait_for_timeout(100)
            assert simplified(wagtail.records()["draft"]) == simplified(first) | {"body": body}
