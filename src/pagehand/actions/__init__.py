"""Turns a model's tool call into a validated, confirmed, time-bounded call of the host's code. Runs anywhere."""

from pagehand.actions.calls.question import ConfirmRequest
from pagehand.actions.calls.responses import ActionResponse
from pagehand.actions.context import ActionContext
from pagehand.actions.definition import Action, action
from pagehand.actions.runtime import ActionRuntime, create_action_runtime
from pagehand.actions.undo import UndoableStep
from pagehand.actions.views.page import Suggestion
from pagehand.actions.watching.feedback import Feedback, noop_feedback
from pagehand.actions.watching.observers import AuditEvent, StepEvent, StepProgress
from pagehand.gate.definition import ActionError
from pagehand.gate.plan import Change, Draft
from pagehand.gate.reversal import ReversalCall, UndoResult

__all__ = [
    "Action",
    "ActionContext",
    "ActionError",
    "ActionResponse",
    "ActionRuntime",
    "AuditEvent",
    "Change",
    "ConfirmRequest",
    "Draft",
    "Feedback",
    "ReversalCall",
    "StepEvent",
    "StepProgress",
    "Suggestion",
    "UndoResult",
    "UndoableStep",
    "action",
    "create_action_runtime",
    "noop_feedback",
]
