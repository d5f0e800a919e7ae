"""`pagehand bundle` and `pagehand demo` as a new user gets them: installed with no extras, far from the checkout."""

import os
import re
import subprocess
import sys
from types import SimpleNamespace

import pytest

from tests.peers.programs import run
from tests.support.site import ROOT, STRICT_CSP, serving

pytestmark = pytest.mark.peers

APP = """
    from pagehand.actions import action
    from pagehand.browser import get_shared_action_runtime

    @action
    def double(n: int) -> int:
        return n * 2

    get_shared_action_runtime().register([double])
"""


@pytest.fixture(scope="module")
def git_url(tmp_path_factory):
    """A repository of whatever git would commit, so that uncommitted work counts and ignored files do not."""
    repository = tmp_path_factory.mktemp("repository")
    run("git", "init", "--bare", repository)
    git = ("git", "--git-dir", repository, "--work-tree", ROOT, "-c", "user.name=Test", "-c", "user.email=test@invalid")
    run(*git, "add", ".", cwd=ROOT)
    run(*git, "commit", "--no-gpg-sign", "--message", "Copy", cwd=ROOT)
    return f"git+{repository.as_uri()}"


@pytest.fixture(scope="module", params=["wheel", "git_url"])
def installed(request, tmp_path_factory):
    home = tmp_path_factory.mktemp("new user")
    run(sys.executable, "-m", "venv", "--without-pip", home / "venv")
    source = request.getfixturevalue(request.param)
    run(sys.executable, "-m", "pip", "--python", home / "venv/bin/python", "install", source, cwd=home)
    environment = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
    options = {"cwd": home, "env": environment | {"PAGEHAND_CACHE": str(home / "cache"), "TMPDIR": str(home)}}
    assert str(home) in run(home / "venv/bin/python", "-c", "import pagehand; print(pagehand.__file__)", **options)
    return SimpleNamespace(command=home / "venv/bin/pagehand", home=home, options=options)


def test_bundle(installed, new_tab):
    run(installed.command, "bundle", "--quick", "site/pagehand", **installed.options)
    with serving(installed.home / "site") as site:
        site.file("app.py", APP)
        head = '<script src="/pagehand/pagehand.js" data-main="app.py"></script>'
        tab = new_tab().open(site.page(head=head, csp=STRICT_CSP))
        response = tab.js("return api.getSharedActionRuntime().execute({name: 'double', args: {n: 21}})")
    assert response == {"ok": True, "status": "ok", "action": "double", "result": 42}
    assert site.asset("snapshot") in site.requests


def test_demo(installed, new_tab):
    command = [installed.command, "demo", "--port", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, **installed.options) as demo:
        try:
            address = re.search(r"http://127\.0\.0\.1:\d+/", demo.stdout.readline())
            assert address
            tab = new_tab().open(address[0])
            tab.page.wait_for_function("() => api.getSharedActionRuntime().has('list_integrations')")
            response = tab.js("return api.getSharedActionRuntime().execute({name: 'list_integrations'})")
            rows = tab.page.locator("#rows tr").all_inner_texts()
            tab.page.wait_for_load_state("networkidle")
            tab.page.close()
        finally:
            demo.terminate()
    assert response["status"] == "ok"
    assert rows
    assert all(integration["name"] in row for integration, row in zip(response["result"], rows, strict=True))
