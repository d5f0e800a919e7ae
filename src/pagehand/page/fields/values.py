"""The values that fields take, and how one that came in another form is read."""

import re
import unicodedata

from pagehand.actions import ActionError
from pagehand.page.facts import Value
from pagehand.page.refusals import quoted

_YES = {"true", "yes", "on", "checked", "1"}
_NO = {"false", "no", "off", "unchecked", "0"}
_PLAIN_PUNCTUATION = str.maketrans("‘’“”–—", "''\"\"--")


class Refusal(ActionError):
    """The field cannot hold this value. The message tells the model why, and what would work."""


class NotTaken(Refusal):
    """The value was entered, and the field shows something else. Another way of entering it may still work."""

    def __init__(self, wanted: Value, shown: Value, advice: str = "") -> None:
        super().__init__(f"The field did not take {quoted(wanted)}: it showed {quoted(shown)}. {advice}".strip())


def as_text(value: Value) -> str:
    """One piece of text. A whole number is written without a fraction, and no number with an exponent."""
    if isinstance(value, list):
        if len(value) > 1:
            raise Refusal(f"This field holds one value, and {len(value)} were given.")
        return as_text(value[0]) if value else ""
    if isinstance(value, bool):
        return "true" if value else "false"
    if isinstance(value, float):
        digits, _, exponent = repr(value).partition("e")
        places = len(digits.partition(".")[2].rstrip("0")) - int(exponent or 0)
        return f"{value:.{max(places, 0)}f}"
    return "" if value is None else str(value)


def as_labels(value: Value) -> list[str]:
    """A whole selection, with each label once. One label alone is a selection of one, and "" is an empty one."""
    labels = [as_text(item) for item in (value if isinstance(value, list) else [value])]
    return list({plain(label): label for label in labels if plain(label)}.values())


def as_yes_or_no(value: Value) -> bool:
    """The state of a checkbox or a switch."""
    word = plain(as_text(value))
    if word not in _YES | _NO:
        raise Refusal(f"This field is on or off. Give true or false, and not {quoted(value)}.")
    return word in _YES


def plain(text: str) -> str:
    """Text without the differences that a reader does not notice: case, spacing, and the style of quotes and dashes."""
    text = unicodedata.normalize("NFKC", text).translate(_PLAIN_PUNCTUATION)
    return " ".join(re.sub("[\u200b-\u200f\u2066-\u2069\ufeff]", "", text).casefold().split())
