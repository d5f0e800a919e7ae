"""Rich-text editors, whose value is Markdown. Only what differs is edited, and the editor's own history undoes it.

`pagehand.rich_text` works out the edits. Its parser is large, so it is fetched when the first editor is filled.
"""

from collections import Counter
from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal

from pagehand.page.facts import Element, Value
from pagehand.page.fields.field import Captured, Field
from pagehand.page.fields.replacing import replaced
from pagehand.page.fields.values import NotTaken, Refusal, as_text

if TYPE_CHECKING:
    from pagehand.rich_text import Document

#: An editor that gets the focus puts its own selection back a moment later, over any that we have made.
_FOCUS_SECONDS = 0.12
#: Editors read a new selection, and draw an edit, from a short timer.
_BEAT_SECONDS = 0.02
#: Each block that is written takes a paste, and a few edits to tidy up. An editor that needs more is not following.
_ROUNDS_PER_RUN = 6
_SPARE_UNDOS = 3


@dataclass
class Content:
    """An editor's document as it was, and what we have done to it since."""

    document: "Document"
    copy: Element
    edits: int = 0
    #: Whether the editor took charge of an edit. If none, it is only its nodes, and has no history of its own.
    has_model: bool = False


async def set_markdown(field: Field, value: Value) -> None:
    """Make the editor's document say this, or with `field.replacing` say it in that one place."""
    await field.dom.load_part("rich_text")
    from pagehand import rich_text

    text, shown, part = as_text(value), as_text(field.value), field.replacing
    content = field.before.detail = Content(_document(field), field.dom.copy_editor(field.element))
    try:
        wanted = rich_text.with_text_replaced(content.document, part, text) if part else None
        if not wanted:
            markdown = replaced(shown, part, text) if part else text
            wanted = rich_text.merged(content.document, shown, markdown, may_drop=bool(part))
        if not await _edit_toward(field, wanted, content):
            raise NotTaken(text, field.value, "The editor may not offer that formatting, or not in that place.")
    except rich_text.WouldLose as loss:
        advice = "Change less at once, or leave this to the user" if part else "Use `replace` to change one part of it"
        raise Refusal(f"{loss}. {advice}.") from None


async def restore_content(field: Field, captured: Captured) -> None:
    """Step back through the editor's own history, which alone knows all that its document held."""
    content: Content | None = captured.detail
    if not content:
        return
    from pagehand import rich_text

    def is_restored() -> bool:
        return rich_text.is_same_document(_document(field), content.document)

    if is_restored():
        return
    if content.has_model:
        await _enter(field)
        for _ in range(content.edits + _SPARE_UNDOS):
            if not is_restored():
                await _step_through_history(field, "undo")
        field.send("blur")
    else:
        field.dom.restore_editor(field.element, content.copy)
    if await field.holds(is_restored, 0.1):
        return
    # The editor has no history, or has joined our edits to earlier ones. They are then taken back by new edits.
    while content.has_model and await _step_through_history(field, "redo"):
        pass
    try:
        if not await _edit_toward(field, content.document, content):
            raise NotTaken(captured.value, field.value)
    except rich_text.WouldLose as loss:
        raise Refusal(f"{loss}.") from None


async def set_plain_text(field: Field, value: Value) -> None:
    """Set an editable element that takes no formatting."""
    text = as_text(value)
    await _enter(field)
    await field.do("select_all")
    field.dom.edit(field.element, text, "")
    field.send("blur")
    if not await field.holds(lambda: as_text(field.value).split() == text.split()):
        raise NotTaken(text, field.value)


async def set_code(field: Field, value: Value) -> None:
    """Set the whole text of a code editor."""
    text = as_text(value).replace("\r\n", "\n")
    field.send("set_code", text)
    if not await field.holds(lambda: field.value == text):
        raise NotTaken(text, field.value)


def _document(field: Field) -> "Document":
    from pagehand.rich_text import Block, Char

    document = []
    for block in field.dom.document(field.element):
        styles = [(run.text, frozenset(run.marks), run.attributes, run.is_fragile) for run in block.runs]
        chars = [Char(text, *style) for words, *style in styles for text in words]  # type: ignore[arg-type]
        document.append(
            Block(block.kind, chars, tuple(block.containers), block.is_continued, block.extra, block.classes)
        )
    return document


async def _enter(field: Field) -> None:
    field.send("focus")
    await field.pause(_FOCUS_SECONDS)


async def _edit_toward(field: Field, wanted: "Document", content: Content) -> bool:
    """Gives whether the editor now holds that document."""
    from pagehand.rich_text import is_same_document, next_edits

    def is_reached() -> bool:
        # Some editors insist on an empty paragraph at their end, and an empty editor has one of any shape.
        now = _document(field)
        return is_same_document(now, wanted) or (has_stalled and is_same_document(_trimmed(now), _trimmed(wanted)))

    has_stalled, visits = False, Counter[str]()
    if is_reached():
        return True
    await _enter(field)
    runs = sum(len({char.marks for char in block.chars}) + 1 for block in [*wanted, *_document(field)])
    for _ in range(_ROUNDS_PER_RUN * runs):
        visits[state := repr(field.dom.document(field.element))] += 1
        has_stalled = visits[state] > 1
        if visits[state] > 2 or is_reached():
            break
        edits = next_edits(_document(field), wanted, another_way=has_stalled)
        for edit in edits:
            field.dom.select(field.element, edit.start, edit.end)
            await field.pause(_BEAT_SECONDS)
            content.edits += 1
            content.has_model |= field.dom.edit(field.element, edit.text, edit.html)
            await field.pause(_BEAT_SECONDS)
    field.dom.mend_spaces(field.element, content.copy)
    field.send("blur")
    # Our document does not tell one kind of space from the other, and the editor may have put its own back.
    return await field.holds(is_reached, 0.1) and not field.dom.mend_spaces(field.element, content.copy)


def _trimmed(document: "Document") -> "Document":
    return document[:-1] if not document[-1].chars else document


async def _step_through_history(field: Field, way: Literal["undo", "redo"]) -> bool:
    """Gives whether the document changed."""
    before = field.dom.document(field.element)
    field.send(way)
    return bool(await field.until(lambda: field.dom.document(field.element) != before, 0.1))
