"""The card on which the user answers a question about a call: yes, no, no with a reason, or other arguments."""

from collections.abc import Callable
from functools import partial
from typing import Any

from pagehand._shared.abort import AbortController
from pagehand.actions import Change
from pagehand.actions.watching.observers import notify
from pagehand.assistant import AssistantController, Question
from pagehand.assistant.client import LaterCall
from pagehand.assistant.protocol.turn_request import MAX_REASON_CHARS
from pagehand.browser._ffi.bridge import Owner
from pagehand.browser._ui.answers import Answers
from pagehand.browser._ui.confirm import ask_in_dialog
from pagehand.browser._ui.dom import button, element, on_single_press
from pagehand.browser._ui.form import Editable
from pagehand.browser._ui.question import editable, question_body
from pagehand.browser._ui.records import Records
from pagehand.browser._ui.values import Values
from pagehand.browser.panel.cards.editing import Editing
from pagehand.browser.panel.options import DrawingOptions
from pagehand.gate.fields import in_words
from pagehand.messages import ngettext


class ApprovalCard:
    """`parts` always ends with the row of answers, which the transcript keeps in view.

    A card in a dialog has `close`, which it calls before it answers.
    """

    def __init__(
        self,
        owner: Owner,
        controller: AssistantController,
        options: DrawingOptions,
        question: Question,
        editing: Editing,
        close: Callable[[], object] | None = None,
    ) -> None:
        self._owner, self._controller, self._options, self._question = owner, controller, options, question
        self._editing, self._close = editing, close
        self._labels = labels = {**options.labels, "decline": question.decline_label or options.labels["decline"]}
        self._left_out = editing.left_out_of(question.call_id).intersection(range(question.job_rows))
        records = None
        if question.table and question.job_rows:
            records = Records(owner, question.table, Values(owner, labels).draw, (self._left_out, self._on_choice))
        preview = list(map(_change_of, question.preview or ()))
        later_args = [call.args for call in question.later_calls]
        prompt, *rest = question_body(owner, labels, question.name, question, preview, records, later_args)
        # The host's view takes the preview's place. The prompt, the arguments and what a yes covers stay ours.
        if not close and (view := options.render_card(question)) is not None:
            rest = [element("div", "", options.slot_for(view, owner)), *rest[bool(preview) :]]
        answers = Answers(owner, labels, question.action_label, self._decide)
        if question.editable:
            answers.offer_edit(_editable_calls(question), self._send_edit)
        answers.offer(labels["give_reason"], labels["decline"], self._reason_form)
        self._approve, self._try_first = answers.approve, button("secondary", labels["try_first"])
        if question.job_rows:
            on_single_press(owner, self._try_first, lambda: self._decide(True, try_first=True))
            self._approve.before(self._try_first)
            self._count_rows()
        self.parts = [prompt, *rest, *answers.nodes]

    def ask_above_modal(self) -> None:
        """Ask in a dialog too, for when the page's modal keeps the user from the panel."""
        withdrawn = AbortController()
        self._owner.on_free(withdrawn.abort)

        def build(owner: Owner, answer: Callable[[bool], object]) -> list[Any]:
            close = partial(answer, True)
            return ApprovalCard(owner, self._controller, self._options, self._question, self._editing, close).parts

        async def ask() -> None:
            if not await ask_in_dialog(self._labels, build, withdrawn.signal) and not withdrawn.signal.aborted:
                self._decide(False)

        notify(ask)

    def _on_choice(self) -> None:
        self._editing.note_left_out(self._question.call_id, self._left_out)
        self._count_rows()

    def _count_rows(self) -> None:
        """The button says how many of a job's rows the yes will cover."""
        count = self._question.job_rows - len(self._left_out)
        self._approve.textContent = ngettext("Allow {count} row", "Allow {count} rows", count)
        self._approve.disabled, self._try_first.hidden = count == 0, count < 2

    def _decide(self, approved: bool, reason: str | None = None, *, try_first: bool = False) -> None:
        if self._close:
            self._close()
        self._editing.call_id = None
        decide = partial(self._controller.decide, leave_out=self._left_out, try_first=try_first)
        notify(decide, self._question.id, "approve" if approved else "reject", reason)

    def _reason_form(self) -> tuple[Any, Callable[[], object]]:
        reason = element("input", maxlength=str(MAX_REASON_CHARS), dir="auto", autocomplete="off")
        fields = element("label", "form-field", element("span", "", self._labels["reason"]), reason)
        return fields, lambda: self._decide(False, reason.value.strip() or None)

    async def _send_edit(self, edited: list[dict[str, Any]]) -> str | None:
        question, editing = self._question, self._editing
        later = {call.call_id: args for call, args in zip(question.later_calls, edited[1:], strict=True)}
        editing.is_sending, editing.call_id = True, question.call_id
        try:
            problem = await self._controller.edit(question.id, edited[0], later)
            await self._controller.wait()
            return problem
        finally:
            editing.is_sending = False


def _change_of(row: dict[str, Any]) -> Change:
    """Another program may have stored the row."""
    record, name = (row[key] if isinstance(row.get(key), str) else None for key in ("record", "field"))
    return Change(str(row.get("label")), row.get("before"), row.get("after"), record, name)


def _editable_calls(question: Question) -> list[Editable]:
    """Where a card has several calls, the fields that each has from the schema stand under its label."""
    calls = []
    shown: list[Question | LaterCall] = [question, *question.later_calls]
    for call in shown:
        args, fields = editable(question.schema, call.args, call.fields)
        if question.later_calls and call.fields is None:
            label = call.label or in_words(question.name)
            fields = [each | {"record": " › ".join(filter(None, [label, each.get("record")]))} for each in fields]
        calls.append(Editable(args, fields))
    return calls
