"""What a storage adapter and an approval adapter must do. It needs no test runner, so it runs in a page too."""

import asyncio
from collections.abc import Awaitable, Callable
from dataclasses import replace
from typing import Any

from pagehand._shared.ids import new_id
from pagehand.assistant import (
    Approval,
    ApprovalAdapter,
    AssistantError,
    ConversationRecord,
    ConversationStorage,
    Message,
    Owner,
    ToolCall,
)
from pagehand.assistant.protocol import errors
from pagehand.assistant.storage.approvals import PurgeableApprovals
from pagehand.assistant.storage.conversations import PurgeableStorage

_RACERS = 20
_AWKWARD = "NUL \x00, 'quotes', \"more\", \\u0041, 100%_, \u2028, \r\n, é and 😀"


async def check_storage(storage: ConversationStorage) -> None:
    """Raises AssertionError, naming the promise that was broken. It writes under owners of its own, and cleans up.

    A store that is a `PurgeableStorage` is held to those promises too.
    """
    for promise in (
        _keeps_every_field,
        _hands_out_copies,
        _stores_added_and_edited_messages,
        _refuses_a_stale_writer,
        _lets_one_racer_win,
        _never_reuses_a_revision,
        _separates_owners,
        _lists_the_latest_first,
        *((_deletes_one_owner, _deletes_only_what_is_older) if isinstance(storage, PurgeableStorage) else ()),
    ):
        owners = await _check(promise, storage)
        for owner in owners:
            for summary in await storage.list(owner):
                await storage.delete(owner, summary.id)


async def check_approvals(approvals: ApprovalAdapter) -> None:
    """Raises AssertionError, naming the promise that was broken. A `PurgeableApprovals` is held to its own too."""
    optional = (_deletes_one_owners_approvals,) if isinstance(approvals, PurgeableApprovals) else ()
    for promise in (_gives_an_approval_back_whole, _gives_an_approval_once, _scopes_an_approval, *optional):
        await _check(promise, approvals)


async def _check(promise: Callable[[Any, list[Owner]], Awaitable[None]], adapter: object) -> list[Owner]:
    """Run one promise against the adapter, and give the owners under which it may have written."""
    app = new_id("contract_")
    # A store that joins the two fields, folds their case or cuts them at a NUL mistakes the others for the first.
    owners = [Owner(app, "a:b"), Owner(f"{app}:a", "b"), Owner(app, "A:b"), Owner(app, "a:b\x00"), Owner(app, "a:%")]
    owners.append(Owner(f"{app}_other", "a:b"))
    try:
        await promise(adapter, owners)
    except AssertionError as broken:
        raise AssertionError(f"The adapter must keep the promise '{promise.__name__[1:]}': {broken}") from None
    return owners


def _expect(what: str, got: object, wanted: object) -> None:
    if got != wanted:
        raise AssertionError(f"{what} should be {wanted!r:.300}, and is {got!r:.300}")


def _message(content: str) -> Message:
    return Message(id=new_id(), role="user", content=content)


def _record(owner: Owner, *contents: str, id: str = "c1") -> ConversationRecord:
    return ConversationRecord(id=id, app_key=owner.app_key, user_id=owner.user_id, messages=[*map(_message, contents)])


async def _loaded(storage: ConversationStorage, owner: Owner) -> ConversationRecord:
    if (record := await storage.load(owner, "c1")) is None:
        raise AssertionError("a saved record should load")
    return record


async def _contents(storage: ConversationStorage, owner: Owner) -> list[str]:
    return [message.content for message in (await _loaded(storage, owner)).messages]


async def _saves(storage: ConversationStorage, record: ConversationRecord, expected_revision: str | None) -> bool:
    try:
        await storage.save(record, expected_revision=expected_revision)
    except AssistantError as error:
        _expect("the code of a refused save", error.code, errors.CONFLICT)
        return False
    return True


async def _keeps_every_field(storage: ConversationStorage, owners: list[Owner]) -> None:
    call = {"id": "t1", "name": "find", "arguments": {"snake_case": [None, 1.5, 2**60], _AWKWARD: ""}, "novel": 1}
    reply: Any = _message(_AWKWARD).to_json() | {
        "role": "assistant",
        "toolCalls": [call],
        "metadata": {},
        "novel": None,
    }
    data = {**_record(owners[0]).to_json(), "title": _AWKWARD, "messages": [reply], "metadata": {"a": [{}]}, "novel": 0}
    _expect("a record never saved", await storage.load(owners[0], "c1"), None)
    revision = await storage.save(ConversationRecord.from_json(data), expected_revision=None)
    loaded = await _loaded(storage, owners[0])
    _expect("the loaded record", loaded.to_json(), data)
    _expect("the loaded revision", loaded.revision, revision)
    _expect("the listed title", [summary.title for summary in await storage.list(owners[0])], [_AWKWARD])


async def _hands_out_copies(storage: ConversationStorage, owners: list[Owner]) -> None:
    saved = replace(_record(owners[0], "one"), metadata={"tags": []})
    await storage.save(saved, expected_revision=None)
    for record in (saved, await _loaded(storage, owners[0])):
        record.messages.append(_message("never saved"))
        (record.metadata or {})["tags"].append("never saved")
    _expect("the messages", await _contents(storage, owners[0]), ["one"])
    _expect("the metadata", (await _loaded(storage, owners[0])).metadata, {"tags": []})


async def _stores_added_and_edited_messages(storage: ConversationStorage, owners: list[Owner]) -> None:
    await storage.save(_record(owners[0]), expected_revision=None)
    edits: list[Callable[[list[Message]], list[Message]]] = [
        lambda messages: [_message(str(number)) for number in range(12)],
        lambda messages: [*messages, _message("added")],
        lambda messages: [replace(messages[0], content="redacted"), *messages[1:]],
        lambda messages: messages[:2],
        lambda messages: [*messages, _message("added after the cut")],
    ]
    for edit in edits:
        record = await _loaded(storage, owners[0])
        record.messages = edit(record.messages)
        await storage.save(record, expected_revision=record.revision)
        _expect("the messages", await _contents(storage, owners[0]), [each.content for each in record.messages])


async def _refuses_a_stale_writer(storage: ConversationStorage, owners: list[Owner]) -> None:
    first = await storage.save(_record(owners[0], "one"), expected_revision=None)
    await storage.save(_record(owners[0], "one", "two"), expected_revision=first)
    for stale in (first, None, "never given"):
        _expect(f"a save that expects {stale!r}", await _saves(storage, _record(owners[0], "lost"), stale), False)
    _expect("the messages", await _contents(storage, owners[0]), ["one", "two"])


async def _lets_one_racer_win(storage: ConversationStorage, owners: list[Owner]) -> None:
    record = _record(owners[0])
    for _ in ("creating", "adding"):
        rivals = [replace(record, messages=[*record.messages, _message(str(number))]) for number in range(_RACERS)]
        won = await asyncio.gather(*(_saves(storage, rival, record.revision) for rival in rivals))
        _expect("the number of simultaneous saves that succeed", sum(won), 1)
        record = await _loaded(storage, owners[0])
        _expect("the stored messages", record.messages, rivals[won.index(True)].messages)


async def _never_reuses_a_revision(storage: ConversationStorage, owners: list[Owner]) -> None:
    old = await storage.save(_record(owners[0], "old"), expected_revision=None)
    for _ in range(2):
        await storage.delete(owners[0], "c1")
    _expect("a deleted record", await storage.load(owners[0], "c1"), None)
    _expect("a save over a deleted record", await _saves(storage, _record(owners[0], "old"), old), False)
    await storage.save(_record(owners[0], "new"), expected_revision=None)
    _expect("a save from before the deletion", await _saves(storage, _record(owners[0], "old"), old), False)
    _expect("the messages", await _contents(storage, owners[0]), ["new"])


async def _separates_owners(storage: ConversationStorage, owners: list[Owner]) -> None:
    revision = await storage.save(_record(owners[0], "mine"), expected_revision=None)
    for other in owners[1:]:
        _expect(f"what {other} loads", await storage.load(other, "c1"), None)
        _expect(f"what {other} lists", await storage.list(other), [])
        _expect(
            f"a save by {other} with our revision", await _saves(storage, _record(other, "theirs"), revision), False
        )
        _expect(f"a save by {other} under the same id", await _saves(storage, _record(other, "theirs"), None), True)
        await storage.delete(other, "c1")
    _expect("our messages", await _contents(storage, owners[0]), ["mine"])


async def _lists_the_latest_first(storage: ConversationStorage, owners: list[Owner]) -> None:
    for id, day in (("a", 2), ("b", 3), ("c", 1)):
        record = replace(_record(owners[0], id=id), updated_at=f"2030-01-0{day}T00:00:00.000Z")
        await storage.save(record, expected_revision=None)
    _expect("the listed ids", [summary.id for summary in await storage.list(owners[0])], ["b", "a", "c"])


async def _deletes_one_owner(storage: Any, owners: list[Owner]) -> None:
    revisions = [await storage.save(_record(owner, "one"), expected_revision=None) for owner in owners]
    await storage.save(_record(owners[0], "two", id="c2"), expected_revision=None)
    for _ in range(2):
        await storage.delete_owner(owners[0])
    counts = [len(await storage.list(owner)) for owner in owners]
    _expect("the number of conversations of each owner", counts, [0] + [1] * (len(owners) - 1))
    _expect("a save from before the deletion", await _saves(storage, _record(owners[0], "old"), revisions[0]), False)


async def _deletes_only_what_is_older(storage: Any, owners: list[Owner]) -> None:
    ours, same_app, other_app = owners[0], owners[3], owners[-1]
    for owner, id, day in ((ours, "a", 1), (ours, "b", 2), (ours, "c", 3), (same_app, "a", 1), (other_app, "a", 1)):
        record = replace(_record(owner, "one", id=id), updated_at=f"2030-01-0{day}T00:00:00.000Z")
        await storage.save(record, expected_revision=None)
    deleted = await storage.delete_older(ours.app_key, "2030-01-02T00:00:00.000Z")
    _expect("what it says it has deleted", sorted(deleted), [(ours, "a"), (same_app, "a")])
    left = [[summary.id for summary in await storage.list(owner)] for owner in (ours, same_app, other_app)]
    _expect("what is left", left, [["c", "b"], [], ["a"]])


def _approval() -> Approval:
    return Approval(
        id=new_id(),
        conversation_id="c1",
        call=ToolCall("t1", "remove", {"name": _AWKWARD}),
        arguments_canonical="{}",
        created_at="2000-01-01T00:00:00.000Z",
        expires_at="2000-01-01T00:15:00.000Z",
        prompt=_AWKWARD,
        preview=[{"label": "Name", "before": _AWKWARD, "after": None}],
        extra={"novel": True},
    )


async def _gives_an_approval_back_whole(approvals: ApprovalAdapter, owners: list[Owner]) -> None:
    await approvals.create(owners[0], approval := _approval())
    _expect("the pending approvals, expired or not", await approvals.list_pending(owners[0], "c1"), [approval])
    _expect("the consumed approval", await approvals.consume(owners[0], "c1", approval.id), approval)
    _expect("the pending approvals", await approvals.list_pending(owners[0], "c1"), [])


async def _gives_an_approval_once(approvals: ApprovalAdapter, owners: list[Owner]) -> None:
    await approvals.create(owners[0], approval := _approval())
    given = await asyncio.gather(*(approvals.consume(owners[0], "c1", approval.id) for _ in range(_RACERS)))
    _expect("the number of simultaneous callers that get it", sum(each is not None for each in given), 1)
    _expect("what a later caller gets", await approvals.consume(owners[0], "c1", approval.id), None)


async def _scopes_an_approval(approvals: ApprovalAdapter, owners: list[Owner]) -> None:
    await approvals.create(owners[0], approval := _approval())
    for owner, conversation in (*((other, "c1") for other in owners[1:]), (owners[0], "c"), (owners[0], "c11")):
        _expect(f"what {owner} lists in {conversation}", await approvals.list_pending(owner, conversation), [])
        _expect(f"what {owner} gets in {conversation}", await approvals.consume(owner, conversation, approval.id), None)
    _expect("what its owner gets", await approvals.consume(owners[0], "c1", approval.id), approval)


async def _deletes_one_owners_approvals(approvals: Any, owners: list[Owner]) -> None:
    approval = _approval()
    for owner in owners:
        await approvals.create(owner, approval)
    await approvals.delete_owner(owners[0])
    left = [await approvals.consume(owner, "c1", approval.id) for owner in owners]
    _expect("what each owner gets", left, [None] + [approval] * (len(owners) - 1))
