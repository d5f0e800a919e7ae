"""Every reason why a call does not run, with what the model is told of it and should do next."""

from typing import Literal

from pagehand._shared import jsondata
from pagehand.gate.host_code import detail_of

Kind = Literal[
    "unsupported",
    "invalid_args",
    "user",
    "stopped",
    "no_handler",
    "confirm_failed",
    "not_claimed",
    "stale",
    "forbidden",
]

_MESSAGES: dict[Kind, str] = {
    "unsupported": "{name} is not available now, so nothing ran. "
    "Use a tool that is listed now, or tell the user how to do it themselves.",
    "invalid_args": "{name} did not run: {problems}. Correct this and call it again.",
    "user": "The user declined {name}, so it did not run. Do not try it again unless they ask.",
    "stopped": "The user stopped {name} before it ran. Nothing was done. Wait for their next instruction.",
    "no_handler": "{name} needs the user's confirmation and they cannot be asked here, so it did not run. "
    "Tell the user how to do it themselves.",
    "confirm_failed": "Preparing {name} or asking the user about it failed, so it did not run. Tell the user.",
    "not_claimed": "{name} did not run here, because this page could not claim the call; another tab may have it. "
    "Check the current state before trying again.",
    "stale": "{name} did not run, because things changed after it was planned. Read their state, then decide again.",
    "forbidden": "{name} did not run, because the user is not allowed to do this. Tell them, and try no other way.",
}


class Refusal(Exception):
    """The gate does not let the call through. `cause` is what the host's code raised, if that is why."""

    def __init__(self, kind: Kind, cause: BaseException | None = None, *, problems: str | None = None) -> None:
        self.kind: Kind = kind
        self.cause = cause
        self.detail = None if cause is None else detail_of(cause)
        #: What is wrong with the arguments, if that is why.
        self.problems = jsondata.mend(problems or (self.detail or "").rstrip("."))
        #: The step's line in the transcript, if the gate got as far as to read it.
        self.label: str | None = None

    def message(self, name: str) -> str:
        """The sentences for the model."""
        message = _MESSAGES[self.kind].format(name=name or "A tool with no name", problems=self.problems)
        return f"{message} What changed: {self.detail}" if self.kind == "stale" and self.detail else message
