"""Runs the release, and writes what it exports and stores into `recorded/`: python -m tests.release.record

The tests read those files, so that they need no git history. Run this only to record more of the same release.
"""

import ast
import json
import re
import sqlite3
import tempfile
from contextlib import closing
from pathlib import Path

from playwright.sync_api import expect, sync_playwright

from tests.release.history import PROGRAM, RECORDED, Release
from tests.release.page import DRAFT, HTML, JAVASCRIPT_NAMES, ReleasedPage, declared_types, import_surface, style_hooks
from tests.support.provider_server import ProviderServer, chat_reply
from tests.support.site import PLAYWRIGHT, Tab

#: What the docs name although no `__all__` has it.
DOCUMENTED = {"pagehand.server.serve": ["create_loopback_app", "model_from_environment"]}
DESCRIBE = "{{name: surface.describe(getattr(__import__('importlib').import_module({0!r}), name)) for name in {1!r}}}"
READ_INDEXEDDB = """
const result = (request) => new Promise((resolve) => request.onsuccess = () => resolve(request.result));
const database = await result(indexedDB.open("pagehand")), stores = {};
for (const name of database.objectStoreNames) {
    const store = database.transaction(name).objectStore(name);
    const [keys, values] = await Promise.all([result(store.getAllKeys()), result(store.getAll())]);
    stores[name] = Object.fromEntries(keys.map((key, index) => [key, values[index]]));
}
return {version: database.version, stores};
"""


def write(name, data):
    (RECORDED / name).write_text(json.dumps(data, indent=1, ensure_ascii=False) + "\n", "utf-8")


def read_sources(release):
    """The top-level statements of each module."""
    source = release.folder / "src"
    return {
        ".".join(path.relative_to(source).with_suffix("").parts).removesuffix(".__init__"): ast.parse(
            path.read_text("utf-8")
        ).body
        for path in sorted(source.rglob("*.py"))
    }


def assigned(statements, name):
    return next((node.value for node in statements if _defined_by(node) == name and hasattr(node, "value")), None)


def _defined_by(node):
    if isinstance(node, ast.Assign | ast.AnnAssign):
        return ast.unparse(node.targets[0] if isinstance(node, ast.Assign) else node.target)
    return getattr(node, "name", None)


def home_of(sources, module, name):
    """Follows the imports to the module that defines the name."""
    for node in (inner for statement in sources[module] for inner in ast.walk(statement)):
        if isinstance(node, ast.ImportFrom) and any(alias.name == name for alias in node.names):
            return home_of(sources, node.module, name)
    return module


def python_names(release, sources, tab):
    exports = {
        module: ast.literal_eval(listed)
        for module, statements in sources.items()
        if "._" not in module and (listed := assigned(statements, "__all__"))
    }
    import_surface(tab)
    packages = {}
    for package, names in (exports | DOCUMENTED).items():
        expression = DESCRIBE.format(package, names)
        if package == "pagehand.browser":
            described = tab.py(expression)
        else:
            setting_up = f"import json, sys; sys.path.append({str(PROGRAM.parent)!r}); import surface"
            described = json.loads(release.run("-c", f"{setting_up}; print(json.dumps({expression}))"))
        packages[package] = {name: {"home": home_of(sources, package, name), **described[name]} for name in names}
    return packages


def record_names(release, tab):
    sources = read_sources(release)
    commands = re.findall(r"^    (\w+)", release.run("-m", "pagehand", "--help"), re.MULTILINE)
    helps = {command: release.run("-m", "pagehand", *command.split(), "--help") for command in ["", *commands]}
    names = {
        "modules": [module for module in sources if "._" not in module],
        "python": python_names(release, sources, tab),
        "javascript": tab.js(JAVASCRIPT_NAMES),
        "types": declared_types(release.folder),
        "labels": tab.py("from pagehand.browser.panel.labels import LABELS; list(LABELS)"),
        "styling": style_hooks(release.folder),
        "flags": {command: sorted(set(re.findall(r"--\w[\w-]+", text))) for command, text in helps.items()},
    }
    write("names.json", names)


def record_browser(tab, provider, origin):
    """Leaves each kind of panel at an open question, with a draft."""
    chat, messages = ReleasedPage(tab, provider), {}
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
    for connection, request in (("endpoint", "Delete note 3"), ("model", "Rename it"), ("agui", "Delete note 3")):
        chat.mount(connection)
        chat.ask("Hello")
        chat.answered("Héllo")
        chat.ask(request)
        expect(chat.card).to_be_visible()
        chat.input.fill(DRAFT)
        messages[connection] = chat.messages()
    chat.start_python_chat()
    messages["python"] = tab.py("(await page.do(page.chat.send('Delete note 3'))).to_json()['messages']")
    stored = {"sessionStorage": tab.js("return {...sessionStorage}"), "indexedDB": tab.js(READ_INDEXEDDB)}
    write("browser.json", {"origin": origin, "messages": messages, **stored})


def main(scratch):
    release, database = Release(scratch / "release"), scratch / "chat.db"
    write("sqlite-messages.json", json.loads(release.run(PROGRAM, "write_conversations", database)))
    release.bundle(scratch / "site/pagehand")
    (scratch / "site/index.html").write_text(HTML)
    with release.start(PROGRAM, "serve", database, scratch / "site") as server, ProviderServer() as provider:
        try:
            origin = server.stdout.readline().strip()
            with sync_playwright() as playwright, playwright.chromium.launch(**PLAYWRIGHT["TEST_LAUNCH"]) as browser:
                tab = Tab(browser.new_page()).open(f"{origin}/index.html")
                record_names(release, tab)
                record_browser(tab, provider, origin)
        finally:
            server.terminate()
    with closing(sqlite3.connect(database)) as connection:
        connection.execute("PRAGMA wal_checkpoint(TRUNCATE)")  # So that the one file holds everything.
    (RECORDED / "chat.sqlite").write_bytes(database.read_bytes())


if __name__ == "__main__":
    expect.set_options(timeout=PLAYWRIGHT["TIMEOUT_MS"])
    with tempfile.TemporaryDirectory() as folder:
        main(Path(folder))
