"""Goes through all of a user's conversations for a search, a batch at a time, and the latest first."""

from collections.abc import AsyncIterator
from typing import cast

from pagehand.assistant.protocol import errors
from pagehand.assistant.protocol.backend import Backend, SearchingBackend
from pagehand.assistant.protocol.records import ConversationRecord
from pagehand.assistant.protocol.search import (
    MAX_SEARCH_CHARS,
    SEARCHED_AT_ONCE,
    SearchResult,
    search_records,
    words_missing_from,
)


async def search_in_batches(backend: Backend, text: str) -> AsyncIterator[list[SearchResult]]:
    """Gives those whose titles match, and then what each batch of the others has to add."""
    if len(text) > MAX_SEARCH_CHARS:
        raise errors.bad_request(f"a search may have at most {MAX_SEARCH_CHARS} characters")
    by_title, others = [], []
    for summary in await backend.conversations():
        if words_missing_from(summary.title, text):
            others.append(summary)
        else:
            by_title.append(SearchResult(summary.id, summary.title, summary.updated_at, ""))
    yield by_title
    for start in range(0, len(others), SEARCHED_AT_ONCE):
        batch = others[start : start + SEARCHED_AT_ONCE]
        found = await _excerpts(backend, text, [each.id for each in batch])
        yield [SearchResult(each.id, each.title, each.updated_at, found[each.id]) for each in batch if each.id in found]


async def _excerpts(backend: Backend, text: str, conversation_ids: list[str]) -> dict[str, str]:
    """If a host's own backend or server cannot search, the conversations are fetched and searched here."""

    async def load(conversation_id: str) -> ConversationRecord | None:
        view = await backend.load(conversation_id)
        return view.record if view else None

    if hasattr(backend, "search"):
        with errors.ignoring(errors.BAD_REQUEST, errors.NOT_FOUND):
            return await cast(SearchingBackend, backend).search(text, conversation_ids)
    return await search_records(load, text, conversation_ids)
