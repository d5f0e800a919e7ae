"""Runs a turn: asks the model, runs the host's tools, and writes the record.

Other packages, and a responder such as `assistant/agui`, use only the names that are exported here.
"""

from pagehand.assistant.engine.files.attachments import with_files_described as with_files_described
from pagehand.assistant.engine.limits import Limits as Limits, with_defaults as with_defaults
from pagehand.assistant.engine.local_backend import LocalBackend as LocalBackend, ResponderBackend as ResponderBackend
from pagehand.assistant.engine.replies.completion import (
    Completion as Completion,
    CompletionRequest as CompletionRequest,
    ModelAdapter as ModelAdapter,
)
from pagehand.assistant.engine.replies.model_responder import (
    ModelResponder as ModelResponder,
    check_model as check_model,
)
from pagehand.assistant.engine.replies.transport_model import TransportModel as TransportModel
from pagehand.assistant.engine.run import run_agent_loop as run_agent_loop, run_assistant_turn as run_assistant_turn
from pagehand.assistant.engine.service import AssistantService as AssistantService
from pagehand.assistant.engine.tools.definition import (
    Tool as Tool,
    ToolContext as ToolContext,
    ToolExecutor as ToolExecutor,
    ToolSource as ToolSource,
    TurnToolSource as TurnToolSource,
    tool as tool,
)
from pagehand.assistant.engine.tools.failures import OutcomeUnknown as OutcomeUnknown
from pagehand.assistant.engine.tools.toolbox import HostTools as HostTools
from pagehand.assistant.engine.turns.responder import Awaited as Awaited, Exchange as Exchange, Turn as Turn
from pagehand.assistant.engine.turns.writer import RecordWriter as RecordWriter
from pagehand.assistant.storage.attachments import MemoryAttachments as MemoryAttachments
