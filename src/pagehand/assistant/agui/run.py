"""Folds one run's events into the thread's messages and state. Events that only decorate a run are skipped."""

from collections import Counter
from collections.abc import Callable, Collection
from typing import Any

from pagehand._shared import jsondata
from pagehand._shared.ids import new_id
from pagehand.assistant.agui.messages import (
    Wire,
    add_result,
    calls_of,
    checked_message,
    name_of,
    text_of,
    unanswered,
    with_reasoning_kept,
)
from pagehand.assistant.agui.patch import patched
from pagehand.assistant.agui.resumed import Resumed
from pagehand.assistant.protocol.fields import Fields, present
from pagehand.assistant.protocol.records import MAX_CALLS_PER_REPLY


class Run:
    """One run of the agent, as far as it has been read.

    `calls` holds this run's calls that have no result yet. `results` collects `(call, result)` for the caller.

    `give_up` makes the result of a resumed call whose id the agent has given to another.
    """

    def __init__(
        self,
        messages: list[Wire],
        state: Any,
        on_text: Callable[[str], object],
        on_reasoning: Callable[[str], object],
        give_up: Callable[[Wire], Wire],
        without_files: Callable[[list[Wire]], list[Wire]],
    ) -> None:
        self.messages: list[Wire] = jsondata.to_data(messages, max_bytes=None, max_depth=jsondata.MAX_DEPTH + 2)
        self.state = state
        self.calls: dict[str, Wire] = {}
        self.results: list[tuple[Wire, Wire]] = []
        self.resumed = Resumed(self.messages)
        self._on_text, self._on_reasoning, self._give_up = on_text, on_reasoning, give_up
        self._without_files = without_files
        self._inherited = [call for message in messages for call in calls_of(message)]
        self._made: list[Wire] = []
        self._sent_ids = {part["id"] for message in messages for part in (message, *calls_of(message))}
        self._streamed: dict[tuple[str, str], Wire] = {}
        self._pieces: dict[int, tuple[Wire, str, list[str]]] = {}
        self._unended: set[str] = set()
        self._latest: dict[str, str] = {}
        self._speaker: Wire | None = None
        self._has_streamed = False

    def take(self, kind: str, event: Fields) -> None:
        family, _, stage = kind.rpartition("_")
        if kind == "TOOL_CALL_RESULT":
            ids = {"id": event.take("messageId", str), "toolCallId": event.take("toolCallId", str)}
            self._result({**ids, "role": "tool", "content": event.rest.get("content") or "", **_kept(event)})
        elif family == "TOOL_CALL":
            self._call(stage, event)
        elif family in ("TEXT_MESSAGE", "REASONING_MESSAGE"):
            self._text(family, stage, event)
        elif kind == "REASONING_ENCRYPTED_VALUE":
            self._encrypted(event.take("subtype", str), event.take("entityId", str), event.take("encryptedValue", str))
        elif kind == "MESSAGES_SNAPSHOT":
            self._snapshot(self._without_files([checked_message(each) for each in event.take("messages", list)]))
        elif kind == "STATE_SNAPSHOT":
            self.state = jsondata.to_data(event.rest.get("snapshot"))
        elif kind == "STATE_DELTA":
            self.state = patched(self.state, event.take("delta", list))

    def finish(self, listed: Collection[str], approved: Collection[str]) -> None:
        """A call in chunks has no end of its own. Any other that lacks one was cut off, and must not run."""
        if cut_off := self._unended - {self._latest.get("TOOL_CALL_CHUNK")}:
            raise ValueError(f"the run finished in the middle of the call {min(cut_off)[:64]!r}")
        self._unended.clear()
        self._join()
        self._take_unstreamed(listed)
        self.resumed.require_unchanged([call for call in unanswered(self.messages) if call["id"] in listed])
        # The agent must hand an approved call back. Otherwise it may have made a new call in its place.
        handed_back = {*listed, *self.resumed.replays}.intersection(approved)
        self.calls = {key: call for key, call in self.resumed.calls.items() if key in handed_back} | self.calls
        self._require_within_limit()
        self._keep_open_calls()

    def settled(self, *, finished: bool = False) -> list[Wire]:
        """What to remember if the run ended now: no half call, and no last words that a retry would say again."""
        self._join()
        kept = list(self.messages)
        for place, message in enumerate(kept):
            if any(call["id"] in self._unended and call is self.calls[call["id"]] for call in calls_of(message)):
                whole = [call for call in calls_of(message) if call["id"] not in self._unended]
                kept[place] = {**message, "toolCalls": whole}
        while not finished and kept and kept[-1]["role"] in ("assistant", "reasoning") and not calls_of(kept[-1]):
            kept.pop()
        return [each for each in kept if each["role"] != "assistant" or each.get("content") or calls_of(each)]

    def _text(self, family: str, stage: str, event: Fields) -> None:
        message_id = event.optional("messageId", str) or self._latest.get(family) or new_id("msg_")
        self._latest[family] = message_id
        role = "reasoning" if family == "REASONING_MESSAGE" else event.optional("role", str) or "assistant"
        message = self._message(family, message_id, role)
        message |= _kept(event)
        if delta := event.optional("delta", str):
            self._add(message, "content", delta)
            if message["role"] == "assistant":
                self._say(message, delta)
            elif message["role"] == "reasoning":
                self._on_reasoning(delta)

    def _say(self, message: Wire, text: str) -> None:
        if self._speaker is not None and self._speaker is not message:
            self._on_text("\n\n")
        self._speaker = message
        self._on_text(text)

    def _message(self, family: str, message_id: str, role: str) -> Wire:
        self._has_streamed = self._has_streamed or role == "assistant"
        if (family, message_id) not in self._streamed:
            self._streamed[family, message_id] = message = {"id": message_id, "role": role, "content": ""}
            self.messages.append(message)
        return self._streamed[family, message_id]

    def _call(self, stage: str, event: Fields) -> None:
        latest_chunk = self._latest.get("TOOL_CALL_CHUNK")
        call_id = event.optional("toolCallId", str) or (stage == "CHUNK" and latest_chunk)
        if not call_id:
            raise ValueError("a tool call has no toolCallId")
        if stage == "CHUNK" and call_id != latest_chunk:
            self._unended.discard(latest_chunk or "")
            self._latest["TOOL_CALL_CHUNK"] = call_id
        if self.resumed.is_replay(call_id, event.rest.get("toolCallName")):
            self.resumed.replay(call_id, event.optional("delta", str) or "", starts=stage == "START")
            return
        if stage == "START" or (stage == "CHUNK" and call_id not in self.calls):
            self._start_call(call_id, event)
        if call_id not in self.calls:
            if stage == "END":
                return  # Its result came first.
            raise ValueError(f"the call {call_id[:64]!r} was not started")
        self.calls[call_id] |= _kept(event, ("metadata",))
        if delta := event.optional("delta", str):
            self._add(self.calls[call_id]["function"], "arguments", delta)
        if stage == "END":
            self._unended.discard(call_id)

    def _start_call(self, call_id: str, event: Fields) -> None:
        if call_id in self.calls:
            raise ValueError(f"two open calls have the id {call_id[:64]!r}")
        if len(self.calls) >= MAX_CALLS_PER_REPLY:
            raise ValueError(f"more than the limit of {MAX_CALLS_PER_REPLY} calls are open at once")
        function = {"name": jsondata.mend(event.take("toolCallName", str)), "arguments": ""}
        self.calls[call_id] = call = {"id": call_id, "type": "function", "function": function}
        self._made.append(call)
        self._unended.add(call_id)
        if displaced := self.resumed.pop(call_id):
            result = self._give_up(displaced)
            self._sent_ids.add(result["id"])
            self._add_result(result)
        parent = self._message("TEXT_MESSAGE", event.optional("parentMessageId", str) or new_id("msg_"), "assistant")
        parent.setdefault("toolCalls", []).append(call)

    def _result(self, result: Wire) -> None:
        call_id = result["toolCallId"]
        if call := self.calls.pop(call_id, None) or self.resumed.pop(call_id):
            self._unended.discard(call_id)
            self._join()
            self.results.append((call, result))
            self._add_result(result)

    def _add_result(self, result: Wire) -> None:
        if any(each["id"] == result["toolCallId"] for each in unanswered(self.messages)):
            add_result(self.messages, result)

    def _encrypted(self, subtype: str, entity_id: str, value: str) -> None:
        for message in reversed(self.messages):
            for entity in calls_of(message) if subtype == "tool-call" else [message]:
                if entity["id"] == entity_id:
                    entity["encryptedValue"] = value
                    return
        if subtype != "tool-call":  # Reasoning that has no readable text.
            self._message("REASONING_MESSAGE", entity_id, "reasoning")["encryptedValue"] = value

    def _snapshot(self, messages: list[Wire]) -> None:
        """It replaces the history. Only what is new in it counts as said or called, and only if nothing streamed."""
        self._join()
        self.messages = with_reasoning_kept(self.messages, [each for each in messages if each["role"] != "activity"])
        for message in self._since_user():
            if message["role"] == "tool" and message["id"] not in self._sent_ids:
                self._result(message)
            elif message["role"] == "assistant" and not self._has_streamed:
                calls = [call for call in calls_of(message) if call["id"] not in self._sent_ids]
                if message["id"] not in self._sent_ids and len(calls) == len(calls_of(message)):
                    self._say(message, text_of(message.get("content")))
                self.calls |= {call["id"]: call for call in calls}
                self._made += calls
                self._sent_ids.update(part["id"] for part in (message, *calls))
        self._require_within_limit()
        held = {message["id"]: message for message in self.messages}
        # A message that goes on streaming is the snapshot's from now on, or else is added anew.
        self._streamed = {key: held[key[1]] for key in self._streamed if key[1] in held}
        self._keep_open_calls()

    def _take_unstreamed(self, listed: Collection[str]) -> None:
        """A snapshot may hold calls that no event made. It also repeats old ones, at times under other ids."""
        known, recent = [*self._inherited, *self._made], self._since_user()
        uses, pairs = Counter(call["id"] for call in known), {(call["id"], name_of(call)) for call in known}
        results = Counter(message["toolCallId"] for message in self.messages if message["role"] == "tool")
        last_calls = next((calls_of(each) for each in reversed(recent) if each["role"] == "assistant"), [])
        held = {call["id"] for message in self.messages for call in calls_of(message)}
        missing = [call for call in self._inherited if call["id"] not in held]
        maybe_renamed = set(map(name_of, [*self._made, *missing]))
        for call in unanswered(recent):
            call_id, name = call["id"], name_of(call)
            # Under a known id and name, a call is new only if all the earlier ones have their results.
            is_new = (call_id, name) not in pairs or results[call_id] >= uses[call_id]
            is_awaited = call_id in listed or (call in last_calls and name not in maybe_renamed)
            if is_new and is_awaited and call_id not in self.calls and not self.resumed.is_replay(call_id, name):
                self.calls[call_id] = call
                if displaced := self.resumed.pop(call_id):
                    self._give_up(displaced)  # The history is now the agent's own, and gets no result from us.

    def _since_user(self) -> list[Wire]:
        asked = max((place for place, each in enumerate(self.messages) if each["role"] == "user"), default=-1)
        return self.messages[asked + 1 :]

    def _require_within_limit(self) -> None:
        if len(self.calls) > MAX_CALLS_PER_REPLY:
            raise ValueError(f"more than the limit of {MAX_CALLS_PER_REPLY} calls are open at once")

    def _keep_open_calls(self) -> None:
        """A snapshot may lag behind the stream. A call that it left out would run, and the agent never hear of it."""
        missing = dict(self.calls)
        for message in reversed(self.messages):
            calls_of(message)[:] = [missing.pop(call["id"], call) for call in calls_of(message)]
        if missing:
            self.messages.append({"id": new_id("msg_"), "role": "assistant", "toolCalls": list(missing.values())})

    def _add(self, holder: Wire, key: str, piece: str) -> None:
        self._pieces.setdefault(id(holder), (holder, key, [text_of(holder.get(key))]))[2].append(piece)

    def _join(self) -> None:
        for holder, key, pieces in self._pieces.values():
            holder[key] = jsondata.mend("".join(pieces))


def _kept(event: Fields, names: tuple[str, ...] = ("metadata", "subagentRunId")) -> Wire:
    return present(**{name: event.rest.get(name) for name in names})
