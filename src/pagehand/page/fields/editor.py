"""Rich-text editors. A value is plain text, with a line for each paragraph. Undo brings the formatting back too."""

from pagehand.page.facts import Value
from pagehand.page.fields.facts import EditorCopy
from pagehand.page.fields.field import Captured, Field
from pagehand.page.fields.values import NotTaken, as_text

#: Editors learn of a new selection from an event that the browser sends later, and some of them put it off further.
_SELECTION_SECONDS = 0.12


async def set_text(field: Field, value: Value) -> None:
    """Replace all of the editor's content."""
    text = as_text(value)
    await _erase(field)
    if text:
        field.send("paste", text)
    await _trim_blank_end(field, 0)
    await _leave_showing(field, text)


def capture_content(field: Field) -> EditorCopy:
    """A copy of the content, with its formatting."""
    return field.dom.copy_editor(field.element)


async def restore_content(field: Field, captured: Captured) -> None:
    """Paste the old content. An editor with no handler for that has no model of its own, and gets its nodes back."""
    copy: EditorCopy = captured.detail
    if copy == capture_content(field):
        return
    text = as_text(captured.value)
    await _erase(field)
    if text or copy.has_embeds:
        field.dom.restore_editor(field.element, copy.element, text)
    await _trim_blank_end(field, copy.blank_end)
    await _leave_showing(field, text)


async def _erase(field: Field) -> None:
    await field.do("focus")
    field.send("select_all")
    await field.pause(_SELECTION_SECONDS)
    field.send("erase")
    await field.pause(_SELECTION_SECONDS)


async def _trim_blank_end(field: Field, blanks: int) -> None:
    """A paste may land before the empty paragraph that the erasing left, and not in it."""
    await field.pause()
    for _ in range(capture_content(field).blank_end - blanks):
        field.send("caret_to_end")
        await field.pause(_SELECTION_SECONDS)
        field.send("erase")
        await field.pause()


async def _leave_showing(field: Field, text: str) -> None:
    field.send("blur")
    if not await field.holds(lambda: as_text(field.value).split() == text.split()):
        raise NotTaken(text, field.value)
