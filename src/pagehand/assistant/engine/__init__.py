"""Runs a turn: asks the model, runs the host's tools, and writes the record.

Other packages, and a responder such as `assistant/agui`, use only the names that are exported here.
"""

from pagehand.assistant.engine.files.attachments import with_files_described
from pagehand.assistant.engine.limits import Limits, with_defaults
from pagehand.assistant.engine.local_backend import LocalBackend, ResponderBackend
from pagehand.assistant.engine.replies.completion import Completion, CompletionRequest, ModelAdapter
from pagehand.assistant.engine.replies.model_responder import ModelResponder
from pagehand.assistant.engine.replies.transport_model import TransportModel
from pagehand.assistant.engine.run import run_agent_loop, run_assistant_turn
from pagehand.assistant.engine.service import AssistantService
from pagehand.assistant.engine.tools.definition import Tool, ToolContext, ToolExecutor, ToolSource, TurnToolSource, tool
from pagehand.assistant.engine.tools.failures import OutcomeUnknown
from pagehand.assistant.engine.tools.toolbox import HostTools
from pagehand.assistant.engine.turns.responder import Awaited, Exchange, Turn
from pagehand.assistant.engine.turns.writer import RecordWriter

__all__ = [
    "AssistantService",
    "Awaited",
    "Completion",
    "CompletionRequest",
    "Exchange",
    "HostTools",
    "Limits",
    "LocalBackend",
    "ModelAdapter",
    "ModelResponder",
    "OutcomeUnknown",
    "RecordWriter",
    "ResponderBackend",
    "Tool",
    "ToolContext",
    "ToolExecutor",
    "ToolSource",
    "TransportModel",
    "Turn",
    "TurnToolSource",
    "run_agent_loop",
    "run_assistant_turn",
    "tool",
    "with_defaults",
    "with_files_described",
]
