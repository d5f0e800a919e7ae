"""One delivery of a tool call. Its arguments are fixed as text on arrival, so no hook can alter what runs."""

from collections.abc import Callable, Collection, Mapping
from functools import partial
from typing import TYPE_CHECKING, Any

from pagehand._shared import jsondata
from pagehand._shared.abort import AbortController
from pagehand._shared.ids import new_id
from pagehand._shared.jsondata import JsonText
from pagehand._shared.platform import platform
from pagehand._shared.schema.wording import clip
from pagehand.actions.calls.question import Confirm
from pagehand.actions.watching.observers import StepProgress, notify
from pagehand.gate.reversal import ReversalCall
from pagehand.gate.tables import NO_TABLES

if TYPE_CHECKING:
    from pagehand.tables import Tables

MAX_ID_LENGTH = 512
MAX_UNREAD_ARGS = 2000

#: What an action wants done after its response is delivered.
Later = Callable[[], object]


def run_soon(later: Later) -> None:
    """Run what an action left for after its response, once the caller has that response."""
    platform.call_later(0, partial(notify, later))


class Call:
    """What was asked, the options that came with it, and how far it has got.

    Making one never raises. If the call cannot be read, `fault` says why, and the gates refuse it.
    """

    __slots__ = (
        *("after_response", "args", "args_json", "before_run", "confirm", "controller", "edited_views", "fault"),
        *("grants", "id", "is_granted", "may_end_page", "name", "on_page_may_end", "on_progress", "on_reversal"),
        *("ran", "request_id", "settled", "signal", "tables", "unread_args"),
        *("edit", "is_edited"),
    )

    def __init__(self, call_id: object, name: object, args: object, request_id: object) -> None:
        self.fault: str | None = None
        self.name = jsondata.mend(clip(name, 100)) if isinstance(name, str) else ""
        # Some providers send no id. Such a call cannot be recognised again, so each delivery stands alone.
        self.id = self._read_id(call_id, "callId") or new_id("call_")
        self.request_id = self._read_id(request_id, "requestId")
        self.args: dict[str, Any] = {}
        self.args_json = "null"
        self.unread_args: str | None = None
        self._read_args(args)
        self.controller = AbortController()
        self.signal = self.controller.signal

        # The options of `execute`.
        self.confirm: Confirm | None = None
        self.before_run: Callable[[], object] | None = None
        self.on_page_may_end: Callable[[], object] | None = None
        self.on_progress: Callable[[StepProgress], object] | None = None
        self.on_reversal: Callable[[ReversalCall], object] | None = None
        self.grants = True
        self.tables: Tables = NO_TABLES

        # What the gates and the action record on the way.
        self.ran = self.settled = self.may_end_page = self.is_granted = self.is_edited = False
        #: The user's own arguments, until they have taken the place of `args`.
        self.edit: Mapping[str, Any] | None = None
        self.after_response: list[Later] = []
        #: Other registrations whose page the user had edited when this ran. Its result says nothing of those edits.
        self.edited_views: Collection[object] = ()

    def _read_id(self, given: object, subject: str) -> str:
        if given is None:
            return ""
        if type(given) is int and abs(given) <= jsondata.MAX_SAFE_INTEGER:
            return str(given)
        if isinstance(given, str) and len(given) <= MAX_ID_LENGTH:
            return jsondata.mend(given)
        self.fault = f"{subject} must be text of at most {MAX_ID_LENGTH} characters"
        return ""

    def _read_args(self, args: object) -> None:
        try:
            if isinstance(args, jsondata.JsonError):  # JavaScript could not write them as JSON, and this says why.
                raise args
            if args is not None and not isinstance(args, str):
                args = JsonText(jsondata.dumps(args, safe_integers=True))
            data = jsondata.loads(args, safe_integers=True) if args and not args.isspace() else None
        except jsondata.JsonError as error:
            self.fault = f"the input {error}"
            self.unread_args = jsondata.mend(clip(args, MAX_UNREAD_ARGS)) if isinstance(args, str) else None
            return
        if data is None:
            data = {}
        # A model's text is written again, so that spacing and escapes make no difference. Our own is compact already.
        self.args_json = str(args) if data and type(args) is JsonText else jsondata.encode(data)
        if isinstance(data, dict):
            self.args = data
        else:
            self.fault = "the arguments must be a JSON object" + (", not text" if isinstance(data, str) else "")

    def take_edit(self) -> None:
        """From now on, the call has the user's arguments."""
        self.fault = self.unread_args = None
        self._read_args(self.edit)
        self.edit, self.is_edited = None, True

    def copy_args(self) -> dict[str, Any]:
        """A fresh copy of the arguments, for a hook that must not be able to change them."""
        args: dict[str, Any] = jsondata.decode(self.args_json)
        return args
