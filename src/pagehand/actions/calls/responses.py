"""Every answer a call can get. A message tells the model what happened and what to do next, with no traceback."""

from dataclasses import dataclass
from typing import Any, Literal

from pagehand._shared import jsondata
from pagehand._shared.schema.wording import clip
from pagehand.gate.host_code import MAX_DETAIL, detail_of
from pagehand.gate.refusals import Kind, Refusal

Status = Literal["ok", "unsupported", "invalid_args", "declined", "timeout", "failed"]

EDIT_NOTE = "The user edited this call. It ran with `editedArgs`."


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
    #: The user's own arguments, if they edited the call before it ran.
    edited_args: dict[str, Any] | None = None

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
        outcome: dict[str, Any] = {"result": self.result} if self.ok else {"ran": self.ran}
        notes = {"message": self.message, "reason": self.reason, "detail": self.detail, "replayed": self.replayed}
        if self.edited_args is not None:
            notes |= {"note": EDIT_NOTE}
            outcome |= {"editedArgs": self.edited_args}
        head = {"ok": self.ok, "status": self.status, "action": self.action}
        return head | outcome | {key: value for key, value in notes.items() if value not in (None, False)}


def _reason_text(reason: object) -> str | None:
    return jsondata.mend(clip(reason, MAX_DETAIL)) if isinstance(reason, str) else None


def refused(name: str, refusal: Refusal) -> ActionResponse:
    """The gate did not let the call through."""
    message, kind = refusal.message(name), refusal.kind
    if kind == "unsupported" or kind == "invalid_args":
        reason = _reason_text(getattr(refusal.cause, "reason", None))
        return ActionResponse(kind, name, False, message, reason, refusal.detail)
    return ActionResponse("declined", name, False, message, kind, refusal.detail)


def stopped(name: str, ran: bool) -> ActionResponse:
    """The user stopped the call, and it gave no result."""
    if not ran:
        return refused(name, Refusal("stopped"))
    message = f"The user stopped {name} while it was running. It may be partly done. Wait for their next instruction."
    return ActionResponse("declined", name, True, message, "stopped")


def declined_midway(name: str, error: BaseException, reason: Kind) -> ActionResponse:
    """The action gave up, since a question that it put while it ran got no yes."""
    detail = detail_of(error)
    message = f"{name} was not allowed to go on: {detail.rstrip('.')}. Do not try it again unless the user asks."
    return ActionResponse("declined", name, True, message, reason, detail)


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
