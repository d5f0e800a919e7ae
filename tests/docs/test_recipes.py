"""The README, the tutorial and each recipe, followed from an empty folder and judged by the site's own data."""

import json
import re
import shutil
import sqlite3
from contextlib import closing

import pytest
from playwright.sync_api import expect

from tests.docs.reader import Reader
from tests.support.chat import Chat
from tests.support.manual import example
from tests.support.page_assistant import latest_responses
from tests.support.provider_server import ProviderServer, chat_reply
from tests.support.site import ROOT

pytestmark = [pytest.mark.peers, pytest.mark.timeout(900)]

WAGTAIL = "wagtail==8.1.1"
PASSWORD = "only-for-this-test"
SCRIPT_ENDS = "That is the end of my script."
# Gives the Django page's tool to an assistant of its own, and prints the events of a turn that calls it.
ASK_FOR_GROUPS = """
import pagehand.django
from django.contrib.auth.models import User
from django.test import Client
from mysite.urls import my_groups, path, urlpatterns
from pagehand.testing import ScriptedModel

model = ScriptedModel(ScriptedModel.call("my_groups"), "Done.")
urlpatterns += [path("other/", pagehand.django.urls(model=model, app_key="other", tools=[my_groups]))]
(user := User.objects.get()).groups.create(name="Buyers")
(client := Client(headers={"host": "localhost"})).force_login(user)
turn = {"conversationId": "c1", "messageId": "m1", "input": "Which groups am I in?"}
print(client.post("/other/turns", turn, "application/json").getvalue())
"""


@pytest.fixture(scope="module")
def clone(tmp_path_factory):
    """A copy, since packing writes into it."""
    ignored = shutil.ignore_patterns(".*", "node_modules", "__pycache__", "dist", "tests")
    return shutil.copytree(ROOT, tmp_path_factory.mktemp("clone") / "pagehand", ignore=ignored)


@pytest.fixture
def model():
    with ProviderServer() as server:
        yield server


@pytest.fixture
def reader(tmp_path, clone, model):
    return Reader(tmp_path, clone, model.base_url)


def rows(database, query):
    with closing(sqlite3.connect(database)) as connection:
        return connection.execute(query).fetchall()


def open_assistant(page):
    page.get_by_role("button", name="Assistant", exact=True).click()
    expect((chat := Chat(page)).input).to_be_visible()
    return chat


def attach(chat, file):
    chat.root.locator("[type=file]").set_input_files(file)
    expect(chat.button(f"Remove {file.name}")).to_be_visible()


def fill_and_click(model, label, value, button=None):
    """Has the model read the page, and then use the refs that it was given."""

    def act(request):
        outline = latest_responses(request)[0]["result"]["outline"]

        def ref(role, name):
            return re.search(rf'{role} "{name}\W*".*?\[ref=(\w+)', outline)[1]

        calls = [("fill_fields", {"fields": [{"ref": ref("textbox", label), "value": value}]})]
        return chat_reply(calls=calls + ([("click", {"ref": ref("button", button)})] if button else []))

    model.queue(chat_reply(calls=[("read_page", {})]), act, chat_reply("Done."))


def allow(chat, words):
    expect(chat.card).to_contain_text(words)
    chat.card.locator("[part~=approve]").click()


def sign_in_as_a_new_superuser(reader, page, url):
    reader.type(
        f"DJANGO_SUPERUSER_PASSWORD={PASSWORD} python manage.py createsuperuser --noinput --username admin --email ''"
    )
    page.goto(f"{url}/admin/")
    expect(page.locator("pagehand-launcher")).to_have_count(0)
    page.locator("[name=username]").fill("admin")
    page.locator("[name=password]").fill(PASSWORD)
    page.locator("[type=submit]").click()
    page.wait_for_url(f"{url}/admin/")


def test_the_readme(reader, model, page):
    fill_and_click(model, "Title", "Plans")
    with reader.follow("../README.md") as url:
        page.goto(url)
        (chat := open_assistant(page)).ask("Call it Plans")
        allow(chat, "Untitled")
        chat.answered("Done.")
        expect(page.get_by_label("Title", exact=True)).to_have_value("Plans")


def test_the_tutorial_ends_in_a_finished_job(reader, page):
    with reader.follow("tutorial.md") as url:
        page.goto(url)
        attach(chat := open_assistant(page), reader.folder / "products.csv")
        chat.ask("Enter these")
        expect(chat.card).to_contain_text("Kettle")
        assert rows(reader.folder / "shop.db", "SELECT * FROM products") == []
        chat.button("Allow 3 rows").click()
        expect(chat.replies.last).to_contain_text(SCRIPT_ENDS, timeout=120_000)
        chat.expect_steps("ok")
        expect(page.locator("body > ul > li")).to_have_count(3)
    assert rows(reader.folder / "shop.db", "SELECT * FROM products") == [
        ("Teapot", 24),
        ("Mug", 8.5),
        ("Kettle", 39.99),
    ]


def test_django_imports_a_spreadsheet_and_undoes_that(reader, model, page):
    reader.type("pip install django; django-admin startproject mysite .")
    exec(example("django.md", "stand-in"), script := {})
    model.queue(chat_reply(calls=[(script["save"].name, script["save"].arguments)]), chat_reply("Done."))

    def groups():
        return rows(reader.folder / "db.sqlite3", "SELECT name FROM auth_group ORDER BY name")

    with reader.follow("django.md") as url:
        sign_in_as_a_new_superuser(reader, page, url)
        attach(chat := open_assistant(page), reader.folder / "teams.csv")
        chat.ask("Add these as groups")
        expect(chat.card).to_contain_text("Reviewers")
        assert groups() == []
        with page.expect_event("load"):
            allow(chat, "Editors")
        chat.answered("Done.")
        assert groups() == [("Editors",), ("Reviewers",)]
        with page.expect_event("load"):
            chat.button("Undo").click()
        assert groups() == []

    reader.save("mysite/urls.py", example("django.md", "tool"), is_appended=True)
    reader.save("ask.py", ASK_FOR_GROUPS)
    assert "Buyers" in reader.type("python manage.py shell -c 'import ask'")


def test_wagtail_saves_a_new_title_as_a_draft(reader, model, page):
    reader.type(f"pip install {WAGTAIL}; wagtail start mysite .")
    # Both of these would call on other hosts.
    reader.save(
        "mysite/settings/local.py", "WAGTAIL_ENABLE_UPDATE_CHECK = False\nWAGTAIL_GRAVATAR_PROVIDER_URL = None\n"
    )
    fill_and_click(model, "Title", "Welcome", "Save draft")
    with reader.follow("wagtail.md") as url:
        sign_in_as_a_new_superuser(reader, page, url)
        [(home,)] = rows(database := reader.folder / "db.sqlite3", "SELECT page_ptr_id FROM home_homepage")
        page.goto(f"{url}/admin/pages/{home}/edit/")
        (chat := open_assistant(page)).ask("Call it Welcome")
        allow(chat, "Welcome")
        allow(chat, "Save draft")
        chat.answered("Done.")
    assert rows(database, f"SELECT title, draft_title FROM wagtailcore_page WHERE id = {home}") == [("Home", "Welcome")]


def test_fastapi_runs_a_tool_for_whoever_is_signed_in(reader, model, page):
    model.queue(chat_reply(calls=[("clear_notes", {})]), chat_reply("All clear."))
    with reader.follow("fastapi.md") as url:
        assert page.request.get(f"{url}/assistant/conversations").status == 401
        page.goto(url)
        with page.expect_event("load"):
            page.get_by_role("button", name="Sign in").click()
        (chat := open_assistant(page)).ask("Clear my notes")
        expect(chat.card).to_be_visible()
        assert "Notes: 1" in page.request.get(url).text()
        allow(chat, "Delete every note?")
        chat.answered("All clear.")
        assert "Notes: 0" in page.request.get(url).text()


def test_nicegui_adds_a_guest(reader, model, page):
    fill_and_click(model, "Name", "Guest 7", "Add")
    with reader.follow("nicegui.md") as url:
        page.goto(url)
        page.wait_for_function("window.did_handshake")
        (chat := open_assistant(page)).ask("Add a guest")
        allow(chat, "Guest 7")
        allow(chat, "Click")
        chat.answered("Done.")
        assert "Guest 7" in page.request.get(url).text()


def test_reacts_commands_install_the_package_and_the_bundle(reader):
    """`tests/peers/test_react.py` builds and runs the page's component."""
    reader.type("pip install path/to/pagehand; npm init --yes")
    reader.type(example("react.md", "install"))
    assert "pagehand" in json.loads((reader.folder / "package.json").read_text("utf-8"))["dependencies"]
    assert (reader.folder / "public/pagehand/pagehand-loader.mjs").is_file()
