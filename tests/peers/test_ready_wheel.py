"""The wheel that `make dist` builds, in a new environment that has no Node and can download nothing."""

import re
import subprocess
import sys
import zipfile
from contextlib import contextmanager
from types import SimpleNamespace

import pytest
from playwright.sync_api import expect

from tests.django.support import started
from tests.django.test_example import EXAMPLE, sign_in
from tests.peers.programs import example, run
from tests.support.chat import Chat
from tests.support.provider_server import ProviderServer, chat_reply
from tests.support.site import ROOT

pytestmark = pytest.mark.peers


@pytest.fixture(scope="session")
def installed(tmp_path_factory):
    home = tmp_path_factory.mktemp("new user")
    run("make", "dist", f"DIST={home}", "BUNDLE_OPTIONS=--quick", cwd=ROOT)
    [wheel] = home.glob("pagehand-*.whl")
    run(sys.executable, "-m", "venv", "--without-pip", home / "venv")
    run(sys.executable, "-m", "pip", "--python", home / "venv/bin/python", "install", f"{wheel}[server,django]")
    programs = home / "venv/bin"
    environment = {"PATH": str(programs), "HOME": str(home), "PIP_NO_INDEX": "1"}
    return SimpleNamespace(wheel=wheel, home=home, programs=programs, env=environment)


@contextmanager
def serving(installed, *arguments, cwd):
    command = [installed.programs / "pagehand", *arguments, "--port=0"]
    with subprocess.Popen(command, cwd=cwd, env=installed.env, stdout=subprocess.PIPE, text=True) as process:
        try:
            yield re.search(r"http://\S+", process.stdout.readline())[0]
        finally:
            process.terminate()


def test_the_readmes_page_has_an_assistant_with_the_fast_start(installed, new_tab, tmp_path):
    (folder := tmp_path / "site").mkdir()
    (folder / "index.html").write_text(example("../README.md", "page"), "utf-8")
    (folder / "favicon.ico").touch()
    with ProviderServer() as provider:
        provider.queue(chat_reply(calls=[("read_page", {})]), chat_reply("It is untitled."))
        with serving(installed, "serve", "site", f"--base-url={provider.base_url}", "--model=m1", cwd=tmp_path) as url:
            chat = Chat(page := new_tab().page)
            fetched = []
            page.on("request", lambda request: fetched.append(request.url))
            page.goto(url)
            page.get_by_role("button", name="Assistant").click()
            page.keyboard.type("What is its title?\n")
            chat.answered("It is untitled.")
            chat.idle()
            page.close()
    assert "Untitled" in provider.requests[1].json["messages"][-1]["content"]
    assert all(address.startswith(url) for address in fetched)
    assert re.findall(r"/(\w*snapshot|stdlib)-", " ".join(fetched)) == ["page_snapshot"]


def test_the_demo_runs(installed, new_tab, tmp_path):
    with serving(installed, "demo", cwd=tmp_path) as url:
        tab = new_tab().open(url)
        tab.page.wait_for_function("() => api.getSharedActionRuntime().has('list_integrations')")
        response = tab.js("return api.getSharedActionRuntime().execute({name: 'list_integrations'})")
        tab.page.wait_for_load_state("networkidle")
        tab.page.close()
    assert response["result"]


def test_djangos_tag_works_with_no_bundling_step(installed, new_tab, tmp_path):
    settings = {"DJANGO_SETTINGS_MODULE": "shop.settings", "SHOP_DATA": str(tmp_path), "PYTHONPATH": str(EXAMPLE)}
    environment, admin = installed.env | settings, installed.programs / "django-admin"
    run(admin, "check", "--fail-level=WARNING", env=environment)
    run(admin, "migrate", "--run-syncdb", env=environment)
    user = {"DJANGO_SUPERUSER_PASSWORD": "admin"}
    run(admin, "createsuperuser", "--noinput", "--username=admin", "--email=admin@example.com", env=environment | user)
    run(admin, "shell", "-c", "Product.objects.create(name='Teapot', price=24)", env=environment)
    with started([admin, "runserver", "--noreload", "127.0.0.1:{port}"], environment) as (url, _):
        visitor = sign_in(new_tab, url)
        visitor.ask("Set the price of Teapot to 19.50")
        visitor.button("Allow").click()
        expect(visitor.page.locator(".field-price")).to_have_text("19.50")
        visitor.ready().answered("Prices changed: 1")
        visitor.page.goto("about:blank")
    assert not (tmp_path / "pagehand_bundle").exists()


def test_the_bundle_is_written_as_the_wheel_holds_it_and_another_kind_asks_for_node(installed, tmp_path):
    run(installed.programs / "pagehand", "bundle", tmp_path, env=installed.env)
    with zipfile.ZipFile(installed.wheel) as wheel:
        held = {name.partition("/_bundle/")[2]: wheel.read(name) for name in wheel.namelist() if "/_bundle/" in name}
    assert "pagehand-assets/NOTICE.txt" in held
    assert [name for name, content in held.items() if (tmp_path / name).read_bytes() != content] == []

    command = [installed.programs / "pagehand", "bundle", "--no-cache-storage", tmp_path]
    refused = subprocess.run(command, env=installed.env, capture_output=True, text=True)
    assert (refused.returncode, "Install Node" in refused.stderr) == (1, True)
