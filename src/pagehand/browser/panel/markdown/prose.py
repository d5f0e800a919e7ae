"""Markdown that is drawn as it arrives. The cost of a step does not grow with the text, and a selection survives it.

Only the unfinished end is parsed again. A long block is finished in parts, which are joined into one element.
"""

import re
from collections.abc import Sequence
from os.path import commonprefix
from typing import Any

import js

from pagehand.browser.panel.markdown.splitting import split_long_block
from pagehand.browser.panel.markdown.tree import AllowImage, Block, Tree, link_definitions, parse

CHARACTERS_PER_STEP = 400

_LINE_END = re.compile(r"\r\n?")

Nodes = Sequence[Tree | str]


class Prose:
    """The text of one reply, drawn inside `root`. Give it text with `append` and `finish`, and draw with `step`."""

    def __init__(self, root: Any, allow_image: AllowImage) -> None:
        self._root, self._allow_image = root, allow_image
        self._shown: Nodes = []
        self._restart({})

    def _restart(self, definitions: dict[str, Any]) -> None:
        self._definitions = definitions
        self._given: list[str] = []
        #: Text that no step has taken yet.
        self._waiting = ""
        #: The end of the text taken so far, whose meaning later text can still change.
        self._unfinished = ""
        self._ended_in_carriage_return = False
        self._finished_blocks: list[Tree] = []
        #: The finished part of a long block that was split. `_unfinished` carries on from it.
        self._block_so_far: Tree | None = None

    def append(self, text: str) -> None:
        """Add a piece of streamed text."""
        self._given.append(text)
        self._waiting += text

    def finish(self, text: str) -> None:
        """Say what the whole text is. If that is not what was streamed, the drawing starts again."""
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
        piece, self._waiting = self._waiting[:CHARACTERS_PER_STEP], self._waiting[CHARACTERS_PER_STEP:]
        self._unfinished += _LINE_END.sub("\n", piece.removeprefix("\n") if self._ended_in_carriage_return else piece)
        self._ended_in_carriage_return = piece.endswith("\r")
        wanted = self._finish_blocks(self._parse(self._unfinished))
        if self._waiting and len(wanted) < len(self._shown):
            return True  # After a restart, the old drawing stays until the new one has caught up with it.
        _patch(self._root, self._shown, wanted)
        self._shown = wanted
        return True

    def _parse(self, text: str) -> list[Block]:
        return parse(text, self._definitions, self._allow_image)

    def _finish_blocks(self, blocks: list[Block]) -> list[Tree]:
        """Set aside what no later text can change, and give all that is to be shown now."""
        lines = self._unfinished.split("\n")
        trees = self._joined_to_block_so_far([block.tree for block in blocks])
        wanted = [*self._finished_blocks, *trees]
        # Until its first line is whole, the last block may yet turn out to be part of the one before.
        if len(blocks) > 1 and (blocks[-1].first_line < len(lines) - 1 or len(lines[-1]) > 20):
            self._finished_blocks, self._block_so_far = wanted[:-1], None
            self._unfinished = "\n".join(lines[blocks[-1].first_line :])
        elif split := split_long_block(self._unfinished, blocks):
            head, self._unfinished = split
            finished = (
                self._joined_to_block_so_far([block.tree for block in self._parse(head)]) if self._unfinished else trees
            )
            self._finished_blocks += finished[:-1]
            self._block_so_far = finished[-1] if finished else None
            if self._block_so_far and self._block_so_far.tag == "p" and self._unfinished:
                self._block_so_far.children.append(Tree("br", (), []) if head.endswith("\n") else " ")
        return wanted

    def _joined_to_block_so_far(self, trees: list[Tree]) -> list[Tree]:
        begun = self._block_so_far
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
    """Turn the `shown` children into the `wanted` ones, leaving alone each node and character that is the same."""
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
