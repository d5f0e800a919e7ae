"""One step of the transcript: a line that says how a call went, which opens to what is known of it.

A step shows what was recorded, never what the model said. Its line has only words that are meant for the user.
"""

from collections.abc import Mapping
from typing import Any

from pagehand._shared.unseen import spelled_out
from pagehand.assistant import Step
from pagehand.assistant.client import ASK_USER
from pagehand.browser._ffi.bridge import Owner
from pagehand.browser._ui.dom import element, icon
from pagehand.browser._ui.labels import captioned
from pagehand.browser._ui.values import Values, has_parts
from pagehand.browser.panel import formats
from pagehand.browser.panel.controls import CROSS_ICON
from pagehand.browser.panel.options import DrawingOptions
from pagehand.browser.panel.transcript.accounts import account_of, result_of
from pagehand.gate.fields import in_words
from pagehand.messages import N_, gettext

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
    return gettext(_BUILT_IN[step.name]) if step.name in _BUILT_IN else in_words(step.name)


class StepItem:
    """The `<li>` of one step. It is updated in place, so that it stays open and keeps the focus as the step goes on."""

    def __init__(self, parent: Owner, options: DrawingOptions) -> None:
        self.owner, self._options = Owner(parent), options
        self._line, self._body = element("summary"), element("div", "step-body", part="step-details")
        self._details = element("details", "", self._line, self._body)
        self.node = element("li", part="step")
        self._step: Step | None = None
        self._progress: Any = None
        self._hosts_view, self._table, self._facts = Owner(self.owner), Owner(self.owner), Owner(self.owner)
        self._has_table = False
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
        if step.edited:
            text.append(" ", element("span", "outcome", self._options.labels["step_edited"]))
        self._line.replaceChildren(icon(_ICONS.get(mark, _NOT_DONE_ICON)), text)
        if not self.node.contains(self._details):
            self.node.replaceChildren(self._details)
        self._draw_progress(step)
        self._table.free()
        self._table = Owner(self.owner)
        table = self._options.tables.of_step(self._table, step)
        self._has_table = table is not None
        if self._has_table:
            self.node.append(table)
        self._draw_users_words(step)
        self._draw_body()

    def _draw_users_words(self, step: Step) -> None:
        """Their answer to the model's question, or their reason for a no, stands where a message of theirs would."""
        said = step.user_reason or (_answer_in(step) if step.name == ASK_USER and step.status == "ok" else None)
        if said is not None:
            labels, form = self._options.labels, step.args.get("form") if step.name == ASK_USER else None
            words = Values(self._table, labels, form if isinstance(form, dict) else None).draw(said)
            node = element("div", "said", element("span", "unseen", captioned(labels["you"])), words, part="answer")
            self._table.on_free(node.remove)
            self.node.append(node)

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
        self._facts.free()
        if step is None or not self._details.open:
            self._body.replaceChildren()
            return
        self._facts = Owner(self.owner)
        values, facts = Values(self._facts, labels), account_of(step, labels, has_table=self._has_table)
        if step.duration_ms is not None:
            facts.append((labels["duration"], formats.duration(step.duration_ms)))
        rows = (_row(name, fact, values) for name, fact in facts)
        self._body.replaceChildren(element("dl", "named", *rows) if facts else gettext("Nothing more is recorded."))


def _answer_in(step: Step) -> Any:
    answer, _ = result_of(step)
    return answer.get("answer") if isinstance(answer, dict) and "form" not in step.args else answer


def _outcome_words(step: Step, mark: str, labels: Mapping[str, str]) -> str:
    if mark == "declined" and step.name == ASK_USER:
        return labels["step_skipped"]
    why_not = labels.get(f"not_run_{step.reason}") if mark == "not_run" else None
    return why_not or labels.get(f"step_{mark}", mark)


def _row(name: str, fact: Any, values: Values) -> Any:
    pair = element("dt", "", element("bdi", "", spelled_out(name))), element("dd", "", values.draw(fact))
    return element("div", "nested" if has_parts(fact) else "", *pair)
