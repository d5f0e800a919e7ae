"""Every answer a call can get. A message tells the model what happened and what to do next, with no traceback."""

from dataclasses import dataclass
from typing import Any, Literal

from pagehand._shared import jsondata
from pagehand._shared.schema.wording import clip

Status = Literal["ok", "unsupported", "invalid_args", "declined", "timeout", "failed"]
DeclineReason = Literal["user", "stopped", "no_handler", "confirm_failed", "not_claimed", "stale"]

#: The most characters of a `detail` or a `reason`. A server refuses to save a longer reason.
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
    """The answer to one call. `ran` says whether `run` was entered, and `replayed` that this call was a repeat."""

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
        """Whether the action ran and gave a result."""
        return self.status == "ok"

    @property
    def result(self) -> Any:
        """A fresh copy of what the action returned."""
        return jsondata.decode(self.result_json)

    def to_json(self) -> dict[str, Any]:
        """What goes back to the model."""
        outcome = {"result": self.result} if self.ok else {"ran": self.ran}
        notes = {"message": self.message, "reason": self.reason, "detail": self.detail, "replayed": self.replayed}
        head = {"ok": self.ok, "status": self.status, "action": self.action}
        return head | outcome | {key: value for key, value in notes.items() if value not in (None, False)}


class Refusal(Exception):
    """Raised by a gate that does not let the call through."""

    def __init__(self, response: ActionResponse) -> None:
        self.response = response


def detail_of(error: BaseException) -> str:
    """An error's message, made safe to send: of bounded length, and with no traceback."""
    try:
        text = f"KeyError: {error}" if type(error) is KeyError else str(error)  # Its message is only the key.
    except Exception:
        text = ""
    return jsondata.mend(clip(text or type(error).__name__, MAX_DETAIL))


def _reason_text(reason: object) -> str | None:
    return jsondata.mend(clip(reason, MAX_DETAIL)) if isinstance(reason, str) else None


def unsupported(name: str) -> ActionResponse:
    """No action of that name is registered now."""
    advice = "Use an action that is listed now, or tell the user how to do it themselves."
    what = f"{name} is not available on this page" if name else "The call names no action"
    return ActionResponse("unsupported", name, message=f"{what}, so nothing ran. {advice}")


def invalid_args(name: str, problems: list[str]) -> ActionResponse:
    """The arguments cannot be read, or do not fit the schema."""
    listed = jsondata.mend("; ".join(problems))
    return ActionResponse(
        "invalid_args", name, message=f"{name} did not run: {listed}. Correct this and call it again."
    )


def declined(name: str, reason: DeclineReason, error: BaseException | None = None) -> ActionResponse:
    """The call was not allowed to run."""
    detail = None if error is None else detail_of(error)
    return ActionResponse("declined", name, False, _DECLINES[reason].format(name), reason, detail)


def stale(name: str, error: BaseException | None = None) -> ActionResponse:
    """The page is no longer as the model or the user saw it. `error` says how, if the action knows."""
    response = declined(name, "stale", error)
    if response.detail:
        response.message = f"{response.message} What changed: {response.detail}"
    return response


def needs_correcting(name: str, error: BaseException, reason: object) -> ActionResponse:
    """The arguments fit the schema, but the action has found before running that they do not fit the page."""
    detail = detail_of(error)
    response = invalid_args(name, [detail.rstrip(".")])
    response.reason, response.detail = _reason_text(reason), detail
    return response


def interrupted(name: str) -> ActionResponse:
    """The action raised after the user stopped it."""
    message = f"The user stopped {name} while it was running. It may be partly done. Wait for their next instruction."
    return ActionResponse("declined", name, True, message, "stopped")


def timed_out(name: str, timeout_ms: float) -> ActionResponse:
    """The deadline passed while the action was running."""
    message = (
        f"{name} did not finish within {timeout_ms:.0f} ms. The outcome is unknown: it may have taken effect, "
        "or still do so. Check the current state before trying again."
    )
    return ActionResponse("timeout", name, True, message)


def failed(name: str, error: BaseException, reason: object = None, *, ran: bool = True) -> ActionResponse:
    """The action raised. With `ran=False`, the runtime itself did, before the action started."""
    detail = detail_of(error)
    advice = "It may be partly done; check the current state before trying again." if ran else "It did not run."
    message = f"{name} failed: {detail.rstrip('.')}. {advice}"
    return ActionResponse("failed", name, ran, message, _reason_text(reason), detail)


def view_gone(name: str, error: BaseException) -> ActionResponse:
    """The action raised after its view had gone, which explains more than the error itself would."""
    message = (
        f"{name} did not finish, because the view that it belongs to was closed while it was running. "
        "It may be partly done. Check where the user is now before going on."
    )
    return ActionResponse("failed", name, True, message, "gone", detail_of(error))


def bad_result(name: str, error: BaseException) -> ActionResponse:
    """The action ran, but what it returned cannot be sent as JSON."""
    detail = f"the result {detail_of(error)}"
    message = f"{name} ran, but {detail}. Do not repeat it just to get the result."
    return ActionResponse("failed", name, True, message, "bad_result", detail)


def already_ran(name: str) -> ActionResponse:
    """Stands in for a successful response whose result was too large to keep for repeats."""
    return ActionResponse("ok", name, True, f"{name} already ran and succeeded. Its result is no longer kept.")
