"""What `pagehand bundle` writes, and where."""

import gzip
import os
import re
import shutil
import subprocess
from types import SimpleNamespace
from urllib.parse import quote

import pytest

from pagehand.bundle.cache import digest
from tests.bundle.command import contents, refusal, succeeds
from tests.support.site import ROOT, STRICT_CSP, serving

ENTRIES = {
    "pagehand.js",
    "pagehand.mjs",
    "pagehand-loader.mjs",
    "pagehand.d.ts",
    "pagehand.d.mts",
    "pagehand-loader.d.mts",
}
HASHED = re.compile(r"pagehand-assets/(\w+)-([0-9a-f]{12})\.\w+")
UNBROTLI = "process.stdin.pipe(require('zlib').createBrotliDecompress()).pipe(process.stdout)"
CALLS = """
    const runtime = api.createActionRuntime();
    runtime.register([{name: "double", inputSchema: {properties: {n: {type: "integer"}}}, run: ({n}) => n * 2}]);
    const call = (n) => runtime.execute({name: "double", args: {n}});
    return [(await call(21)).result, (await call("x")).status, await api.runPython("import fractions; str(fractions.Fraction(2, 6))")];
"""


@pytest.fixture(scope="session")
def first(new_cache, tmp_path_factory):
    """A build with nothing cached but the downloads, into a new folder with an awkward, relative name."""
    cache, site = new_cache("npm", "wheels"), tmp_path_factory.mktemp("first")
    done = succeeds("bundle", "--quick", "my site/naïve 手", cwd=site, PAGEHAND_CACHE=cache)
    folder = site / "my site/naïve 手"
    return SimpleNamespace(done=done, cache=cache, site=site, folder=folder, files=contents(folder))


@pytest.fixture
def build(first):
    return lambda *arguments, **options: succeeds(
        "bundle", "--quick", *arguments, PAGEHAND_CACHE=first.cache, **options
    )


def test_it_reports_each_slow_step_and_a_second_build_repeats_none(first, build, tmp_path):
    assert [line.split()[0] for line in first.done.stderr.splitlines()] == ["Compiling", "Taking", "Compressing"]
    assert "my site/naïve 手" in first.done.stdout
    assert build(tmp_path / "again").stderr == "Compressing\n"
    assert contents(tmp_path / "again") == first.files


def test_every_asset_is_named_for_its_content_and_listed_in_the_loader(first):
    plain = {name for name in first.files if not name.endswith((".gz", ".br"))}
    assets = {name: HASHED.fullmatch(name) for name in plain - ENTRIES - {"pagehand-assets/NOTICE.txt"}}
    assert plain >= ENTRIES
    assert {"wasm", "snapshot", "stdlib", "packages"} <= {match[1] for match in assets.values()}
    assert [name for name, match in assets.items() if match[2] != digest(first.files[name])] == []
    [loader] = [match[0] for match in HASHED.finditer(first.files["pagehand.js"].decode())]
    assert {loader, *(match[0] for match in HASHED.finditer(first.files[loader].decode()))} == set(assets)


def test_compressed_copies_hold_the_same_bytes(first):
    wanted = [name for name in first.files if name.endswith((".js", ".mjs", ".bin")) or re.search("/wasm-.*m$", name)]
    wanted = [name for name in wanted if len(first.files[name]) >= 1000]
    assert len(wanted) >= 7
    for name in wanted:
        assert gzip.decompress(first.files[f"{name}.gz"]) == first.files[name]
        unpacked = subprocess.run(["node", "-e", UNBROTLI], input=first.files[f"{name}.br"], capture_output=True)
        assert unpacked.stdout == first.files[name]


def test_it_holds_no_path_of_the_build_machine(first):
    paths = [str(path).encode() for path in (first.cache.parent, first.site, ROOT / "src", ROOT / "web")]
    assert [name for name, content in first.files.items() if any(path in content for path in paths)] == []


@pytest.mark.skipif(os.name == "nt", reason="POSIX permissions")
def test_a_web_server_running_as_another_user_can_read_it(first, tmp_path):
    (tmp_path / "folder").mkdir()
    (tmp_path / "file").touch()
    modes = {path.stat().st_mode for path in [first.folder, *first.folder.rglob("*")]}
    assert modes == {path.stat().st_mode for path in tmp_path.iterdir()}


def test_it_runs_under_any_path_and_asks_for_nothing_outside_itself(first, new_tab):
    tab, requested, folder = new_tab(), [], quote("/my site/naïve 手/")
    tab.page.on("request", lambda request: requested.append(request.url))
    with serving(first.site) as site:
        page = site.page(head=f'<script src="{folder}pagehand.js"></script>', csp=STRICT_CSP)
        assert tab.open(page).js(CALLS) == [42, "invalid_args", "1/3"]
    assert {url for url in requested if not url.startswith(site.url + folder)} <= {page, f"{site.url}/icon.svg"}
    assert any("/snapshot-" in url for url in requested)


def test_rebuilding_keeps_the_users_files_and_drops_stale_ones_of_ours(first, build, tmp_path):
    theirs = [
        *("index.html", "docs/notes.txt", "pagehand-setup.js", "pagehand-setup.js.br", "app-0123456789ab.js"),
        *("pagehand-assets/.htaccess", "pagehand-assets/logo-0123456789ab.png"),
    ]
    stale = [f"pagehand-assets/{name}" for name in ("wasm-0123456789ab.wasm", "snapshot-0123456789ab.bin.br")]
    for name in [*theirs, *stale, "pagehand.js", "pagehand.js.gz"]:
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_bytes(b"earlier")
    build(".", cwd=tmp_path)
    assert contents(tmp_path) == first.files | dict.fromkeys(theirs, b"earlier")
    assert list(tmp_path.glob(".pagehand*")) == []


def test_a_ready_pyodide_is_used_in_place_of_npms(first, build, pyodide, tmp_path):
    script = shutil.copytree(pyodide, tmp_path / "my Pyodide") / "pyodide.mjs"
    script.write_bytes(b"/* mine */" + script.read_bytes())
    build("out", "--pyodide", "my Pyodide", cwd=tmp_path)
    assert next(tmp_path.glob("out/*/pyodide-*.js")).read_bytes().startswith(b"/* mine */")


@pytest.mark.parametrize(
    ("obstacle", "target"),
    [("out", "out"), ("out", "out/below"), ("out/pagehand-assets", "out"), ("out/pagehand.mjs/kept", "out")],
    ids=["a file", "below a file", "a file where our folder goes", "a folder where our file goes"],
)
def test_an_obstructed_target_is_named_and_left_as_it_was(first, tmp_path, obstacle, target):
    (tmp_path / obstacle).parent.mkdir(parents=True, exist_ok=True)
    (tmp_path / obstacle).write_bytes(b"mine")
    said = refusal("bundle", "--quick", target, cwd=tmp_path, PAGEHAND_CACHE=first.cache)
    assert re.search(r"pagehand: \S*out\S* is a (file|folder)", said)
    assert contents(tmp_path) == {obstacle: b"mine"}


def test_a_link_to_a_folder_stays_a_link(first, build, tmp_path):
    (tmp_path / "current").symlink_to(tmp_path / "release")
    for _ in ("before the folder exists", "after"):
        build(tmp_path / "current")
        assert (tmp_path / "current").is_symlink()
        assert contents(tmp_path / "release") == first.files
