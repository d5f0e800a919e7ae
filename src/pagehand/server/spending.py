"""The rule: all workers together give a user no more than the hour's messages and the day's tokens.

A worker takes a share of both from one count in the database, and spends from that share until it needs more. So most
requests cost no statement, and the shares together never exceed the limit. Before a request to the model, the most that
it should cost is set aside. What the provider then reports takes the place of that.
"""

import asyncio
import time
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple, Protocol

from pagehand.assistant import AssistantError, Completion, CompletionRequest, ModelAdapter, Owner
from pagehand.assistant.engine import check_model
from pagehand.assistant.protocol import errors
from pagehand.assistant.protocol.errors import stored
from pagehand.messages import ngettext
from pagehand.model import Receipt

MESSAGES_PER_HOUR = 300
TOKENS_PER_DAY = 10_000_000

_CHARS_A_TOKEN = 4
_FILE_TOKENS = 2_000
#: An adapter sends only the end of a long conversation, so we count no further back than this.
_MOST_HISTORY_CHARS = 400_000
#: What is set aside for the reply of a model that states no limit of its own.
_REPLY_TOKENS = 1_000
#: A worker takes this many more tokens than it needs, and as many again as the user has spent there, up to 1% of all.
_SPARE_TOKENS = 5_000


class Spent(NamedTuple):
    """The messages of one hour, and the tokens of that hour's day. Hours are counted from 1970, in UTC."""

    hour: int
    messages: int
    tokens: int


class SpendingStorage(Protocol):
    """One count for each user, which all workers share."""

    async def add(self, owner: Owner, more: Spent) -> Spent:
        """Add to the count in one atomic step, and give the sum. A later hour or day first starts its count afresh."""

    async def delete_owner(self, owner: Owner) -> None: ...


class MemorySpending:
    """For a host's own database that keeps no such count. Each worker then has limits of its own."""

    def __init__(self) -> None:
        self._counts: dict[Owner, Spent] = {}

    async def add(self, owner: Owner, more: Spent) -> Spent:
        before = self._counts.get(owner, Spent(0, 0, 0))
        messages = more.messages + (before.messages if before.hour >= more.hour else 0)
        tokens = more.tokens + (before.tokens if before.hour // 24 >= more.hour // 24 else 0)
        self._counts[owner] = Spent(max(before.hour, more.hour), messages, tokens)
        return self._counts[owner]

    async def delete_owner(self, owner: Owner) -> None:
        self._counts.pop(owner, None)


@dataclass(slots=True)
class _Share:
    """What this worker holds of one limit. `left` is below zero if a request cost more than was set aside for it."""

    limit: int
    left: int = 0
    used: int = 0
    is_last: bool = False

    def wanted(self, needed: int, spare: int) -> int:
        lacking = needed - self.left
        return lacking + min(spare + self.used, self.limit // 100) if lacking > 0 and not self.is_last else 0

    def receive(self, asked: int, total: int) -> None:
        """We asked for so much, and the count is now `total`. Only the part that lies within the limit is ours."""
        self.left += max(0, min(asked, self.limit - (total - asked)))
        self.is_last = self.is_last or total >= self.limit

    def spend(self, amount: int) -> None:
        self.left, self.used = self.left - amount, self.used + amount


@dataclass(slots=True)
class _Account:
    """One user's shares, in one worker and on one day."""

    hour: int
    messages: _Share
    tokens: _Share
    lock: asyncio.Lock = field(default_factory=asyncio.Lock)


class MeteredModel:
    """Stands in for the host's model, and refuses a request that its user can no longer afford."""

    def __init__(
        self, model: ModelAdapter, storage: SpendingStorage, messages_per_hour: int, tokens_per_day: int
    ) -> None:
        for name, limit in {"messages_per_hour": messages_per_hour, "tokens_per_day": tokens_per_day}.items():
            if type(limit) is not int or not 0 < limit <= 10**15:
                raise ValueError(f"{name} must be an integer from 1 to 10**15")
        check_model(model)
        self._model, self._storage, self._messages, self._tokens = model, storage, messages_per_hour, tokens_per_day
        self._day, self._accounts = 0, dict[Owner, _Account]()

    def __getattr__(self, name: str) -> Any:
        return getattr(self._model, name)

    async def admit(self, owner: Owner, text: str) -> None:
        """Count a new message, or refuse it before it is stored."""
        await self._take(owner, 1, len(text) // _CHARS_A_TOKEN + self._reply_tokens, spend_tokens=False)

    async def complete(self, request: CompletionRequest) -> Completion:
        sent, reply, receipts = _tokens_sent(request), self._reply_tokens, list[Receipt]()
        share = await self._take(request.context.owner, 0, set_aside := sent + reply)

        def on_receipt(receipt: Receipt) -> None:
            receipts.append(receipt)
            request.on_receipt(receipt)

        try:
            completion = await self._model.complete(replace(request, on_receipt=on_receipt))
            reply = (len(completion.content or "") + len(str(completion.tool_calls))) // _CHARS_A_TOKEN
            return completion
        finally:
            costs = [(each.input_tokens or sent) + (each.output_tokens or reply) for each in receipts]
            share.spend((sum(costs) or sent + reply) - set_aside)

    async def delete_owner(self, owner: Owner) -> None:
        self._accounts.pop(owner, None)
        await stored(self._storage.delete_owner(owner))

    @property
    def _reply_tokens(self) -> int:
        return min(getattr(self._model, "max_output_tokens", _REPLY_TOKENS), self._tokens // 10)

    async def _take(self, owner: Owner, messages: int, tokens: int, *, spend_tokens: bool = True) -> _Share:
        """Spend so much, or raise. Gives the share that the tokens came from."""
        hour, minute = divmod(int(time.time()) // 60, 60)
        if hour // 24 > self._day:
            self._day, self._accounts = hour // 24, {}
        account = self._accounts.setdefault(owner, _Account(hour, _Share(self._messages), _Share(self._tokens)))
        async with account.lock:
            if hour > account.hour:
                account.hour, account.messages = hour, _Share(self._messages)
            more = Spent(hour, account.messages.wanted(messages, 2), account.tokens.wanted(tokens, _SPARE_TOKENS))
            if more.messages or more.tokens:
                total = await stored(self._storage.add(owner, more))
                account.messages.receive(more.messages, total.messages)
                account.tokens.receive(more.tokens, total.tokens)
            if account.tokens.left < tokens:
                raise _day_is_spent(24 - hour % 24)
            if account.messages.left < messages:
                raise _hour_is_spent(60 - minute)
            account.messages.spend(messages)
            account.tokens.spend(tokens if spend_tokens else 0)
            return account.tokens


def _tokens_sent(request: CompletionRequest) -> int:
    """A guess, which stands until the provider reports the true number."""
    chars = 0
    for message in reversed(request.messages):
        if (chars := chars + message.size) > _MOST_HISTORY_CHARS:
            break
    chars += len(request.context.system_prompt_fragment) + len(str(request.page))
    chars += sum(len(tool.description) + len(str(tool.input_schema)) for tool in request.tools)
    return chars // _CHARS_A_TOKEN + len(request.files) * _FILE_TOKENS


def _hour_is_spent(minutes: int) -> AssistantError:
    message = ngettext(
        "You have sent as many messages as one hour allows. Try again in {count} minute.",
        "You have sent as many messages as one hour allows. Try again in {count} minutes.",
        minutes,
    )
    return AssistantError(errors.RATE_LIMITED, message, retryable=True)


def _day_is_spent(hours: int) -> AssistantError:
    message = ngettext(
        "You have used up the assistant's allowance for one day. Try again in {count} hour.",
        "You have used up the assistant's allowance for one day. Try again in {count} hours.",
        hours,
    )
    return AssistantError(errors.RATE_LIMITED, message, retryable=True)
