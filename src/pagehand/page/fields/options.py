"""Finds the option that a label means. It never guesses: anything short of one clear match is an error."""

import unicodedata
from collections.abc import Callable, Iterable, Sequence
from difflib import SequenceMatcher

from pagehand.page.fields.facts import Option
from pagehand.page.fields.values import Refusal, plain
from pagehand.page.refusals import quoted

_NEAREST_SHOWN = 8


class UnknownOption(Refusal):
    """No option has this label. The message lists the nearest ones."""

    def __init__(self, wanted: str, labels: Iterable[str], remark: str = "") -> None:
        known = [label for label in dict.fromkeys(labels) if label]
        self.has_alternatives = bool(known)
        nearest = sorted(known, key=lambda label: -_likeness(wanted, label))[:_NEAREST_SHOWN]
        lead = "The options are" if len(known) == len(nearest) else f"The nearest of {len(known)} are"
        offer = f"{lead} {', '.join(map(quoted, nearest))}." if known else "The field offered none."
        super().__init__(f"There is no option {quoted(wanted)}. {offer} {remark}".strip())


class AmbiguousOption(Refusal):
    """Several options have this label, and only the user or more of their text can say which is meant."""

    def __init__(self, wanted: str, options: Sequence[Option]) -> None:
        names = ", ".join(quoted(max([option.label, *option.lines], key=len)) for option in options[:_NEAREST_SHOWN])
        super().__init__(f"{len(options)} options match {quoted(wanted)}: {names}. Name one in full, or click it.")


def identity_of(option: Option) -> object:
    """A list may repeat its popular options at the top, with the same code. A code that is the label tells nothing."""
    if option.code and (plain(option.code) != plain(option.label) or option.is_native):
        return option.code
    return option.element if option.depth is None else option.depth


def find_option(wanted: str, options: Sequence[Option], *, loosely: bool = True) -> Option | None:
    """The option called `wanted`. Unless `loosely`, only its whole label counts, as when more options may yet come."""
    for is_meant in _tests_for(wanted)[: None if loosely else 2]:
        found = [option for option in options if is_meant(option)]
        usable = [option for option in found if not option.is_disabled] or found
        if len(set(map(identity_of, usable))) > 1:
            raise AmbiguousOption(wanted, usable)
        if usable:
            return usable[0]
    return None


def require_option(wanted: str, options: Sequence[Option]) -> Option:
    """The option called `wanted`, of a list that is complete. It must be enabled, or chosen already."""
    option = find_option(wanted, options)
    if option is None:
        raise UnknownOption(wanted, (option.label for option in options if not option.is_disabled))
    check_enabled(option)
    return option


def check_enabled(option: Option) -> None:
    """Refuse an option that a person could not choose."""
    if option.is_disabled and not option.is_chosen:
        raise Refusal(f"The option {quoted(option.label)} is disabled.")


def is_called(option: Option, text: str) -> bool:
    return plain(text) in map(plain, [option.label, *option.lines])


def _tests_for(wanted: str) -> list[Callable[[Option], bool]]:
    """From the strictest to the loosest."""
    simple, bare = plain(wanted), _without_accents(wanted)
    return [
        lambda option: option.label == wanted,
        lambda option: plain(option.label) == simple,
        lambda option: _without_accents(option.label) == bare,
        lambda option: is_called(option, wanted),
        # A number is far more likely to mean a label than the id of a record.
        lambda option: option.code == wanted and not wanted.isdigit(),
    ]


def _without_accents(text: str) -> str:
    return "".join(part for part in unicodedata.normalize("NFD", plain(text)) if not "\u0300" <= part <= "\u036f")


def _likeness(wanted: str, label: str) -> float:
    wanted, label = plain(wanted)[:80], plain(label)[:80]
    return SequenceMatcher(None, wanted, label).ratio() + (wanted in label or label in wanted)
