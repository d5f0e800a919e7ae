"""The rule: an outline of the page that a later one has replaced shrinks to a line, in what the model is sent.

A task that reads the page in every round would otherwise cost the square of its rounds. Changing an earlier message
spoils a provider's cache from there on, so replaced outlines wait until several can shrink at once. Which ones have
shrunk follows from the messages alone, and a later message never makes one whole again.
"""

import re
from collections.abc import Sequence
from dataclasses import replace

from pagehand.assistant.protocol.records import Message

#: Once the replaced outlines are longer than this, all shrink but the latest that fit in half of it. So a model that
#: carries something from one page to the next still sees both, unless they are very long.
_MOST_REPLACED_CHARS = 20_000
_READ_PAGE = "read_page"
_SHRUNK = "[Left out, since you have read the page again.]"

# A result is JSON text. Inside a string a quote is escaped, so nothing that a page says can pass for one of these keys.
_PAGE_LINES = re.compile(r'"(outline|changes)":"[^"\\]*+(?:\\.[^"\\]*+)*+"')


def with_outlines_shrunk(messages: Sequence[Message]) -> list[Message]:
    """The messages, with a line in the place of each outline that has been replaced for long enough."""
    sent = list(messages)
    whole: dict[int, int] = {}  # For each result whose lines are still sent, its position and their length.
    reads_a_part: set[str | None] = set()
    for index, message in enumerate(messages):
        if message.role == "assistant":
            reads_a_part = {call.id for call in message.tool_calls or () if _asks_for_a_part(call.name, call.arguments)}
        if not (found := _page_lines(message)):
            continue
        is_replacement = message.tool_call_id not in reads_a_part and any(each[1] == "outline" for each in found)
        if is_replacement and (replaced := sum(whole.values())) > _MOST_REPLACED_CHARS:
            while replaced > _MOST_REPLACED_CHARS // 2:
                replaced -= whole.pop(oldest := next(iter(whole)))
                sent[oldest] = _shrunk(messages[oldest])
        whole[index] = sum(each.end() - each.start() for each in found)
    return sent


def may_shrink(message: Message) -> bool:
    """Whether this message holds lines of the page, which a later request may leave out."""
    return any(_SHRUNK not in each[0] for each in _page_lines(message))


def _asks_for_a_part(name: str, arguments: object) -> bool:
    """One element, a search, or the rest of a long page adds to the outline before it."""
    return name == _READ_PAGE and isinstance(arguments, dict) and any(arguments.values())


def _page_lines(message: Message) -> list[re.Match[str]]:
    """A site's own tool may give an "outline" of something else, such as an essay. Only the page's has refs."""
    is_of_page = message.role == "tool" and (message.tool_name == _READ_PAGE or "[ref=e" in message.content)
    return list(_PAGE_LINES.finditer(message.content)) if is_of_page else []


def _shrunk(result: Message) -> Message:
    def shorter(lines: re.Match[str]) -> str:
        return min(lines[0], f'"{lines[1]}":"{_SHRUNK}"', key=len)

    return replace(result, content=_PAGE_LINES.sub(shorter, result.content))
