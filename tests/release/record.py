"""Writes down what the latest release documents and stores, so that the tests need neither it nor git's history.

Run `PYTHON -m tests.release.record` from this repository's root, with the Python of an environment that has a checkout
of that release installed in editable mode. It needs PAGEHAND_TEST_POSTGRES_URL and `pg_dump`.
"""

import asyncio
import json
import os
import re
import sqlite3
import subprocess
import sys
import tempfile
import time
from contextlib import closing
from importlib import import_module
from pathlib import Path

import asyncpg
from playwright.sync_api import expect, sync_playwright
from sqlalchemy import make_url

import pagehand
from pagehand.bundle import build_bundle
from pagehand.server import SqlDatabase
from tests.release import conversations, django_site, surface
from tests.release.page import (
    DRAFT,
    JAVASCRIPT_NAMES,
    OUTBOXES,
    ReleasedPage,
    declared_types,
    import_in_page,
    site_app,
    style_hooks,
)
from tests.release.recordings import LATEST, RECORDED
from tests.server.support import running_in_thread
from tests.support.exports import exports_under
from tests.support.manual import blocks_in
from tests.support.provider_server import ProviderServer, chat_reply
from tests.support.site import PLAYWRIGHT, ROOT, Tab

CHECKOUT = Path(pagehand.__file__).parents[2]
DOCS = {page.name: page.read_text("utf-8") for page in [CHECKOUT / "README.md", *sorted(CHECKOUT.glob("docs/*.md"))]}
del DOCS["architecture.md"]  # That is for those who work on pagehand.
#: All the code that the docs show, in blocks and in sentences.
SHOWN = "\n".join(each for text in DOCS.values() for each in re.findall(r"(?s)```.*?```|`[^`\n]+`", text))
#: What the docs name although no `__all__` has it.
DOCUMENTED = {"pagehand.server.serve": ["create_loopback_app", "model_from_environment"]}
#: Times are stored as of ten years ago, so that every lease has lapsed, whatever the clock of the machine that reads them.
TURN_BACK_THE_CLOCK = "import time; time.time = lambda now=time.time: now() - 10 * 365 * 86_400"
READ_STORAGE = """
const result = (request) => new Promise((resolve) => request.onsuccess = () => resolve(request.result));
const found = {};
for (const {name, version} of await indexedDB.databases()) {
    const database = await result(indexedDB.open(name)), {stores} = found[name] = {version, stores: {}};
    for (const storeName of database.objectStoreNames) {
        const store = database.transaction(storeName).objectStore(storeName);
        const [keys, values] = await Promise.all([result(store.getAllKeys()), result(store.getAll())]);
        stores[storeName] = Object.fromEntries(keys.map((key, index) => [key, values[index]]));
    }
}
return {sessionStorage: {...sessionStorage}, localStorage: {...localStorage}, indexedDB: found};
"""


def write(name, data):
    text = data if isinstance(data, str) else json.dumps(data, indent=1, ensure_ascii=False)
    (RECORDED / LATEST / name).write_text(text + "\n", "utf-8")


def dump_sqlite(name, path):
    with closing(sqlite3.connect(path)) as connection:
        write(f"{name}.sql", "\n".join(connection.iterdump()))


def dump_postgres(url):
    """Only the statements that make and fill the tables, so that any version of PostgreSQL reads them."""
    command = ["pg_dump", "--inserts", "--no-owner", "--no-privileges", url]
    lines = subprocess.run(command, capture_output=True, encoding="utf-8", check=True).stdout.split("\n")
    return "\n".join(line for line in lines if line and not line.startswith(("--", "SET ", "SELECT ", "\\")))


def exported_names():
    for module, names in exports_under(CHECKOUT / "src").items():
        if f"### `{module}`" in DOCS["reference.md"]:
            yield module, sorted(names)
    yield from DOCUMENTED.items()


def record_names(tab):
    import_in_page(tab, "surface")
    python = {}
    for package, names in exported_names():
        if package == "pagehand.browser":
            described = tab.py(f"surface.describe_all({package!r}, {names!r})")
        else:
            described = surface.describe_all(package, names)
        python[package] = {name: surface.as_documented(name, each, SHOWN) for name, each in described.items()}

    def help_of(*command):
        return subprocess.run(
            [sys.executable, "-m", "pagehand", *command, "--help"], capture_output=True, text=True
        ).stdout

    words = set(re.findall(r"[\w-]+", SHOWN + (CHECKOUT / "web/pagehand.d.ts").read_text("utf-8")))
    commands = ["", *re.findall(r"^    (\w+)", help_of(), re.MULTILINE)]
    names = {
        "python": python,
        "javascript": {thing: sorted(words & {*names}) for thing, names in tab.js(JAVASCRIPT_NAMES).items()},
        "types": declared_types(CHECKOUT),
        "labels": tab.py("from pagehand.browser.panel.labels import LABELS; list(LABELS)"),
        "styling": sorted(words & {*style_hooks(CHECKOUT)}),
        "flags": {each: sorted(set(re.findall(r"--\w[\w-]+", help_of(*each.split())))) for each in commands},
    }
    write("names.json", names)


def record_examples():
    """Those that run alone, as `tests/docs/test_examples.py` runs today's."""
    examples = {
        block.place: {"in": block.marker or "cpython", "language": block.language, "source": block.source}
        for name, text in DOCS.items()
        for block in blocks_in(name, text)
        if block.runs_alone
    }
    write("examples.json", examples)


async def record_servers(scratch, django):
    """Each store is copied while its last tool still runs, as if its server had been killed."""
    write("django.json", await conversations.write(*django))
    dump_sqlite("django", scratch / "django.db")

    write("sqlite.json", await conversations.write(SqlDatabase(scratch / "first.db")))
    with closing(sqlite3.connect(scratch / "first.db")) as first, closing(sqlite3.connect(scratch / "chat.db")) as copy:
        first.backup(copy)

    admin = await asyncpg.connect(server := os.environ["PAGEHAND_TEST_POSTGRES_URL"])
    await admin.execute(f"CREATE DATABASE {(name := f'recording_{time.time_ns()}')}")
    try:
        url = make_url(server).set(database=name).render_as_string(hide_password=False)
        write("postgres.json", await conversations.write(SqlDatabase(url)))
        write("postgres.sql", dump_postgres(url))
        for task in (unfinished := asyncio.all_tasks() - {asyncio.current_task()}):
            task.cancel()
        await asyncio.wait(unfinished)
    finally:
        await admin.execute(f"DROP DATABASE {name} WITH (FORCE)")


def record_panels(chat, provider):
    """Leaves each kind of panel at an open question, with a draft, a file that was sent and a rated reply."""
    provider.queue(chat_reply("Héllo"), chat_reply(calls=[("rename", {"to": "Plans"})]))
    chat.queue_agent_run(
        {"type": "STATE_SNAPSHOT", "snapshot": {"notes": [3]}},
        {"type": "TEXT_MESSAGE_CHUNK", "messageId": "m1", "delta": "Héllo"},
    )
    chat.queue_agent_run(
        {"type": "TOOL_CALL_CHUNK", "toolCallId": "c1", "toolCallName": "delete_note", "delta": '{"id":3}'},
        outcome={
            "type": "interrupt",
            "interrupts": [{"id": "i1", "reason": "tool_call", "toolCallId": "c1", "message": "Delete note 3?"}],
        },
    )
    attach = "await panel.attach(new File([arg[1]], arg[0]))"
    for connection, request in (("endpoint", "Delete note 3"), ("model", "Rename it"), ("agui", "Delete note 3")):
        chat.mount(connection)
        chat.tab.js(attach, ["people.csv", conversations.TABLE.decode()])
        chat.ask("Hello")
        chat.answered("Héllo")
        chat.tab.js("await panel.rate(panel.getState().messages[1].id, 'up')")
        chat.ask(request)
        expect(chat.card).to_be_visible()
        chat.input.fill(DRAFT)
        if connection == "endpoint":
            chat.tab.js(attach, ["unsent.csv", "a;b"])
        yield connection, chat.state()["messages"]


def record_outboxes(chat):
    """In each conversation, the one request that would empty the outbox is lost."""
    for name, (request, then, lost) in OUTBOXES.items():

        def answer(route, _, lost=lost):
            (route.abort if lost in route.request.url + (route.request.post_data or "") else route.continue_)()

        chat.page.route("**/headless/**", answer)
        chat.start_headless(name)
        chat.tab.js(f"await chat.wait(); await chat.send(arg); {then}", request)
        chat.page.wait_for_function(
            "(name) => Object.keys(sessionStorage).some((key) => key.endsWith(name))", arg=f"outbox/{name}"
        )
        if name != "forNextPage":  # That action runs on, as it would until its page is replaced.
            chat.tab.js("await chat.wait(); chat.dispose()")
        chat.page.unroute("**/headless/**")


def record_browser(tab, provider, url):
    chat = ReleasedPage(tab, provider)
    chat.import_program()
    tab.py(TURN_BACK_THE_CLOCK)
    messages = dict(record_panels(chat, provider))
    tab.js("panel.dispose()")
    messages["python"] = tab.py("await conversations.write(IndexedDbDatabase())")
    outline = chat.read_page()
    record_outboxes(chat)
    stored = tab.js(READ_STORAGE)

    # The launcher keeps a draft itself only until Python is up.
    tab.page.route("**/*.wasm*", lambda route: None)
    tab.page.goto(f"{url}/launcher")
    tab.page.locator("pagehand-launcher [part=launcher]").click()
    tab.page.locator("pagehand-launcher").get_by_role("textbox").fill(DRAFT)
    [kept] = [
        each for each in tab.js("return Object.entries(sessionStorage)") if each[0].startswith("pagehand-launcher")
    ]
    assert json.loads(kept[1])["draft"] == DRAFT
    stored["sessionStorage"] |= dict([kept])
    write("browser.json", {"origin": url, "messages": messages, "outline": outline, **stored})


def main(scratch):
    assert CHECKOUT != ROOT, "This is the present package, and not a release"
    (RECORDED / LATEST).mkdir(exist_ok=True)
    bundle, django = build_bundle(scratch / "pagehand", quick=True), django_site.migrated(scratch / "django.db")
    exec(TURN_BACK_THE_CLOCK)
    # A file that was not sent lasts a day, and no option changes that.
    import_module("pagehand.assistant._engine.attachments").UNSENT_TTL_MS = 100 * 365 * 86_400_000
    record_examples()
    asyncio.run(record_servers(scratch, django))
    with running_in_thread(site_app(bundle, scratch / "chat.db", [])) as url, ProviderServer() as provider:
        with sync_playwright() as playwright, playwright.chromium.launch(**PLAYWRIGHT["TEST_LAUNCH"]) as browser:
            record_names(Tab(browser.new_page()).open(url))
            record_browser(Tab(browser.new_page()).open(url), provider, url)
        dump_sqlite("sqlite", scratch / "chat.db")


if __name__ == "__main__":
    expect.set_options(timeout=PLAYWRIGHT["TIMEOUT_MS"])
    with tempfile.TemporaryDirectory() as folder:
        main(Path(folder))
