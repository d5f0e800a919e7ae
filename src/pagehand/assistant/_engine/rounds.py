"""One round: ask the model and record its reply. What a request may cost is stored before it is sent."""

import logging
from dataclasses import replace
from typing import Any

from pagehand._shared import jsondata
from pagehand._shared.abort import Aborted, AbortSignal
from pagehand._shared.ids import new_id
from pagehand.assistant._engine.completion import Completion, CompletionRequest, ModelError, budget_exhausted
from pagehand.assistant._engine.settings import Settings
from pagehand.assistant._engine.toolbox import Toolbox
from pagehand.assistant._engine.writer import Ledger
from pagehand.assistant._protocol.context import AssistantContext
from pagehand.assistant._protocol.errors import AssistantError
from pagehand.assistant._protocol.history import well_formed
from pagehand.assistant._protocol.records import Message, ToolCall
from pagehand.assistant._protocol.turn_request import TurnRequest
from pagehand.assistant._protocol.turn_state import Usage
from pagehand.model import Receipt, reserve_request

logger = logging.getLogger("pagehand")

MAX_CALLS_PER_REPLY = 128
MAX_RETRY_AFTER_MS = 60_000


class Rounds:
    def __init__(
        self,
        settings: Settings,
        ledger: Ledger,
        toolbox: Toolbox,
        context: AssistantContext,
        request: TurnRequest,
        signal: AbortSignal,
    ) -> None:
        self._settings, self._ledger, self._toolbox = settings, ledger, toolbox
        self._context, self._page, self._signal = context, request.page, signal
        self._streamed: list[str] = []

    async def ask(self) -> bool:
        """True if the reply holds calls."""
        state = self._ledger.state
        if state.rounds >= self._settings.max_iterations:
            raise budget_exhausted(f"{self._settings.max_iterations} rounds")
        state.rounds += 1
        attempt = 0
        while True:
            try:
                return self._record(await self._dispatch())
            except ModelError as error:
                attempt += 1
                wait_ms = max(min(250 * 2 ** (attempt - 1), 2000), error.retry_after_ms or 0)
                if not error.retryable or attempt > self._settings.max_retries or wait_ms > MAX_RETRY_AFTER_MS:
                    raise
                self._streamed = []
                self._ledger.emit("retry", attempt=attempt, message=error.message)
            await self._signal.sleep(wait_ms / 1000)

    def keep_partial_text(self) -> None:
        """The user has read it, so it stays in the transcript."""
        text, self._streamed = jsondata.mend("".join(self._streamed)), []
        if text.strip():
            self._ledger.add(Message(id=new_id("msg_"), role="assistant", content=text, incomplete=True))

    async def _dispatch(self) -> Completion:
        state, model = self._ledger.state, self._settings.model
        self._signal.raise_if_aborted()
        budget = state.budget or self._settings.new_budget()
        worst_case = replace(budget)
        if not reserve_request(worst_case, getattr(model, "max_output_tokens", 1)):
            raise budget_exhausted()
        state.budget = worst_case
        await self._ledger.save()
        listening = True

        def on_delta(delta: str) -> None:
            if listening and delta and not self._signal.aborted:
                self._streamed.append(delta)
                self._ledger.emit("text_delta", delta=jsondata.mend(delta))

        request = CompletionRequest(
            context=self._context,
            messages=well_formed(self._ledger.record.messages),
            tools=self._toolbox.declared,
            page=self._page,
            signal=self._signal,
            budget=budget,
            on_delta=on_delta,
            on_receipt=lambda receipt: self._count(receipt) if listening else None,
        )
        try:
            return await self._signal.race(model.complete(request))
        except AssistantError:
            self._signal.raise_if_aborted()
            raise
        except Exception as error:
            if self._signal.aborted:
                raise Aborted from None
            # A provider's own words may quote the key, so only the log gets them.
            logger.warning("The model adapter raised", exc_info=error)
            retryable = getattr(error, "retryable", True) is not False
            raise ModelError(f"The model request failed ({type(error).__name__}).", retryable=retryable) from error
        finally:
            listening = False
            # An adapter that never touches the budget still spends a request.
            state.budget = replace(budget, requests=max(budget.requests, worst_case.requests))

    def _count(self, receipt: Receipt) -> None:
        state = self._ledger.state
        state.usage = Usage(
            state.usage.input_tokens + (receipt.input_tokens or 0),
            state.usage.output_tokens + (receipt.output_tokens or 0),
        )
        self._ledger.emit("receipt", receipt=receipt.to_json(), usage=state.usage.to_json())

    def _record(self, completion: Completion) -> bool:
        ledger = self._ledger
        reply = _reply_from(completion, "".join(self._streamed))
        self._streamed = []
        if not reply.content.strip() and not reply.tool_calls:
            # Some models have nothing to add once their calls are answered.
            if ledger.record.messages[-1].role == "tool" and not reply.incomplete:
                return False
            cause = "reached its token limit before it answered" if reply.incomplete else "gave an empty reply"
            raise ModelError(f"The model {cause}.")
        ledger.add(reply)
        ledger.state.reply_id = reply.id
        if reply.incomplete:
            ledger.close_open_calls("truncated", "the reply that held it was cut off at the token limit")
        return bool(reply.tool_calls)


def _reply_from(completion: Completion, streamed: str) -> Message:
    if len(completion.tool_calls) > MAX_CALLS_PER_REPLY:
        raise ModelError(f"The model made more than the limit of {MAX_CALLS_PER_REPLY} calls in one reply.")
    try:
        metadata = completion.metadata if isinstance(completion.metadata, dict) else None
        return Message(
            id=new_id("msg_"),
            role="assistant",
            content=jsondata.mend(streamed if completion.content is None else completion.content),
            tool_calls=tuple(map(_own_call, completion.tool_calls)) or None,
            metadata=jsondata.to_data(metadata, max_bytes=None),
            incomplete=completion.finish_reason in ("length", "max_tokens") or None,
        )
    except jsondata.JsonError as error:
        raise ModelError(f"The model's reply {error}.", retryable=False) from None


def _own_call(call: ToolCall) -> ToolCall:
    """Providers repeat and omit ids, so each occurrence gets one of ours."""
    provider_id = jsondata.mend(call.id) if call.id else None
    arguments, extra = _arguments(call.arguments), jsondata.to_data(call.extra)
    return ToolCall(new_id("call_"), jsondata.mend(call.name), arguments, provider_id, extra)


def _arguments(given: object) -> Any:
    if not isinstance(given, str):
        return {} if given is None else jsondata.to_data(given)
    try:
        return jsondata.loads(given.strip() or "{}")
    except jsondata.JsonError:
        return jsondata.mend(given)
