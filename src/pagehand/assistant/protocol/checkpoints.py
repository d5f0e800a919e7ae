"""The rule: a page call that outlasts its page goes on only from its latest checkpoint, and on only one page.

Checkpoints are numbered. The record takes the one that follows the last, from whichever page sends it first, and the
call's claim passes to that page. One that has fallen behind can store no more, and a page stores before it writes.
"""

from typing import Any, NamedTuple

from pagehand._shared import jsondata
from pagehand.assistant.protocol.errors import refuse_newer
from pagehand.assistant.protocol.fields import Fields

CHECKPOINT_VERSION = 1
#: A claim with a checkpoint lasts this long without a renewal, since the next page must load and start Python.
CHECKPOINT_CLAIM_MS = 10_000
MAX_CHECKPOINT_BYTES = 600_000


class Checkpoint(NamedTuple):
    """How far a call has got. Only the page reads `state`. `label` is for the user, and `note` for the model."""

    number: int
    state: dict[str, Any]
    label: str
    note: str

    def to_json(self) -> dict[str, Any]:
        return {"version": CHECKPOINT_VERSION, **self._asdict()}

    @classmethod
    def from_json(cls, data: object) -> "Checkpoint":
        """Raises ValueError for one that is malformed or too large."""
        fields = Fields(data, "checkpoint")
        refuse_newer("The checkpoint's version", fields.take("version", int), CHECKPOINT_VERSION)
        jsondata.dumps(data, max_bytes=MAX_CHECKPOINT_BYTES)
        return cls(
            fields.take("number", int), fields.take("state", dict), fields.take("label", str), fields.take("note", str)
        )
