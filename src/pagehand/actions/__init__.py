"""Turns a model's tool call into a validated, confirmed, time-bounded call of the host's code. Runs anywhere."""

from pagehand.actions.context import ActionContext
from pagehand.actions.decorator import action
from pagehand.actions.definition import Action, ActionError
from pagehand.actions.feedback import Feedback, noop_feedback
from pagehand.actions.observers import AuditEvent, StepEvent, StepProgress
from pagehand.actions.page import Suggestion
from pagehand.actions.question import Change, ConfirmRequest
from pagehand.actions.responses import ActionResponse
from pagehand.actions.reversal import ReversalCall
from pagehand.actions.runtime import ActionRuntime, create_action_runtime
from pagehand.actions.undo import UndoableStep, UndoResult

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
