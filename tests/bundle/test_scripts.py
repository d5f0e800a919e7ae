"""Linking the page's JavaScript."""

import json
import subprocess

import pytest

from pagehand.bundle import BundleError
from pagehand.bundle.scripts import link
from pagehand.bundle.sources import WEB
from tests.support.site import ROOT


@pytest.fixture
def linked(pyodide, tmp_path):
    def link_index(source, name="index.js", build=None):
        (tmp_path / name).write_text(source, "utf-8")
        return link(pyodide.parent, [tmp_path / name], build)[tmp_path / name].decode()

    return link_index


def printed_by(source):
    return json.loads(subprocess.check_output(["node", "--input-type=module"], input=source, encoding="utf-8"))


def test_a_script_gets_its_stylesheets_as_text_and_the_builds_facts(linked, tmp_path):
    (tmp_path / "look.css").write_text('/* A note. */\na {\n  content: "é  /**/";\n}\n', "utf-8")
    source = 'import look from "./look.css" with { type: "text" }; console.log(JSON.stringify([look, BUILD.path]));'
    script = linked(source, build={"path": "手"})
    assert printed_by(script) == ['a{content:"\\e9   /**/"}', "手"]
    assert script.isascii()  # A host may serve it with any character set.


def test_a_library_is_the_pinned_one_whatever_the_project_around_has(linked, tmp_path):
    (theirs := tmp_path / "node_modules/tabbable").mkdir(parents=True)
    (theirs / "index.js").write_text('export const isTabbable = "theirs";')
    source = 'import { isTabbable } from "tabbable"; console.log(JSON.stringify(typeof isTabbable));'
    assert printed_by(linked(source)) == "function"


def test_the_type_checker_reads_the_versions_that_are_linked():
    linked = json.loads((WEB / "package.json").read_bytes())["dependencies"]
    checked = json.loads((ROOT / "package.json").read_bytes())["devDependencies"]
    libraries = linked.keys() - {"esbuild", "pyodide"}
    assert {name: checked.get(name) for name in libraries} == {name: linked[name] for name in libraries}


def test_what_cannot_be_linked_is_named(linked):
    with pytest.raises(BundleError, match='Could not resolve "not-pinned"'):
        linked('import "not-pinned";')


def test_a_sites_bundler_is_told_to_leave_the_loaders_imports_alone(bundle):
    for name in ("pagehand.mjs", "pagehand-loader.mjs"):
        script = (bundle / name).read_text("utf-8")
        assert script.count("@vite-ignore") == script.count("webpackIgnore: true") == script.count("import(") > 0
        assert "\n// loader/load.js\n" in script  # The comments hold no path of the build machine.
