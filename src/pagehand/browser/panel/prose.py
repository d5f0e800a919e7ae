"""Markdown that is drawn as it arrives. The cost of a step does not grow with the text, and a selection survives it.

Only the unfinished end is parsed again. A long block is settled in parts, which are joined into one element.
"""

import re
from collections.abc import Sequence
from os.path import commonprefix
from typing import Any

import js

from pagehand.browser.panel.cuts import cut_of
from pagehand.browser.panel.markdown import AllowImage, Block, Tree, link_definitions, parse

STEP = 400

_LINE_END = re.compile(r"\r\n?")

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
        elif cut := cut_of(self._open, lines, blocks):
            head, self._open = cut
            settling = self._continuing([block.tree for block in self._parse(head)]) if self._open else trees
            self._settled += settling[:-1]
            self._begun = settling[-1] if settling else None
            if self._begun and self._begun.tag == "p" and self._open:
                self._begun.children.append(Tree("br", (), []) if head.endswith("\n") else " ")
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
