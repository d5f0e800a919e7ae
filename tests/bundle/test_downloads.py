"""When a download or a build step fails, the command says what to do, and keeps and writes nothing."""

import io
import json
import shutil
import tarfile
import zipfile

import pytest

from pagehand.bundle.downloads import PYODIDE_FILES, PYODIDE_VERSION, get_wheels
from tests.bundle.command import contents, refusal
from tests.support.site import serving


@pytest.fixture
def fails(new_cache, tmp_path):
    def fail(*arguments, cached=(), **environment):
        cache = new_cache(*cached)
        before = sorted(cache.iterdir())
        said = refusal("bundle", "--quick", tmp_path / "site/out", *arguments, PAGEHAND_CACHE=cache, **environment)
        assert not (tmp_path / "site").exists()
        assert sorted(cache.iterdir()) == before
        return said

    return fail


@pytest.fixture
def registry(tmp_path):
    """An empty npm registry on loopback. `settings` make npm use it and nothing else."""
    with serving(tmp_path / "registry") as site:
        settings = {"registry": site.url, "offline": "false", "update_notifier": "false", "fetch_retries": 0}
        settings |= {name: tmp_path / name for name in ("cache", "userconfig", "globalconfig")}
        site.settings = {f"npm_config_{name}": value for name, value in settings.items()}
        yield site


def test_neither_npm_nor_a_ready_copy(fails, tmp_path):
    said = fails(PATH=tmp_path)
    assert "Install Node 20+" in said
    assert "--pyodide" in said


def test_npm_cannot_find_pyodide(fails, registry):
    said = fails(**registry.settings)
    assert [words for words in ("npm settings", "--pyodide", "404") if words not in said] == []


@pytest.mark.parametrize("destination", [{}, {"npm_config_pack_destination": ".."}], ids=["plain", "pack-destination"])
def test_a_pyodide_that_fails_its_hash(fails, registry, destination):
    package = {"name": "pyodide", "version": PYODIDE_VERSION}
    with tarfile.open(fileobj=(packed := io.BytesIO()), mode="w:gz") as archive:
        for name in ("package.json", *PYODIDE_FILES):
            member, content = tarfile.TarInfo(f"package/{name}"), json.dumps(package).encode()
            member.size = len(content)
            archive.addfile(member, io.BytesIO(content))
    release = package | {"dist": {"tarball": registry.file("other.tgz", packed.getvalue())}}
    registry.file("pyodide", json.dumps({"name": "pyodide", "versions": {PYODIDE_VERSION: release}}))
    said = fails(**registry.settings, **destination)
    assert "/other.tgz" in registry.requests
    assert said.startswith(f"Downloading Pyodide {PYODIDE_VERSION}\n")
    assert [words for words in ("pinned hash", "which registry", "--pyodide") if words not in said] == []


def test_a_wheel_that_fails_its_hash(fails, tmp_path):
    wheels = shutil.copytree(get_wheels(print)[0].parent, tmp_path / "wheels")
    with zipfile.ZipFile(next(wheels.glob("mdurl-*")), "a") as wheel:
        wheel.writestr("mdurl/extra.py", "")
    said = fails(cached=["pyodide", "tuned"], PIP_FIND_LINKS=wheels)
    assert said.startswith("Downloading the page's Python packages\n")
    assert [words for words in ("pip settings", "DO NOT MATCH THE HASHES", "mdurl") if words not in said] == []


def test_a_ready_copy_that_is_missing_or_of_another_version(fails, pyodide, tmp_path):
    assert "has no pyodide.mjs" in fails("--pyodide", tmp_path / "copy")
    module = shutil.copytree(pyodide, tmp_path / "copy") / "pyodide.mjs"
    module.write_bytes(module.read_bytes().replace(PYODIDE_VERSION.encode(), b"0.27.7"))
    said = fails("--pyodide", tmp_path / "copy")
    assert "another version" in said
    assert PYODIDE_VERSION in said


def test_a_node_that_cannot_take_the_snapshot(fails):
    said = fails(cached=["pyodide", "tuned", "wheels"], NODE_OPTIONS="--no-such-option")
    assert "Node 20+" in said
    assert "--no-such-option" in said


def test_a_cache_that_cannot_be_written(tmp_path):
    (tmp_path / "file").touch()
    assert "PAGEHAND_CACHE" in refusal("bundle", tmp_path / "out", PAGEHAND_CACHE=tmp_path / "file")
    assert contents(tmp_path) == {"file": b""}
