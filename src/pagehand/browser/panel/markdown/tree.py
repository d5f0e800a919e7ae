"""Parses Markdown into a tree of the elements that a reply may have.

HTML stays text, a link needs a safe scheme, and an image shows as a link unless the host allows its address.
"""

from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

import js
from markdown_it import MarkdownIt
from markdown_it.token import Token

from pagehand.browser._ffi.values import or_none
from pagehand.browser.panel.markdown.dialect import add_dialect

AllowImage = Callable[[str], object] | None

MAX_DEPTH = 20

_SAFE_SCHEMES = ("https:", "http:", "mailto:")
_OWN_DIRECTION = (("dir", "auto"),)
_KEYBOARD_SCROLLS = (("tabindex", "0"),)

_parser = MarkdownIt("commonmark", {"html": False, "maxNesting": MAX_DEPTH}).enable(["table", "strikethrough"])
add_dialect(_parser)
# Every link is parsed, so that an unsafe one shows as its text and not as its source.
_parser.validateLink = lambda url: True  # type: ignore[method-assign]


class Tree(NamedTuple):
    """An element to be drawn. Unlike DOM nodes, two of these can be compared without a call into the page."""

    tag: str
    attributes: tuple[tuple[str, str], ...]
    children: list["Tree | str"]


class Block(NamedTuple):
    """A paragraph, list or other top-level element, and where it lies in the text. Lines count from 0."""

    tree: Tree
    first_line: int
    #: Where the last item of a list, or the last block of a quotation, starts.
    last_child_line: int = 0
    #: Where a code fence starts that the text has not closed yet.
    open_fence_line: int | None = None


def link_definitions(text: str) -> dict[str, Any]:
    """The `[name]: address` lines of a text, in the form that `parse` takes."""
    found: dict[str, Any] = {}
    if "]:" in text:
        lines = [line for line in text.splitlines() if line.lstrip().startswith("[") and "]:" in line]
        _parser.parse("\n\n".join(lines)[:8000], found)
    return dict(found.get("references", {}))


def parse(text: str, definitions: dict[str, Any], allow_image: AllowImage) -> list[Block]:
    """The blocks of a text. One that is nested too deeply is given whole, as plain text."""
    tokens = _parser.parse(text, {"references": dict(definitions)})
    if any(token.level >= MAX_DEPTH - 1 for token in tokens):  # The parser drops whatever lies deeper, and after.
        return [Block(Tree("p", (("class", "plain"), *_OWN_DIRECTION), [text]), 0)]
    starts = [token.map[0] for token in tokens if token.level == 0 and token.nesting >= 0 and token.map]
    child_starts = [token.map[0] for token in tokens if token.level == 1 and token.map]
    trees = [tree for tree in _build(tokens, allow_image) if isinstance(tree, Tree)]
    fence = _open_fence_line(text, tokens)
    return [Block(tree, line, max([line, *child_starts]), fence) for tree, line in zip(trees, starts, strict=True)]


def _open_fence_line(text: str, tokens: list[Token]) -> int | None:
    last = next((token for token in reversed(tokens) if token.nesting >= 0), None)
    if last is None or last.type != "fence" or last.map is None:
        return None
    start, end = last.map
    is_closed = end - start > 1 and text.split("\n")[end - 1].lstrip("> \t").startswith(last.markup)
    return None if is_closed else start


def _build(tokens: Iterable[Token], allow_image: AllowImage) -> list[Tree | str]:
    stack: list[list[Tree | str]] = [[]]
    for token in tokens:
        if token.nesting < 0:
            stack.pop()
        elif token.nesting > 0:
            stack[-1].append(tree := _container(token))
            stack.append(tree.children)
        elif token.type == "inline":
            stack[-1] += _build(token.children or (), allow_image)
        elif token.content or token.type != "text":
            stack[-1].append(_leaf(token, allow_image))
    return stack[0]


def _container(token: Token) -> Tree:
    tag = token.tag
    if tag == "a":
        return _link(str(token.attrs["href"]), [])
    if token.type == "heading_open":
        # Not a real heading: a reply must not add to the outline of the host's page.
        return Tree("p", (("class", f"heading {tag}"), *_OWN_DIRECTION), [])
    if tag == "ol":
        return Tree(tag, (("start", str(token.attrs.get("start", 1))), *_OWN_DIRECTION), [])
    if tag in ("th", "td"):
        return Tree(tag, (("data-align", str(token.attrs.get("style", "")).partition(":")[2]),), [])
    if tag == "table":
        return Tree(tag, _KEYBOARD_SCROLLS, [])
    # A list takes its direction from its text, which it cannot see past a child with a direction of its own.
    return Tree(tag, _OWN_DIRECTION if token.level == 0 and token.block else (), [])


def _leaf(token: Token, allow_image: AllowImage) -> Tree | str:
    if token.type in ("fence", "code_block"):
        return Tree("pre", (*_KEYBOARD_SCROLLS, ("dir", "ltr")), [token.content])
    if token.type == "code_inline":
        return Tree("code", (), [token.content])
    if token.type in ("softbreak", "hardbreak", "hr"):
        return Tree(token.tag, (), [])
    if token.type == "task":
        box = ("type", "checkbox"), ("disabled", ""), ("aria-label", token.content)
        return Tree("input", (*box, ("checked", "")) if token.meta["done"] else box, [])
    if token.type == "image":
        address = _safe_address(str(token.attrs["src"]))
        if address and allow_image and allow_image(address) is True:
            return Tree("img", (("referrerpolicy", "no-referrer"), ("alt", token.content), ("src", address)), [])
        return _link(str(token.attrs["src"]), [token.content or str(token.attrs["src"])])
    return token.content


def _link(href: str, children: list[Tree | str]) -> Tree:
    address = _safe_address(href)
    if address is None:
        return Tree("span", (), children)
    attributes = ("href", address), ("title", address), ("target", "_blank"), ("rel", "noopener noreferrer")
    return Tree("a", attributes, children)


def _safe_address(href: str) -> str | None:
    """Judged by the browser's own parser, which is what would follow it."""
    url = or_none(js.URL.parse(href, js.document.baseURI))
    return url.href if url is not None and url.protocol in _SAFE_SCHEMES else None
