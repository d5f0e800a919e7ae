"""A page downloads only the parts of the bundle that it uses, and can still import anything."""

import re

import pytest

MOUNTS = {
    "a server's panel": ('api.mountAssistant("body", {endpoint: "/assistant"})', {"panel_python"}),
    "an agent's controller": ('api.createAssistant({agui: {url: "/agent"}})', {"panel_python", "engine_python"}),
    "the inspector": ("api.mountInspector(api.getSharedActionRuntime())", {"inspector_python"}),
    "page actions": ("api.createPageActions()", {"page_python", "page_script"}),
    "a page's own Python": ('api.runPython("1")', {"stdlib", "packages"}),
}
# A host can reach the interpreter only through `runPython`, which fetches the library first. This reaches it without.
INTERPRETER = '(await globalThis[Symbol.for("pagehand.loader@0.1")].start.connection).pyodide'


def roles_in(requests):
    return {match[1] for path in requests if (match := re.search(r"/pagehand-assets/(\w+)-", path))}


@pytest.mark.parametrize(("call", "roles"), MOUNTS.values(), ids=MOUNTS)
def test_each_use_fetches_its_own_parts_and_no_others(site, tab, call, roles):
    at_start = roles_in(site.requests)
    assert at_start == {"loader_script", "pyodide", "emscripten", "wasm", "empty", "snapshot"}
    tab.js(f"await {call}")
    assert roles_in(site.requests) - at_start == roles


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
