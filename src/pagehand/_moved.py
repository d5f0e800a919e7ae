"""Keeps the module paths of earlier releases importable, after their code has moved.

Importing an old path gives a module that holds the public names of the modules in its row. When you move or split a
module that a release had, add it here. New code imports from a public package, such as `pagehand.assistant`.
"""

import sys
from importlib import import_module
from importlib.machinery import ModuleSpec
from types import ModuleType

#: Each old path, and where its names are now. All are relative to `pagehand`.
MOVED = {
    "actions.once": ["actions.call_memory"],
    "assistant.agui.turn": ["assistant.agui.exchange"],
    "assistant.approvals": ["assistant._protocol.approvals", "assistant._storage.approvals"],
    "assistant.backend": ["assistant._protocol.backend", "assistant._engine.local_backend"],
    "assistant.calls": ["assistant._engine.calls"],
    "assistant.completion": ["assistant._engine.completion", "assistant._protocol.errors"],
    "assistant.context": ["assistant._protocol.context"],
    "assistant.controller": ["assistant._client.controller"],
    "assistant.drive": ["assistant._client.drive"],
    "assistant.errors": ["assistant._protocol.errors"],
    "assistant.events": ["assistant._protocol.events"],
    "assistant.fields": ["assistant._protocol.fields"],
    "assistant.history": ["assistant._protocol.history"],
    "assistant.ledger": ["assistant._engine.writer"],
    "assistant.loop": ["assistant._engine.turn"],
    "assistant.message_log": ["assistant._storage.message_log"],
    "assistant.openings": ["assistant._engine.admission"],
    "assistant.page_call": ["assistant._client.page_call"],
    "assistant.records": ["assistant._protocol.records"],
    "assistant.rounds": ["assistant._engine.rounds"],
    "assistant.run": ["assistant._engine.run"],
    "assistant.server_backend": ["assistant._client.server_backend"],
    "assistant.service": ["assistant._engine.service"],
    "assistant.settings": ["assistant._engine.limits"],
    "assistant.state": ["assistant._client.state"],
    "assistant.storage": ["assistant._storage.conversations"],
    "assistant.toolbox": ["assistant._engine.toolbox"],
    "assistant.tools": ["assistant._engine.tools"],
    "assistant.transport_model": ["assistant._engine.transport_model"],
    "assistant.turn_request": ["assistant._protocol.turn_request"],
    "assistant.turn_state": ["assistant._protocol.turn_state"],
    "assistant.view": ["assistant._protocol.view"],
    "browser.bridge": ["browser._ffi.bridge"],
    "browser.confirm": ["browser._ui.confirm"],
    "browser.dom": ["browser._ui.dom"],
    "browser.feedback": ["browser._ui.feedback"],
    "browser.fetch": ["browser._adapters.fetch"],
    "browser.foreign": ["browser._ffi.remote_runtime"],
    "browser.geometry": ["browser._ui.geometry"],
    "browser.indexeddb": ["browser._adapters.indexeddb"],
    "browser.indexeddb_connection": ["browser._adapters.indexeddb_connection"],
    "browser.inspector": ["browser._ui.inspector"],
    "browser.js_actions": ["browser._ffi.js_actions"],
    "browser.js_runtime": ["browser._ffi.js_runtime"],
    "browser.overlay": ["browser._ui.overlay"],
    "browser.panel.cuts": ["browser.panel.splitting"],
    "browser.question": ["browser._ui.question"],
    "browser.shared": ["browser._ffi.shared_runtime"],
    "browser.title": ["browser._ui.title"],
    "browser.values": ["browser._ffi.values"],
    "browser.webmcp": ["browser._adapters.webmcp"],
}

_PREFIX = "pagehand."


class _OldPaths:
    """Python's import system asks this finder last, once it has found no file of that name."""

    def find_spec(self, name: str, path: object = None, target: object = None) -> ModuleSpec | None:
        is_ours = name.startswith(_PREFIX) and name.removeprefix(_PREFIX) in MOVED
        # The stubs want a subclass of importlib.abc.Loader, whose import would add to every page's download.
        return ModuleSpec(name, self) if is_ours else None  # type: ignore[arg-type]

    def create_module(self, spec: ModuleSpec) -> None:
        """Leaves it to Python to make the empty module."""

    def exec_module(self, module: ModuleType) -> None:
        for home in MOVED[module.__name__.removeprefix(_PREFIX)]:
            names = vars(import_module(_PREFIX + home))
            vars(module).update({name: value for name, value in names.items() if not name.startswith("_")})


def install() -> None:
    sys.meta_path.append(_OldPaths())
