"""The end of a question: its yes and no, and the links to forms that take their place, such as the one for an edit."""

from collections.abc import Awaitable, Callable, Mapping, Sequence
from typing import Any

from pagehand.browser._ffi.bridge import Owner
from pagehand.browser._ffi.values import or_none
from pagehand.browser._ui.dom import button, element, on_single_press
from pagehand.browser._ui.form import Editable, Form
from pagehand.browser._ui.keys import is_key, submit_on_enter


class Answers:
    """`nodes` ends with the row of buttons, which calls `answer` with True or False."""

    def __init__(
        self, owner: Owner, labels: Mapping[str, str], action_label: str | None, answer: Callable[[bool], object]
    ) -> None:
        self._owner, self._labels = owner, labels
        decline = button("secondary", labels["decline"], part="decline")
        self.approve = button("primary", action_label or labels["approve"], part="approve")
        on_single_press(owner, decline, lambda: answer(False))
        on_single_press(owner, self.approve, lambda: answer(True))
        self._more, self._row = element("div", "more"), element("div", "answers", decline, self.approve)
        self.nodes = [self._more, self._row]

    def offer(self, label: str, submit_label: str, make: Callable[[], tuple[Any, Callable[[], object]]]) -> None:
        """Add a link to a form. `make` gives its fields, and the function that submits them."""
        link = button("link", label)
        self._owner.listen(link, "click", lambda _: self._show_form(link, submit_label, *make()))
        self._more.append(link)

    def offer_edit(
        self, calls: Sequence[Editable], send: Callable[[list[dict[str, Any]]], Awaitable[str | None]]
    ) -> None:
        """`send` takes each call's new arguments, and gives why they are refused, if they are."""

        def make() -> tuple[Any, Callable[[], object]]:
            form, is_sending = Form(calls), False
            form.node.classList.add("edit")

            async def submit() -> None:
                nonlocal is_sending
                if is_sending or (edited := form.read()) is None:
                    return
                is_sending = True
                try:
                    if problem := await send(edited):
                        form.show_problem(problem)
                finally:
                    is_sending = False

            return form.node, submit

        if any(call.fields for call in calls):
            self.offer(self._labels["edit"], self._labels["review"], make)

    def _show_form(self, link: Any, submit_label: str, fields: Any, submit: Callable[[], object]) -> None:
        """Put a form with its own buttons in the place of the answers, so that no yes can be given beside it."""
        owner = Owner(self._owner)
        back, confirm = button("secondary", self._labels["back"]), button("primary", submit_label)
        answers = element("div", "answers", back, confirm)

        def close() -> None:
            owner.free()
            fields.replaceWith(self._more)
            answers.replaceWith(self._row)
            link.focus()

        def on_key(event: Any) -> None:
            if is_key(event, "Escape"):
                event.preventDefault()
                event.stopPropagation()
                close()

        submit_on_enter(owner, fields, submit)
        for node in (fields, answers):
            owner.listen(node, "keydown", on_key)
        owner.listen(back, "click", lambda _: close())
        owner.listen(confirm, "click", lambda _: submit())
        self._more.replaceWith(fields)
        self._row.replaceWith(answers)
        first = fields.querySelector("input, select, textarea")
        chosen = first.closest("fieldset").querySelector(":checked") if first.type == "radio" else None
        (or_none(chosen) or first).focus()
