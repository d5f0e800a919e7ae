"""The rule: what a page knows and the record lacks is delivered before anything else that the page asks.

The outbox is kept in the tab's memory, so the tab's next page delivers what this one could not.
"""

import logging
from collections.abc import Callable, Sequence

from pagehand.assistant.client.tab import Tab
from pagehand.assistant.protocol.errors import AssistantError, refuse_newer
from pagehand.assistant.protocol.fields import Fields, present, read_stored, write_stored
from pagehand.assistant.protocol.turn_request import ActionResult

logger = logging.getLogger("pagehand")

OUTBOX_VERSION = 1


class Outbox:
    """What one tab owes one conversation. Whoever changes a field calls `save`."""

    def __init__(self, tab: Tab, conversation_id: str) -> None:
        self._tab, self._name = tab, f"outbox/{conversation_id}"
        #: A page call's result, and what its action wants done once that is stored. Functions end with their page.
        self.result: ActionResult | None = None
        self.after_response: Sequence[Callable[[], object]] = ()
        #: The result, still without its content, of a call that may load another page. That page completes it.
        self.for_next_page: ActionResult | None = None
        #: The user pressed Stop. This is the id of the message whose turn they meant, or empty if that is not known.
        self.stop: str | None = None
        #: Calls that were undone.
        self.undone: list[str] = []
        try:
            if text := tab.recall(self._name):
                self._read(Fields(read_stored(text), "outbox"))
        except (ValueError, AssistantError) as error:
            logger.warning("What this tab had kept for the conversation could not be read: %s", error)

    @property
    def is_empty(self) -> bool:
        return not (self.result or self.for_next_page or self.undone) and self.stop is None

    def put_result(self, result: ActionResult | None, after_response: Sequence[Callable[[], object]] = ()) -> None:
        self.result, self.after_response, self.for_next_page = result, after_response, None
        self.save()

    def save(self) -> None:
        data = present(
            version=OUTBOX_VERSION,
            result=self.result and self.result.to_json(),
            forNextPage=self.for_next_page and self.for_next_page.to_json(),
            stop=self.stop,
            undone=self.undone,
        )
        self._tab.keep(self._name, "" if self.is_empty else write_stored(data))

    def _read(self, fields: Fields) -> None:
        refuse_newer("The outbox's version", fields.take("version", int), OUTBOX_VERSION)
        result, for_next_page = fields.optional("result", dict), fields.optional("forNextPage", dict)
        self.result = ActionResult.from_json(result) if result else None
        self.for_next_page = ActionResult.from_json(for_next_page) if for_next_page else None
        self.stop, self.undone = fields.optional("stop", str), fields.take("undone", list)
