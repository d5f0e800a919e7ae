"""From Markdown to blocks, and on to the HTML that is pasted. `web/page/fields/markdown.js` writes Markdown."""

from collections.abc import Callable, Sequence
from functools import cache
from html import escape
from itertools import groupby

from markdown_it import MarkdownIt
from markdown_it.rules_inline import StateInline, emphasis, strikethrough
from markdown_it.token import Token

from pagehand.rich_text.document import EMBED, Block, Char, Document

_CONTAINERS = {"blockquote": "blockquote", "bullet_list": "ul", "ordered_list": "ol"}
_MARKS = {"strong": "strong", "em": "em", "s": "strike"}
_TAGS = {"code": "code", "em": "em", "strong": "strong", "strike": "s"}
_Rule = Callable[[StateInline, bool], bool]


class _Parser(MarkdownIt):
    def normalizeLink(self, url: str) -> str:
        return url  # An address that is written back must still equal the document's own.


@cache
def _parser() -> MarkdownIt:
    """HTML, entities and indentation stay text, so that little of a document's own text needs escaping."""
    parser = _Parser("commonmark", {"html": False}).enable(["strikethrough", "table"])
    parser.disable(["autolink", "entity", "code", "lheading", "reference"])
    parser.inline.ruler.at("emphasis", _beside_punctuation(emphasis.tokenize))
    parser.inline.ruler.at("strikethrough", _beside_punctuation(strikethrough.tokenize))
    return parser


def _beside_punctuation(rule: _Rule) -> _Rule:
    """CommonMark cannot say `**Note:**this`, and an editor can hold it."""

    def lenient(state: StateInline, silent: bool) -> bool:
        start, known = state.pos, len(state.delimiters)
        if not rule(state, silent):
            return False
        before, after = state.src[start - 1 : start].strip(), state.src[state.pos : state.pos + 1].strip()
        if before and after and state.src[start] != "_" and before.isalnum() != after.isalnum():
            for delimiter in state.delimiters[known:]:
                delimiter.open = delimiter.close = True
        return True

    return lenient


def parse(markdown: str) -> list[Block]:
    """The blocks that are not blank. A new line begins a new paragraph, as it does for someone who types it."""
    blocks: list[Block] = []
    containers: list[str] = []
    kind, is_continued = "p", False

    def add(kind: str, chars: list[Char]) -> None:
        nonlocal is_continued
        is_in_item = kind == "cell" or any(each != "blockquote" for each in containers)
        blocks.append(Block(kind, chars, tuple(containers), is_continued and is_in_item))
        is_continued = True

    for token in _parser().parse(markdown.replace(EMBED, "").replace("\u00a0", " ")):
        name = token.type.removesuffix("_open").removesuffix("_close")
        if name in _CONTAINERS:
            containers = [*containers, _CONTAINERS[name]] if token.nesting == 1 else containers[:-1]
        elif token.type in ("list_item_open", "tr_open"):
            is_continued = False
        elif token.type in ("paragraph_open", "heading_open", "th_open", "td_open"):
            kind = "cell" if name in ("th", "td") else token.tag
        elif token.type == "fence":
            add("code", [Char(text) for text in token.content.removesuffix("\n")])
        elif token.type == "hr":
            add("p", [Char(EMBED, frozenset({"rule"}))])
        elif token.type == "inline":
            for chars in _lines_of(token.children or []):
                add(kind, chars)
    return [block for block in blocks if not block.is_blank]


def _lines_of(tokens: list[Token]) -> list[list[Char]]:
    lines: list[list[Char]] = [[]]
    marks: list[str] = []
    for token in tokens:
        if token.nesting == 1:
            marks.append(f"link {token.attrs['href']}" if token.tag == "a" else _MARKS[token.tag])
        elif token.nesting == -1:
            marks.pop()
        elif token.type == "softbreak":
            lines.append([])
        elif token.type == "image":
            links = [mark for mark in marks if mark.startswith("link ")]
            lines[-1].append(Char(EMBED, frozenset({*links, f"embed {token.attrs['src']} {token.content}"})))
        elif token.type == "code_inline":
            lines[-1] += (Char(text, frozenset({*marks, "code"})) for text in token.content)
        else:
            words, style = "\n" if token.type == "hardbreak" else token.content.replace("<br>", "\n"), frozenset(marks)
            lines[-1] += (Char(text, style) for text in words)
    return lines


def html_of(blocks: Document) -> str:
    """Blocks as HTML, nested in their quotes and lists."""
    html = ""
    opened: tuple[str, ...] = ()
    for block in [*blocks, Block("", [])]:
        wanted = block.containers
        shared = next((at for at, each in enumerate(opened) if wanted[at : at + 1] != (each,)), len(opened))
        html += "".join(
            "</blockquote>" if each == "blockquote" else f"</li></{each}>" for each in opened[shared:][::-1]
        )
        is_item = bool(wanted) and wanted[-1] != "blockquote" and not block.is_continued
        html += "</li><li>" if is_item and shared == len(wanted) else ""
        html += "".join("<blockquote>" if each == "blockquote" else f"<{each}><li>" for each in wanted[shared:])
        opened, content = wanted, inline_html_of(block.chars)
        if block.kind == "code":
            html += f"<pre><code>{escape(block.text)}</code></pre>"
        elif not block.kind or content == "<hr>" or (is_item and block.kind == "p"):
            html += content
        else:
            html += f"<{block.kind}>{content or '<br>'}</{block.kind}>"
    return html


def inline_html_of(chars: Sequence[Char]) -> str:
    """Every piece of the model's text is escaped, and the parser has already refused a `javascript:` address."""
    html = ""
    for marks, group in groupby(chars, lambda char: char.marks):
        run = list(group)
        values = {name: value for name, _, value in (mark.partition(" ") for mark in marks)}
        kept = dict(run[0].attributes or {})
        content = escape("".join(char.text for char in run)).replace("\n", "<br>")
        if "rule" in values:
            content = "<hr>" * len(run)
        elif "embed" in values:
            address, _, words = values["embed"].partition(" ")
            content, kept = f"<img{_attributes({'src': address, 'alt': words} | kept)}>" * len(run), {}
        for tag in (tag for mark, tag in _TAGS.items() if mark in marks):
            content = f"<{tag}>{content}</{tag}>"
        html += f"<a{_attributes(kept | {'href': values['link']})}>{content}</a>" if "link" in values else content
    return html


def _attributes(attributes: dict[str, str]) -> str:
    return "".join(f' {name}="{escape(value)}"' for name, value in attributes.items())
