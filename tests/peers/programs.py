"""Running outside programs, and finding the docs' examples for them."""

import subprocess

from tests.support.site import ROOT
from tests.test_docs import BLOCK


def run(*command, cwd=None, env=None):
    done = subprocess.run(list(map(str, command)), cwd=cwd, env=env, capture_output=True, text=True, check=False)
    assert done.returncode == 0, f"{command}\n{done.stdout}\n{done.stderr}"
    return done.stdout


def example(page, marker):
    """The one block of a docs page that follows `<!-- marker -->`."""
    [source] = [match[3] for match in BLOCK.finditer((ROOT / "docs" / page).read_text("utf-8")) if match[1] == marker]
    return source
