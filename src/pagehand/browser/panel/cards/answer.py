"""The card on which the user answers the model's own question: a choice, free text or a small form."""

from collections.abc import Mapping
from typing import Any

from pagehand._shared.unseen import spelled_out
from pagehand.assistant import AssistantController, Question
from pagehand.browser._ffi.bridge import Owner
from pagehand.browser._ui.dom import button, element
from pagehand.browser._ui.form import Editable, Form
from pagehand.browser._ui.keys import submit_on_enter
from pagehand.browser._ui.modal import show_modal
from pagehand.browser.panel.controls import ignore_repeated_presses
from pagehand.gate.fields import fields_of


def answer_card(owner: Owner, controller: AssistantController, labels: Mapping[str, str], question: Question) -> Any:
    """Like every card, it ends with its row of answers."""
    schema = question.schema or {}
    defaults = {
        name: field.get("default", False)
        for name, field in schema.get("properties", {}).items()
        if "default" in field or field.get("type") == "boolean"
    }
    fields = fields_of(schema, defaults)
    if "form" not in question.args:
        fields[0]["label"] = labels["your_answer"]
    form = Form([Editable(defaults, fields)])

    async def submit() -> None:
        if (read := form.read()) is None:
            return
        values = {name: read[0][name] for name in schema["properties"] if name in read[0]}  # In the form's own order.
        if problem := await controller.answer(question.id, values):
            form.show_problem(problem)

    skip = button("secondary", labels["skip"], part="decline")
    answer = button("primary", labels["answer"], part="approve")
    owner.listen(skip, "click", lambda _: controller.decide(question.id, "reject"))
    owner.listen(answer, "click", lambda _: submit())
    submit_on_enter(owner, form.node, submit)
    prompt = element("p", "prompt", spelled_out(question.prompt), id="prompt", dir="auto", part="prompt")
    parts = element("p", "title", labels["title"]), prompt, form.node, element("div", "answers", skip, answer)
    return element("div", "card question", *parts, role="group", aria_labelledby="prompt", part="card")


def show_answer_card_above_modal(
    owner: Owner, controller: AssistantController, labels: Mapping[str, str], question: Question
) -> None:
    """Ask in a dialog too, for when the page's modal keeps the user from the panel. Escape leaves the card open."""
    dialog = element("dialog", "", answer_card(owner, controller, labels, question), aria_labelledby="prompt")
    show_modal(owner, dialog, "shell")
    ignore_repeated_presses(owner, dialog.getRootNode())
