"""A model adapter that plays a script, for testing an assistant with no provider."""

import asyncio
import inspect
import re
from collections.abc import Callable, Sequence
from typing import Any

from pagehand.assistant import Completion, CompletionRequest, ModelError, ToolCall

Reply = str | ToolCall | Sequence[ToolCall] | Completion | Exception


class ScriptedModel:
    """Gives one reply for each request, and keeps the requests in `requests`.

    A reply is text (streamed word by word), a call, a list of calls, a `Completion`, an exception to raise, or a
    function, sync or async, from the request to one of those.
    """

    takes_files = True

    def __init__(self, *replies: Reply | Callable[[CompletionRequest], Any]) -> None:
        self.replies = list(replies)
        self.requests: list[CompletionRequest] = []

    @staticmethod
    def call(name: str, /, **arguments: Any) -> ToolCall:
        """A reply that calls the tool or action `name` with these arguments."""
        return ToolCall("", name, arguments)

    async def complete(self, request: CompletionRequest) -> Completion:
        """Keep the request, and play the script's next reply."""
        self.requests.append(request)
        if not self.replies:
            message = f"The script has no reply for request {len(self.requests)}. It plays once, so start it again."
            raise ModelError(message, retryable=False)
        reply: Any = self.replies.pop(0)
        if callable(reply):
            reply = reply(request)
        if inspect.isawaitable(reply):
            reply = await reply
        completion = _as_completion(reply)
        for word in re.split(r"(?<=\s)(?=\S)", completion.content) if completion.content else ():
            request.on_delta(word)
            await asyncio.sleep(0)
        return completion


def _as_completion(reply: Reply) -> Completion:
    if isinstance(reply, Exception):
        raise reply
    if isinstance(reply, Completion):
        return reply
    if isinstance(reply, str):
        return Completion(reply, finish_reason="stop")
    return Completion(None, [reply] if isinstance(reply, ToolCall) else reply, "tool_calls")
