"""A document as a flat list of blocks, each a list of marked characters, and how two documents line up."""

import re
from collections.abc import Iterator, Mapping, Sequence
from difflib import SequenceMatcher
from typing import NamedTuple, TypeAlias

#: The one character that stands for a picture or any other thing that is not text.
EMBED = "\ufffc"
#: Changed blocks are matched by their words, up to this many pairs. Past that they are matched in order.
_MOST_PAIRS = 10_000


class WouldLose(Exception):
    """The change cannot be made without losing something. The message says what, for the model."""


class Char(NamedTuple):
    """One character. Its marks are `strong`, `em`, `strike`, `code`, `link ADDRESS`, `rule` and `embed ADDRESS WORDS`.

    A mark that Markdown cannot hold, such as a colour, begins with `other`.
    """

    text: str
    marks: frozenset[str] = frozenset()
    #: Those of its link or its picture, in case that has to be written again.
    attributes: Mapping[str, str] | None = None
    #: Whether the editor knows more of its link or embed than it draws, so that we could not write it again.
    is_fragile: bool = False

    @property
    def others(self) -> frozenset[str]:
        return frozenset(mark for mark in self.marks if mark.startswith("other "))

    def looks_like(self, other: "Char") -> bool:
        """Editors and Markdown disagree on whether the space beside a marked word is marked too."""
        return self.text == other.text and (self.marks == other.marks or self.text.isspace())


class Block(NamedTuple):
    """A paragraph or the like. `pagehand.page.fields.facts.Block` says what each field means."""

    kind: str
    chars: Sequence[Char]
    containers: tuple[str, ...] = ()
    is_continued: bool = False
    extra: str = ""
    classes: Sequence[str] = ()

    @property
    def text(self) -> str:
        return text_of(self.chars)

    @property
    def shape(self) -> tuple[object, ...]:
        return self.kind, self.containers, self.is_continued

    @property
    def is_blank(self) -> bool:
        return not self.text.strip()

    def looks_like(self, other: "Block") -> bool:
        is_alike = self.shape == other.shape and len(self.chars) == len(other.chars)
        return is_alike and all(map(Char.looks_like, self.chars, other.chars))


Document: TypeAlias = Sequence[Block]


def text_of(chars: Sequence[Char]) -> str:
    return "".join(char.text for char in chars)


def is_same_document(one: Document, other: Document) -> bool:
    """Whether they agree in everything that we can see, also in what Markdown cannot hold."""
    pairs = zip(one, other, strict=False)
    return len(one) == len(other) and all(a.looks_like(b) and a.extra == b.extra for a, b in pairs)


def line_up(old: Document, new: Document) -> Iterator[tuple[int | None, int | None]]:
    """The positions of each block in both, in order. One that was removed or added has None for the other."""
    old_keys, new_keys = ([(block.shape, block.text) for block in blocks] for blocks in (old, new))
    for tag, *ends in SequenceMatcher(None, old_keys, new_keys, autojunk=False).get_opcodes():
        olds, news = range(ends[0], ends[1]), range(ends[2], ends[3])
        if tag == "equal":
            yield from zip(olds, news, strict=True)
        else:
            yield from _pair(old, new, olds, news)


def _pair(old: Document, new: Document, olds: range, news: range) -> Iterator[tuple[int | None, int | None]]:
    """Pair the two blocks that are most alike, and then those before and after them."""
    old_words = {at: set(re.findall(r"\w+", old[at].text)) for at in olds}
    new_words = {at: set(re.findall(r"\w+", new[at].text)) for at in news}

    def likeness(pair: tuple[int, int]) -> float:
        a, b = pair
        shared = len(old_words[a] & new_words[b]) / (len(old_words[a] | new_words[b]) or 1)
        # The share of words says which block was edited. Failing that, any block of the same shape can be typed over.
        return shared + (
            0.01 if old[a].shape == new[b].shape and (EMBED in old[a].text) == (EMBED in new[b].text) else -0.5
        )

    is_small = len(olds) * len(news) <= _MOST_PAIRS
    pairs = [(a, b) for a in olds for b in news] if is_small else list(zip(olds, news, strict=False))
    chosen: list[tuple[int, int]] = []
    for a, b in sorted((pair for pair in pairs if likeness(pair) > 0), key=likeness, reverse=True):
        if all((a - c) * (b - d) > 0 for c, d in chosen):
            chosen.append((a, b))
    next_old, next_new = olds.start, news.start
    for a, b in [*sorted(chosen), (olds.stop, news.stop)]:
        yield from ((at, None) for at in range(next_old, a))
        yield from ((None, at) for at in range(next_new, b))
        if a < olds.stop:
            yield a, b
        next_old, next_new = a + 1, b + 1
