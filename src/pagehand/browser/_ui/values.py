"""JSON data as a person reads it: yes and no, a list of named values, and a table for many records."""

import re
from collections.abc import Mapping
from typing import Any

from pagehand._shared import jsondata
from pagehand._shared.unseen import spelled_out
from pagehand.browser._ffi.bridge import Owner
from pagehand.browser._ui.dom import element
from pagehand.browser._ui.records import Records
from pagehand.gate.fields import choices_of, plain_schema, title_of
from pagehand.messages import current_language, gettext

#: A longer list is one text with a line for each item, which is much quicker to draw.
_MOST_APART = 20
_MOMENT = re.compile(r"([\d-]{10})T([\d:.]+)(Z|[+-]\d\d:\d\d|)")


def as_words(value: Any) -> str:
    """A text, a number or a truth value. Null gives no text."""
    if isinstance(value, bool):
        return gettext("Yes") if value else gettext("No")
    return value if isinstance(value, str) else "" if value is None else jsondata.encode(value)


class Values:
    """Draws values, and cuts none short. `schema` is that of the whole data, and gives its parts their titles."""

    def __init__(self, owner: Owner, labels: Mapping[str, str], schema: Mapping[str, Any] | None = None) -> None:
        self._owner, self._labels, self._root = owner, labels, schema or {}

    def draw(self, value: Any) -> Any:
        """The node for the whole data."""
        return self._draw(value, self._root)

    def draw_each(self, values: list[Any]) -> Any:
        """The node for several of such data."""
        return self._list(values, self._root)

    def _draw(self, value: Any, given: Any) -> Any:
        if value in (None, "", [], {}):
            return element("span", "nothing", self._labels["empty"])
        schema = plain_schema(self._root, given, value) if given else {}
        if isinstance(value, dict):
            return self._named(value, schema)
        if isinstance(value, list):
            return self._list(value, schema.get("items"))
        title = next((title for choice, title in choices_of(schema) if jsondata.same(choice, value)), value)
        if schema.get("format") == "date-time" and isinstance(title, str) and (moment := _MOMENT.fullmatch(title)):
            title = f"{moment[1]} {moment[2]} {moment[3] and 'UTC' + moment[3].strip('Z')}".strip()
        if isinstance(title, float):
            title = current_language().with_decimal_mark(as_words(title))
        return element("bdi", "value", spelled_out(as_words(title), is_value=True))

    def _named(self, values: dict[str, Any], schema: Mapping[str, Any]) -> Any:
        node = element("dl", "named")
        for key, value in values.items():
            name, own = self._property(schema, key)
            pair = element("dt", "", element("bdi", "", name)), element("dd", "", self._draw(value, own))
            node.append(element("div", "nested" if has_parts(value) else "", *pair))
        return node

    def _list(self, items: list[Any], given: Any) -> Any:
        if not has_parts(items):
            if len(items) > _MOST_APART:
                return self._draw("\n".join(map(as_words, items)), None)
            return element("ul", "several", *(element("li", "", self._draw(item, given)) for item in items))
        if len(items) == 1:
            return self._draw(items[0], given)
        if not all(isinstance(item, dict) for item in items):
            table = {"columns": [gettext("Value")], "rows": [[item] for item in items]}
            return Records(self._owner, table, lambda item: self._draw(item, given)).node
        schema = plain_schema(self._root, given, {})
        columns = {key: self._property(schema, key) for key in {key: None for item in items for key in item}}
        rows = [[(item.get(key), own) for key, (_, own) in columns.items()] for item in items]
        table = {"columns": [name for name, _ in columns.values()], "rows": rows}
        return Records(self._owner, table, lambda cell: self._draw(*cell)).node

    def _property(self, schema: Mapping[str, Any], key: str) -> tuple[str, Any]:
        own = (schema.get("properties") or {}).get(key)
        return spelled_out(title_of(key, own if isinstance(own, dict) else {})), own


def has_parts(value: Any) -> bool:
    """Whether it takes more than a line: it is an object, or a list of more than plain values."""
    if isinstance(value, list):
        return any(isinstance(item, dict | list) for item in value)
    return isinstance(value, dict) and bool(value)
