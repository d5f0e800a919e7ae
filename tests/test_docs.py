"""Every Python example in the docs runs: on CPython, or in a page if `<!-- in-page -->` precedes it."""

import re
import runpy
from uuid import uuid4

import pytest
from playwright.sync_api import expect
from starlette.responses import Response

from tests.server.support import running_in_thread
from tests.support.chat import Chat
from tests.support.provider_server import ProviderServer, chat_reply
from tests.support.site import ROOT

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
BLOCK = re.compile(r"^(?:<!-- ([\w-]+) -->\n+)?```(\w+)\n(.*?)^```", re.MULTILINE | re.DOTALL)


def examples(language, marker):
    return [
        pytest.param(match[3], id=f"{page.name}:{text.count(chr(10), 0, match.start()) + 1}")
        for page in PAGES
        for text in [page.read_text("utf-8")]
        for match in BLOCK.finditer(text)
        if (match[2], match[1]) == (language, marker)
    ]


@pytest.mark.parametrize("source", examples("python", None))
def test_example_runs_as_a_script_and_runs_again(source, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (script := tmp_path / "example.py").write_text(source, "utf-8")
    for _ in range(2):
        runpy.run_path(str(script), run_name="__main__")


@pytest.mark.parametrize("source", examples("python", "site"))
def test_the_servers_example_is_a_working_site(source, site, new_tab, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (site.root / "pagehand").rename("bundle")
    (script := tmp_path / "notes.py").write_text(source, "utf-8")
    with ProviderServer() as provider:
        provider.queue(chat_reply(calls=[("count_notes", {}), ("clear_notes", {})]), chat_reply("All clear."))
        monkeypatch.setenv("PAGEHAND_BASE_URL", provider.base_url)
        monkeypatch.setenv("PAGEHAND_MODEL", "small")
        example = runpy.run_path(str(script))
        example["site"].add_route("/favicon.ico", lambda request: Response(status_code=204))
        with running_in_thread(example["site"]) as url:
            chat = Chat(page := new_tab().page)
            page.goto(url)
            page.get_by_role("button", name="Sign in").click()
            chat.ask("Clear my notes")
            expect(chat.card).to_contain_text("Delete every note?")
            assert example["notes"] == ["Buy oat milk"]
            chat.button("Allow").click()
            chat.answered("All clear.")
            assert example["notes"] == []


@pytest.fixture
def example_tab(shared_tab):
    shared_tab.js("""document.body.innerHTML = '<div id="chat"></div><input id="name">'""")
    yield shared_tab
    shared_tab.js("api.getSharedActionRuntime().dispose(); api.resetSharedActionRuntime()")


# These come first, while the tab has only the parts that a JavaScript page downloads.
@pytest.mark.parametrize("source", examples("js", "in-page"))
def test_javascript_example_runs_in_a_page(source, shared_site, example_tab):
    example_tab.js("await import(arg)", shared_site.file(f"example-{uuid4()}.js", source))


@pytest.mark.parametrize("source", examples("python", "in-page"))
def test_example_runs_in_a_page(source, example_tab):
    example_tab.py("[globals().pop(name) for name in list(globals()) if not name.startswith('__')]; None")
    example_tab.py(f"{source}\nNone")


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    prose = BLOCK.sub("", page.read_text("utf-8"))
    targets = re.findall(r"\]\((?!https?:|#)([^)#]+)", re.sub(r"`[^`\n]*`", "", prose))
    assert [target for target in targets if not (page.parent / target).exists()] == []
