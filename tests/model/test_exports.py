import importlib
import subprocess
import sys

import pytest

from tests.support.exports import exports_under
from tests.support.site import ROOT

EXPORTS = {
    "pagehand.model": """
        AbortController AbortSignal AssistantMessage Block Cancelled Completed Failed FailureCause FilePart HttpClient HttpResponse
        JsonAccepted JsonOutputLimits JsonRefused JsonResponseSchema Message ModelCall ModelOutcome OpaqueBlock Receipt
        Refusal Refused RequestStart RootBudget TextBlock TimedOut TokenUsage ToolCallBlock ToolMessage ToolResult
        ToolSpec ToolTransport ToolTurn ToolTurnCall ToolTurnOutcome Transport TransportError Truncated TurnCompleted
        UserMessage anthropic_usage chat_completions_usage create_root_budget parse_json_output remaining_budget
        reserve_request responses_usage restore_root_budget run_model_request run_tool_turn settle_request
    """,
    "pagehand.model.anthropic": "anthropic_transport",
    "pagehand.model.apis": "Api create_transport",
    "pagehand.model.artifacts": """
        ChangeTarget EDITABLE_ATTRIBUTES MODEL_CHANGE_GUIDANCE ModelChange ModelChangeBatch change_key
        parse_model_change_batch
    """,
    "pagehand.model.chat_completions": "FlowAiConfig chat_completions_transport flow_ai_config",
    "pagehand.model.portable": "ToolNames portable_schema",
    "pagehand.model.responses": "responses_transport",
}


@pytest.mark.parametrize("name", EXPORTS)
def test_exported_names(name):
    assert sorted(exports_under(ROOT / "src")[name]) == EXPORTS[name].split()
    assert set(EXPORTS[name].split()) <= set(vars(importlib.import_module(name)))


def test_the_core_loads_no_transport_and_no_artifacts():
    script = "import sys, pagehand.model; print(*sys.modules)"
    loaded = set(subprocess.run([sys.executable, "-c", script], capture_output=True, text=True).stdout.split())
    assert loaded & {*EXPORTS, "httpx"} == {"pagehand.model"}
