"""Every Python example in the docs runs: on CPython, or in a page if `<!-- in-page -->` precedes it."""

import ast
import asyncio
import inspect
import re
import sys
import types

import pytest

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
def test_example_runs_on_cpython(source, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setitem(sys.modules, "example", module := types.ModuleType("example"))
    outcome = eval(compile(source, "example", "exec", flags=ast.PyCF_ALLOW_TOP_LEVEL_AWAIT), vars(module))
    if inspect.iscoroutine(outcome):
        asyncio.run(outcome)


@pytest.mark.parametrize("source", examples("python", "in-page"))
def test_example_runs_in_a_page(source, open_tab):
    open_tab('<div id="chat"></div><input id="name">').py(f"{source}\nNone")


@pytest.mark.parametrize("source", examples("js", "in-page"))
def test_javascript_example_runs_in_a_page(source, site, open_tab):
    tab = open_tab('<div id="chat"></div><input id="name">')
    tab.js("await import(arg)", site.file("example.js", source))


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    prose = BLOCK.sub("", page.read_text("utf-8"))
    targets = re.findall(r"\]\((?!https?:|#)([^)#]+)", re.sub(r"`[^`\n]*`", "", prose))
    assert [target for target in targets if not (page.parent / target).exists()] == []
