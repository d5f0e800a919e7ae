"""One turn as one function call, for a host that brings its own routes."""

from collections.abc import Mapping, Sequence
from typing import Any, Unpack

from pagehand._shared.abort import AbortSignal
from pagehand._shared.ids import new_id
from pagehand.assistant.engine.limits import Limits, with_defaults
from pagehand.assistant.engine.replies.completion import ModelAdapter
from pagehand.assistant.engine.replies.model_responder import ModelResponder
from pagehand.assistant.engine.service import AssistantService
from pagehand.assistant.engine.tools.definition import Tool, ToolExecutor, ToolSource
from pagehand.assistant.engine.tools.toolbox import HostTools
from pagehand.assistant.protocol.context import AssistantContext, assert_assistant_context
from pagehand.assistant.protocol.events import EventListener
from pagehand.assistant.protocol.records import ConversationRecord
from pagehand.assistant.protocol.turn_request import ActionResult, ResumeApproval, TurnRequest
from pagehand.assistant.protocol.view import ConversationView
from pagehand.assistant.storage.approvals import ApprovalAdapter, MemoryApprovals
from pagehand.assistant.storage.conversations import ConversationStorage


async def run_assistant_turn(
    *,
    context: AssistantContext | Mapping[str, Any],
    conversation_id: str,
    model: ModelAdapter,
    storage: ConversationStorage,
    input: str | None = None,
    message_id: str | None = None,
    resume_approval: ResumeApproval | None = None,
    action_result: ActionResult | None = None,
    retry: bool = False,
    tools: Sequence[Tool | ToolSource] = (),
    execute_tool: ToolExecutor | None = None,
    approval_adapter: ApprovalAdapter | None = None,
    actions: Sequence[Mapping[str, Any]] = (),
    page: Mapping[str, Any] | None = None,
    signal: AbortSignal | None = None,
    on_event: EventListener | None = None,
    **limits: Unpack[Limits],
) -> ConversationView:
    """Run until the model is done or the turn must wait. A failure or a stop is stored, then raises AssistantError.

    Give exactly one of `input`, `resume_approval`, `action_result` and `retry`. With a `message_id`, an input that is
    sent again is stored once. Every call gets one result before the model is asked again, whatever has gone wrong.

    `limits` are `budget`, `max_iterations`, `max_retries`, `approval_ttl_ms`, `undo_ttl_ms` and `lease_ms`. No resume
    renews the budget. The user's Retry of a failed request renews the default one, but never one that you state.
    """
    limits = with_defaults(limits)
    host_tools = HostTools(tools, execute_tool, can_ask=approval_adapter is not None)
    approvals = MemoryApprovals() if approval_adapter is None else approval_adapter
    request = TurnRequest(
        conversation_id=conversation_id,
        input=input,
        message_id=message_id or new_id("msg_"),
        resume_approval=resume_approval,
        action_result=action_result,
        retry=retry,
        actions=actions,
        page=page,
    )
    service = AssistantService(ModelResponder(model, host_tools, approvals), storage, limits)
    return await service.turn(assert_assistant_context(context), request, on_event, stop=signal or AbortSignal())


async def run_agent_loop(
    *,
    context: AssistantContext | Mapping[str, Any],
    conversation_id: str,
    input: str,
    model: ModelAdapter,
    storage: ConversationStorage,
    tools: Sequence[Tool | ToolSource] = (),
    execute_tool: ToolExecutor | None = None,
    signal: AbortSignal | None = None,
    on_event: EventListener | None = None,
    **limits: Unpack[Limits],
) -> ConversationRecord:
    """Run a whole turn with nobody to ask. It refuses a tool that says `approval_required=True`, and runs others."""
    limits = with_defaults(limits)
    host_tools = HostTools(tools, execute_tool, can_ask=False, ask_by_default=False)
    service = AssistantService(ModelResponder(model, host_tools, MemoryApprovals()), storage, limits)
    request = TurnRequest(conversation_id=conversation_id, input=input, message_id=new_id("msg_"))
    view = await service.turn(assert_assistant_context(context), request, on_event, stop=signal or AbortSignal())
    return view.record
