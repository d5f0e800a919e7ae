"""The card on which the user answers the model's own question: a choice, free text or a small form."""

from collections.abc import Mapping
from typing import Any

from pagehand.assistant import AssistantController, Question
from pagehand.browser._ffi.bridge import Owner
from pagehand.browser._ui.confirm import show_modal
from pagehand.browser._ui.dom import button, element
from pagehand.browser.panel.cards.form import Form
from pagehand.browser.panel.controls import ignore_repeated_presses, submit_on_enter


def answer_card(owner: Owner, controller: AssistantController, labels: Mapping[str, str], question: Question) -> Any:
    """Like every card, it ends with its row of answers."""
    schema = question.schema or {}
    defaults = {
        name: field.get("default", False)
        for name, field in schema.get("properties", {}).items()
        if "default" in field or field.get("type") == "boolean"
    }
    form = Form(schema, defaults, only_title=None if "form" in question.args else labels["your_answer"])

    async def submit() -> None:
        if (values := form.read()) is not None and (problem := await controller.answer(question.id, values)):
            form.show_problem(problem)

    skip = button("secondary", labels["skip"], part="decline")
    answer = button("primary", labels["answer"], part="approve")
    owner.listen(skip, "click", lambda _: controller.decide(question.id, "reject"))
    owner.listen(answer, "click", lambda _: submit())
    submit_on_enter(owner, form.node, submit)
    prompt = element("p", "prompt", question.prompt, id="prompt", dir="auto", part="prompt")
    parts = element("p", "title", labels["title"]), prompt, form.node, element("div", "answers", skip, answer)
    return element("div", "card question", *parts, role="group", aria_labelledby="prompt", part="card")


def show_answer_card_above_modal(
    owner: Owner, controller: AssistantController, labels: Mapping[str, str], question: Question
) -> None:
    """Ask in a dialog too, for when the page's modal keeps the user from the panel. Escape leaves the card open."""
    dialog = element("dialog", "", answer_card(owner, controller, labels, question), aria_labelledby="prompt")
    show_modal(owner, dialog, "forms", "shell")
    ignore_repeated_presses(owner, dialog.getRootNode())
