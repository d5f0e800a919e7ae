"""Once only: a repeat of a call joins the first, or gets its response. A call that never ran is forgotten."""

import asyncio
from collections import OrderedDict
from dataclasses import replace
from hashlib import blake2b

from pagehand._shared import jsondata
from pagehand.actions.calls import responses
from pagehand.actions.calls.call import Call
from pagehand.actions.calls.responses import ActionResponse

MAX_CALLS = 1000
# The wasm heap never shrinks, so kept results are capped by size as well as by count.
MAX_RESULT_CHARACTERS = 2_000_000
# Arguments up to this length are their own key, and results up to it do not count towards the cap.
_SMALL = 256

Key = tuple[str, str, str, str | bytes]


def key_of(call: Call) -> Key:
    """What a call is known by. The order of the keys in its arguments makes no difference."""
    text = call.args_json
    has_inner_objects = text.count("{") > 1
    if has_inner_objects or [*call.args] != sorted(call.args):
        text = jsondata.encode_sorted(call.args)
    return call.request_id, call.id, call.name, text if len(text) <= _SMALL else blake2b(text.encode()).digest()


class CallMemory:
    """Remembers the calls that are in flight and the last that ran, so that none runs twice."""

    def __init__(self) -> None:
        #: The calls in flight, each with the repeats that wait for its response.
        self._joiners: dict[Key, list[asyncio.Future[ActionResponse]]] = {}
        self._settled: OrderedDict[Key, ActionResponse] = OrderedDict()
        #: The size of each large result that is still kept, oldest first.
        self._large: OrderedDict[Key, int] = OrderedDict()
        self._large_total = 0

    def begin(self, key: Key) -> bool:
        """Note that a call is in flight. Gives False if it is a repeat, which must use `replay` and not run."""
        if key in self._joiners or key in self._settled:
            return False
        self._joiners[key] = []
        return True

    async def replay(self, key: Key) -> ActionResponse:
        """The response of the first delivery, once it has one."""
        response = self._settled.get(key)
        if response is None:
            joined: asyncio.Future[ActionResponse] = asyncio.get_running_loop().create_future()
            self._joiners[key].append(joined)
            response = await joined
        return replace(response, replayed=True)

    def settle(self, key: Key, response: ActionResponse) -> None:
        """Answer the repeats that are waiting, and keep the response for later ones if the action ran."""
        for joined in self._joiners.pop(key):
            if not joined.done():
                joined.set_result(response)
        if not response.ran:
            return
        self._settled[key] = response
        if len(response.result_json) > _SMALL:
            self._large[key] = len(response.result_json)
            self._large_total += len(response.result_json)
        if len(self._settled) > MAX_CALLS:
            self._large_total -= self._large.pop(self._settled.popitem(last=False)[0], 0)
        while self._large_total > MAX_RESULT_CHARACTERS:
            oldest, size = self._large.popitem(last=False)
            self._large_total -= size
            self._settled[oldest] = responses.already_ran(self._settled[oldest].action)

    def clear(self) -> None:
        """Forget every call that has settled."""
        self._settled.clear()
        self._large.clear()
        self._large_total = 0
