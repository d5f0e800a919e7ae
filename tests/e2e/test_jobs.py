"""A job across page loads, with the loop in the page. `tests/peers/test_jobs.py` has those on a server."""

import json
from contextlib import suppress

import pytest
from playwright.sync_api import Error, expect

from pagehand.bundle.static import Reply
from tests.e2e.page.conftest import SHOW
from tests.support.assisted import assisted_page
from tests.support.page_assistant import assistant_head, latest_responses, questions_asked, send, wait_for_reply
from tests.support.provider_server import chat_reply

FORM = """<label>Name <input id=field></label><p id=note></p>
<button onclick="localStorage.saved = (localStorage.saved ?? '') + field.value; note.append('Saved')">Save</button>"""


def test_a_job_in_the_page_goes_on_across_loads_and_asks_for_no_library(site, new_tab, provider):
    address = site.page(FORM, assistant_head(provider))
    steps = [
        {"do": "open", "value": address},
        {"do": "fill", "target": {"name": "Name"}, "value": {"column": "name"}},
        {"do": "click", "target": {"name": "Save"}},
        {"do": "expect", "value": "Saved"},
    ]
    job = {"title": "Add two", "for_each": "SELECT 'a' AS name UNION SELECT 'b'", "steps": steps}
    provider.queue(chat_reply(calls=[("run_steps", job)]), chat_reply("Added."))
    page = new_tab().page
    page.goto(address)
    send(page, "Add them")
    wait_for_reply(page, "Added.", seconds=90)
    assert (page.evaluate("localStorage.saved"), questions_asked(page)) == ("ab", ["Run the job “Add two” for 2 rows?"])
    assert latest_responses(provider.requests[-1])[0]["result"]["done"] == 2
    assert "pagehand-job/1" not in json.dumps(page.evaluate("Object.keys(sessionStorage)"))


@pytest.fixture(scope="module")
def _hands(browser, shared_site):
    with assisted_page(browser, shared_site) as hands:
        yield hands


@pytest.fixture
def run_once(_hands):
    """Shows the HTML, runs the steps as a job, and gives its result and what the page's handlers logged."""

    def run_once(html, *steps):
        _hands.tab.js(SHOW, {"html": html, "realTime": True})
        outcome = _hands.call("run_steps", {"title": "Do it", "steps": list(steps)})
        return outcome.result, _hands.tab.js("return log")

    return run_once


def click(name, **target):
    return {"do": "click", "target": {"name": name, **target}}


def test_a_job_finds_text_that_is_clickable_only_by_its_handler(run_once):
    rows = "".join(
        f"<tr><td>SO-{n}<td><span style='cursor: pointer' onclick='log.push({n})'>More</span>" for n in (1, 2)
    )
    result, log = run_once(f"<table>{rows}</table>", click("More", row="SO-2"))
    assert (result["done"], log) == (1, [2])
    assert "only that the steps ran" in result["notes"][0]


def test_a_job_that_expects_no_text_is_not_done_when_the_browser_holds_its_form_back(run_once):
    form = "<form onsubmit='log.push(1); return false'><label>Name <input required></label><button>Save</button></form>"
    result, log = run_once(form, click("Save"))
    assert (result["done"], "Name" in result["rows"][0]["message"], log) == (0, True, [])


def test_a_jobs_outline_shows_the_page_once_it_has_settled(run_once):
    closing = "this.parentNode.animate({opacity: 0.5}, 300).onfinish = () => this.parentNode.remove()"
    result, _ = run_once(f"<h1>Orders</h1><p>Editing <button onclick='{closing}'>Done</button>", click("Done"))
    assert (result["done"], "Editing" in result["outline"]) == (1, False)


@pytest.mark.parametrize(
    ("policy", "way", "is_the_jobs"),
    [
        *((policy, way, True) for policy in ("same-origin", "no-referrer") for way in ("open", "submit")),
        ("same-origin", "type", False),
    ],
)
def test_a_redirect_leads_to_the_jobs_page_only_if_the_job_asked_for_it(site, page, policy, way, is_the_jobs):
    script = f'<script type="module">window.job = await import("{site.asset("jobs_script")}")</script>'
    first, second = site.page("<form action=/moved></form>", script), site.page(head=script)
    site.overrides["/moved"] = lambda _: Reply(302, {"Location": second, "Content-Length": "0"})
    site.overrides[first.removeprefix(site.url)] = lambda r: r._replace(headers=r.headers | {"Referrer-Policy": policy})
    page.route("**/slow", lambda route: None)
    page.goto(first)
    page.wait_for_function("window.job")
    page.evaluate("job.show(JSON.stringify({words: 'Row 1', fraction: 0, pause: 'Pause', stop: 'Stop'}))")
    if way == "type":
        with page.expect_request("**/slow"):
            page.evaluate("location.replace('/slow')")
        with suppress(Error):  # Playwright takes the end of the job's load for the failure of its own.
            page.goto(f"{site.url}/moved")
    else:
        page.evaluate("location.replace('/moved')" if way == "open" else "document.forms[0].submit()")
    expect(page).to_have_url(second)
    page.wait_for_function("window.job")
    assert page.evaluate("job.wasAskedFor()") is is_the_jobs
