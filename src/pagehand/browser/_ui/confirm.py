"""A ready confirm handler: one modal question at a time. Anything but a press of its approve button declines."""

import asyncio
from collections.abc import Awaitable, Callable, Mapping

import js

from pagehand.actions import ConfirmRequest
from pagehand.browser._ffi.bridge import Owner, host
from pagehand.browser._ui.dom import Live, current_value, element, merge_labels, shadow_host
from pagehand.browser._ui.question import LABELS, answer_buttons, question_body

# One for the page, so that two handlers do not stack dialogs either.
_one_at_a_time = asyncio.Lock()


def create_dom_confirm(*, labels: Live[Mapping[str, str] | None] = None) -> Callable[[ConfirmRequest], Awaitable[bool]]:
    """Make a `confirm` handler that asks in a modal dialog. `labels` replaces its words, and may be a function."""
    if not callable(labels):
        merge_labels(LABELS, labels)

    async def confirm(request: ConfirmRequest) -> bool:
        async with _one_at_a_time:
            return not request.signal.aborted and await _ask(request, merge_labels(LABELS, current_value(labels)))

    return confirm


async def _ask(request: ConfirmRequest, labels: Mapping[str, str]) -> bool:
    answered: asyncio.Future[bool] = asyncio.get_running_loop().create_future()

    def answer(approved: bool) -> None:
        if not answered.done():
            answered.set_result(approved)
        owner.free()

    with Owner() as owner:
        body = question_body(
            labels,
            name=request.action,
            args=request.args,
            prompt=request.prompt,
            scope=request.scope,
            preview=request.preview,
        )
        answers = answer_buttons(owner, labels, request.action_label, answer)
        title = element("h2", "title", labels["title"], id="title")
        dialog = element(
            *("dialog", "question", title, *body, answers),
            role="alertdialog",
            aria_labelledby="title",
            aria_describedby="prompt",
            part="dialog",
        )
        node = shadow_host("pagehand-confirm", owner, "theme", "question", "confirm")
        node.shadowRoot.append(dialog)
        js.document.documentElement.append(node)
        owner.on_free(lambda: dialog.close())  # Closing, unlike removing, gives the focus back.
        owner.listen(dialog, "close", lambda _: answer(False))
        owner.listen(dialog, "cancel", host.spendGesture)  # A held Escape would go on to close the page's own dialog.
        owner.on_free(request.signal.on_abort(lambda: answer(False)))
        answers.firstChild.autofocus = True
        dialog.showModal()
        return await answered
