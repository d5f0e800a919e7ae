"""A reader's language: its catalogue, its plurals, its numbers and its direction."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cache, cached_property
from gettext import c2py
from string import Formatter
from typing import Any

_RIGHT_TO_LEFT = ("ar", "fa", "he", "ur")
_TAG = re.compile(r"[A-Za-z]{2,3}(-[A-Za-z0-9]{1,8}){0,8}")


def checked_tag(text: str) -> str:
    """The tag as the web writes it, such as `pt-BR` for `pt_BR`, or "" for text that is none."""
    tag = text.strip().replace("_", "-")
    return tag if _TAG.fullmatch(tag) else ""


@dataclass(frozen=True, kw_only=True)
class Language:
    """With no messages, it is English. `tag` is what the page has asked for, even if we have no such catalogue."""

    tag: str = ""
    #: The language that our words are in, for a `lang` attribute.
    written_in: str = "en"
    #: By the English message. One that counts something has a list of forms, among which `plural` chooses.
    messages: Mapping[str, Any] = field(default_factory=dict)
    plural: str = "n != 1"
    #: What stands between thousands, and before the decimals. A page has the browser's `write_number` instead.
    marks: str = ",."
    write_number: Callable[[float], str] | None = None

    @property
    def is_right_to_left(self) -> bool:
        return self.written_in in _RIGHT_TO_LEFT

    def with_decimal_mark(self, digits: str) -> str:
        """For a number that is data. Its thousands are not set apart, since it may be a year or a postcode."""
        return digits.replace(".", ",") if "." in digits and "," in self._half else digits

    @cached_property
    def _half(self) -> str:
        return self.write(0.5)

    def translate(self, message: str, count: int | None = None) -> str | None:
        """The message with its braces still empty, or None if the catalogue lacks it."""
        found = self.messages.get(message)
        return found[_plural_rule(self.plural)(count or 0)] if isinstance(found, list) else found

    def fill(self, translation: str, values: Mapping[str, object]) -> str:
        """Put the values in the braces, each as this language writes it."""
        pieces = []
        for words, name, _, _ in Formatter().parse(translation):
            pieces += [words, "" if name is None else self.write(values[name])]
        # A browser takes a sentence's direction from its first letter, which may be a value's.
        is_at_risk = self.is_right_to_left and not translation.partition("{")[0].strip("«( ")
        return "\u200f" * is_at_risk + "".join(pieces)

    def write(self, value: object) -> str:
        """A value for one of our sentences. Text keeps its own direction, and does not reorder the words around it."""
        if not self.messages or isinstance(value, bool) or not isinstance(value, int | float):
            return f"\u2068{value}\u2069" if self.is_right_to_left and value != "" else str(value)
        if self.write_number:
            return self.write_number(value)
        return f"{value:,.15g}".translate(str.maketrans(",.", self.marks))


@cache
def _plural_rule(formula: str) -> Callable[[int], int]:
    return c2py(formula)
