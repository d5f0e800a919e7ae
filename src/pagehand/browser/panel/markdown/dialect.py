"""The Markdown that models write beyond CommonMark.

That is bare addresses, task lists, emphasis in text with no spaces, and `<br>` in a table's cell.
"""

import re
from collections.abc import Callable, Iterator

from markdown_it import MarkdownIt
from markdown_it.rules_core import StateCore
from markdown_it.rules_inline import StateInline, emphasis, strikethrough
from markdown_it.token import Token

InlineRule = Callable[[StateInline, bool], bool]

# Chinese, Japanese and Korean letters and their punctuation.
_CJK = re.compile(
    "[\u1100-\u11ff\u2e80-\ua4cf\uac00-\ud7af\uf900-\ufaff\ufe30-\ufe4f\uff00-\uffef\U00020000-\U0003ffff]"
)
# An attribute of HTML that is shown as text stays text.
_SCHEME = re.compile(r"""(?<![A-Za-z0-9])(?<!=["'])https?$""", re.IGNORECASE)
# The host is ASCII, and the path ends at CJK punctuation, since such text goes on after an address with no space.
_AFTER_SCHEME = re.compile(r"://[A-Za-z0-9][A-Za-z0-9.:-]*([/?#][^\s<>`\u3000-\u303f\uff00-\uffef“”]*)?")
_SENTENCE_ENDINGS = ".,:;!?*_~'\""
_OPENING_BRACKETS = {")": "(", "]": "["}
_LINE_BREAK = re.compile(r"</?br ?/?>", re.IGNORECASE)
_TASK = re.compile(r"\[([ xX])\] +(?=\S)")


def add_dialect(parser: MarkdownIt) -> None:
    """Teach the parser these four."""
    parser.inline.ruler.at("emphasis", _allowing_punctuation(emphasis.tokenize))
    parser.inline.ruler.at("strikethrough", _allowing_punctuation(strikethrough.tokenize))
    parser.inline.ruler.after("text", "bare_address", _bare_address)
    # Until the texts are joined, an escaped "<" is a token of its own, and so begins no break.
    parser.core.ruler.before("text_join", "breaks_in_cells", _breaks_in_cells)
    parser.core.ruler.after("text_join", "task_list", _task_list)


def _allowing_punctuation(rule: InlineRule) -> InlineRule:
    """CommonMark lets `**` close after punctuation only before a space. CJK text and `**Note:**this` have none."""

    def lenient(state: StateInline, silent: bool) -> bool:
        start, known = state.pos, len(state.delimiters)
        if not rule(state, silent):
            return False
        before, after = state.src[start - 1 : start] or " ", state.src[state.pos : state.pos + 1] or " "
        is_beside_cjk = state.src[start] != "_" and _CJK.search(before + after) is not None
        ends_a_heading = before == ":" and state.src[start : state.pos] == "**"
        for delimiter in state.delimiters[known:]:
            delimiter.open = delimiter.open or (is_beside_cjk and not after.isspace())
            delimiter.close = delimiter.close or ends_a_heading or (is_beside_cjk and not before.isspace())
        return True

    return lenient


def _bare_address(state: StateInline, silent: bool) -> bool:
    """The parser stops at each colon, with the scheme already among the text that it has passed."""
    if silent or state.linkLevel or not (rest := _AFTER_SCHEME.match(state.src, state.pos, state.posMax)):
        return False
    if not (scheme := _SCHEME.search(state.pending[-7:])):
        return False
    address = _without_sentence_ending(scheme[0] + rest[0])
    state.pending = state.pending.removesuffix(scheme[0])
    state.push("link_open", "a", 1).attrs = {"href": address}
    state.push("text", "", 0).content = address
    state.push("link_close", "a", -1)
    state.pos += len(address) - len(scheme[0])
    return True


def _without_sentence_ending(address: str) -> str:
    """A closing bracket belongs to the address only if the address opened it."""
    while (last := address[-1]) in _SENTENCE_ENDINGS or (
        last in _OPENING_BRACKETS and address.count(last) > address.count(_OPENING_BRACKETS[last])
    ):
        address = address[:-1]
    return address


def _breaks_in_cells(state: StateCore) -> None:
    """A cell has no other way to break a line. Anywhere else the tag stays text, as all HTML does."""
    for cell, line in zip(state.tokens, state.tokens[1:], strict=False):
        if cell.type in ("th_open", "td_open") and line.children:
            line.children = [part for child in line.children for part in _split_at_breaks(child)]


def _split_at_breaks(token: Token) -> Iterator[Token]:
    if token.type != "text":
        yield token
        return
    for index, text in enumerate(_LINE_BREAK.split(token.content)):
        if index:
            yield Token("hardbreak", "br", 0)
        yield Token("text", "", 0, content=text, level=token.level)


def _task_list(state: StateCore) -> None:
    for item, line in zip(state.tokens, state.tokens[2:], strict=False):
        is_first_line = item.type == "list_item_open" and line.type == "inline"
        if is_first_line and line.children and (task := _TASK.match(line.content)):
            first = line.children[0]
            if first.type == "text" and first.content.startswith(task[0]):
                first.content = first.content.removeprefix(task[0])
                words = "".join(child.content for child in line.children)
                line.children.insert(0, Token("task", "input", 0, content=words, meta={"done": task[1] != " "}))
