"""The card on which the user answers a question about a call: yes, no, no with a reason, or other arguments."""

from collections.abc import Callable
from functools import partial
from typing import Any

from pagehand._shared.abort import AbortController
from pagehand.actions import Change
from pagehand.actions.watching.observers import notify
from pagehand.assistant import AssistantController, Question
from pagehand.assistant.protocol.turn_request import MAX_REASON_CHARS
from pagehand.browser._ffi.bridge import Owner
from pagehand.browser._ui import question as asking
from pagehand.browser._ui.confirm import ask_in_dialog
from pagehand.browser._ui.dom import button, element, on_single_press
from pagehand.browser._ui.records import Records
from pagehand.browser.panel.cards.form import Form
from pagehand.browser.panel.controls import is_key, submit_on_enter
from pagehand.browser.panel.options import DrawingOptions
from pagehand.messages import ngettext


class ApprovalCard:
    """`node` always ends with its row of answers, which the transcript keeps in view."""

    def __init__(
        self, owner: Owner, controller: AssistantController, options: DrawingOptions, question: Question
    ) -> None:
        self._owner, self._controller, self._question = owner, controller, question
        self._labels = labels = {**options.labels, "decline": question.decline_label or options.labels["decline"]}
        self._records = asking.records_of(owner, labels, question, self._count_rows if question.job_rows else None)
        prompt, *rest = self._body(self._records)
        # The host's view takes the preview's place. The prompt, the arguments and what a yes covers stay ours.
        if (view := options.render_card(question)) is not None:
            rest = [element("div", "", options.slot_for(view, owner)), *rest[bool(question.preview) :]]
        self._more = element("div", "more", self._offer(labels["give_reason"], self._ask_for_reason))
        if question.editable and isinstance(question.args, dict) and (question.args or _has_properties(question)):
            self._more.prepend(self._offer(labels["edit"], self._edit_arguments))
        #: While edited arguments are on their way. The card must stay meanwhile, to show why if they are refused.
        self.is_sending_edit = False
        self._answers = asking.answer_buttons(owner, labels, question.action_label, self._decide)
        self._approve, self._try_first = self._answers.lastChild, button("secondary", labels["try_first"])
        if question.job_rows:
            on_single_press(owner, self._try_first, lambda: self._decide(True, try_first=True))
            self._approve.before(self._try_first)
            self._count_rows()
        parts = element("p", "title", labels["title"]), prompt, *rest, self._more, self._answers
        self.node = element("div", "card question", *parts, role="group", aria_labelledby="prompt", part="card")

    def ask_above_modal(self) -> None:
        """Ask in a dialog too, for when the page's modal keeps the user from the panel."""
        withdrawn = AbortController()
        self._owner.on_free(withdrawn.abort)

        async def ask() -> None:
            body = self._body(asking.records_of(self._owner, self._labels, self._question))
            approved = await ask_in_dialog(self._labels, body, self._question.action_label, withdrawn.signal)
            if not withdrawn.signal.aborted:
                self._decide(approved)

        notify(ask)

    def _body(self, records: Records | None) -> list[Any]:
        asked = self._question
        preview = [Change(str(row.get("label")), row.get("before"), row.get("after")) for row in asked.preview or ()]
        return asking.question_body(self._labels, asked.name, asked, preview, records)

    def _count_rows(self) -> None:
        """The button says how many of a job's rows the yes will cover."""
        count = self._question.job_rows - len(self._left_out)
        self._approve.textContent = ngettext("Allow {count} row", "Allow {count} rows", count)
        self._approve.disabled, self._try_first.hidden = count == 0, count < 2

    @property
    def _left_out(self) -> set[int]:
        return self._records.left_out if self._records else set()

    def _decide(self, approved: bool, reason: str | None = None, *, try_first: bool = False) -> None:
        decide = partial(self._controller.decide, leave_out=self._left_out, try_first=try_first)
        notify(decide, self._question.id, "approve" if approved else "reject", reason)

    def _offer(self, label: str, show_form: Callable[[Any], object]) -> Any:
        offer = button("link", label)
        self._owner.listen(offer, "click", lambda _: show_form(offer))
        return offer

    def _ask_for_reason(self, offer: Any) -> None:
        reason = element("input", maxlength=str(MAX_REASON_CHARS), dir="auto", autocomplete="off")
        fields = element("label", "form-field", element("span", "", self._labels["reason"]), reason)
        self._show_form(
            offer, fields, self._labels["decline"], lambda: self._decide(False, reason.value.strip() or None)
        )

    def _edit_arguments(self, offer: Any) -> None:
        form = Form(self._question.schema or {}, self._question.args)

        async def submit() -> None:
            if self.is_sending_edit or (args := form.read()) is None:
                return
            self.is_sending_edit = True
            try:
                if problem := await self._controller.edit(self._question.id, args):
                    form.show_problem(problem)
                    await self._controller.wait()
            finally:
                self.is_sending_edit = False

        self._show_form(offer, form.node, self._labels["review"], submit)

    def _show_form(self, offer: Any, fields: Any, submit_label: str, submit: Callable[[], object]) -> None:
        """Put a form with its own buttons in the place of the answers, so that no yes can be given beside it."""
        owner = Owner(self._owner)
        back, confirm = button("secondary", self._labels["back"]), button("primary", submit_label)
        answers = element("div", "answers", back, confirm)

        def close() -> None:
            owner.free()
            fields.replaceWith(self._more)
            answers.replaceWith(self._answers)
            offer.focus()

        def on_key(event: Any) -> None:
            if is_key(event, "Escape"):
                event.preventDefault()
                close()

        submit_on_enter(owner, fields, submit)
        owner.listen(fields, "keydown", on_key)
        owner.listen(back, "click", lambda _: close())
        owner.listen(confirm, "click", lambda _: submit())
        self._more.replaceWith(fields)
        self._answers.replaceWith(answers)
        fields.querySelector("input, textarea").focus()


def _has_properties(question: Question) -> bool:
    return bool((question.schema or {}).get("properties"))
