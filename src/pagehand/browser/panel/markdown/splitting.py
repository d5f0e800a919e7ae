"""Splits a long Markdown block in two, so that only its end is parsed again as more text arrives.

A block is a paragraph, list, table, quotation or fenced code. `prose.py` joins the two parts into one element again.
"""

import re
from typing import NamedTuple

from pagehand.browser.panel.markdown.tree import Block

#: A block of more characters than this is split, if there is a place where that does not change how it is drawn.
LONG_BLOCK = 1000
#: A block of more characters than this is split even where there is no such place.
LONGEST_BLOCK = 5000
# A split stays this far from the end of the text, so that a `*` or `[` whose partner is still to come is unlikely
# to fall in the finished part.
_MARGIN = 200

_SENTENCE_GAP = re.compile(r"(?<=[.!?。])[ \n](?=[^\W\d_])")
_WORD_GAP = re.compile(r"[ \n](?=[^\W\d_])")
_UNDERSCORES = re.compile(r"(?<!\w)_+|_+(?!\w)")


class Split(NamedTuple):
    """`finished` is never parsed again. `rest` repeats what it needs of the block's start, such as a table's head."""

    finished: str
    rest: str


def split_long_block(text: str, blocks: list[Block]) -> Split | None:
    """Where to split `text`, which was parsed as `blocks`. None if it is short enough to be parsed whole."""
    lines = text.split("\n")
    split = _split_invisibly(text, lines, blocks[0]) if len(blocks) == 1 and len(text) > LONG_BLOCK else None
    if split or len(text) <= LONGEST_BLOCK:
        return split
    fence_line = blocks[-1].open_fence_line if blocks else None
    if fence_line is None or len(lines[fence_line]) > _MARGIN:
        return Split(text, "")
    return _split_inside_fence(text, lines, fence_line)


def _split_invisibly(text: str, lines: list[str], block: Block) -> Split | None:
    """Split between sentences, items, rows or lines, where the two parts draw the same as the whole."""
    tag = block.tree.tag
    if tag == "p":
        return _split_paragraph(text)
    is_fenced = tag == "pre" and lines[block.first_line].lstrip().startswith(("```", "~~~"))
    repeated = lines[block.first_line : block.first_line + (2 if tag == "table" else is_fenced)]
    at = block.last_child_line if tag in ("ul", "ol", "blockquote") else len(text.rstrip().split("\n")) - 1
    # Until its first line is whole, a quoted block may yet turn out to be part of the one before.
    if at <= block.first_line + len(repeated) or (tag == "blockquote" and at == len(lines) - 1):
        return None
    return Split("\n".join(lines[:at]) + "\n", "\n".join(repeated + lines[at:]))


def _split_paragraph(text: str) -> Split | None:
    for gap in (_SENTENCE_GAP, _WORD_GAP):
        for match in reversed(list(gap.finditer(text, 0, len(text) - _MARGIN))):
            if _closes_all_its_markers(text[: match.end()]):
                return Split(text[: match.end()], text[match.end() :])
    return None


def _closes_all_its_markers(text: str) -> bool:
    pairs_close = text.count("[") == text.count("]") and text.count("(") == text.count(")")
    if not pairs_close or any(text.count(marker) % 2 for marker in ("`", "*", "**", "~~")):
        return False
    return "_" not in text or len(_UNDERSCORES.findall(text)) % 2 == 0


def _split_inside_fence(text: str, lines: list[str], fence_line: int) -> Split:
    """The rest opens the fence again. Otherwise its code would be read as prose, and all after its end as code."""
    opening, at = lines[fence_line], len(text) - _MARGIN
    fence_start = sum(len(line) + 1 for line in lines[:fence_line])
    code_start = fence_start + len(opening) + 1
    if at <= code_start:
        return Split(text[:fence_start], text[fence_start:])
    if line_start := text.rfind("\n", max(code_start, at - LONG_BLOCK), at) + 1:
        return Split(text[:line_start], f"{opening}\n{text[line_start:]}")
    indent = re.sub(r"[^>\s]", " ", re.split("[`~]", opening)[0])
    return Split(text[:at], f"{opening}\n{indent}{text[at:]}")
