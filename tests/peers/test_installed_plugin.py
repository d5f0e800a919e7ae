"""The pytest plugin as a user gets it: from the wheel, in a new environment."""

import json
import subprocess
import sys
from importlib.metadata import version

import pytest

from tests.peers.programs import example, run
from tests.support.site import PLAYWRIGHT

pytestmark = pytest.mark.peers

LAUNCH = f"""
import json, pytest

@pytest.fixture(scope="session")
def browser_type_launch_args():
    return json.loads({json.dumps(PLAYWRIGHT["LAUNCH"])!r})
"""


def test_it_is_inert_without_playwright_and_runs_the_documented_tests_with_it(wheel, site, tmp_path):
    run(sys.executable, "-m", "venv", "--without-pip", tmp_path / "venv")
    python, project = tmp_path / "venv/bin/python", tmp_path / "project"
    install = (sys.executable, "-m", "pip", "--python", python, "install", "--no-compile")
    run(*install, wheel, "pytest")
    project.mkdir()
    (project / "test_plain.py").write_text("def test_plain(): pass\ndef test_asks(pagehand): pass")
    done = subprocess.run([python, "-m", "pytest", "-W", "error"], cwd=project, capture_output=True, text=True)
    for expected in ("plugins: pagehand-", "fixture 'page' not found", "1 passed, 1 error"):
        assert expected in done.stdout

    run(*install, f"{wheel}[testing]", f"playwright=={version('playwright')}")
    site.file("index.html", "<!doctype html><title>Notes</title>" + example("actions.md", "register"))
    (project / "conftest.py").write_text(LAUNCH)
    (project / "test_notes.py").write_text(example("testing.md", "tests"))
    assert "2 passed" in run(python, "-m", "pytest", "test_notes.py", "--base-url", site.url, cwd=project)
