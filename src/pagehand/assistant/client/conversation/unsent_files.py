"""The rule: a file that was attached and not sent is still there when the user comes back to its conversation."""

from collections.abc import Callable

from pagehand.assistant.client.conversation.uploads import Uploads
from pagehand.assistant.client.page.page import Page
from pagehand.assistant.client.page.tab import Kept
from pagehand.assistant.protocol.backend import Backend

EMPTY_CONVERSATION_VERSION = 1


class UnsentFiles:
    """Gives each conversation its `Uploads`, as the user goes from one to another."""

    def __init__(self, backend: Backend, page: Page, changed: Callable[[], None]) -> None:
        self._backend, self._page, self._changed = backend, page, changed
        self._empty = Kept(page.tab, "empty-conversation", EMPTY_CONVERSATION_VERSION)
        #: Those of the open conversation, and of any that was left while a file was on its way.
        self._uploads: dict[str, Uploads] = {}

    @property
    def empty_conversation(self) -> str | None:
        """The id of a conversation that has files and no messages. No list offers it, so it is the next new one."""
        return self._empty.read(lambda kept: kept.take("id", str))

    def enter(self, conversation_id: str) -> Uploads:
        if conversation_id == self.empty_conversation:
            self._empty.write(None)
        self._uploads = {key: uploads for key, uploads in self._uploads.items() if uploads.on_their_way}
        fresh = Uploads(self._backend, self._page, conversation_id, self._changed)
        return self._uploads.setdefault(conversation_id, fresh)

    def leave(self, conversation_id: str, *, is_empty: bool) -> None:
        uploads = self._uploads[conversation_id]
        if is_empty and (uploads.attached or uploads.on_their_way):
            self._empty.write({"id": conversation_id})
