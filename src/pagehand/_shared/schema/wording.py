"""Says what is wrong with a value in terms a model can act on: where, what was expected, and never at length."""

from typing import Any

from jsonschema import ValidationError

from pagehand._shared import jsondata

_EXPECTATIONS = {
    "const": "must be {}",
    "contains": "must have an item that matches {}",
    "enum": "must be one of {}",
    "exclusiveMaximum": "must be less than {}",
    "exclusiveMinimum": "must be greater than {}",
    "false": "is not allowed; leave it out",
    "maxContains": "must have at most {} matching items",
    "maxItems": "must have at most {} items",
    "maxLength": "must be at most {} characters long",
    "maxProperties": "must have at most {} properties",
    "maximum": "must be at most {}",
    "minContains": "must have at least {} matching items",
    "minItems": "must have at least {} items",
    "minLength": "must be at least {} characters long",
    "minProperties": "must have at least {} properties",
    "minimum": "must be at least {}",
    "multipleOf": "must be a multiple of {}",
    "not": "must not match {}",
    "pattern": "must match the pattern {}",
    "required": "is required",
    "uniqueItems": "must not repeat an item",
}
_TYPE_NAMES = {dict: "object", list: "array", str: "string", bool: "boolean", int: "number", float: "number"}
_MAX_BRANCHES = 4


def describe(error: ValidationError, subject: str) -> str:
    """One validation error as a sentence, such as `items[2].qty must be at least 1`."""
    sentence = f"{_place(error) or subject} {_expectation(error)}"
    if error.instance is None and error.path and isinstance(error.path[-1], str) and error.validator != "false":
        sentence += "; if it has no value, leave it out instead of sending null"
    return sentence


def clip(text: str, length: int) -> str:
    """Cut text to at most `length` characters, ending it with an ellipsis if any are lost."""
    return text if len(text) <= length else text[: length - 1] + "…"


def _place(error: ValidationError) -> str:
    steps = (f"[{step}]" if isinstance(step, int) else f".{clip(step, 60)}" for step in error.relative_path)
    return clip("".join(steps).removeprefix("."), 300)


def _expectation(error: ValidationError, nested: bool = False) -> str:
    keyword = str(error.validator)
    if keyword == "type":
        return _wrong_type(error.validator_value, error.instance)
    if keyword in ("anyOf", "oneOf"):
        return _wrong_choice(error, nested)
    if keyword in _EXPECTATIONS:
        shown = "" if keyword == "false" else clip(jsondata.encode(error.validator_value), 400)
        return _EXPECTATIONS[keyword].format(shown)
    return f"breaks {keyword}: {clip(error.message, 200)}"


def _wrong_type(wanted: Any, instance: Any) -> str:
    names = [wanted] if isinstance(wanted, str) else wanted
    sentence = f"must be {' or '.join(map(_with_article, names))}"
    sentence += f", not {_with_article(_TYPE_NAMES.get(type(instance), 'null'))}"
    if isinstance(instance, str) and {"object", "array"} & set(names) and instance.lstrip().startswith(("{", "[")):
        sentence += " (send the value itself, not JSON text inside a string)"
    return sentence


def _wrong_choice(error: ValidationError, nested: bool) -> str:
    if not error.context:
        return "must match exactly one of the allowed forms, but matches several"
    if nested:
        return "matches none of the allowed forms"
    reasons = (f"{_place(cause)} {_expectation(cause, True)}".strip() for cause in error.context[:50])
    return f"matches none of the allowed forms ({' / '.join(list(dict.fromkeys(reasons))[:_MAX_BRANCHES])})"


def _with_article(name: str) -> str:
    return name if name == "null" else f"{'an' if name[0] in 'aeiou' else 'a'} {name}"
