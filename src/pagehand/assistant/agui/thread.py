"""The agent's side of a conversation. It lives in the record, so one save covers it and the transcript.

The transcript is what the user sees. The thread is what the agent is sent, with all that it asked us to keep.

A store writes the record's metadata again at each save, and each message only once. So the metadata holds just the
latest turn's part of the thread, and the user's next message takes that part into its own metadata. Each part is
`{keep, messages}`: keep that many messages of the thread so far, and add these. In version 1 the record's metadata
held the whole thread, which reads as a single part that keeps nothing.
"""

from collections.abc import Collection
from dataclasses import dataclass, field, replace
from itertools import pairwise, takewhile
from operator import eq
from typing import Any

from pagehand._shared import jsondata
from pagehand._shared.ids import new_id
from pagehand.assistant.agui.interrupts import Interrupt
from pagehand.assistant.agui.messages import Wire, add_result, checked_message, name_of, unanswered
from pagehand.assistant.protocol import errors
from pagehand.assistant.protocol.approvals import Approval
from pagehand.assistant.protocol.errors import AssistantError, damaged, refuse_newer
from pagehand.assistant.protocol.fields import Fields, present
from pagehand.assistant.protocol.history import not_run, open_calls, recorded_outcome, unknown
from pagehand.assistant.protocol.records import ConversationRecord, Message
from pagehand.messages import gettext

THREAD_VERSION = 2
MAX_THREAD_BYTES = 8_000_000


@dataclass(slots=True)
class Thread:
    """The messages and state that the agent gets with each run, and its questions that wait for the user."""

    record: ConversationRecord
    messages: list[Wire] = field(default_factory=list)
    state: Any = field(default_factory=dict)
    #: How many of the transcript's messages `messages` accounts for.
    seen: int = 0
    #: For each call that a run left open: our id for it, by the agent's.
    left_open: dict[str, str] = field(default_factory=dict)
    interrupts: list[Interrupt] = field(default_factory=list)
    #: The thread as far as the user's messages hold it.
    archived: list[Wire] = field(default_factory=list)

    @classmethod
    def of(cls, record: ConversationRecord) -> "Thread":
        if (stored := (record.metadata or {}).get("agui")) is None:
            return cls(record)
        try:
            fields = Fields(stored, "metadata.agui")
            refuse_newer("The conversation's metadata.agui.version", fields.take("version", int), THREAD_VERSION)
            archived: list[Wire] = []
            for message in record.messages:
                if message.role == "user" and (part := (message.metadata or {}).get("agui")):
                    _add_part(archived, Fields(part, "message.metadata.agui"))
            _add_part(messages := list(archived), fields)
            interrupts = list(map(Interrupt.from_json, fields.take("interrupts", list)))
            seen, left_open = fields.take("seen", int), dict(fields.take("leftOpen", dict))
        except ValueError as error:
            raise damaged(error) from error
        return cls(record, messages, fields.rest.get("state"), seen, left_open, interrupts, archived)

    def write(self) -> None:
        """Put the thread into the record, for its next save."""
        asked = [interrupt.to_json() for interrupt in self.interrupts]
        data = {"messages": self.messages, "state": self.state, "seen": self.seen, "leftOpen": self.left_open}
        try:
            whole = jsondata.to_data(
                {"version": THREAD_VERSION, **data, "interrupts": asked},
                max_bytes=MAX_THREAD_BYTES,
                max_depth=jsondata.MAX_DEPTH + 4,
            )
        except jsondata.JsonError as error:
            raise AssistantError(
                errors.TOO_LARGE, gettext("This conversation is too large. Start a new one.")
            ) from error
        self.record.metadata = {**(self.record.metadata or {}), "agui": whole | self._latest_part(whole["messages"])}

    def archive_in(self, message: Message) -> Message:
        """The user's new message, holding the part of the thread that no earlier message holds."""
        part = self._latest_part(self.messages)
        if not part["messages"]:
            return message
        self.archived = list(self.messages)
        return replace(message, metadata={"agui": part})

    def _latest_part(self, messages: list[Wire]) -> dict[str, Any]:
        # An agent's snapshot can rewrite earlier messages, so what is archived may no longer be the thread's start.
        keep = sum(takewhile(bool, map(eq, self.archived, messages)))
        return {"keep": keep, "messages": messages[keep:]}

    def question(self) -> Approval | None:
        """The next interrupt for the user. One whose step was closed, by a stop or a new message, is past asking."""
        calls = {call.id: call for call in open_calls(self.record.messages)}
        for interrupt in self.interrupts:
            if interrupt.approved is None and (call := calls.get(interrupt.call_id)):
                call = call if interrupt.edited_args is None else replace(call, arguments=interrupt.edited_args)
                return Approval(
                    id=interrupt.approval_id,
                    conversation_id=self.record.id,
                    call=call,
                    arguments_canonical=jsondata.encode_sorted(call.arguments),
                    created_at=self.record.updated_at,
                    expires_at=interrupt.expires_at or "",
                    prompt=interrupt.message,
                    input_schema={"type": "object"} if interrupt.is_editable else None,
                )
        return None

    def take_resume(self) -> list[Wire]:
        """Answers every interrupt, and forgets them all: a resume that is sent twice can run a tool twice."""
        standing = {call.id for call in open_calls(self.record.messages)}
        interrupts, self.interrupts = self.interrupts, []
        # A yes stands only while its step does. A stop or a new message takes it back. An expired question can no
        # longer be answered, but the agent waits until it is cancelled.
        return [
            each.resume_entry(
                None if each.expired or (each.approved and each.call_id not in standing) else each.approved
            )
            for each in interrupts
        ]

    def catch_up(self, actions: Collection[str], resumed: Collection[str | None]) -> None:
        """Add what the user and the page have done since the last run. The agent answers `resumed` calls itself."""
        transcript = self.record.messages
        for message, following in pairwise([*transcript[self.seen :], transcript[-1]]):
            if said := _as_said(message, following):
                self.messages.append(said)
        self.seen = len(transcript)
        results = {message.tool_call_id: message for message in transcript if message.role == "tool"}
        for call in list(unanswered(self.messages)):
            result = results.get(self.left_open.get(call["id"], ""))
            if call["id"] not in resumed and (result or not resumed):
                add_result(self.messages, _as_result(call, result, name_of(call) in actions))
        self.left_open = {key: own for key, own in self.left_open.items() if key in resumed}

    def decisions(self) -> dict[str, bool]:
        """For each call that is asked about, by the agent's id: whether a yes stands to every question on it."""
        standing = {call.id for call in open_calls(self.record.messages)}
        asked = [each.tool_call_id for each in self.interrupts if each.tool_call_id]
        refused = {each.tool_call_id for each in self.interrupts if not (each.approved and each.call_id in standing)}
        return {call_id: call_id not in refused for call_id in asked}

    def give_up(self, call: Wire, actions: Collection[str]) -> Wire:
        """Our own result for a resumed call that the agent will not answer. Its id is free from now on."""
        step_id = self.left_open.pop(call["id"], None)
        result = next((each for each in self.record.messages if step_id and each.tool_call_id == step_id), None)
        return _as_result(call, result, name_of(call) in actions)


def _add_part(thread: list[Wire], part: Fields) -> None:
    keep = part.optional("keep", int) or 0
    if keep > len(thread):
        raise ValueError("a part of the agent's thread is missing")
    thread[keep:] = map(checked_message, part.take("messages", list))


def _as_said(message: Message, following: Message) -> Wire | None:
    if message.role == "system":
        # Agents rightly drop a system message that comes from a browser.
        return {"id": message.id, "role": "user", "content": f"[A note from the application] {message.content}"}
    if message.role == "user" or (message.incomplete and following.role == "user"):
        return {"id": message.id, "role": message.role, "content": message.content}
    return None


def _as_result(call: Wire, result: Message | None, is_action: bool) -> Wire:
    if result:
        status, content = recorded_outcome(result)["status"], result.content
    else:
        status, content, _ = (not_run if is_action else unknown)("interrupted", "the run ended before its result")
    # A model may be shown only `content`, so that holds the explanation.
    answer = {"id": result.id if result else new_id("msg_"), "role": "tool", "toolCallId": call["id"]}
    return answer | present(content=content, error=None if status in ("ok", "answered") else status)
