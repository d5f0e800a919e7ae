"""Stands in for a model, so that the site can be tried without one. It understands one sentence."""

import json
import re

from pagehand.assistant import Completion, CompletionRequest, ToolCall

SET_PRICE = re.compile(r"set the price of (.+) to (\S+?)\.?", re.IGNORECASE)


class StandIn:
    async def complete(self, request: CompletionRequest) -> Completion:
        last = request.messages[-1]
        if last.role == "tool":
            result = json.loads(last.content)
            return Completion(result if isinstance(result, str) else "That did not go through. The step says why.")
        if match := SET_PRICE.fullmatch(last.content.strip()):
            return Completion(None, [ToolCall("", "set_price", {"name": match[1], "price": match[2]})])
        return Completion("I am a stand-in for a model. Try: Set the price of Teapot to 19.50")
