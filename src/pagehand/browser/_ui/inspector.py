"""The inspector: what is registered, a way to call it by hand through the real gates, and the audit."""

import json
from collections.abc import Callable, Mapping
from typing import Any

import js

from pagehand._shared.ids import new_id
from pagehand.actions import ActionRuntime, AuditEvent, StepEvent
from pagehand.actions.watching.feedback import Target
from pagehand.browser._ffi.bridge import Owner
from pagehand.browser._ffi.shared_runtime import as_python_runtime
from pagehand.browser._ui.dom import button, element, on_single_press, shadow_host, stop_propagation
from pagehand.browser._ui.geometry import require_element
from pagehand.browser._ui.labels import merge_labels
from pagehand.messages import N_

MAX_ROWS = 100
MAX_SHOWN = 20_000

LABELS = {
    "title": N_("Inspector"),
    "actions": N_("Registered actions"),
    "no_actions": N_("Nothing is registered."),
    "call": N_("Send a tool call"),
    "name": N_("Name"),
    "arguments": N_("Arguments"),
    "schema": N_("Schema"),
    "run": N_("Run"),
    "stop": N_("Stop"),
    "undo": N_("Undo last"),
    "response": N_("Response"),
    "audit": N_("Steps and audit"),
    "no_audit": N_("Calls appear here as they happen."),
    "running": N_("running"),
}
_BLANKS = {"string": "", "integer": 0, "number": 0, "boolean": False, "array": [], "object": {}}


def mount_inspector(
    runtime: ActionRuntime, container: Target = None, *, labels: Mapping[str, str] | None = None
) -> Callable[[], None]:
    """Draw the inspector in `container`, or docked at the foot of the window. Gives a disposer."""
    parent = js.document.documentElement if container is None else require_element(container)
    return _Inspector(as_python_runtime(runtime), parent, merge_labels(LABELS, labels), container is None).owner.free


def _template(schema: Mapping[str, Any]) -> dict[str, Any]:
    """Required arguments with placeholder values, to edit."""

    def blank(field: Any) -> Any:
        if not isinstance(field, dict):
            return None
        return field.get("default", (field.get("enum") or [_BLANKS.get(str(field.get("type")))])[0])

    return {name: blank(schema.get("properties", {}).get(name)) for name in schema.get("required", ())}


class _Inspector:
    def __init__(self, runtime: ActionRuntime, parent: Any, labels: Mapping[str, str], docked: bool) -> None:
        self.owner, self._runtime, self._labels = Owner(), runtime, labels
        self._running: dict[tuple[str, str], Any] = {}
        self._actions = element("div", "actions", data_empty=labels["no_actions"])
        self._name = element("input", "", id="name", autocomplete="off", spellcheck="false", dir="ltr")
        self._arguments = element("textarea", "", "{}", id="arguments", rows="4", spellcheck="false", dir="ltr")
        self._description, self._schema = element("p", "description", dir="auto"), element("pre", "", tabindex="0")
        self._about = element("details", "", element("summary", "", labels["schema"]), self._schema, hidden="")
        self._response = element("pre", "response", tabindex="0", role="status", aria_label=labels["response"])
        self._log = element("ol", "log", tabindex="0", aria_label=labels["audit"], data_empty=labels["no_audit"])
        run, stop = button("primary", labels["run"]), button("secondary", labels["stop"])
        self._undo = button("secondary", labels["undo"])
        form = [
            *(element("label", "", labels["name"], **{"for": "name"}), self._name, self._description, self._about),
            *(element("label", "", labels["arguments"], **{"for": "arguments"}), self._arguments),
            *(element("div", "buttons", run, stop, self._undo), self._response),
        ]
        sections = {"actions": [self._actions], "call": form, "audit": [self._log]}
        columns = [element("div", "column", element("h2", "", labels[key]), *sections[key]) for key in sections]
        body = element(
            "details", "", element("summary", "", labels["title"]), element("div", "columns", *columns), open=""
        )
        root = element("section", "inspector docked" if docked else "inspector", body, aria_label=labels["title"])
        host = shadow_host("pagehand-inspector", self.owner, "theme", "controls", "inspector")
        host.shadowRoot.append(root)
        parent.append(host)

        stop_propagation(self.owner, root, "keydown", "keyup", "keypress")
        self.owner.listen(self._actions, "click", self._choose)
        self.owner.listen(self._name, "input", lambda _: self._describe())
        on_single_press(self.owner, run, self._run)
        self.owner.listen(stop, "click", lambda _: runtime.stop())
        on_single_press(self.owner, self._undo, self._undo_last)
        self.owner.on_free(runtime.observe(on_step=self._on_step, on_audit=self._on_audit, on_change=self._refresh))
        self._declared: dict[str, dict[str, Any]] = {}
        self._refresh()

    def _refresh(self) -> None:
        declared = {action["name"]: action for action in self._runtime.list()}
        if list(declared) != list(self._declared):
            self._actions.replaceChildren(*(button("", name, value=name) for name in declared))
        self._declared = declared
        self._undo.disabled = not self._runtime.undoable()
        self._describe()

    def _choose(self, event: Any) -> None:
        if event.target.localName == "button":
            self._name.value = event.target.value
            self._arguments.value = _pretty(_template(self._declared[event.target.value]["inputSchema"]))
            self._describe()

    def _describe(self) -> None:
        action = self._declared.get(self._name.value)
        self._about.hidden = action is None
        self._description.textContent = action["description"] if action else ""
        self._schema.textContent = _pretty(action["inputSchema"]) if action else ""
        for choice in self._actions.children:
            choice.ariaPressed = str(choice.value == self._name.value).lower()

    async def _run(self) -> None:
        self._response.textContent = ""
        # Whoever presses Run sees the page as it is now, so their own edits do not make this call stale.
        self._runtime.manifest(continuation=True)
        # A yes given here must not become a grant that the model's calls could use.
        response = await self._runtime.execute(
            call_id=new_id("manual_"), name=self._name.value.strip(), args=self._arguments.value, grants=False
        )
        self._response.textContent = _pretty(response.to_json())[:MAX_SHOWN]

    async def _undo_last(self) -> None:
        self._response.textContent = _pretty((await self._runtime.undo()).to_json())

    def _on_step(self, event: StepEvent) -> None:
        self._running[event.call_id, event.action] = self._add_row(event.label, event.args_json)

    def _on_audit(self, event: AuditEvent) -> None:
        row = None if event.replayed else self._running.pop((event.call_id, event.action), None)
        row = self._add_row(event.action, event.args_text or event.args_json) if row is None else row
        row.dataset.status = event.status
        notes = [event.status, event.reason, "replayed" if event.replayed else None]
        row.querySelector(".status").textContent = " · ".join(filter(None, notes))
        row.querySelector(".time").textContent = f"{event.duration_ms:.0f} ms"

    def _add_row(self, label: str, args_json: str) -> Any:
        parts = [
            element("bdi", "label", label),
            element("span", "status", self._labels["running"]),
            element("span", "time"),
        ]
        row = element("li", "", *parts, element("code", "", args_json[:300], dir="ltr"), data_status="running")
        self._log.prepend(row)
        if self._log.childElementCount > MAX_ROWS:
            self._log.lastChild.remove()
        return row


def _pretty(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False, indent=2)
