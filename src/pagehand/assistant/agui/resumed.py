"""The calls that a run inherits without a result. The user's decision holds for such a call just as it was shown."""

from contextlib import suppress

from pagehand._shared import jsondata
from pagehand.assistant.agui.messages import Wire, name_of, unanswered


class Resumed:
    """Some agents stream an interrupted call again when they resume. That is a replay, and not a second call."""

    def __init__(self, messages: list[Wire]) -> None:
        self.calls = {call["id"]: call for call in unanswered(messages)}
        #: The pieces of the arguments, for each call that was streamed again.
        self.replays: dict[str, list[str]] = {}

    def is_replay(self, call_id: str, name: str | None) -> bool:
        """Only a call's first event has a name. Under another name, the id is being reused."""
        return call_id in self.calls and name in (None, name_of(self.calls[call_id]))

    def replay(self, call_id: str, delta: str, *, starts: bool) -> None:
        if starts:
            self.replays[call_id] = []
        self.replays.setdefault(call_id, []).append(delta)

    def pop(self, call_id: str) -> Wire | None:
        self.replays.pop(call_id, None)
        return self.calls.pop(call_id, None)

    def require_unchanged(self, pending: list[Wire]) -> None:
        """`pending` holds the calls that the agent waits for, as its own history has them."""
        given = [(call_id, "".join(pieces)) for call_id, pieces in self.replays.items()]
        given += [(call["id"], call["function"]["arguments"]) for call in pending if call["id"] in self.calls]
        for call_id, arguments in given:
            if arguments and _canonical(arguments) != _canonical(self.calls[call_id]["function"]["arguments"]):
                raise ValueError(f"the call {call_id[:64]!r} came again with other arguments, and without a result")


def _canonical(arguments: str) -> str:
    text = jsondata.mend(arguments).strip() or "{}"
    with suppress(jsondata.JsonError):
        return jsondata.encode_sorted(jsondata.loads(text))
    return text
