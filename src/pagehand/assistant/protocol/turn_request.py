"""What a page may ask of a turn. All of it is untrusted, so it is checked whole before anything is stored."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Literal, get_args

from pagehand._shared import jsondata
from pagehand._shared.json_form import json_form
from pagehand.actions import ReversalCall
from pagehand.assistant.protocol.attachments import MAX_FILES_PER_MESSAGE
from pagehand.assistant.protocol.fields import Fields
from pagehand.assistant.protocol.history import Outcome, OutcomeStatus
from pagehand.assistant.protocol.statuses import Request
from pagehand.gate.definition import NAME

MAX_INPUT_CHARS = 100_000
MAX_REASON_CHARS = 2_000
MAX_LABEL_CHARS = 500
MAX_ACTIONS = 128
MAX_PAGE_BYTES = 100_000
MAX_PAGE_DEPTH = 16

_ID = re.compile(r"[A-Za-z0-9_][A-Za-z0-9_.:-]{0,127}")

Decision = Literal["approve", "reject"]
#: What the turn does once a page call's result is stored. A page asks for a pause when it is about to change.
AfterResult = Literal["continue", "pause", "stop"]

#: For each status of an action's response, the status of its step.
_OUTCOMES: dict[str, OutcomeStatus] = {
    "ok": "ok",
    "unsupported": "not_run",
    "invalid_args": "not_run",
    "declined": "declined",
    "timeout": "unknown",
    "failed": "failed",
}
#: An action may refuse its arguments for a reason that lies with the page. The step then has a reason of its own.
_NOT_THE_MODELS = {"gone": "stale", "unknown_ref": "missing"}
_NOT_THE_MODELS |= {"covered": "blocked", "disabled": "blocked", "inert": "blocked"}


def check_id(name: str, value: object) -> str:
    if not isinstance(value, str) or not _ID.fullmatch(value):
        raise ValueError(f"{name} must be 1 to 128 of A-Z a-z 0-9 _ . : - and start with a letter, a digit or _")
    return value


@dataclass(frozen=True, slots=True)
class ResumeApproval:
    """The user's answer to an approval. A yes never carries arguments: what runs is what was recorded.

    The decision "edit" runs nothing. It replaces the approval with one for `arguments`, which the user must then give.
    """

    approval_id: str
    decision: Literal[Decision, "edit"]
    reason: str | None = None
    arguments: dict[str, Any] | None = None

    def __post_init__(self) -> None:
        check_id("resumeApproval.approvalId", self.approval_id)
        if self.decision not in (*get_args(Decision), "edit"):
            raise ValueError('resumeApproval.decision must be "approve" or "reject", or else "edit"')
        if isinstance(self.arguments, dict) != (self.decision == "edit"):
            raise ValueError('resumeApproval.arguments must be an object, and goes only with the decision "edit"')
        _check_length("resumeApproval.reason", self.reason, MAX_REASON_CHARS)
        _check_json("resumeApproval.arguments", self.arguments, jsondata.MAX_BYTES, jsondata.MAX_DEPTH)

    to_json = json_form

    @classmethod
    def from_json(cls, data: object) -> "ResumeApproval":
        return Fields(data, "resumeApproval").read(cls, strictly=True)


@dataclass(frozen=True, slots=True)
class ActionResult:
    """The page's answer to a call. `response` is the JSON of what `runtime.execute` gave."""

    call_id: str
    response: Mapping[str, Any]
    claim_id: str | None = None
    label: str | None = None
    then: AfterResult = "continue"
    duration_ms: int | None = None
    #: What the call ran with, if the user edited the model's arguments.
    edited_arguments: dict[str, Any] | None = None
    reversal: ReversalCall | None = None
    #: `response` as JSON. Writing a large one takes a while, so that is done once, where the request is read.
    _content: str = field(init=False, repr=False, compare=False)

    def __post_init__(self) -> None:
        if self.response.get("status") not in tuple(_OUTCOMES):
            raise ValueError(f"actionResult.response.status must be one of {', '.join(_OUTCOMES)}")
        if self.then not in get_args(AfterResult):
            raise ValueError('actionResult.then must be "continue", "pause" or "stop"')
        _check_length("actionResult.response.reason", self.response.get("reason"), MAX_REASON_CHARS)
        _check_json("actionResult.editedArguments", self.edited_arguments, jsondata.MAX_BYTES, jsondata.MAX_DEPTH)
        _check_length("actionResult.label", self.label, MAX_LABEL_CHARS)
        # A result at its own limits sits one level down, beside a few short fields.
        text = _check_json("actionResult.response", self.response, jsondata.MAX_BYTES + 10_000, jsondata.MAX_DEPTH + 1)
        object.__setattr__(self, "_content", text)

    @property
    def ran(self) -> bool:
        return self.response["status"] == "ok" or self.response.get("ran") is True

    @property
    def ended_by_stop(self) -> bool:
        return self.response["status"] == "declined" and self.response.get("reason") == "stopped"

    @property
    def ends_turn(self) -> bool:
        """Whether the user stopped the turn, from the chat or from the action's own Stop."""
        return self.then == "stop" or self.ended_by_stop

    @property
    def outcome(self) -> Outcome:
        """How the call ended, as the record tells it."""
        status, reason, content = self.response["status"], self.response.get("reason"), self._content
        if status == "declined" and reason != "user":
            return Outcome("unknown" if self.ran else "not_run", content, reason)
        if status == "invalid_args" and reason in _NOT_THE_MODELS:
            return Outcome("not_run", content, _NOT_THE_MODELS[reason])
        return Outcome(_OUTCOMES[status], content, reason if _OUTCOMES[status] == status else status)

    def without_content(self) -> "ActionResult":
        """How the call went, and no more. It stands in for a result that is too large to reach the backend."""
        kept = {
            key: value for key, value in self.response.items() if key in ("ok", "status", "action", "ran", "reason")
        }
        message = "The call's own answer was too large to deliver. Do not repeat the call to get it."
        return replace(self, response={**kept, "message": message})

    to_json = json_form

    @classmethod
    def from_json(cls, data: object) -> "ActionResult":
        return Fields(data, "actionResult").read(cls, strictly=True)


@dataclass(frozen=True, slots=True, kw_only=True)
class TurnRequest:
    """One thing that a page asks of a turn. Raises ValueError, naming the field, unless it is valid.

    `actions` is the page's manifest and `page` its context. `automatic` marks a retry that no user asked for, which
    may carry on a turn that waits for the page, and may never start one that was stopped or has failed.
    """

    conversation_id: str
    input: str | None = None
    message_id: str | None = None
    resume_approval: ResumeApproval | None = None
    action_result: ActionResult | None = None
    retry: bool = False
    actions: Sequence[Mapping[str, Any]] = ()
    page: Mapping[str, Any] | None = None
    automatic: bool = False
    #: Asks for `reasoning_delta` events, which a client that does not know them is never sent.
    reasoning: bool = False
    #: The ids of uploaded files that go with `input`.
    attachments: Sequence[str] = ()

    def __post_init__(self) -> None:
        check_id("conversationId", self.conversation_id)
        if sum((self.input is not None, bool(self.resume_approval), bool(self.action_result), self.retry)) != 1:
            raise ValueError("a turn takes exactly one of input, resumeApproval, actionResult and retry")
        if self.automatic and not self.retry:
            raise ValueError("automatic goes only with retry")
        if self.input is not None:
            _check_length("input", self.input, MAX_INPUT_CHARS)
            if not self.input.strip() and not self.attachments:
                raise ValueError("input is blank")
            check_id("messageId", self.message_id)
        if self.attachments and self.input is None:
            raise ValueError("attachments go only with input")
        if len(self.attachments) > MAX_FILES_PER_MESSAGE:
            raise ValueError(f"attachments holds more than the limit of {MAX_FILES_PER_MESSAGE}")
        for attachment_id in self.attachments:
            check_id("each of attachments", attachment_id)
        _check_actions(self.actions)
        _check_json("actions", self.actions, jsondata.MAX_BYTES, jsondata.MAX_DEPTH + 2)
        _check_json("page", self.page, MAX_PAGE_BYTES, MAX_PAGE_DEPTH)

    @property
    def kind(self) -> Request:
        if self.retry:
            return "carry_on" if self.automatic else "retry"
        return "decision" if self.resume_approval else "result" if self.action_result else "message"

    to_json = json_form

    @classmethod
    def from_json(cls, data: object) -> "TurnRequest":
        return Fields(data, "body").read(cls, strictly=True)


def _check_actions(actions: Sequence[Mapping[str, Any]]) -> None:
    if len(actions) > MAX_ACTIONS:
        raise ValueError(f"actions holds more than the limit of {MAX_ACTIONS}")
    names = set()
    for index, action in enumerate(actions):
        fields = Fields(action, f"actions[{index}]")
        name = fields.take("name", str)
        fields.optional("description", str)
        fields.optional("inputSchema", dict)
        if not NAME.fullmatch(name):
            raise ValueError(f"actions[{index}].name must match {NAME.pattern}")
        if name in names:
            raise ValueError(f"actions holds {name} twice")
        names.add(name)


def _check_length(name: str, text: object, limit: int) -> None:
    if text is not None and not isinstance(text, str):
        raise ValueError(f"{name} must be text")
    if text and len(text) > limit:
        raise ValueError(f"{name} is longer than the limit of {limit:,} characters")


def _check_json(name: str, value: object, max_bytes: int, max_depth: int) -> str:
    try:
        return jsondata.dumps(value, max_bytes=max_bytes, max_depth=max_depth)
    except jsondata.JsonError as error:
        raise ValueError(f"{name} {error}") from None
