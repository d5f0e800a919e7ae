"""A ready confirm handler: one modal question at a time. Anything but a press of its approve button declines."""

import asyncio
from collections.abc import Awaitable, Callable, Mapping
from typing import Any

from pagehand._shared.abort import AbortSignal
from pagehand.actions import ConfirmRequest
from pagehand.browser._ffi.bridge import Owner, host
from pagehand.browser._ui.answers import Answers
from pagehand.browser._ui.dom import Live, current_value, element
from pagehand.browser._ui.labels import merge_labels
from pagehand.browser._ui.modal import show_modal
from pagehand.browser._ui.question import LABELS, editable, question_body

# One for the page, so that two handlers do not stack dialogs either.
_one_at_a_time = asyncio.Lock()


def create_dom_confirm(*, labels: Live[Mapping[str, str] | None] = None) -> Callable[[ConfirmRequest], Awaitable[bool]]:
    """Make a `confirm` handler that asks in a modal dialog. `labels` replaces its words, and may be a function."""
    if not callable(labels):
        merge_labels(LABELS, labels)

    async def confirm(request: ConfirmRequest) -> bool:
        words = merge_labels(LABELS, current_value(labels))

        def build(owner: Owner, answer: Callable[[bool], object]) -> list[Any]:
            answers = Answers(owner, words, request.action_label, answer)
            if edit := request.edit:
                call = editable(request.schema, request.args, request.fields)
                answers.offer_edit([call], lambda edited: edit(edited[0]))
            return [*question_body(owner, words, request.action, request, request.preview), *answers.nodes]

        return await ask_in_dialog(words, build, request.signal)

    return confirm


async def ask_in_dialog(
    labels: Mapping[str, str], build: Callable[[Owner, Callable[[bool], object]], list[Any]], withdrawn: AbortSignal
) -> bool:
    """Put a question, once those before it are answered. `build` gives its nodes, which end with its buttons."""
    answered: asyncio.Future[bool] = asyncio.get_running_loop().create_future()

    def answer(approved: bool) -> None:
        if not answered.done():
            answered.set_result(approved)
        owner.free()

    async with _one_at_a_time:
        if withdrawn.aborted:
            return False
        with Owner() as owner:
            parts = element("h2", "title", labels["title"], id="title"), *build(owner, answer)
            parts[-1].firstChild.autofocus = True
            described = {"aria_labelledby": "title", "aria_describedby": "prompt"}
            dialog = element("dialog", "question", *parts, role="alertdialog", part="dialog", **described)
            show_modal(owner, dialog)
            owner.listen(dialog, "close", lambda _: answer(False))
            # A held Escape would go on to close the page's own dialog.
            owner.listen(dialog, "cancel", host.spendGesture)
            owner.on_free(withdrawn.on_abort(lambda: answer(False)))
            return await answered
