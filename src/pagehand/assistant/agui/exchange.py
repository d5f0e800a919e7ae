"""One request's work with an AG-UI agent. Between its runs, page calls go first and then each interrupt is asked."""

from contextlib import suppress
from functools import partial
from typing import Any

from pagehand._shared import jsondata
from pagehand._shared.ids import new_id
from pagehand._shared.schema.wording import clip
from pagehand.assistant.agui.agent import Agent
from pagehand.assistant.agui.files import RunFiles
from pagehand.assistant.agui.interrupts import Interrupt
from pagehand.assistant.agui.messages import Wire, calls_of, name_of, unanswered
from pagehand.assistant.agui.run import Run
from pagehand.assistant.agui.thread import Thread
from pagehand.assistant.agui.transcript import Transcript
from pagehand.assistant.engine import Awaited, Turn
from pagehand.assistant.protocol import errors
from pagehand.assistant.protocol.approvals import Approval
from pagehand.assistant.protocol.errors import AssistantError, ModelError
from pagehand.assistant.protocol.fields import Fields, present
from pagehand.assistant.protocol.history import Outcome, open_calls, unknown
from pagehand.assistant.protocol.records import MAX_CALLS_PER_REPLY, Message
from pagehand.assistant.protocol.turn_request import ResumeApproval
from pagehand.messages import gettext
from pagehand.model.portable import portable_schema

_MAX_QUOTED_CHARS = 500


class AgentExchange:
    """Runs the agent until it has finished, or waits for the page or the user."""

    def __init__(self, agent: Agent, turn: Turn) -> None:
        self._agent, self._turn, self._writer = agent, turn, turn.writer
        self._actions = {action["name"]: action for action in turn.request.actions}
        self._thread, self._transcript = Thread.of(turn.writer.record), Transcript(turn.writer, self._actions)
        self._decisions: dict[str, bool] = {}
        self._agent_waits = self._concluded = False

    async def prepare(self) -> None:
        """The agent has its own tools, so there is nothing to list."""

    def take_message(self, message: Message) -> Message:
        return self._thread.archive_in(message)

    async def take_decision(self, question: Approval, resume: ResumeApproval) -> bool:
        # The answer is kept in the record. The save that follows succeeds for one tab only, so it is used only once.
        interrupt = next(each for each in self._thread.interrupts if each.approval_id == question.id)
        if resume.arguments is None:
            interrupt.approved, interrupt.user_reason = resume.decision == "approve", resume.reason or None
        else:
            interrupt.edit(resume.arguments)
        if resume.decision == "reject":
            self._turn.record_rejection(question, resume.reason)
        self._thread.write()
        return True

    async def respond(self) -> Awaited:
        while True:
            asked = {interrupt.call_id for interrupt in self._thread.interrupts}
            if calls := [call for call in open_calls(self._writer.record.messages) if call.id not in asked]:
                if offered := self._turn.offer_to_page(calls[0]):
                    return offered
            elif question := self._thread.question():
                return question
            elif not await self._run_agent():
                return None

    async def _run_agent(self) -> bool:
        """True if the agent waits for something."""
        thread = self._thread
        headers = await self._turn.signal.race(self._agent.read_headers())
        record = self._writer.record
        files = RunFiles(record.messages, await self._turn.attachments.contents(record, can_query=False))
        offer = {"tools": self._tools(), "context": self._page_context(), "forwardedProps": {}}
        if any(each.expired for each in thread.interrupts) and open_calls(self._writer.record.messages):
            raise errors.expired()
        if not thread.interrupts:  # Otherwise the user's answer is what keeps this from being a loop.
            self._turn.count_round()
        self._decisions = thread.decisions()
        resume = await self._commit_to_run()
        ids = {"protocolVersion": "1.0", "threadId": self._writer.record.id, "runId": new_id("run_")}
        run_input = {
            **ids,
            **offer,
            "messages": files.put_in(thread.messages),
            "state": thread.state,
            **present(resume=resume or None),
        }
        give_up = partial(thread.give_up, actions=self._actions)
        run, self._concluded = (
            Run(
                thread.messages,
                thread.state,
                self._transcript.say,
                self._turn.stream_reasoning,
                give_up,
                files.take_out,
            ),
            False,
        )
        try:
            await self._agent.run(run_input, headers, self._turn.signal, lambda event: self._take(run, event))
        except Exception:
            self._abandon(run)
            raise
        return self._agent_waits

    def _tools(self) -> list[Wire]:
        try:
            return [
                {
                    "name": name,
                    "description": action.get("description") or "",
                    "parameters": portable_schema(action.get("inputSchema") or {}),
                }
                for name, action in self._actions.items()
            ]
        except ValueError as error:
            raise ModelError(
                gettext("A page action cannot be offered. {cause}.", cause=error), retryable=False
            ) from None

    def _page_context(self) -> list[Wire]:
        page = self._turn.request.page
        return [{"description": "The page that the user is on", "value": jsondata.dumps(page)}] if page else []

    async def _commit_to_run(self) -> list[Wire]:
        """From this save on, an approved call reads "outcome unknown" until the agent says otherwise."""
        self._turn.signal.raise_if_aborted()
        writer, thread = self._writer, self._thread
        interrupts, resume = thread.interrupts, thread.take_resume()
        thread.catch_up(self._actions, {each.tool_call_id for each in interrupts} if resume else ())
        thread.write()
        # The agent runs these calls without our marks, and keeps each result that it is sent for good.
        writer.state.reply_id = writer.state.doubted = None
        for call in open_calls(writer.record.messages):
            if call.provider_id is None:
                writer.answer(call, Outcome("ok", "true"))  # A bare question has no result to wait for.
            else:
                writer.emit_once_saved("tool_started", callId=call.id, toolName=call.name, label=None)
        await writer.save()
        return resume

    async def _take(self, run: Run, data: Any) -> bool:
        event = Fields(data, "event")
        kind = event.take("type", str)
        if kind in ("RUN_FINISHED", "RUN_ERROR"):
            self._transcript.count(event.optional("usage", list) or [])
        if kind == "RUN_ERROR":
            raise ModelError(gettext("The agent failed: {cause}", cause=_quoted(event.take("message", str))))
        if kind == "RUN_FINISHED":
            self._agent_waits = self._conclude(run, Fields(event.optional("outcome", dict) or {}, "outcome"))
            return True
        run.take(kind, event)
        if run.results or kind == "TOOL_CALL_END":
            # The agent may be running that call now, and must hear of it even if this page is closed.
            while run.results:
                call, result = run.results.pop(0)
                self._transcript.show_result(call, result, self._thread.left_open.pop(call["id"], None))
            self._remember(run)
            await self._writer.save()
        return False

    def _conclude(self, run: Run, outcome: Fields) -> bool:
        kind = outcome.optional("type", str) or "success"
        if kind == "cancelled":
            raise ModelError(gettext("The agent cancelled its run."))
        if kind not in ("success", "interrupt"):
            raise ValueError(f"the outcome {kind[:40]!r} is not known")
        listed = outcome.optional("pendingToolCallIds", list) or []
        if not all(isinstance(call_id, str) for call_id in listed):
            raise ValueError("outcome.pendingToolCallIds must hold only text")
        run.finish(set(listed), self._approved_for_page(run, listed))
        interrupts = list(map(Interrupt.from_agent, outcome.take("interrupts", list))) if kind == "interrupt" else []
        if kind == "interrupt" and not 0 < len(interrupts) <= MAX_CALLS_PER_REPLY:
            raise ValueError(f"a run must be interrupted by 1 to {MAX_CALLS_PER_REPLY} questions")
        asked = {interrupt.tool_call_id for interrupt in interrupts}
        # A refused call never runs. If the agent waits for it, the next run carries the refusal as its result.
        refused = {key for key in run.resumed.calls if self._decisions.get(key) is False}.intersection(listed)
        if unresolved := set(listed).difference(run.calls, asked, refused):
            raise ValueError(f"it lists the call {min(unresolved)[:64]!r} as pending, but no such call is open")
        left = [call for call in run.calls.values() if call["id"] not in asked]
        ours = [call for call in left if (call["id"] in listed if listed else self._is_action(call))]
        # After an interrupt the agent may yet run its other calls. Otherwise they will never have a result.
        lost = [] if interrupts else [call for call in left if call not in ours]
        self._thread.left_open |= self._transcript.show_lost(lost, unknown("lost", "the agent gave no result"))
        if interrupts or not self._transcript.keep_open([self._thread.left_open.get(call["id"]) for call in ours]):
            self._thread.left_open |= self._transcript.show_open(ours, interrupts, run.messages)
        waiting = {call["id"]: call for call in unanswered(run.messages)}
        for interrupt in interrupts:
            interrupt.is_page_call = (call := waiting.get(interrupt.tool_call_id or "")) is None or self._is_action(
                call
            )
        self._thread.interrupts = interrupts
        run.calls.clear()
        self._remember(run, finished=True)
        if needs_more := next((each for each in interrupts if not each.is_yes_or_no), None):
            question = _quoted(needs_more.message or needs_more.reason)
            raise ModelError(
                gettext("The agent asks for more than a yes or no. Reply in a message: {question}", question=question),
                retryable=False,
            )
        return bool(ours or interrupts or refused or (lost and calls_of(self._thread.messages[-1])))

    def _approved_for_page(self, run: Run, listed: list[str]) -> set[str]:
        approved = [call for key, call in run.resumed.calls.items() if self._decisions.get(key)]
        return {call["id"] for call in approved if (call["id"] in listed if listed else self._is_action(call))}

    def _is_action(self, call: Wire) -> bool:
        return name_of(call) in self._actions

    def _remember(self, run: Run, *, finished: bool = False) -> None:
        thread = self._thread
        thread.messages, thread.state = run.settled(finished=finished), run.state
        thread.seen, self._concluded = len(self._writer.record.messages), finished
        thread.write()

    def _abandon(self, run: Run) -> None:
        if self._concluded:
            return
        made = [call for key, call in run.calls.items() if key not in run.resumed.calls]
        started = [call for call in made if not self._is_action(call)]
        self._transcript.show_lost(started, unknown("interrupted", "the run ended before its result"))
        self._transcript.close_resumed()
        with suppress(AssistantError):
            self._remember(run)


def _quoted(text: str) -> str:
    return jsondata.mend(clip(text, _MAX_QUOTED_CHARS))
