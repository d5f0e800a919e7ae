"""What stands below the messages: the open question, the offer to undo, and the error."""

from collections.abc import Callable
from functools import partial
from typing import Any

import js

from pagehand.assistant import AssistantController, AssistantError, Question, Step
from pagehand.assistant.protocol import errors
from pagehand.browser._ffi.bridge import Owner, host
from pagehand.browser._ffi.values import or_none
from pagehand.browser._ui.dom import button, element, icon
from pagehand.browser._ui.labels import fill
from pagehand.browser.panel.cards.answer import answer_card, show_answer_card_above_modal
from pagehand.browser.panel.cards.approval import ApprovalCard
from pagehand.browser.panel.cards.editing import Editing
from pagehand.browser.panel.controls import aside
from pagehand.browser.panel.labels import count_changes, say_undone
from pagehand.browser.panel.options import DrawingOptions
from pagehand.browser.panel.transcript.steps import UNDO_ICON, step_label

_ERROR_LABELS = {errors.UNAUTHENTICATED: "sign_in", errors.BUDGET_EXHAUSTED: "budget", errors.NETWORK: "offline"}


def _link_to_route(words: str, route: str) -> Any:
    """A route is the page's own name for a view. It is a link only if it is a path of this site."""
    address = or_none(js.URL.parse(route, js.location.href)) if route.startswith("/") else None
    if address is None or address.origin != js.location.origin:
        return element("bdi", "", words)
    return element("a", "", words, href=address.href, dir="auto")


def _outcome_words(outcome: tuple[str, str], _owner: Owner) -> list[Any]:
    """The transcript has a line for what was undone, so here that is only for a screen reader to announce."""
    done, refusal = outcome
    return [element("span", "unseen", f"{done} " if refusal else done), *([aside(refusal)] if refusal else [])]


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
        self, owner: Owner, controller: AssistantController, options: DrawingOptions, refocus: Callable[[], object]
    ) -> None:
        self._controller, self._options, self._labels = controller, options, options.labels
        self._question = _Notice(owner, refocus, aria_live="polite")
        self._outcome = _Notice(owner, refocus, role="status")
        self._undo, self._error = _Notice(owner, refocus), _Notice(owner, refocus, role="alert")
        self._editing = Editing()
        self.nodes = [place.node for place in (self._question, self._outcome, self._undo, self._error)]

    @property
    def card(self) -> Any:
        """The card of the open question, or None."""
        return or_none(self._question.node.firstChild)

    def draw(self) -> None:
        """Bring the notices up to date."""
        state = self._controller.state
        undoable = state.undoable_steps
        if not (self._editing.is_sending and state.status == "running"):
            self._show_question(state.questions[0] if state.questions and state.status == "waiting" else None)
        self._outcome.show(self._undo_outcome(undoable), _outcome_words)
        self._undo.show((undoable, state.undo_route, state.can_skip_undo) if undoable else None, self._undo_offer)
        self._error.show(state.error, self._error_box)

    def _show_question(self, question: Question | None) -> None:
        """The card that comes of an edit takes the focus from the form, so that the keyboard carries on from there."""
        before, had_focus = self.card, self._question.node.matches(":focus-within")
        self._question.show(question, self._card)
        if had_focus and question and question.call_id == self._editing.call_id and self.card != before:
            self.card.tabIndex = -1
            self.card.focus(preventScroll=True)

    def _card(self, question: Question, owner: Owner) -> list[Any]:
        ask_above: Callable[[], None]
        if question.kind == "input":
            node = answer_card(owner, self._controller, self._labels, question)
            ask_above = partial(show_answer_card_above_modal, owner, self._controller, self._labels, question)
        else:
            card = ApprovalCard(owner, self._controller, self._options, question, self._editing)
            parts = element("p", "title", self._labels["title"]), *card.parts
            node = element("div", "card question", *parts, role="group", aria_labelledby="prompt", part="card")
            ask_above = card.ask_above_modal
        owner.on_free(host.whenBlockedByModal(self._question.node, owner.callback(ask_above)))
        return [node]

    def _undo_offer(self, offer: tuple[list[Step], str | None, bool], owner: Owner) -> list[Any]:
        steps, route, can_skip = offer
        listing = element("ul", "", *(element("li", "", element("bdi", "", step_label(step))) for step in steps))
        # One change is named outright, so that it is clear what the button would take back.
        what = element("span", "single", element("bdi", "", step_label(steps[0])))
        if len(steps) > 1:
            what = element("details", "", element("summary", "", count_changes(self._labels, len(steps))), listing)
        undo = button("secondary", icon(UNDO_ICON), self._labels["undo"], part="undo")
        owner.listen(undo, "click", lambda _: self._controller.undo())
        where = route and element("p", "aside", _link_to_route(fill(self._labels["undo_there"], route=route), route))
        card = element("div", "card undo", what, undo)
        if can_skip:
            undo.before(skip := button("secondary", self._labels["undo_skip"], part="skip-undo"))
            owner.listen(skip, "click", lambda _: self._controller.skip_undo())
        return [card, *([where] if where else [])]

    def _undo_outcome(self, undoable: list[Step]) -> tuple[str, str] | None:
        """What was undone, and why the rest was not."""
        outcome, labels = self._controller.state.last_undo, self._labels
        if outcome is None:
            return None
        step = step_label(undoable[-1]) if undoable else ""
        done = say_undone(labels, len(outcome.undone)) if outcome.undone else ""
        return done, fill(labels[f"undo_{outcome.reason}"], step=step) if outcome.reason else ""

    def _error_box(self, error: AssistantError, owner: Owner) -> list[Any]:
        message = fill(self._labels[_ERROR_LABELS.get(error.code, "error")], message=error.message)
        box = element("div", "card error", element("p", "", message, dir="auto"), part="error")
        if error.retryable:
            box.append(retry := button("secondary", self._labels["retry"]))
            owner.listen(retry, "click", lambda _: self._controller.retry())
        return [box]
