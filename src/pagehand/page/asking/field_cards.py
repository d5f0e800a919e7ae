"""Fields on a card: each value as its field will show it, and for an edit, a field of the same kind as the page's."""

import re
from collections.abc import Sequence
from contextlib import suppress
from typing import Any, NamedTuple

from pagehand.actions import Change
from pagehand.gate.fields import Field
from pagehand.messages import gettext
from pagehand.page.asking.namings import names_of
from pagehand.page.dom import Dom
from pagehand.page.facts import ChangedField, Element, Value
from pagehand.page.fields.facts import FieldFacts, Option
from pagehand.page.fields.options import find_option
from pagehand.page.fields.toggles import label_for
from pagehand.page.fields.values import Refusal, as_labels, as_text, as_yes_or_no

#: A longer list is edited as text.
_MOST_OPTIONS, _MOST_BOXES = 500, 100
_FORMATS = {"date": "date", "time": "time", "datetime-local": "date-time", "month": "month"}
_FORMATS |= {"email": "email", "url": "uri"}
_ISO_DATE = re.compile(r"\d{4}-\d\d-\d\d")


class Planned(NamedTuple):
    """A value for a field. With `is_part`, it takes the place of only the words in `before`."""

    element: Element
    before: Value
    value: Value
    is_part: bool = False
    #: For a field that takes files: the names of those that the user has attached.
    files: Sequence[str] | None = None


def card_of_fill(dom: Dom, planned: Sequence[Planned]) -> tuple[list[Change], list[Field]]:
    """The lines of a fill's card, and the fields that edit the values of its arguments."""
    changes, fields = [], []
    names = names_of(dom.namings([each.element for each in planned]))
    for position, (each, name) in enumerate(zip(planned, names, strict=True)):
        facts = dom.field(each.element)
        schema, value = _kind_of(dom, facts, each)
        is_mixed = facts.is_toggle and dom.inspect(facts.element).is_half_checked
        changes.append(name.change(_partly() if is_mixed else each.before, value))
        field = Field(path=["fields", position, "value"], label=name.field, schema=schema, value=value, required=True)
        if name.record:
            field["record"] = name.record
        fields.append(field)
    return changes, fields


def changes_to_save(dom: Dom, changed: Sequence[ChangedField]) -> list[Change]:
    """The lines of a step that may save a form. A widget and the field that it hides are one line."""
    named = list(zip(changed, dom.namings([field.element for field in changed]) if changed else (), strict=True))
    places = [(naming.label, naming.record and naming.record.element) for _, naming in named]
    seen = {place for (field, _), place in zip(named, places, strict=True) if not field.is_unseen}
    widgets = {field.element for field in changed}
    named = [
        (field, naming)
        for (field, naming), place in zip(named, places, strict=True)
        if not (field.is_unseen and (place in seen or field.shown_by in widgets))
    ]
    lines = []
    for (field, _), name in zip(named, names_of([naming for _, naming in named]), strict=True):
        after = gettext("(private)") if field.is_secret else _partly() if field.is_mixed else field.after
        lines.append(name.change(_partly() if field.was_mixed else field.before, after))
    return lines


def _partly() -> str:
    # Translators: The state of a checkbox that is neither on nor off.
    return gettext("Partly")


def _kind_of(dom: Dom, facts: FieldFacts, planned: Planned) -> tuple[dict[str, Any], Value]:
    """The schema of the field, and the value as it will read there. One that it will refuse is shown as given."""
    value = planned.value
    if planned.files is not None:
        names = {"enum": list(dict.fromkeys([*planned.files, *(value if isinstance(value, list) else [value])]))}
        return {"type": "array", "items": names} if isinstance(value, list) else names, value
    if planned.is_part:
        return {}, value
    with suppress(Refusal):
        if facts.members != "radios" and facts.is_toggle:
            return {"type": "boolean"}, as_yes_or_no(value)
        if options := _options_of(dom, facts, value):
            return _choice_of(facts, options, planned)
    if isinstance(value, list | bool):
        return {}, value
    if facts.type in ("number", "range") or (facts.role in ("slider", "spinbutton") and not isinstance(value, str)):
        state = dom.inspect(facts.element)
        limits = {key: each for key, each in (("minimum", state.least), ("maximum", state.most)) if each is not None}
        return {"type": ["number", "string"], "maxLength": 0, **limits}, value
    # The recipes write a number as the page's language does, so a number must stay one.
    schema: dict[str, Any] = {"type": "string" if isinstance(value, str) else ["string", "number"]}
    if facts.tag == "textarea" or facts.is_editor or facts.is_code:
        schema["format"] = "multiline"
    elif kind := _FORMATS.get(facts.type, "date" if _ISO_DATE.fullmatch(str(value)) else None):
        schema["format"] = kind
    return schema | ({} if facts.max_length is None else {"maxLength": facts.max_length}), value


def _options_of(dom: Dom, facts: FieldFacts, value: Value) -> list[Option]:
    """All of them, where that can be known without opening a list."""
    if facts.transfer:
        return dom.options(facts.transfer.available) + dom.options(facts.transfer.chosen)
    if facts.tag == "select" or facts.members in ("radios", "toggles"):
        return dom.options(facts.element)
    if facts.offers_list and not isinstance(value, list) and (select := dom.box(facts.element).hidden_select):
        # A widget that fetches its options keeps only the chosen one in its hidden list.
        options = dom.options(select)
        return options if len(options) > 2 and find_option(as_text(value), options) else []
    return []


def _choice_of(facts: FieldFacts, options: list[Option], planned: Planned) -> tuple[dict[str, Any], Value]:
    def label_of(wanted: str) -> str:
        option = find_option(wanted, options) if wanted else None
        # Where two options have one label, the words that were given tell them apart.
        return option.label if option and labels.count(option.label) == 1 else wanted

    labels, value = [option.label for option in options if not option.is_disabled], planned.value
    if facts.is_multiple or facts.members == "toggles":
        chosen = list(map(label_of, as_labels(value)))
        items = {"enum": list(dict.fromkeys([*labels, *chosen]))} if len(labels) <= _MOST_BOXES else {"type": "string"}
        return {"type": "array", "items": items}, chosen
    own = next((option.label for option in options if option.element == facts.element), None)
    if own is not None and (isinstance(value, bool) or value == "true"):
        value = own if value else planned.before
    elif facts.members == "radios":
        value = label_for(value, options)
    one = label_of(as_text(value))
    return ({"enum": list(dict.fromkeys([*labels, one]))} if len(labels) <= _MOST_OPTIONS else {"type": "string"}), one
