"""The `pagehand` fixture, on a page with a strict CSP."""

import pytest

from tests.support.site import LOADER, STRICT_CSP, Tab

APP = """
const api = await pagehand.load();
const runtime = location.hash === "#own" ? (window.app = {runtime: api.createActionRuntime()}).runtime : api.getSharedActionRuntime();
let total = 0;
runtime.register([
    {name: "echo", run: (args) => args},
    {name: "leave", run: (_, ctx) => (ctx.afterResponse(() => (location.search = "next")), "leaving")},
    {
        name: "add", policy: "confirm", confirmScope: "turn", label: "Add one",
        preview: () => [{label: "Total", before: total, after: total + 1}],
        run: (_, ctx) => (ctx.onUndo(() => total--), ++total),
    },
], () => ({title: "Totals", summary: `${total}`}));
setTimeout(() => runtime.register([{name: "late", run: () => false}]), 300);
"""


@pytest.fixture
def visit(site, page):
    tab, script = Tab(page), f'<script type="module" src="{site.file("app.js", APP)}"></script>'
    yield lambda fragment="": page.goto(site.page(head=LOADER + script, csp=STRICT_CSP) + fragment)
    assert tab.problems == []


def test_it_waits_and_carries_json_unchanged(visit, pagehand):
    visit()
    assert pagehand.call("late").result is False
    data = {"none": None, "list": [1.5, "😀"]}
    outcome = pagehand.call("echo", data)
    assert (outcome.result, outcome.audit["args"], outcome.question) == (data, data, None)
    assert pagehand.call("absent", wait=False).response["status"] == "unsupported"
    for bad in ('{"cut":', {"id": 2**60}):
        with pytest.raises(AssertionError, match="invalid_args: echo did not run"):
            _ = pagehand.call("echo", bad).result
    assert pagehand.call("leave").result == "leaving"
    pagehand.page.wait_for_url("**/*?next")
    assert pagehand.call("echo").result == {}


def test_it_answers_either_way_and_keeps_turns(visit, pagehand):
    visit()
    declined = pagehand.call("add")
    assert (declined.audit["reason"], declined.step) == ("user", None)
    assert declined.question["preview"] == [{"label": "Total", "before": 0, "after": 1}]
    assert pagehand.call("add", confirm=True).step["label"] == "Add one"
    pagehand.manifest(continuation=True)
    assert pagehand.call("add").result == 2
    assert [each["name"] for each in pagehand.manifest()][:3] == ["echo", "leave", "add"]
    assert pagehand.call("add").response["status"] == "declined"
    assert len(pagehand.undo_turn()["undone"]) == 2
    assert pagehand.page_context() == {"title": "Totals", "summary": "0"}
    with pytest.raises(TypeError, match="True or False"):
        pagehand.call("add", confirm="yes")


def test_a_runtime_of_the_pages_own_and_what_a_wait_says(visit, pagehand):
    visit("#own")
    shared, pagehand.runtime = pagehand.runtime, "window.app.runtime"
    pagehand.wait("echo", "late")
    pagehand.page.set_default_timeout(100)
    with pytest.raises(AssertionError, match=r"did not register ecko in time\. It has: \['echo'"):
        pagehand.wait("add", "ecko")
    pagehand.runtime = shared
    with pytest.raises(AssertionError, match=r"The page has no runtime.*set pagehand\.runtime"):
        pagehand.manifest()
