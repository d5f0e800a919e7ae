"""What a bundle holds."""

import gzip
import re
import subprocess

import pytest

from pagehand.bundle.build import compressed_copies
from pagehand.bundle.cache import digest
from pagehand.bundle.downloads import TABLE_WHEELS, WHEELS
from tests.bundle.command import contents
from tests.support.site import ROOT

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


@pytest.fixture(scope="module")
def files(bundle):
    return contents(bundle)


def test_every_asset_is_named_for_its_content_and_listed_in_the_loader(files):
    plain = {name for name in files if not name.endswith((".gz", ".br"))}
    assets = {name: HASHED.fullmatch(name) for name in plain - ENTRIES - {"pagehand-assets/NOTICE.txt"}}
    assert plain >= ENTRIES
    assert {"wasm", "snapshot", "stdlib", "packages"} <= {match[1] for match in assets.values()}
    assert [name for name, match in assets.items() if match[2] != digest(files[name])] == []
    [loader] = {match[0] for match in HASHED.finditer(files["pagehand.js"].decode()) if match[1] == "loader_script"}
    assert {loader, *(match[0] for match in HASHED.finditer(files[loader].decode()))} == set(assets)


def test_the_notice_has_the_licence_of_everything_in_the_bundle(files):
    _, *sections = re.split(r"\n==== (.+) ====\n", files["pagehand-assets/NOTICE.txt"].decode())
    licences = dict(zip(sections[::2], sections[1::2], strict=True))
    assert "Mozilla Public License Version 2.0" in licences["Pyodide"]
    assert "PYTHON SOFTWARE FOUNDATION LICENSE" in licences["CPython"]
    assert "Permission is hereby granted" in licences["tabbable"]
    assert licences["pagehand"].strip() == (ROOT / "LICENSE").read_text().strip()
    for pin in WHEELS | TABLE_WHEELS:
        assert any(work.startswith(pin.replace("-", "_").replace("==", "-")) for work in licences), pin


def test_a_quick_build_has_gzip_copies_of_all_that_is_large_and_not_a_zip(files):
    large = [name for name in files if len(files[name]) > 3000 and not name.endswith((".gz", ".zip", ".ts", ".txt"))]
    assert {"pagehand.js", *(name for name in files if name.endswith(".bin"))} <= set(large)
    assert [name for name in large if gzip.decompress(files[f"{name}.gz"]) != files[name]] == []


def test_a_full_build_makes_both_copies_of_the_same_bytes(files, monkeypatch, tmp_path):
    monkeypatch.setenv("PAGEHAND_CACHE", str(tmp_path))
    script = files["pagehand.js"]
    copies = compressed_copies("pagehand.js", script, quick=False)
    assert gzip.decompress(copies["pagehand.js.gz"]) == script
    assert len(copies["pagehand.js.br"]) <= 10_050  # It is all that a visitor downloads who never opens the assistant.
    assert subprocess.check_output(["node", "-e", UNBROTLI], input=copies["pagehand.js.br"]) == script
