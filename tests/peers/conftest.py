"""Tests against outside programs. Those that install or build something, or are slow to start, are marked `peers`."""

import shutil
import sys

import pytest

from tests.peers.programs import run
from tests.support.site import ROOT


@pytest.fixture(scope="session")
def wheel(tmp_path_factory):
    folder = tmp_path_factory.mktemp("wheel")
    run(sys.executable, "-m", "pip", "wheel", "--no-deps", "--wheel-dir", folder, ROOT)
    return next(folder.glob("pagehand-*.whl"))


@pytest.fixture(scope="session")
def tarball(tmp_path_factory):
    """`npm pack`, in a copy of what it reads."""
    copy = tmp_path_factory.mktemp("checkout")
    for folder in ("npm", "web"):
        shutil.copytree(ROOT / folder, copy / folder, ignore=shutil.ignore_patterns("node_modules", "*.tgz"))
    shutil.copy(ROOT / "LICENSE", copy)
    run("npm", "pack", "./npm", cwd=copy)
    return next(copy.glob("pagehand-*.tgz"))


@pytest.fixture(scope="session")
def npm_peers(tmp_path_factory):
    """A folder where the pinned packages of tests/peers/packages are installed."""
    folder = shutil.copytree(ROOT / "tests/peers/packages", tmp_path_factory.mktemp("peers") / "packages")
    run("npm", "ci", "--no-audit", "--no-fund", cwd=folder)
    return folder
