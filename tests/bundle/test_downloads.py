"""When a download or a build step fails, the command says what to do, and keeps and writes nothing."""

import io
import json
import shutil
import tarfile
import zipfile

import pytest

from pagehand.bundle.downloads import PYODIDE_VERSION, get_wheels
from pagehand.bundle.sources import WEB
from tests.bundle.command import contents, refusal
from tests.support.site import serving

pytestmark = pytest.mark.peers


@pytest.fixture
def fails(new_cache, tmp_path):
    def fail(*arguments, cached=(), **environment):
        cache = new_cache(*cached)
        before = sorted(cache.iterdir())
        said = refusal("bundle", "--quick", tmp_path / "site/out", *arguments, PAGEHAND_CACHE=cache, **environment)
        assert not (tmp_path / "site").exists()
        assert sorted(path for path in cache.iterdir() if path.name != "locks") == before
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


@pytest.mark.parametrize("cached", [[], ["npm", "wheels"]], ids=["first build", "all downloaded"])
def test_no_node(fails, tmp_path, cached):
    assert "needs `node`, which is not on PATH. Install Node 20+" in fails(cached=cached, PATH=tmp_path)


def test_node_without_npm(fails, tmp_path):
    (tmp_path / "node").symlink_to(shutil.which("node"))
    assert "needs `npm`, which is not on PATH" in fails(PATH=tmp_path)


def test_npm_cannot_find_the_packages(fails, registry):
    said = fails(**registry.settings)
    assert [words for words in ("npm settings", "404") if words not in said] == []


def test_npm_packages_that_fail_their_hashes(fails, registry):
    for path, pin in json.loads((WEB / "package-lock.json").read_bytes())["packages"].items():
        if name := path.removeprefix("node_modules/"):
            package = {"name": name, "version": pin["version"]}
            with tarfile.open(fileobj=(packed := io.BytesIO()), mode="w:gz") as archive:
                member, content = tarfile.TarInfo("package/package.json"), json.dumps(package).encode()
                member.size = len(content)
                archive.addfile(member, io.BytesIO(content))
            release = package | {"dist": {"tarball": registry.file(f"{name}.tgz", packed.getvalue())}}
            registry.file(name, json.dumps({"name": name, "versions": {pin["version"]: release}}))
    said = fails(**registry.settings)
    assert said.startswith("Downloading Pyodide")
    assert [words for words in ("pinned hashes", "EINTEGRITY") if words not in said] == []


def test_a_wheel_that_fails_its_hash(fails, tmp_path):
    wheels = shutil.copytree(get_wheels(print)[0].parent, tmp_path / "wheels")
    with zipfile.ZipFile(next(wheels.glob("mdurl-*")), "a") as wheel:
        wheel.writestr("mdurl/extra.py", "")
    said = fails(cached=["npm", "tuned"], PIP_FIND_LINKS=wheels)
    assert said.startswith("Downloading the page's Python packages\n")
    assert [words for words in ("pip settings", "DO NOT MATCH THE HASHES", "mdurl") if words not in said] == []


def test_a_ready_copy_that_is_missing_or_of_another_version(fails, pyodide, tmp_path):
    assert "has no pyodide.mjs" in fails("--pyodide", tmp_path / "copy")
    module = shutil.copytree(pyodide, tmp_path / "copy") / "pyodide.mjs"
    module.write_bytes(module.read_bytes().replace(PYODIDE_VERSION.encode(), b"0.27.7"))
    said = fails("--pyodide", tmp_path / "copy")
    assert "another version" in said
    assert PYODIDE_VERSION in said


def test_a_node_that_cannot_run_the_build(fails):
    said = fails(cached=["npm", "tuned", "wheels"], NODE_OPTIONS="--no-such-option")
    assert "Node 20+" in said
    assert "--no-such-option" in said


def test_a_cache_that_cannot_be_written(tmp_path):
    (tmp_path / "file").touch()
    assert "PAGEHAND_CACHE" in refusal("bundle", tmp_path / "out", PAGEHAND_CACHE=tmp_path / "file")
    assert contents(tmp_path) == {"file": b""}
