"""The rule: what a page knows and the record lacks is delivered before anything else that the page asks.

The outbox is kept in the tab's memory, so the tab's next page delivers what this one could not.
"""

from collections.abc import Callable, Collection, Sequence

from pagehand.actions.watching.observers import notify
from pagehand.assistant.client.page.tab import Kept, Tab
from pagehand.assistant.protocol.fields import Fields
from pagehand.assistant.protocol.turn_request import ActionResult

OUTBOX_VERSION = 1


class Outbox:
    """What one tab has still to tell the record of one conversation."""

    def __init__(self, tab: Tab, conversation_id: str) -> None:
        #: A page call's result, and what its action wants done once that is stored. Functions end with their page.
        self.result: ActionResult | None = None
        self.after_response: Sequence[Callable[[], object]] = ()
        #: The result, still without its content, of a call that may load another page. That page completes it.
        self.for_next_page: ActionResult | None = None
        #: The user pressed Stop. This is the id of the message whose turn they meant, or empty if that is not known.
        self.stop: str | None = None
        #: Calls that were undone.
        self.undone: list[str] = []
        self._kept = Kept(tab, f"outbox/{conversation_id}", OUTBOX_VERSION)
        self._kept.read(self._restore)

    @property
    def is_empty(self) -> bool:
        return not (self.result or self.for_next_page or self.undone) and self.stop is None

    def put_result(self, result: ActionResult | None, after_response: Sequence[Callable[[], object]] = ()) -> None:
        self.result, self.after_response, self.for_next_page = result, after_response, None
        self._save()

    def note_result_stored(self) -> None:
        after_response = self.after_response
        self.put_result(None)
        for later in after_response:
            notify(later)

    def put_for_next_page(self, result: ActionResult) -> None:
        self.for_next_page = result
        self._save()

    def put_stop(self, message_id: str | None) -> None:
        self.stop = message_id
        self._save()

    def put_undone(self, call_id: str) -> None:
        self.undone = [*self.undone, call_id]
        self._save()

    def drop_undone(self, call_ids: Collection[str]) -> None:
        self.undone = [call_id for call_id in self.undone if call_id not in call_ids]
        self._save()

    def clear(self) -> None:
        self.stop, self.undone = None, []
        self.put_result(None)

    def _save(self) -> None:
        result, for_next_page = (each and each.to_json() for each in (self.result, self.for_next_page))
        fields = {"result": result, "forNextPage": for_next_page, "stop": self.stop, "undone": self.undone}
        self._kept.write(None if self.is_empty else fields)

    def _restore(self, fields: Fields) -> None:
        results = fields.optional("result", dict), fields.optional("forNextPage", dict)
        self.result, self.for_next_page = (ActionResult.from_json(each) if each else None for each in results)
        self.stop, self.undone = fields.optional("stop", str), fields.take("undone", list)
