"""One step of the transcript: a line that says how a call went, which opens to its arguments, result and duration.

A step shows what was recorded, never what the model said. Its line has only words that are meant for the user.
"""

from collections.abc import Mapping
from typing import Any

from pagehand._shared import jsondata
from pagehand._shared.unseen import spelled_out
from pagehand.assistant import Step
from pagehand.browser._ffi.bridge import Owner
from pagehand.browser._ui.dom import element, icon
from pagehand.browser._ui.question import pretty
from pagehand.browser.panel import formats
from pagehand.browser.panel.controls import CROSS_ICON
from pagehand.browser.panel.options import DrawingOptions
from pagehand.messages import N_, gettext, in_place_of

UNDO_ICON = "M9 14 4 9l5-5M4 9h10a6 6 0 0 1 0 12h-3"
_NOT_DONE_ICON = "M6 12h12"
_ICONS = {
    "running": "M12 3a9 9 0 1 0 9 9",
    "ok": "m5 12.5 4.5 4.5L19 7.5",
    "failed": CROSS_ICON,
    "unknown": "M9 9a3 3 0 1 1 4.5 2.6c-1 .6-1.5 1.2-1.5 2.4M12 18v.01",
    "undone": UNDO_ICON,
}
#: Where a step's reason tells the user more than its status does, it is marked by that.
_MARKS = {("unknown", "stopped"): "stopped", ("not_run", "stale"): "stale"}
#: What a step of our own is called if it was refused before it had a label.
_BUILT_IN = {
    "read_page": N_("Read the page"),
    "read_table": N_("Read the table"),
    "click": N_("Click an element"),
    "fill_fields": N_("Fill in fields"),
    "press_key": N_("Press a key"),
    "scroll": N_("Scroll"),
    "drag": N_("Move an item"),
    "point_at": N_("Show a place on the page"),
    "run_steps": N_("Run a job"),
    "ask_user": N_("Ask a question"),
    "query_tables": N_("Look in the tables"),
    "show_attachment": N_("Look at a file again"),
    "admin_describe": N_("Look at what the admin offers"),
    "admin_find": N_("Find records"),
    "admin_save": N_("Save records"),
    "admin_delete": N_("Delete records"),
    "admin_action": N_("Run an action on records"),
}


def step_label(step: Step) -> str:
    """What to call a step. Where its action gave no label, its name is turned into words."""
    if step.label != step.name:
        return spelled_out(step.label)
    words = step.name.replace("_", " ").replace("-", " ").capitalize()
    return in_place_of(words, gettext(_BUILT_IN[step.name])) if step.name in _BUILT_IN else words


class StepItem:
    """The `<li>` of one step. It is updated in place, so that it stays open and keeps the focus as the step goes on."""

    def __init__(self, parent: Owner, options: DrawingOptions) -> None:
        self.owner, self._options = Owner(parent), options
        self._line, self._body = element("summary"), element("div", "step-body", part="step-details")
        self._details = element("details", "", self._line, self._body)
        self.node = element("li", part="step")
        self._step: Step | None = None
        self._progress: Any = None
        self._hosts_view, self._table = Owner(self.owner), Owner(self.owner)
        self.owner.on_free(self.node.remove)
        self.owner.listen(self._details, "toggle", lambda _: self._draw_body())

    def show(self, step: Step) -> None:
        """Bring the item up to date."""
        if step == self._step:
            return
        self._step, mark = step, _MARKS.get((step.status, step.reason or ""), step.status)
        self.node.dataset.status = mark
        self._hosts_view.free()
        if (view := self._options.render_step(step)) is not None:
            self._hosts_view = Owner(self.owner)
            self.node.replaceChildren(self._options.slot_for(view, self._hosts_view))
            return
        words = _outcome_words(step, mark, self._options.labels)
        outcome = element("span", "unseen" if mark in ("ok", "running") else "outcome", words)
        text = element("span", "step-text", element("bdi", "", step_label(step)), " ", outcome)
        self._line.replaceChildren(icon(_ICONS.get(mark, _NOT_DONE_ICON)), text)
        if not self.node.contains(self._details):
            self.node.replaceChildren(self._details)
        self._draw_progress(step)
        self._table.free()
        self._table = Owner(self.owner)
        if (table := self._options.tables.of_step(self._table, step)) is not None:
            self.node.append(table)
        self._draw_body()

    def _draw_progress(self, step: Step) -> None:
        if self._progress is not None:
            self._progress.remove()
        self._progress = None
        if step.progress:
            # It is kept out of the log's announcements, which would otherwise repeat each update.
            message, fraction = step.progress.message, step.progress.fraction
            bar = None if fraction is None else element("progress", value=str(fraction), aria_label=step_label(step))
            words = element("bdi", "", message) if message else None
            self._progress = element("div", "progress", bar, words, aria_live="off", part="progress")
            self.node.append(self._progress)

    def _draw_body(self) -> None:
        """A result can be large, so it is drawn only while the step is open."""
        step, labels = self._step, self._options.labels
        if step is None or not self._details.open:
            self._body.replaceChildren()
            return
        rows = [*_row(labels["arguments"], _code(f"{step.name} {pretty(step.args)}"))]
        if step.result is not None:
            rows += _row(labels["result"], _code(_readable(step.result)))
        if step.duration_ms is not None:
            rows += _row(labels["duration"], element("bdi", "", formats.duration(step.duration_ms)))
        self._body.replaceChildren(element("dl", "", *rows))


def _outcome_words(step: Step, mark: str, labels: Mapping[str, str]) -> str:
    why_not = labels.get(f"not_run_{step.reason}") if mark == "not_run" else None
    return why_not or labels.get(f"step_{mark}", mark)


def _row(name: str, value: Any) -> tuple[Any, Any]:
    return element("dt", "", name), element("dd", "", value)


def _code(text: str) -> Any:
    return element("pre", "", text, tabindex="0", dir="ltr")


def _readable(result: str) -> str:
    try:
        data = jsondata.loads(result)
    except jsondata.JsonError:
        return result
    return data if isinstance(data, str) else pretty(data)
