"""Every answer a call can get. A message tells the model what happened and what to do next, with no traceback."""

from dataclasses import dataclass
from typing import Any, Literal

from pagehand._shared import jsondata
from pagehand._shared.schema.wording import clip

Status = Literal["ok", "unsupported", "invalid_args", "declined", "timeout", "failed"]
DeclineReason = Literal["user", "stopped", "no_handler", "confirm_failed", "not_claimed", "stale"]

MAX_DETAIL = 2000

_DECLINES: dict[DeclineReason, str] = {
    "user": "The user declined {}, so it did not run. Do not try it again unless they ask.",
    "stopped": "The user stopped {} before it ran. Nothing was done. Wait for their next instruction.",
    "no_handler": "{} needs the user's confirmation and this page cannot ask for it, so it did not run. "
    "Tell the user how to do it themselves.",
    "confirm_failed": "Asking the user about {} failed, so it did not run. Tell the user.",
    "not_claimed": "{} did not run here, because this page could not claim the call; another tab may have it. "
    "Check the current state before trying again.",
    "stale": "{} did not run, because the page changed after it was planned. Read its state, then decide again.",
}


@dataclass(slots=True)
class ActionResponse:
    """`ran` says whether `run` was entered. `to_json()` is what goes back to the model."""

    status: Status
    action: str
    ran: bool = False
    message: str | None = None
    reason: str | None = None
    detail: str | None = None
    result_json: str = "null"
    replayed: bool = False

    @property
    def ok(self) -> bool:
        return self.status == "ok"

    @property
    def result(self) -> Any:
        return jsondata.decode(self.result_json)

    def to_json(self) -> dict[str, Any]:
        outcome = {"result": self.result} if self.ok else {"ran": self.ran}
        notes = {"message": self.message, "reason": self.reason, "detail": self.detail, "replayed": self.replayed}
        head = {"ok": self.ok, "status": self.status, "action": self.action}
        return head | outcome | {key: value for key, value in notes.items() if value not in (None, False)}


class Refusal(Exception):
    """Raised by a gate that does not let the call through."""

    def __init__(self, response: ActionResponse) -> None:
        self.response = response


def detail_of(error: BaseException) -> str:
    try:
        text = f"KeyError: {error}" if type(error) is KeyError else str(error)  # Its message is only the key.
    except Exception:
        text = ""
    return jsondata.mend(clip(text or type(error).__name__, MAX_DETAIL))


def unsupported(name: str) -> ActionResponse:
    advice = "Use an action that is listed now, or tell the user how to do it themselves."
    what = f"{name} is not available on this page" if name else "The call names no action"
    return ActionResponse("unsupported", name, message=f"{what}, so nothing ran. {advice}")


def invalid_args(name: str, problems: list[str]) -> ActionResponse:
    listed = jsondata.mend("; ".join(problems))
    return ActionResponse(
        "invalid_args", name, message=f"{name} did not run: {listed}. Correct this and call it again."
    )


def declined(name: str, reason: DeclineReason, error: BaseException | None = None) -> ActionResponse:
    detail = None if error is None else detail_of(error)
    return ActionResponse("declined", name, False, _DECLINES[reason].format(name), reason, detail)


def interrupted(name: str) -> ActionResponse:
    message = f"The user stopped {name} while it was running. It may be partly done. Wait for their next instruction."
    return ActionResponse("declined", name, True, message, "stopped")


def timed_out(name: str, timeout_ms: float) -> ActionResponse:
    message = (
        f"{name} did not finish within {timeout_ms:.0f} ms. The outcome is unknown: it may have taken effect, "
        "or still do so. Check the current state before trying again."
    )
    return ActionResponse("timeout", name, True, message)


def failed(name: str, error: BaseException, reason: str | None, *, ran: bool = True) -> ActionResponse:
    detail = detail_of(error)
    advice = "It may be partly done; check the current state before trying again." if ran else "It did not run."
    return ActionResponse("failed", name, ran, f"{name} failed: {detail.rstrip('.')}. {advice}", reason, detail)


def bad_result(name: str, error: BaseException) -> ActionResponse:
    detail = f"the result {detail_of(error)}"
    message = f"{name} ran, but {detail}. Do not repeat it just to get the result."
    return ActionResponse("failed", name, True, message, "bad_result", detail)


def already_ran(name: str) -> ActionResponse:
    return ActionResponse("ok", name, True, f"{name} already ran and succeeded. Its result is no longer kept.")
