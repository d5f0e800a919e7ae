"""Searching a user's conversations. It reads them as any store gives them, so a store needs no method for it.

A conversation matches if each word is somewhere in its title, in what the user and the assistant said, or in the name
of an attached file. Case and accents do not count, and a word may be part of a longer one.
"""

import unicodedata
from collections.abc import Awaitable, Callable, Iterable, Iterator
from dataclasses import dataclass

from pagehand._shared.json_form import full_json_form
from pagehand.assistant.protocol import errors
from pagehand.assistant.protocol.errors import AssistantError
from pagehand.assistant.protocol.records import ConversationRecord

#: One request looks through this many conversations at most, so its work does not grow with the user's history.
SEARCHED_AT_ONCE = 50
MAX_SEARCH_CHARS = 200

_CHARS_BEFORE, _EXCERPT_CHARS = 24, 120


@dataclass(frozen=True, slots=True)
class SearchResult:
    """A conversation that matches. `excerpt` is the text around a word that the title lacks, if it lacks one."""

    id: str
    title: str
    updated_at: str
    excerpt: str

    to_json = full_json_form


def words_missing_from(title: str, text: str) -> list[str]:
    """The words of a search that a conversation's messages must hold, since its title does not."""
    simple_title = _simplified(title)
    return [word for word in _simplified(text).split() if word not in simple_title]


async def search_records(
    load: Callable[[str], Awaitable[ConversationRecord | None]], text: str, conversation_ids: Iterable[str]
) -> dict[str, str]:
    """The excerpt of each of these conversations that matches, by its id."""
    excerpts = {}
    for conversation_id in conversation_ids:
        try:
            record = await load(conversation_id)
        except AssistantError as error:
            if error.retryable or error.code not in (errors.STORAGE, errors.NEWER_FORMAT):
                raise
            continue  # One record that cannot be read must not hide the others.
        if record and (excerpt := _excerpt_of(record, text)) is not None:
            excerpts[conversation_id] = excerpt
    return excerpts


def _excerpt_of(record: ConversationRecord, text: str) -> str | None:
    missing, excerpt = words_missing_from(record.title, text), ""
    for said in _texts_of(record):
        if not missing:
            break
        simple = _simplified(said)
        if found := [word for word in missing if word in simple]:
            excerpt = excerpt or _around(said, simple.index(found[0]))
            missing = [word for word in missing if word not in found]
    return None if missing else excerpt


def _texts_of(record: ConversationRecord) -> Iterator[str]:
    for message in record.messages:
        if message.role in ("user", "assistant"):
            yield message.content
            yield from (file.name for file in message.attachments)


def _around(said: str, simple_position: int) -> str:
    """Simplifying changes a text's length, as with "ß" or a Korean syllable, so the position is first carried back."""
    lengths, position, passed = {char: len(_simplified(char)) for char in set(said)}, 0, 0
    while passed < simple_position:
        passed, position = passed + lengths[said[position]], position + 1
    start = max(position - _CHARS_BEFORE, 0)
    if start and (space := said.find(" ", start - 1, position)) >= 0:
        start = space + 1
    end = start + _EXCERPT_CHARS
    return "…" * (start > 0) + " ".join(said[start:end].split()) + "…" * (end < len(said))


def _simplified(text: str) -> str:
    """Without case or accents, so that "cafe" finds "Café"."""
    if text.isascii():
        return text.lower()
    apart = unicodedata.normalize("NFKD", text).casefold()
    return apart.translate({ord(char): None for char in set(apart) if unicodedata.combining(char)})
