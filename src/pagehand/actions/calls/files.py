"""The files that the user has attached to the conversation of the present call, for the page actions to give to a page.

As with a lasting call, they reach those actions beside their `ctx`, which may have passed through JavaScript.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import NamedTuple, Protocol


class SentFile(NamedTuple):
    """`id` names the bytes as the user attached them. `picture_type` is "" for anything but an image or a PDF."""

    id: str
    name: str
    picture_type: str


class Files(Protocol):
    """Both methods raise an ActionError if the files cannot be had."""

    async def all(self) -> list[SentFile]:
        """In the order in which they were attached."""

    async def read(self, file: SentFile) -> bytes: ...


#: None in a call that belongs to no conversation, such as one from WebMCP.
conversation_files: ContextVar[Files | None] = ContextVar("pagehand.conversation_files", default=None)


@contextmanager
def with_files(files: Files) -> Iterator[None]:
    token = conversation_files.set(files)
    try:
        yield
    finally:
        conversation_files.reset(token)
