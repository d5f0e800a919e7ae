"""One round: ask the model and record its reply. What a request may cost is stored before it is sent."""

import logging
from collections.abc import Set
from dataclasses import replace
from itertools import takewhile

from pagehand._shared import jsondata
from pagehand._shared.ids import new_id
from pagehand.assistant.engine.files.attachments import with_files_described
from pagehand.assistant.engine.limits import new_budget
from pagehand.assistant.engine.replies import set_aside
from pagehand.assistant.engine.replies.completion import Completion, CompletionRequest, ModelAdapter, RequestRefused
from pagehand.assistant.engine.replies.outlines import with_outlines_shrunk
from pagehand.assistant.engine.replies.pictures import with_old_pictures_left_out
from pagehand.assistant.engine.replies.refusals import REFUSAL_REASONS, without_refused_turns
from pagehand.assistant.engine.tools.toolbox import Toolbox
from pagehand.assistant.engine.turns.responder import Turn
from pagehand.assistant.protocol.errors import AssistantError, ModelError, budget_exhausted
from pagehand.assistant.protocol.history import TRUNCATED, well_formed
from pagehand.assistant.protocol.records import MAX_CALLS_PER_REPLY, Message, ToolCall, read_arguments
from pagehand.messages import gettext
from pagehand.model import Receipt, reserve_request

logger = logging.getLogger("pagehand")

MAX_RETRY_AFTER_MS = 60_000


class Rounds:
    """Asks the model for its next reply, and tries again after a failure that may pass."""

    def __init__(self, turn: Turn, model: ModelAdapter, toolbox: Toolbox) -> None:
        self._turn, self._model, self._toolbox = turn, model, toolbox
        self._writer, self._signal = turn.writer, turn.signal
        self._has_streamed = False
        self._files: dict[str, bytes] = {}
        self._ids_read: set[str] = set()

    async def ask(self) -> bool:
        """True if the reply holds calls."""
        self._turn.count_round()
        try:
            return await self._ask_until_answered()
        except ModelError:
            self._writer.state.rounds -= 1  # The round gave no reply, so the user's Retry takes its place.
            raise

    async def _ask_until_answered(self) -> bool:
        attempt = 0
        while True:
            try:
                return self._record(await self._send_request())
            except ModelError as error:
                attempt += 1
                wait_ms = max(min(250 * 2 ** (attempt - 1), 2000), error.retry_after_ms or 0)
                if not error.auto_retry or attempt > self._turn.limits["max_retries"] or wait_ms > MAX_RETRY_AFTER_MS:
                    if isinstance(error, RequestRefused) and (completion := await self._ask_without_the_cause(error)):
                        return self._record(completion)
                    raise
                self._writer.emit("retry", attempt=attempt, message=error.message, waitMs=wait_ms)
            await self._signal.sleep(wait_ms / 1000)

    async def _ask_without_the_cause(self, refusal: RequestRefused) -> Completion | None:
        """Set aside what the provider refuses, and give the reply to the rest. None if no part is to blame."""

        async def ask_without(ids: set[str]) -> Completion | None:
            try:
                return await self._send_request(trial=ids)
            except RequestRefused as error:
                if error.auto_retry and not refusal.auto_retry:
                    raise  # The provider is now in other trouble, which says nothing of these parts.
                return None

        history = self._history()
        found = await set_aside.Search(history, ask_without).run(only_files=refusal.only_files)
        if found and found.parts:
            words = set_aside.describe(found.parts)
            request = next((message for message in reversed(history) if message.role == "user"), history[-1])
            if {request.id, *(file.id for file in request.attachments)} & {part.id for part in found.parts}:
                # The model must not act on half of what the user has asked for.
                self._writer.add(set_aside.notice("", found.parts))
                advice = gettext("You can go on without it, or send it in another form.")
                raise ModelError(f"{words} {advice}", retryable=False)
            self._writer.add(set_aside.notice(words, found.parts))
        return found.completion if found else None

    def _history(self, also_without: Set[str] = frozenset()) -> list[Message]:
        """The conversation as any model is sent it. The record keeps all that is left out here."""
        stored = self._writer.record.messages
        messages = without_refused_turns(well_formed([message for message in stored if not message.is_notice]))
        messages = set_aside.without(set_aside.ids_set_aside(stored) | also_without, with_outlines_shrunk(messages))
        return with_old_pictures_left_out(messages)

    async def _read_files(self, history: list[Message]) -> None:
        if not (wanted := {file.id for message in history for file in message.attachments}) <= self._ids_read:
            record, can_see = replace(self._writer.record, messages=history), getattr(self._model, "takes_files", False)
            self._files = await self._turn.attachments.contents(record, can_see=can_see)
            self._ids_read = wanted

    async def _send_request(self, trial: set[str] | None = None) -> Completion:
        """A `trial` leaves out the parts with these ids. Its reply may be thrown away, so it is not streamed."""
        history = self._history(trial or set())
        await self._read_files(history)
        writer, state = self._writer, self._writer.state
        self._signal.raise_if_aborted()
        budget = state.budget or new_budget(self._turn.limits, getattr(self._model, "max_output_tokens", 0))
        # If the process dies during the request, the store is left with the most that the request could have cost.
        worst_case = replace(budget)
        if not reserve_request(worst_case, getattr(self._model, "max_output_tokens", 1)):
            raise budget_exhausted()
        state.budget = worst_case
        await writer.save()
        self._signal.raise_if_aborted()
        listening, self._has_streamed = True, False
        writer.take_reasoning()  # That of a failed attempt led nowhere.

        def on_delta(delta: str) -> None:
            if listening and trial is None and delta and not self._signal.aborted:
                if not self._has_streamed:
                    writer.take_draft()  # The text of a failed attempt stays until there is new text to replace it.
                self._has_streamed = True
                writer.stream_text(delta)

        request = CompletionRequest(
            context=self._turn.context,
            messages=[with_files_described(message, self._files) for message in history],
            files=self._files,
            tools=self._toolbox.declared,
            page=self._turn.request.page,
            signal=self._signal,
            budget=budget,
            on_delta=on_delta,
            on_reasoning=lambda delta: self._turn.stream_reasoning(delta) if listening and trial is None else None,
            on_receipt=lambda receipt: self._count(receipt) if listening else None,
        )
        try:
            return await self._signal.race(self._model.complete(request))
        except AssistantError:
            self._signal.raise_if_aborted()
            raise
        except Exception as error:
            self._signal.raise_if_aborted()
            # A provider's own words may quote the key, so only the log gets them.
            logger.warning("The model adapter raised", exc_info=error)
            retryable = getattr(error, "retryable", True) is not False
            raise ModelError(
                gettext("The model request failed ({cause}).", cause=type(error).__name__), retryable=retryable
            ) from error
        finally:
            listening = False
            # An adapter that never touches the budget still spends a request.
            state.budget = replace(budget, requests=max(budget.requests, worst_case.requests))

    def _count(self, receipt: Receipt) -> None:
        state = self._writer.state
        state.usage = state.usage.plus(receipt.input_tokens, receipt.output_tokens)
        self._writer.emit("receipt", receipt=receipt.to_json(), usage=state.usage.to_json())

    def _record(self, completion: Completion) -> bool:
        writer = self._writer
        reply = _reply_from(completion, "".join(writer.state.draft) if self._has_streamed else "")
        reply = replace(reply, reasoning=writer.take_reasoning())
        is_empty = not reply.content.strip() and not reply.tool_calls
        if is_empty and reply.refused:
            writer.take_draft()
            writer.add(reply)  # Without this mark, the refused message would be sent with every later one.
            raise ModelError(gettext("The model declined to answer."), retryable=False)
        # Some models have nothing to add once their calls are answered. Any other empty reply is a failure.
        answered = next(message for message in reversed(writer.record.messages) if not message.is_notice)
        if is_empty and (answered.role != "tool" or reply.incomplete):
            if reply.incomplete:
                # A model that spent all its tokens on reasoning would only be paid to do the same again.
                raise ModelError(gettext("The model reached its token limit before it answered."), auto_retry=False)
            raise ModelError(gettext("The model gave an empty reply."))
        writer.take_draft()
        if completion.notice and not _was_told(completion.notice, writer.record.messages):
            writer.add(set_aside.notice(completion.notice))
        if is_empty:
            return False
        writer.add(reply)
        writer.state.reply_id = reply.id
        if reply.incomplete:
            writer.close_open_calls(TRUNCATED)
        return bool(reply.tool_calls)


def _was_told(notice: str, messages: list[Message]) -> bool:
    this_turn = takewhile(lambda message: message.role != "user", reversed(messages))
    return any(message.is_notice and message.content == notice for message in this_turn)


def _reply_from(completion: Completion, streamed: str) -> Message:
    if len(completion.tool_calls) > MAX_CALLS_PER_REPLY:
        raise ModelError(
            gettext("The model made more than the limit of {limit} calls in one reply.", limit=MAX_CALLS_PER_REPLY)
        )
    try:
        metadata = completion.metadata if isinstance(completion.metadata, dict) else None
        return Message(
            id=new_id("msg_"),
            role="assistant",
            content=jsondata.mend(streamed if completion.content is None else completion.content),
            tool_calls=tuple(map(_own_call, completion.tool_calls)) or None,
            metadata=jsondata.to_data(metadata, max_bytes=None),
            incomplete=completion.finish_reason in ("length", "max_tokens") or None,
            refused=(completion.finish_reason in REFUSAL_REASONS and not completion.tool_calls) or None,
        )
    except jsondata.JsonError as error:
        raise ModelError(
            gettext("The model's reply cannot be stored ({cause}).", cause=error), retryable=False
        ) from None


def _own_call(call: ToolCall) -> ToolCall:
    """Providers repeat and omit ids, so each occurrence gets one of ours."""
    provider_id = jsondata.mend(call.id) if call.id else None
    arguments, extra = read_arguments(call.arguments), jsondata.to_data(call.extra)
    return ToolCall(new_id("call_"), jsondata.mend(call.name), arguments, provider_id, extra)
