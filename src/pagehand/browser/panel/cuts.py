"""Where a long Markdown block can be cut, so that only its end is parsed again as more arrives."""

import re

from pagehand.browser.panel.markdown import Block

#: Past this, the open block is cut where that changes nothing. Past the next, it is cut wherever it has got to.
LONG_BLOCK = 1000
LONGEST_BLOCK = 5000
# Cuts stay this far from the end, so that a marker which is still open is unlikely to be on the settled side.
_MARGIN = 200

_SENTENCE_GAP = re.compile(r"(?<=[.!?。])[ \n](?=[^\W\d_])")
_WORD_GAP = re.compile(r"[ \n](?=[^\W\d_])")
_UNDERSCORES = re.compile(r"(?<!\w)_+|_+(?!\w)")

#: The part to settle, and the text that carries on from it.
Cut = tuple[str, str]


def cut_of(text: str, lines: list[str], blocks: list[Block]) -> Cut | None:
    cut = _harmless_cut(text, lines, blocks[0]) if len(blocks) == 1 and len(text) > LONG_BLOCK else None
    if cut or len(text) <= LONGEST_BLOCK:
        return cut
    fence = blocks[-1].open_fence if blocks else None
    return (text, "") if fence is None or len(lines[fence]) > _MARGIN else _cut_in_fence(text, lines, fence)


def _harmless_cut(text: str, lines: list[str], block: Block) -> Cut | None:
    tag = block.tree.tag
    if tag == "p":
        for gap in (_SENTENCE_GAP, _WORD_GAP):
            for match in reversed(list(gap.finditer(text, 0, len(text) - _MARGIN))):
                if _is_balanced(text[: match.end()]):
                    return text[: match.end()], text[match.end() :]
        return None
    is_fenced = tag == "pre" and lines[block.line].lstrip().startswith(("```", "~~~"))
    opening = lines[block.line : block.line + (2 if tag == "table" else is_fenced)]
    at = block.last_part if tag in ("ul", "ol", "blockquote") else len(text.rstrip().split("\n")) - 1
    # Until its first line is whole, a quoted block may yet turn out to be part of the one before.
    if at <= block.line + len(opening) or (tag == "blockquote" and at == len(lines) - 1):
        return None
    return "\n".join(lines[:at]) + "\n", "\n".join(opening + lines[at:])


def _is_balanced(text: str) -> bool:
    pairs_close = text.count("[") == text.count("]") and text.count("(") == text.count(")")
    if not pairs_close or any(text.count(marker) % 2 for marker in ("`", "*", "**", "~~")):
        return False
    return "_" not in text or len(_UNDERSCORES.findall(text)) % 2 == 0


def _cut_in_fence(text: str, lines: list[str], fence: int) -> Cut:
    """The fence is opened again, or its code would be read as prose, and all after its end as code."""
    opening, start, at = lines[fence], sum(len(line) + 1 for line in lines[:fence]), len(text) - _MARGIN
    if at <= start + len(opening) + 1:
        return text[:start], text[start:]
    if line_start := text.rfind("\n", max(start + len(opening) + 1, at - LONG_BLOCK), at) + 1:
        return text[:line_start], f"{opening}\n{text[line_start:]}"
    indent = re.sub(r"[^>\s]", " ", re.split("[`~]", opening)[0])
    return text[:at], f"{opening}\n{indent}{text[at:]}"
