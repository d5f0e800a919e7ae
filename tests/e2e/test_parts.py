"""A page downloads only the parts of the bundle that it uses, and can still import anything."""

import re

import pytest
from playwright.sync_api import expect

MOUNTS = {
    "a server's panel": ('api.mountAssistant("body", {endpoint: "/assistant"})', {"panel_python"}),
    "an agent's controller": ('api.createAssistant({agui: {url: "/agent"}})', {"panel_python", "engine_python"}),
    "the inspector": ("api.mountInspector(api.getSharedActionRuntime())", {"inspector_python"}),
    "page actions": ("api.createPageActions()", {"page_python", "page_script"}),
    "a page's own Python": ('api.runPython("1")', {"stdlib", "packages"}),
}
# A host can reach the interpreter only through `runPython`, which fetches the library first. This reaches it without.
INTERPRETER = '(await globalThis[Symbol.for("pagehand.loader@0.1")].start.connection).pyodide'


@pytest.fixture(autouse=True)
def _signed_in(site):
    site.file("assistant/user", '{"key": "visitor"}')


def roles_in(requests):
    return {match[1] for path in requests if (match := re.search(r"/pagehand-assets/(\w+)-", path))}


@pytest.mark.parametrize("order", [1, -1])
def test_each_use_fetches_its_own_parts_and_no_others(site, tab, order):
    """In one order or the other, each use comes before each of the others. The library would stand in for any part."""
    fetched = roles_in(site.requests)
    assert fetched == {"loader_script", "pyodide", "emscripten", "wasm", "empty", "snapshot"}
    *parts, library = MOUNTS.values()
    for call, roles in (*parts[::order], library):
        tab.js(f"await {call}")
        assert roles_in(site.requests) == (fetched := fetched | roles), call


def test_an_import_that_no_part_holds_waits_for_the_library(site, tab):
    run = f"return {INTERPRETER}.runPython(arg)"
    tab.js('await api.createAssistant({endpoint: "/assistant"})')
    with pytest.raises(Exception, match="No module named 'no_such_module'"):
        tab.js(run, "import no_such_module")
    assert "stdlib" not in roles_in(site.requests)

    site.remove(site.asset("stdlib"))
    with pytest.raises(Exception, match="colorsys could not be downloaded"):
        tab.js(run, "import colorsys")
    tab.take_problems()
    site.overrides.clear()
    # The panel's part holds the package `html`, but not this module of it.
    assert (
        tab.js(run, "import html.parser; html.parser.HTMLParser.__name__ + 'é'.encode('cp850').hex()") == "HTMLParser82"
    )
    assert ["no part of the bundle holds html.parser" in problem for problem in tab.take_problems()] == [True]


def test_a_servers_panel_carries_no_engine(tab):
    tab.js('await api.mountAssistant("body", {endpoint: "/assistant"})')
    loaded = tab.js(f"return {INTERPRETER}.runPython(arg)", "import sys; ' '.join(sys.modules)")
    assert set(re.findall(r"pagehand\.assistant\.(\w+)", loaded)) == {"client", "protocol"}


def test_a_panel_whose_interpreter_crashes_says_so_and_offers_a_reload(tab):
    tab.js(
        'window.before = true; await api.mountAssistant("body", {endpoint: "/assistant", labels: {reload: "Again"}})'
    )
    tab.js("await api.runPython(`import json; json.loads('[' * 100000)`).catch(() => {})")
    expect(tab.page.get_by_role("alert")).to_have_text("The assistant stopped working.")
    with tab.page.expect_navigation():
        tab.page.get_by_role("button", name="Again").click()
    assert tab.js("return window.before") is None
    tab.take_problems()


def test_the_types_of_a_function_that_names_the_engine_can_be_read(tab):
    source = "import typing, pagehand.browser as b; str(typing.get_type_hints(b.create_assistant)['model'])"
    assert "completion.ModelAdapter" in tab.js("return api.runPython(arg)", source)
