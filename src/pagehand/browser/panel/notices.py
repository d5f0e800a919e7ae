"""What stands below the messages: the open question, the offer to undo, and the error."""

from collections.abc import Callable, Mapping
from typing import Any

from pagehand._shared import jsondata
from pagehand._shared.abort import AbortController
from pagehand.actions import Change, ConfirmRequest
from pagehand.actions.observers import notify
from pagehand.assistant import AssistantController, AssistantError, Question, Step
from pagehand.assistant._protocol import errors
from pagehand.browser._ffi.bridge import Owner
from pagehand.browser._ffi.values import or_none
from pagehand.browser._ui import question as asking
from pagehand.browser._ui.confirm import create_dom_confirm
from pagehand.browser._ui.dom import button, element, icon
from pagehand.browser._ui.modals import is_blocked_by_modal
from pagehand.browser.panel.labels import count_changes, fill
from pagehand.browser.panel.rows import UNDO_ICON, step_label

_ERROR_LABELS = {errors.UNAUTHENTICATED: "sign_in", errors.BUDGET_EXHAUSTED: "budget", errors.NETWORK: "offline"}


class _Notice:
    """The place of one notice. It is built again only when its subject changes, so that it keeps the focus."""

    def __init__(self, owner: Owner, refocus: Callable[[], object], **attributes: str) -> None:
        self.node = element("div", "notice", **attributes)
        self._owner, self._content, self._refocus = owner, Owner(owner), refocus
        self._shown: object = None

    def show(self, subject: Any, build: Callable[[Any, Owner], list[Any]]) -> None:
        if subject == self._shown:
            return
        if self.node.matches(":has(:focus-visible)"):  # After a tap, this would only raise the keyboard.
            self._refocus()
        self._content.free()
        self._shown, self._content = subject, Owner(self._owner)
        self.node.replaceChildren(*(build(subject, self._content) if subject else ()))


class Notices:
    """All the notices. `refocus` takes the keyboard's focus when the notice that has it goes."""

    def __init__(
        self, owner: Owner, controller: AssistantController, labels: Mapping[str, str], refocus: Callable[[], object]
    ) -> None:
        self._controller, self._labels = controller, labels
        self._question, self._outcome = (
            _Notice(owner, refocus, aria_live="polite"),
            _Notice(owner, refocus, role="status"),
        )
        self._undo, self._error = _Notice(owner, refocus), _Notice(owner, refocus, role="alert")
        self.nodes = [place.node for place in (self._question, self._outcome, self._undo, self._error)]

    @property
    def card(self) -> Any:
        """The card of the open question, or None."""
        return or_none(self._question.node.firstChild)

    def draw(self) -> None:
        """Bring the notices up to date."""
        state = self._controller.state
        undoable = state.undoable_steps
        self._question.show(state.questions[0] if state.questions and state.status == "waiting" else None, self._card)
        self._outcome.show(
            self._undo_outcome(undoable), lambda text, _: [element("p", "aside", element("bdi", "", text))]
        )
        self._undo.show(undoable, self._undo_offer)
        self._error.show(state.error, self._error_box)

    def _card(self, question: Question, owner: Owner) -> list[Any]:
        def answer(approved: bool) -> None:
            notify(self._controller.decide, question.id, "approve" if approved else "reject")

        preview = [Change(str(row.get("label")), row.get("before"), row.get("after")) for row in question.preview or ()]
        body = asking.question_body(
            self._labels,
            name=question.name,
            args=question.args,
            prompt=question.prompt,
            scope=question.scope,
            preview=preview,
        )
        if is_blocked_by_modal(self._question.node):
            self._ask_above_modal(question, preview, answer, owner)
        title = element("p", "title", self._labels["title"])
        answers = asking.answer_buttons(owner, self._labels, question.action_label, answer)
        return [
            element("div", "card question", title, *body, answers, role="group", aria_labelledby="prompt", part="card")
        ]

    def _ask_above_modal(
        self, question: Question, preview: list[Change], answer: Callable[[bool], None], owner: Owner
    ) -> None:
        """The page's modal keeps the user from the panel, so the card alone could not be answered."""
        withdrawn = AbortController()
        owner.on_free(withdrawn.abort)
        request = ConfirmRequest(
            question.call_id,
            question.name,
            jsondata.encode(question.args),
            question.prompt,
            question.action_label,
            "turn" if question.scope == "turn" else "call",
            preview,
            withdrawn.signal,
        )

        async def ask() -> None:
            approved = await create_dom_confirm(labels={key: self._labels[key] for key in asking.LABELS})(request)
            if not withdrawn.signal.aborted:
                answer(approved)

        notify(ask)

    def _undo_offer(self, steps: list[Step], owner: Owner) -> list[Any]:
        listing = element("ul", "", *(element("li", "", element("bdi", "", step_label(step))) for step in steps))
        # One change is named outright, so that it is clear what the button would take back.
        what = element("span", "single", element("bdi", "", step_label(steps[0])))
        if len(steps) > 1:
            what = element("details", "", element("summary", "", count_changes(self._labels, len(steps))), listing)
        undo = button("secondary", icon(UNDO_ICON), self._labels["undo"], part="undo")
        owner.listen(undo, "click", lambda _: self._controller.undo())
        return [element("div", "card undo", what, undo)]

    def _undo_outcome(self, undoable: list[Step]) -> str | None:
        outcome, labels = self._controller.state.last_undo, self._labels
        if outcome is None:
            return None
        sentences = (
            [fill(labels["undone"], changes=count_changes(labels, len(outcome.undone)))] if outcome.undone else []
        )
        if outcome.reason:
            sentences.append(fill(labels[f"undo_{outcome.reason}"], step=step_label(undoable[-1]) if undoable else ""))
        return " ".join(sentences)

    def _error_box(self, error: AssistantError, owner: Owner) -> list[Any]:
        message = fill(self._labels[_ERROR_LABELS.get(error.code, "error")], message=error.message)
        box = element("div", "card error", element("p", "", message, dir="auto"), part="error")
        if error.retryable:
            box.append(retry := button("secondary", self._labels["retry"]))
            owner.listen(retry, "click", lambda _: self._controller.retry())
        return [box]
