"""Turns a model's tool call into a validated, confirmed, time-bounded call of the host's code. Runs anywhere."""

from pagehand.actions.calls.question import Change, ConfirmRequest
from pagehand.actions.calls.responses import ActionResponse
from pagehand.actions.context import ActionContext
from pagehand.actions.decorator import action
from pagehand.actions.definition import Action, ActionError
from pagehand.actions.runtime import ActionRuntime, create_action_runtime
from pagehand.actions.undo import UndoableStep, UndoResult
from pagehand.actions.views.page import Suggestion
from pagehand.actions.watching.feedback import Feedback, noop_feedback
from pagehand.actions.watching.observers import AuditEvent, StepEvent, StepProgress
from pagehand.gate.reversal import ReversalCall

__all__ = [
    "Action",
    "ActionContext",
    "ActionError",
    "ActionResponse",
    "ActionRuntime",
    "AuditEvent",
    "Change",
    "ConfirmRequest",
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
