"""A page that runs its own turns reads, queries and writes tables in a worker, and does without one where it must."""

import pytest
from playwright.sync_api import expect

from tests.e2e.panel import PanelPage
from tests.e2e.test_parts import roles_in
from tests.e2e.test_tables import ATTACH, parts_fetched
from tests.support.files import as_base64
from tests.support.provider_server import chat_reply
from tests.support.site import STRICT_CSP, serving

ENDLESS = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) SELECT count(*) FROM n"


def answer_to(sql, chat, provider):
    provider.queue(chat_reply(calls=[("query_tables", {"sql": sql})]), chat_reply(reply := f"Ran {len(sql)}"))
    chat.ask("Go")
    chat.answered(reply)
    return provider.requests[-1].json["messages"][-1]["content"]


def test_a_stop_or_a_crash_ends_the_worker_and_the_next_query_gets_a_new_one(chat, provider):
    assert chat.js(ATTACH, ["a.csv", as_base64(b"a\n7")])
    provider.queue(chat_reply(calls=[("query_tables", {"sql": ENDLESS})]))
    chat.ask("Count")
    chat.expect_steps("running")
    with chat.page.workers[0].expect_event("close"):
        chat.button("Stop").click()
    chat.idle()
    assert "[[7]]" in answer_to("SELECT * FROM a", chat, provider)

    # From now on the interpreter meets an error of the engine's, as it would once its memory is full.
    [worker] = chat.page.workers
    worker.evaluate("() => { performance.now = () => { throw new WebAssembly.RuntimeError('Full') } }")
    assert "The browser could not finish it" in answer_to("SELECT a FROM a", chat, provider)
    chat.tab.take_problems()
    assert "[[8]]" in answer_to("SELECT a + 1 FROM a", chat, provider)


def test_the_worker_of_a_bundle_on_another_origin_speaks_the_pages_language(site, new_tab, provider, tmp_path):
    site.share_bundle()
    with serving(tmp_path / "elsewhere") as elsewhere:
        page = elsewhere.page(head=f'<script src="{site.url}/pagehand/pagehand.js"></script>', html='lang="de"')
        chat = PanelPage(site, new_tab().open(page), provider).mount()
        assert not chat.js(ATTACH, ["a.csv", as_base64(b"a,b\n" + b"x,y\n" * 100_041)])
        expect(chat.root.get_by_role("alert").filter(has_text="100.000 Zeilen")).to_be_visible()
        assert (len(chat.page.workers), "texts_wheels" in roles_in(site.requests)) == (1, True)


@pytest.mark.parametrize("rule", ["worker-src 'none'", "require-trusted-types-for 'script'"])
def test_a_page_that_may_have_no_worker_does_the_work_itself(site, new_tab, provider, rule):
    tab = new_tab()
    tab.page.add_init_script("trustedTypes.createPolicy('default', {createHTML: (html) => html})")
    tab.open(site.page(csp=f"{STRICT_CSP}; connect-src 'self' http://127.0.0.1:*/v1/; {rule}"))
    chat = PanelPage(site, tab, provider).mount()
    assert chat.js(ATTACH, ["a.csv", as_base64(b"a\n7")])
    assert "[[7]]" in answer_to("SELECT * FROM a", chat, provider)
    assert (chat.page.workers, parts_fetched(chat.page)) == ([], {"tables", "texts", "queries"})
    assert sum("no worker could be started" in problem for problem in tab.take_problems()) == 1
