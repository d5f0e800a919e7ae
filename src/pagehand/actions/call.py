"""One delivery of a tool call. Its arguments are fixed as text on arrival, so no hook can alter what runs."""

from collections.abc import Awaitable, Callable, Collection
from inspect import isawaitable, iscoroutine
from typing import TYPE_CHECKING, Any

from pagehand._shared import jsondata
from pagehand._shared.abort import AbortController, AbortSignal, bounded
from pagehand._shared.ids import new_id
from pagehand._shared.schema.wording import clip
from pagehand.actions.definition import Arguments, Wording

if TYPE_CHECKING:
    from pagehand.actions.confirmation import Confirm
    from pagehand.actions.registry import Registration

MAX_ID_LENGTH = 512

Later = Callable[[], object]


class Call:
    """`fault` says why the call cannot be read, if it cannot."""

    __slots__ = (
        *("after_response", "args", "args_json", "before_run", "confirm", "controller", "edited_before", "fault"),
        *("grants", "id", "name", "ran", "request_id", "settled", "signal"),
    )

    def __init__(self, call_id: object, name: object, args: object, request_id: object) -> None:
        self.fault: str | None = None
        self.name = jsondata.mend(clip(name, 100)) if isinstance(name, str) else ""
        # Some providers send no id. Such a call cannot be recognised again, so each delivery stands alone.
        self.id = self._read_id(call_id, "callId") or new_id("call_")
        self.request_id = self._read_id(request_id, "requestId")
        self.args: Arguments = {}
        self.args_json = "null"
        self._read_args(args)
        self.controller = AbortController()
        self.signal = self.controller.signal
        self.confirm: Confirm | None = None
        self.before_run: Callable[[], object] | None = None
        self.grants = True
        self.ran = self.settled = False
        self.after_response: list[Later] = []
        #: Other views that the user had edited when this ran. Its result tells the model nothing of those.
        self.edited_before: Collection[Registration] = ()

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
            if isinstance(args, jsondata.JsonError):
                raise args
            if args is not None and not isinstance(args, str):
                args = jsondata.dumps(args, safe_integers=True)
            data = jsondata.loads(args, safe_integers=True) if args and not args.isspace() else None
        except jsondata.JsonError as error:
            self.fault = f"the input {error}"
            return
        if data is None:
            data = {}
        self.args_json = jsondata.encode(data)
        if isinstance(data, dict):
            self.args = data
        else:
            self.fault = "the arguments must be a JSON object" + (", not text" if isinstance(data, str) else "")

    def copy_args(self) -> Arguments:
        args: Arguments = jsondata.decode(self.args_json)
        return args

    def word(self, wording: Wording) -> str | None:
        text = wording(self.copy_args()) if callable(wording) else wording
        if not isinstance(text, str | None):
            raise TypeError(f"A label or prompt function must return text, not a {type(text).__name__}")
        return text and jsondata.mend(text)


async def await_hook(value: Any, *, signal: AbortSignal | None = None, seconds: float | None = None) -> Any:
    """What a sync or async hook gave."""
    if not isawaitable(value):
        return value
    return await bounded(_contained(value) if iscoroutine(value) else value, signal=signal, seconds=seconds)


async def _contained(work: Awaitable[Any]) -> Any:
    try:
        return await work
    except SystemExit as exit_request:  # Out of a task, this would end the event loop.
        raise RuntimeError(f"it called sys.exit({exit_request.code!r})") from None
