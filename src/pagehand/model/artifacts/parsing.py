"""Reads a change batch. It checks the form only: the host still finds the targets and compares current values."""

import re
from typing import Any

from pagehand._shared import jsondata
from pagehand.model.artifacts.changes import (
    EDITABLE_ATTRIBUTES,
    ChangeTarget,
    ModelChange,
    ModelChangeBatch,
    Scalar,
    change_key,
)
from pagehand.model.artifacts.data_types import checked_data_type, is_number
from pagehand.model.json_output import longer_than, trim

MAX_CHARS = 400_000
MAX_CHANGES = 500
MAX_NAME = 200
MAX_TEXT = 2000

_GLOBAL_ID = re.compile(r"[A-Za-z0-9_$]{22}")


def parse_model_change_batch(text: str) -> ModelChangeBatch:
    """Parse one batch, bare or in a code fence. Raises ValueError with a message fit to send back to the model."""
    if longer_than(text, MAX_CHARS):
        raise ValueError(f"The batch is longer than {MAX_CHARS:,} characters")
    text = trim(text)
    if text.startswith("```") and text.endswith("```"):
        text = trim(text[3:-3].removeprefix("json"))
    try:
        batch = jsondata.loads(text, max_bytes=None)
    except jsondata.JsonError as error:
        raise ValueError(f"The batch {error}") from None
    if not isinstance(batch, dict) or batch.get("kind") != "model.changes":
        raise ValueError('The batch must be an object whose kind is "model.changes"')
    if not is_number(batch.get("version")) or batch["version"] != 1:
        raise ValueError("The batch's version must be 1")
    return ModelChangeBatch(
        title=trim(_words(batch, "title")),
        rationale=_words(batch, "rationale", MAX_TEXT) if "rationale" in batch else None,
        changes=_changes(batch.get("changes")),
    )


def _changes(entries: object) -> tuple[ModelChange, ...]:
    if not isinstance(entries, list) or not 1 <= len(entries) <= MAX_CHANGES:
        raise ValueError(f"changes must be a list of 1 to {MAX_CHANGES} changes")
    changes, positions = [], dict[str, int]()
    for position, entry in enumerate(entries, 1):
        try:
            change = _change(entry)
        except ValueError as error:
            raise ValueError(f"Change {position}: {error}") from None
        if (first := positions.setdefault(change_key(change), position)) != position:
            raise ValueError(f"Change {position}: it touches the same value as change {first}")
        changes.append(change)
    return tuple(changes)


def _change(entry: object) -> ModelChange:
    if not isinstance(entry, dict):
        raise ValueError("it must be an object")
    if "expected" not in entry:
        raise ValueError("expected is missing")
    fields: dict[str, Any] = {"target": _target(entry.get("target")), "expected": entry["expected"]}
    match entry.get("op"):
        case "property.set":
            value = _scalar(entry, "value")
            fields.update(pset=_words(entry, "pset"), expected=_scalar(entry, "expected", or_null=True), value=value)
            if "dataType" in entry:
                fields["data_type"] = checked_data_type(_words(entry, "dataType", 64), value)
        case "property.delete":
            fields.update(pset=_words(entry, "pset"), expected=_scalar(entry, "expected"))
        case "quantity.set":
            if not is_number(entry["expected"]) or not is_number(entry.get("value")):
                raise ValueError("a quantity's expected and value must be finite numbers")
            fields.update(qset=_words(entry, "qset"), value=entry["value"])
        case "attribute.set":
            if entry.get("name") not in EDITABLE_ATTRIBUTES:
                raise ValueError(f"name must be one of {', '.join(EDITABLE_ATTRIBUTES)}")
            if not isinstance(entry["expected"], str) or not isinstance(entry.get("value"), str):
                raise ValueError("an attribute's expected and value must be strings")
            fields.update(value=_scalar(entry, "value"))
        case _:
            raise ValueError("op must be property.set, property.delete, quantity.set or attribute.set")
    return ModelChange(op=entry["op"], name=_words(entry, "name"), **fields)


def _target(target: object) -> ChangeTarget:
    if not isinstance(target, dict):
        raise ValueError("target must be an object")
    global_id = target.get("globalId")
    if not isinstance(global_id, str) or not _GLOBAL_ID.fullmatch(global_id):
        raise ValueError("globalId must be 22 characters from A-Z, a-z, 0-9, _ and $")
    return ChangeTarget(global_id, _words(target, "modelId") if "modelId" in target else None)


def _words(holder: dict[str, Any], key: str, limit: int = MAX_NAME) -> str:
    value = holder.get(key)
    if not isinstance(value, str) or not trim(value) or longer_than(value, limit):
        raise ValueError(f"{key} must be a string of at most {limit:,} characters that is not blank")
    return value


def _scalar(holder: dict[str, Any], key: str, *, or_null: bool = False) -> Scalar:
    value: Scalar = holder.get(key)
    is_text = isinstance(value, str) and not longer_than(value, MAX_TEXT)
    if is_text or isinstance(value, bool) or is_number(value) or (or_null and value is None):
        return value
    null = "null, " if or_null else ""
    raise ValueError(f"{key} must be {null}a boolean, a finite number or a string of at most {MAX_TEXT:,} characters")
