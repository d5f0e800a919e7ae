"""The bundle's interpreter publishes its symbols late, and a compiled extension must still find them."""

import sys

import pytest

from pagehand.bundle.cache import cached, run

pytestmark = pytest.mark.peers


def test_a_compiled_wheel_that_the_site_serves_is_linked_and_runs(site, tab):
    platform = ("--only-binary", ":all:", "--platform", "pyemscripten_2026_0_wasm32", "--python-version", "3.14")
    download = (sys.executable, "-m", "pip", "download", "--no-deps", *platform, "rpds-py==2026.12.2", "-d")
    [wheel] = cached("test-rpds-2026.12.2", lambda folder: run([*download, folder], "No wheel.")).iterdir()
    site.file(wheel.name, wheel.read_bytes())
    assert b"publishSymbols" in site.content("emscripten")

    tab.js("await pagehand.load({packages: [arg]})", f"/{wheel.name}")
    assert tab.py("""
        import ctypes, importlib, sys
        sys.modules.pop("rpds", None)
        rpds = importlib.import_module("rpds.rpds")
        size = ctypes.pythonapi.PyObject_Size(ctypes.py_object("abc"))
        [rpds.__file__.endswith(".so"), dict(rpds.HashTrieMap({"a": 1}).insert("b", 2).items()), size]""") == [
        True,
        {"a": 1, "b": 2},
        3,
    ]
