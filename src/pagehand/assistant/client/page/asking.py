"""Lets the model ask the user for a choice, or for a few fields of a form.

The question is a page call like any other, of an action that the controller itself declares. So it works with every
backend, and comes back after a reload. A form that a model wrote is not trusted: only plain fields pass.
"""

from typing import Any

from pagehand._shared.schema import SchemaError, compile_schema
from pagehand._shared.secrets import sounds_secret
from pagehand.actions import Action, ActionError, ActionRuntime

ASK_USER = "ask_user"
MAX_FIELDS = 10
MAX_CHOICES = 50

_TEXT = {"type": "string", "minLength": 1, "maxLength": 1000}
_DESCRIPTION = (
    "Ask the user a question and wait for the answer, when you cannot go on without it: which of several records they "
    "mean, or a few missing values. Give `choices`, or a `form`, or neither for an answer in free text. Do not use it "
    "to ask leave to act, and never ask for a password, a code or a card number."
)
_ARGUMENTS = {
    "type": "object",
    "properties": {
        "question": _TEXT,
        "choices": {"type": "array", "items": _TEXT, "minItems": 2, "maxItems": MAX_CHOICES, "uniqueItems": True},
        "form": {
            "type": "object",
            "description": (
                f"A JSON Schema of an object with at most {MAX_FIELDS} properties, each with a title. Each is a "
                "string, number, integer or boolean, or an array of strings from an enum. `pattern` is not allowed."
            ),
        },
    },
    "required": ["question"],
    "additionalProperties": False,
}
_KEYWORDS = {
    *("type", "title", "description", "default", "enum", "format", "items"),
    *("minimum", "maximum", "minLength", "maxLength", "minItems", "maxItems", "uniqueItems"),
}
_TYPES = ("string", "number", "integer", "boolean", "array")


class Asker:
    """Holds `ask_user` in a runtime of its own, so that the page's manifest and audit stay as they are."""

    def __init__(self) -> None:
        self.runtime = ActionRuntime()
        self._answer: dict[str, Any] = {}
        action = Action(
            name=ASK_USER,
            description=_DESCRIPTION,
            input_schema=_ARGUMENTS,
            policy="confirm",
            label=lambda args: args["question"],
            preview=lambda args: form_of(args) and [],  # It raises for a form that may not be shown.
            run=lambda args, ctx: self._answer,
        )
        self.runtime.register([action])

    def note_answer(self, values: dict[str, Any]) -> None:
        """Take what the user has answered to the open question, which becomes the call's result."""
        self._answer = values


def form_of(args: dict[str, Any]) -> dict[str, Any]:
    """The schema of the answer. Raises ActionError, for the model to correct, if the question may not be asked."""
    if "form" in args and "choices" in args:
        raise ActionError("Give choices or a form, not both")
    answer = {"type": "string", "enum": args["choices"]} if "choices" in args else {"type": "string", "minLength": 1}
    form = args.get("form", {"properties": {"answer": answer}, "required": ["answer"]})
    fields, required = form.get("properties"), form.get("required", [])
    if not isinstance(fields, dict) or not 1 <= len(fields) <= MAX_FIELDS:
        raise ActionError(f"The form must have 1 to {MAX_FIELDS} properties")
    if not isinstance(required, list) or not all(isinstance(name, str) and name in fields for name in required):
        raise ActionError("The form's required must list some of its properties")
    checked = {name: _checked_field(name, field, args["question"]) for name, field in fields.items()}
    schema = {"type": "object", "properties": checked, "required": required, "additionalProperties": False}
    try:
        compile_schema(schema)
    except SchemaError as error:
        raise ActionError(f"The form is not a valid schema: {error}") from None
    return schema


def _checked_field(name: str, field: object, question: str) -> dict[str, Any]:
    if isinstance(field, dict) and "enum" in field:
        field = {"type": "string", **field}
    if not isinstance(field, dict) or field.get("type") not in _TYPES:
        raise ActionError(f"The field {name[:64]!r} must have one of the types {', '.join(_TYPES)}")
    if unknown := field.keys() - _KEYWORDS:
        raise ActionError(f"The field {name[:64]!r} may not have {min(unknown)[:64]!r}")
    choice = field.get("items") if field["type"] == "array" else field
    has_plain_items = isinstance(choice, dict) and {"enum"} <= choice.keys() <= {"type", "enum"}
    if not has_plain_items if field["type"] == "array" else "items" in field:
        raise ActionError(f"The items of the field {name[:64]!r} must be an enum, and only an array has items")
    if isinstance(choice, dict) and "enum" in choice:
        if not isinstance(choice["enum"], list) or not 1 <= len(choice["enum"]) <= MAX_CHOICES:
            raise ActionError(f"The field {name[:64]!r} must have 1 to {MAX_CHOICES} choices")
    elif field["type"] != "boolean":
        texts = question, name, *(str(field.get(key, "")) for key in ("title", "description", "format"))
        if any(map(sounds_secret, texts)):
            raise ActionError("A form may not ask for a secret. Tell the user to enter it in the page themselves")
    return field
