"""Markdown that is drawn as it arrives. The cost of a step does not grow with the text, and a selection survives it.

Only the unfinished end is parsed again. A long block is settled in parts, which are joined into one element.
"""

import re
from collections.abc import Sequence
from os.path import commonprefix
from typing import Any

import js

from pagehand.browser.panel.markdown import AllowImage, Block, Tree, link_definitions, parse

STEP = 400
#: Past this, the open block is cut where that changes nothing. Past the next, it is cut wherever it has got to.
LONG_BLOCK = 1000
LONGEST_BLOCK = 5000

_LINE_END = re.compile(r"\r\n?")
_SENTENCE_GAP = re.compile(r"(?<=[.!?。])[ \n](?=[^\W\d_])")
_WORD_GAP = re.compile(r"[ \n](?=[^\W\d_])")

Nodes = Sequence[Tree | str]


class Prose:
    def __init__(self, root: Any, allow_image: AllowImage) -> None:
        self._root, self._allow_image = root, allow_image
        self._shown: Nodes = []
        self._restart({})

    def _restart(self, definitions: dict[str, Any]) -> None:
        self._definitions = definitions
        self._given: list[str] = []
        self._waiting = self._open = ""
        self._after_return = False
        self._settled: list[Tree] = []
        self._begun: Tree | None = None  # The settled part of the open block.

    def append(self, text: str) -> None:
        self._given.append(text)
        self._waiting += text

    def finish(self, text: str) -> None:
        """Say what the whole text is."""
        given, definitions = "".join(self._given), link_definitions(text)
        # A definition changes links that came before it.
        if definitions or not text.startswith(given):
            self._restart(definitions)
            given = ""
        self.append(text[len(given) :])

    def step(self) -> bool:
        """Draw a bounded amount of what is waiting. False if there was nothing."""
        if not self._waiting:
            return False
        piece, self._waiting = self._waiting[:STEP], self._waiting[STEP:]
        self._open += _LINE_END.sub("\n", piece.removeprefix("\n") if self._after_return else piece)
        self._after_return = piece.endswith("\r")
        wanted = self._settle(self._parse(self._open))
        if self._waiting and len(wanted) < len(self._shown):
            return True  # Catching up after a restart: what is shown is nearer the truth.
        _patch(self._root, self._shown, wanted)
        self._shown = wanted
        return True

    def _parse(self, text: str) -> list[Block]:
        return parse(text, self._definitions, self._allow_image)

    def _settle(self, blocks: list[Block]) -> list[Tree]:
        lines = self._open.split("\n")
        trees = self._continuing([block.tree for block in blocks])
        wanted = [*self._settled, *trees]
        # Until its first line is whole, the last block may yet turn out to be part of the one before.
        if len(blocks) > 1 and (blocks[-1].line < len(lines) - 1 or len(lines[-1]) > 20):
            self._settled, self._begun, self._open = wanted[:-1], None, "\n".join(lines[blocks[-1].line :])
        elif len(blocks) == 1 and len(self._open) > LONG_BLOCK and (cut := _cut(self._open, lines, blocks[0])):
            head, self._open = cut
            *before, self._begun = self._continuing([block.tree for block in self._parse(head)]) or trees
            self._settled += before
            if self._begun.tag == "p":
                self._begun.children.append(Tree("br", (), []) if head.endswith("\n") else " ")
        elif len(self._open) > LONGEST_BLOCK:
            self._settled, self._begun, self._open = wanted[:-1], (wanted or [None])[-1], ""  # type: ignore[list-item]
        return wanted

    def _continuing(self, trees: list[Tree]) -> list[Tree]:
        begun = self._begun
        if begun is None:
            return trees
        if not trees or trees[0].tag != begun.tag:
            return [begun, *trees]
        if begun.tag == "table":
            rows = [row for part in (*begun.children[1:], *trees[0].children[1:]) for row in _children(part)]
            return [begun._replace(children=[begun.children[0], Tree("tbody", (), rows)]), *trees[1:]]
        return [begun._replace(children=begun.children + trees[0].children), *trees[1:]]


def _children(node: Tree | str) -> list[Tree | str]:
    return node.children if isinstance(node, Tree) else []


def _cut(text: str, lines: list[str], block: Block) -> tuple[str, str] | None:
    """The part to settle, and the text that carries on from it."""
    if block.tree.tag == "p":
        # Far from the end, so that a marker which is still open is unlikely to be on the settled side.
        for gap in (_SENTENCE_GAP, _WORD_GAP):
            for match in reversed(list(gap.finditer(text, 0, len(text) - 200))):
                if _is_balanced(text[: match.end()]):
                    return text[: match.end()], text[match.end() :]
        return None
    is_fenced = block.tree.tag == "pre" and lines[block.line].lstrip().startswith(("```", "~~~"))
    opening = lines[block.line : block.line + (2 if block.tree.tag == "table" else is_fenced)]
    at = block.last_item if block.tree.tag in ("ul", "ol") else len(text.rstrip().split("\n")) - 1
    if at <= block.line + len(opening):
        return None
    return "\n".join(lines[:at]) + "\n", "\n".join(opening + lines[at:])


def _is_balanced(text: str) -> bool:
    pairs_close = text.count("[") == text.count("]") and text.count("(") == text.count(")")
    return pairs_close and not any(text.count(marker) % 2 for marker in ("`", "*", "**", "~~"))


def _create(node: Tree | str) -> Any:
    if isinstance(node, str):
        return node
    element = js.document.createElement(node.tag)
    for name, value in node.attributes:
        element.setAttribute(name, value)
    if node.children:
        element.append(*map(_create, node.children))
    return element


def _patch(parent: Any, shown: Nodes, wanted: Nodes) -> None:
    """Leaves alone every node, and every character, that has not changed."""
    for index, (old, new) in enumerate(zip(shown, wanted, strict=False)):
        if old is new or old == new:
            continue
        node = parent.childNodes.item(index)
        if isinstance(old, str) and isinstance(new, str):
            _patch_text(node, old, new)
        elif isinstance(old, Tree) and isinstance(new, Tree) and old[:2] == new[:2]:
            _patch(node, old.children, new.children)
        else:
            node.replaceWith(_create(new))
    for _ in shown[len(wanted) :]:
        parent.lastChild.remove()
    if len(wanted) > len(shown):
        parent.append(*map(_create, wanted[len(shown) :]))


def _patch_text(node: Any, old: str, new: str) -> None:
    kept = old if new.startswith(old) else commonprefix([old, new])  # noqa: RUF071 - text, not paths
    node.replaceData(len(kept.encode("utf-16-le", "surrogatepass")) // 2, node.length, new[len(kept) :])
