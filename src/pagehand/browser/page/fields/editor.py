"""Rich-text editors. A value is plain text, with a line for each paragraph. Undo brings the formatting back too."""

from typing import Any

from pagehand.browser.page.fields.field import Captured, Field
from pagehand.browser.page.fields.values import NotTaken, Value, as_text
from pagehand.browser.page.script import dom

#: Editors learn of a new selection from an event that the browser sends later, and some of them put it off further.
_SELECTION_SECONDS = 0.12


async def set_text(field: Field, value: Value) -> None:
    """Replace all of the editor's content."""
    text = as_text(value)
    await _erase(field)
    if text and not dom.pasteInEditor(field.element, text):
        dom.insertInEditor(field.element, text)
    await _trim_blank_end(field, 0)
    await _leave_showing(field, text)


def capture_content(field: Field) -> Any:
    """A copy of the content, with its formatting."""
    return dom.copyOfEditor(field.element)


async def restore_content(field: Field, captured: Captured) -> None:
    """Paste the old content. An editor with no handler for that has no model of its own, and gets its nodes back."""
    if captured.detail.isEqualNode(capture_content(field)):
        return
    text = as_text(captured.value)
    await _erase(field)
    has_content = text or captured.detail.querySelector("img, table, hr")
    if has_content and not dom.pasteInEditor(field.element, text, captured.detail):
        dom.replaceEditorContent(field.element, captured.detail, text)
    await _trim_blank_end(field, dom.countBlankEnd(captured.detail))
    await _leave_showing(field, text)


async def _erase(field: Field) -> None:
    dom.focusOn(field.element)
    await field.pause(0)
    dom.selectAllIn(field.element)
    await field.pause(_SELECTION_SECONDS)
    dom.eraseInEditor(field.element)
    await field.pause(_SELECTION_SECONDS)


async def _trim_blank_end(field: Field, blanks: int) -> None:
    """A paste may land before the empty paragraph that the erasing left, and not in it."""
    await field.pause()
    for _ in range(dom.countBlankEnd(field.element) - blanks):
        dom.moveCaretToEnd(field.element)
        await field.pause(_SELECTION_SECONDS)
        dom.eraseInEditor(field.element)
        await field.pause()


async def _leave_showing(field: Field, text: str) -> None:
    dom.blurFrom(field.element)
    if not await field.holds(lambda: as_text(field.value).split() == text.split()):
        raise NotTaken(text, field.value)
