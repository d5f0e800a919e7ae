"""The rule: a change in Markdown changes only what it says. What Markdown cannot hold is kept, or nothing is done.

The model's Markdown is compared with the Markdown that it was shown. What is the same in both is taken from the
document itself, with its colours, alignment, empty lines and all.
"""

import re
from collections.abc import Sequence
from difflib import SequenceMatcher

from pagehand.rich_text.document import EMBED, Block, Char, Document, WouldLose, line_up
from pagehand.rich_text.markdown import parse

_WORD = re.compile(r"\w+|.", re.DOTALL)


def merged(document: Document, shown: str, wanted: str, *, may_drop: bool = False) -> list[Block]:
    """The document as `wanted` has it. With `may_drop`, the model has named what it removes, so that is not refused."""
    places = [at for at, block in enumerate(document) if not block.is_blank]
    base, new = parse(shown), parse(wanted)
    if len(base) != len(places):
        raise WouldLose("Markdown cannot hold the layout of this text")
    result: list[Block] = []
    kept_up_to = 0
    for old_at, new_at in line_up(base, new):
        if old_at is None:
            result.append(new[new_at or 0])
            continue
        place = places[old_at]
        block = document[place]
        result += document[kept_up_to:place]  # These are blank, and so the model never saw them.
        kept_up_to = place + 1
        if new_at is not None and base[old_at].looks_like(new[new_at]):
            result.append(block)
            continue
        is_reshaped = new_at is None or base[old_at].shape != new[new_at].shape
        if is_reshaped and _is_styled(block, document) and not (may_drop and new_at is None):
            raise _loss("the layout", block.chars)
        if new_at is None:
            _check_droppable(block.chars, may_drop)
        elif base[old_at].text.strip() != block.text.strip():
            raise _loss("some characters", block.chars)
        else:
            result.append(_changed(block, new[new_at], is_reshaped, may_drop))
    if places:
        result += document[kept_up_to:]
    _check_not_moved(document, result)
    return result or [Block("p", [])]


def with_text_replaced(document: Document, old: str, markdown: str) -> list[Block] | None:
    """The document with its one `old` replaced, in that place's marks. None unless both are text within one block."""
    found = [at for at, block in enumerate(document) if old in block.text]
    if len(found) != 1 or ((block := document[found[0]]).text == old and not markdown.strip()):
        return None
    if block.kind == "code":
        chars = [Char(text) for text in markdown]
    else:
        parsed = parse(markdown)
        if "\n" in markdown or any(each.shape != Block("p", []).shape for each in parsed):
            return None
        before, words, after = re.fullmatch(r"( *)(.*?)( *)", markdown).groups()  # type: ignore[union-attr]
        chars = [*map(Char, before), *(parsed[0].chars if words else ()), *map(Char, after)]
    start = block.text.index(old)
    inner = _merge_chars(block.chars, start, start + len(old), chars, keeps_marks=True, may_drop=True)
    changed = block._replace(chars=[*block.chars[:start], *inner, *block.chars[start + len(old) :]])
    return [changed if at == found[0] else each for at, each in enumerate(document)]


def _changed(block: Block, new: Block, is_reshaped: bool, may_drop: bool) -> Block:
    text = block.text
    start, end = (0, len(text)) if block.kind == "code" else (len(text) - len(text.lstrip()), len(text.rstrip()))
    chars = _merge_chars(block.chars, start, end, new.chars, keeps_marks=False, may_drop=may_drop)
    if not is_reshaped:
        return block._replace(chars=[*block.chars[:start], *chars, *block.chars[end:]])
    # A block gets another shape only by being written again.
    if any(char.others or char.is_fragile for char in chars):
        raise _loss("formatting, a link or an embed", block.chars)
    return new._replace(chars=chars)


def _merge_chars(
    chars: Sequence[Char], start: int, end: int, new: Sequence[Char], *, keeps_marks: bool, may_drop: bool
) -> list[Char]:
    """`new` in place of a stretch of `chars`. It gets the marks that Markdown lacks, or with `keeps_marks` all."""

    def carried(char: Char) -> frozenset[str]:
        return char.marks if keeps_marks and char.text != EMBED else char.others

    old_words, new_words = _words_of(chars[start:end]), _words_of(new)
    old_keys, new_keys = ([_key_of(word) for word in words] for words in (old_words, new_words))
    result: list[Char] = []
    for tag, *ends in SequenceMatcher(None, old_keys, new_keys, autojunk=False).get_opcodes():
        olds = [char for word in old_words[ends[0] : ends[1]] for char in word]
        news = [char for word in new_words[ends[2] : ends[3]] for char in word]
        if tag == "equal":
            for old, char in zip(olds, news, strict=True):
                result.append(
                    old if char.text.isspace() and old.marks >= char.marks else _like(old, char, carried(old))
                )
        else:
            # New words go on in the marks that all the old ones had or, if none went, that both neighbours have.
            models = olds or [*chars[max(start - 1, 0) : start + 1]]
            inherited = frozenset.intersection(*map(carried, models)) if models else frozenset[str]()
            _check_droppable([char for char in olds if not (news and char.others <= inherited)], may_drop)
            result += (_like(models[0], char, inherited) if models and char.text != EMBED else char for char in news)
        start += len(olds)
    return result


def _like(old: Char, new: Char, inherited: frozenset[str]) -> Char:
    if _link_of(new):
        inherited -= {_link_of(old)}
    marks = new.marks | inherited
    is_same_link = _link_of(old) == _link_of(Char("", marks))
    return old._replace(text=new.text, marks=marks) if is_same_link else Char(new.text, marks)


def _link_of(char: Char) -> str:
    return next((mark for mark in char.marks if mark.startswith("link ")), "")


def _words_of(chars: Sequence[Char]) -> list[Sequence[Char]]:
    return [chars[word.start() : word.end()] for word in _WORD.finditer("".join(char.text for char in chars))]


def _key_of(word: Sequence[Char]) -> object:
    return word[0].marks if word[0].text == EMBED else "".join(char.text for char in word)


def _is_styled(block: Block, document: Document) -> bool:
    """A class that the others of its kind lack is someone's choice, and not the editor's own."""
    alike = [set(each.classes) for each in document if each.shape == block.shape and not each.is_blank]
    return bool(block.extra) or block.kind == "cell" or set(block.classes) != set.intersection(*alike)


def _check_droppable(chars: Sequence[Char], may_drop: bool) -> None:
    unseen = [char for char in chars if char.others or (char.is_fragile and char.text == EMBED)]
    if unseen and not may_drop:
        raise _loss("formatting or an embed", unseen)


def _check_not_moved(document: Document, result: Document) -> None:
    """A link or an embed that goes from one place and comes in another would be written again from what it draws."""

    def targets(blocks: Document, is_fragile: bool) -> set[str]:
        chars = (char for block in blocks for char in block.chars if char.is_fragile == is_fragile)
        return {mark for char in chars for mark in char.marks if mark.startswith(("link ", "embed "))}

    if (targets(document, True) - targets(result, True)) & targets(result, False):
        raise WouldLose("This would move a link or an embed, of which the editor knows more than Markdown can hold")


def _loss(what: str, chars: Sequence[Char]) -> WouldLose:
    text = "".join(char.text for char in chars[:60]).replace(EMBED, "(embed)").strip()
    return WouldLose(f'Markdown cannot hold {what} at "{text}", and this would drop it')
