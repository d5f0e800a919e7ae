"""Builds with nothing cached but the downloads, and builds of a pagehand that has changed since."""

import re
import shutil
from types import SimpleNamespace
from urllib.parse import quote

import pytest
from playwright.sync_api import expect

from tests.bundle.command import contents, started, succeeds
from tests.support.site import ROOT, STRICT_CSP, serving

pytestmark = pytest.mark.peers

CALLS = """
    const runtime = api.createActionRuntime();
    runtime.register([{name: "double", inputSchema: {properties: {n: {type: "integer"}}}, run: ({n}) => n * 2}]);
    const call = (n) => runtime.execute({name: "double", args: {n}});
    return [(await call(21)).result, (await call("x")).status, await api.runPython("import fractions; str(fractions.Fraction(2, 6))")];
"""


@pytest.fixture(scope="module")
def first(new_cache, tmp_path_factory):
    """The first build, into a new folder with an awkward, relative name."""
    cache, site = new_cache("npm", "wheels"), tmp_path_factory.mktemp("first")
    done = succeeds("bundle", "--quick", "my site/naïve 手", cwd=site, PAGEHAND_CACHE=cache)
    folder = site / "my site/naïve 手"
    return SimpleNamespace(done=done, cache=cache, site=site, folder=folder, files=contents(folder))


@pytest.fixture
def copy(first, tmp_path):
    """A copy of pagehand to change, and the environment in which the command runs that copy."""
    for name in ("src", "web"):
        shutil.copytree(ROOT / name, tmp_path / name, ignore=shutil.ignore_patterns("__pycache__"))

    def append(name, line):
        with (tmp_path / name).open("a") as file:
            file.write(f"{line}\n")

    return SimpleNamespace(append=append, environment={"PAGEHAND_CACHE": first.cache, "PYTHONPATH": tmp_path / "src"})


def steps_of(done):
    return [line.split()[0] for line in done.stderr.splitlines()]


def test_it_reports_each_slow_step_and_a_second_build_repeats_none(first, tmp_path):
    assert steps_of(first.done) == ["Compiling", "Taking", "Compressing"]
    assert "my site/naïve 手" in first.done.stdout
    assert steps_of(succeeds("bundle", "--quick", ".", cwd=tmp_path, PAGEHAND_CACHE=first.cache)) == ["Compressing"]
    assert contents(tmp_path) == first.files


def test_it_holds_no_path_of_the_build_machine(first):
    paths = [str(path).encode() for path in (first.cache.parent, first.site, ROOT / "src", ROOT / "web")]
    assert [name for name, content in first.files.items() if any(path in content for path in paths)] == []


def test_it_runs_under_any_path_and_asks_for_nothing_outside_itself(first, new_tab):
    tab, requested, folder = new_tab(), [], quote("/my site/naïve 手/")
    tab.page.on("request", lambda request: requested.append(request.url))
    with serving(first.site) as site:
        page = site.page(head=f'<script src="{folder}pagehand.js"></script>', csp=STRICT_CSP)
        assert tab.open(page).js(CALLS) == [42, "invalid_args", "1/3"]
    assert {url for url in requested if not url.startswith(site.url + folder)} <= {page, f"{site.url}/icon.svg"}
    assert any("/snapshot-" in url for url in requested)


def test_a_ready_pyodide_is_used_in_place_of_npms(first, pyodide, tmp_path):
    script = shutil.copytree(pyodide, tmp_path / "my Pyodide") / "pyodide.mjs"
    script.write_bytes(b"/* mine */" + script.read_bytes())
    succeeds("bundle", "--quick", "out", "--pyodide", "my Pyodide", cwd=tmp_path, PAGEHAND_CACHE=first.cache)
    assert next(tmp_path.glob("out/*/pyodide-*.js")).read_bytes().startswith(b"/* mine */")


def test_a_rebuild_does_only_what_changed_and_pages_that_are_open_keep_working(first, copy, new_tab, tmp_path):
    folder = shutil.copytree(first.folder, tmp_path / "site/pagehand")
    [bytecode] = first.cache.glob("bytecode-*")
    changed = "import pagehand.actions; getattr(pagehand.actions, 'CHANGED', False)"
    with serving(folder.parent) as site:
        running, waiting = new_tab().open(site.page()), new_tab()
        waiting.page.goto(site.page())

        copy.append("web/page/index.js", "globalThis.changed = true;")
        assert steps_of(succeeds("bundle", "--quick", folder, **copy.environment)) == ["Compressing"]
        compiled = set(bytecode.iterdir())
        copy.append("src/pagehand/actions/__init__.py", "CHANGED = True")
        assert steps_of(succeeds("bundle", "--quick", folder, **copy.environment)) == ["Taking", "Compressing"]
        assert len(set(bytecode.iterdir()) - compiled) == 1

        for tab, is_new in [(running, False), (waiting.load(), False), (new_tab().open(site.page()), True)]:
            assert tab.js("await api.createPageActions(); return window.changed === true") is is_new
            assert tab.py(changed) is is_new


def test_a_page_stays_open_while_pagehand_serve_is_upgraded_and_started_again(copy, new_tab, tmp_path):
    (site := tmp_path / "site").mkdir()
    (site / "index.html").write_text('<script src="/pagehand/pagehand.js" data-assistant="/assistant"></script><body>')
    (site / "favicon.ico").touch()
    command, tab = ("serve", "site", "--model=unused", "--base-url=http://127.0.0.1/unused"), new_tab()
    with started(*command, "--port=0", cwd=tmp_path, **copy.environment) as url:
        tab.page.goto(url)
    copy.append("web/loader/index.js", "globalThis.changed = true;")
    with started(*command, "--port", re.search(r":(\d+)", url)[1], cwd=tmp_path, **copy.environment):
        tab.page.get_by_role("button", name="Assistant").click()
        expect(tab.page.locator("pagehand-assistant")).to_be_visible()
        assert tab.js("return window.changed") is None
        tab.page.close()
