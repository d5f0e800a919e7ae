"""`pagehand serve` and `pagehand demo` with a model, each in a process of its own, and the README's page."""

import re
import signal

import httpx
import pytest
from playwright.sync_api import expect

from pagehand.cli import main
from tests.bundle.command import started
from tests.peers.programs import example
from tests.support.chat import Chat
from tests.support.provider_server import chat_reply

KEY = "key-that-stays-on-the-server"


def with_model(*arguments, provider, cwd):
    model = (f"--base-url={provider.base_url}", "--model=m1")
    return started(*arguments, "--port=0", *model, cwd=cwd, PAGEHAND_API_KEY=KEY)


@pytest.mark.peers
def test_the_readmes_page_has_an_assistant(site, new_tab, provider, tmp_path):
    (folder := tmp_path / "new" / "site").mkdir(parents=True)
    (folder / "index.html").write_text(example("../README.md", "page"), "utf-8")
    (folder / "favicon.ico").touch()
    provider.queue(chat_reply(calls=[("read_page", {})]), chat_reply("It is untitled."))
    with with_model("serve", "site", provider=provider, cwd=folder.parent) as url:
        chat = Chat(page := new_tab().page)
        page.goto(url)
        page.get_by_role("button", name="Assistant").click()
        page.keyboard.type("What is its title?\n")
        chat.answered("It is untitled.")
        [ref] = re.findall(r"ref=(\w+)\]: Untitled", provider.requests[1].json["messages"][-1]["content"])
        provider.queue(
            chat_reply(calls=[("fill_fields", {"fields": [{"ref": ref, "value": "Plans"}]})]), chat_reply("Renamed")
        )
        chat.ask("Call it Plans")
        expect(chat.card).to_contain_text("Before: UntitledAfter: Plans")
        chat.button("Allow").click()
        chat.answered("Renamed")
        expect(page.get_by_label("Title", exact=True)).to_have_value("Plans")
        chat.button("Undo").click()
        expect(page.get_by_label("Title", exact=True)).to_have_value("Untitled")
        chat.idle()
        wasm = httpx.head(url + site.asset("wasm")[1:], headers={"Accept-Encoding": "gzip"})
        assert (wasm.headers["content-type"], wasm.headers["content-encoding"]) == ("application/wasm", "gzip")
        assert httpx.get(url, headers={"Host": "elsewhere.example"}).status_code == 400
    assert sorted(path.name for path in folder.iterdir()) == ["favicon.ico", "index.html"]
    assert provider.requests[0].headers["authorization"] == f"Bearer {KEY}"


@pytest.mark.peers
def test_the_demo_takes_a_real_model(bundle, new_tab, provider, tmp_path):
    provider.queue(chat_reply(calls=[("list_integrations", {})]), chat_reply("There are four."))
    with with_model("demo", provider=provider, cwd=tmp_path) as url:
        chat = Chat(page := new_tab().page)
        page.goto(url)
        chat.ask("How many are there?")
        chat.answered("There are four.")
        assert httpx.get(f"{url}config.json").json() == {"endpoint": "/assistant", "model": "m1"}
    assert "Warehouse" in provider.requests[1].json["messages"][-1]["content"]


MODEL = ("--model=m1", "--base-url=http://127.0.0.1/unused")


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (("serve",), "Name a model"),
        (("demo", MODEL[1]), "Name a model"),
        (("serve", MODEL[0]), "where the model is served"),
        (("serve", "--database=absent/chat.db", *MODEL), "a folder that exists"),
        (("serve", "absent", *MODEL), "absent is not a folder"),
        (("serve", ".", *MODEL), "pagehand.db would be served"),
        (("serve", "--allow-origin=*", *MODEL), "exact origins"),
        (("demo", "--out=site", *MODEL), "cannot keep a key"),
    ],
)
def test_a_command_that_cannot_work_says_why(arguments, cause, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PAGEHAND_MODEL", "")
    monkeypatch.setattr(signal, "signal", lambda *_: None)  # The command would take over this process's SIGTERM.
    assert main(arguments) == 1
    said = capsys.readouterr()
    assert (said.out, cause in said.err) == ("", True)
    assert list(tmp_path.iterdir()) == []
