"""A job across page loads, with the loop in the page. `tests/peers/test_jobs.py` has those on a server."""

import json

from tests.support.page_assistant import assistant_head, latest_responses, questions_asked, send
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
    page.wait_for_function("window.assistant?.getState?.().messages.at(-1)?.content === 'Added.'", timeout=90_000)
    assert (page.evaluate("localStorage.saved"), questions_asked(page)) == ("ab", ["Run the job “Add two” for 2 rows?"])
    assert latest_responses(provider.requests[-1])[0]["result"]["done"] == 2
    assert "pagehand-job/1" not in json.dumps(page.evaluate("Object.keys(sessionStorage)"))
