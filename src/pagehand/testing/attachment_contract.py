"""What a store for attached files must do. It needs no test runner, so it runs in a page too."""

from pagehand.assistant import AttachedFile, Attachment, AttachmentStorage, Owner, StoredAttachment
from pagehand.testing.contracts import _AWKWARD, _check, _expect

# These are long past, so that the check removes no file of a real user.
_EARLY, _BETWEEN, _LATE = (f"2000-01-0{day}T00:00:00.000Z" for day in (1, 2, 3))


async def check_attachments(storage: AttachmentStorage) -> None:
    """Raises AssertionError, naming the promise that was broken. It writes under owners of its own, and cleans up."""
    for promise in (_gives_a_file_back_whole, _scopes_a_file, _expires_only_what_is_due_and_not_kept):
        owners = await _check(promise, storage)
        await storage.delete(owners[0], "c1", ["a", "b", "c"])
        _expect("the files that are left", list(await storage.list(owners[0])), [])


def _file(attachment_id: str) -> AttachedFile:
    return AttachedFile(Attachment(attachment_id, _AWKWARD, "image/png", 256), bytes(range(256)))


async def _gives_a_file_back_whole(storage: AttachmentStorage, owners: list[Owner]) -> None:
    await storage.put(owners[0], "c1", _file("a"), _LATE)
    _expect("the file", await storage.get(owners[0], "c1", "a"), _file("a"))
    _expect("the listing", list(await storage.list(owners[0])), [StoredAttachment("c1", _file("a").attachment, _LATE)])


async def _scopes_a_file(storage: AttachmentStorage, owners: list[Owner]) -> None:
    await storage.put(owners[0], "c1", _file("a"), _LATE)
    for owner, conversation in (*((other, "c1") for other in owners[1:]), (owners[0], "c"), (owners[0], "c11")):
        _expect(f"what {owner} gets in {conversation}", await storage.get(owner, conversation, "a"), None)
        await storage.keep(owner, conversation, ["a"])
        await storage.delete(owner, conversation, ["a"])
    for other in owners[1:]:
        _expect(f"what {other} lists", list(await storage.list(other)), [])
    _expect("when our file expires", [each.expires_at for each in await storage.list(owners[0])], [_LATE])


async def _expires_only_what_is_due_and_not_kept(storage: AttachmentStorage, owners: list[Owner]) -> None:
    for attachment_id, expires_at in (("a", _EARLY), ("b", _EARLY), ("c", _LATE)):
        await storage.put(owners[0], "c1", _file(attachment_id), expires_at)
    await storage.keep(owners[0], "c1", ["b", "unknown"])
    await storage.delete_expired(_BETWEEN)
    left = {each.attachment.id: each.expires_at for each in await storage.list(owners[0])}
    _expect("the files that are left", left, {"b": None, "c": _LATE})
    _expect("the expired file", await storage.get(owners[0], "c1", "a"), None)
