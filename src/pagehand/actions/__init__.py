"""Turns a model's tool call into a validated, confirmed, time-bounded call of the host's code. Runs anywhere."""

from pagehand.actions.calls.question import ConfirmRequest as ConfirmRequest
from pagehand.actions.calls.responses import ActionResponse as ActionResponse
from pagehand.actions.context import ActionContext as ActionContext
from pagehand.actions.definition import Action as Action, action as action
from pagehand.actions.runtime import ActionRuntime as ActionRuntime, create_action_runtime as create_action_runtime
from pagehand.actions.undo import UndoableStep as UndoableStep
from pagehand.actions.views.page import Suggestion as Suggestion
from pagehand.actions.watching.feedback import Feedback as Feedback, noop_feedback as noop_feedback
from pagehand.actions.watching.observers import (
    AuditEvent as AuditEvent,
    StepEvent as StepEvent,
    StepProgress as StepProgress,
)
from pagehand.gate.definition import ActionError as ActionError
from pagehand.gate.plan import Change as Change, Draft as Draft
from pagehand.gate.reversal import ReversalCall as ReversalCall, UndoResult as UndoResult
