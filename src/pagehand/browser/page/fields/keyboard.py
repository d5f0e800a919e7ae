"""Typing in an input and leaving it, which is when many widgets judge, reformat or take back what was typed."""

import re
from collections.abc import Callable

from pagehand.browser.page.fields.field import Field, ask, press
from pagehand.browser.page.fields.values import as_text
from pagehand.browser.page.script import dom

#: A mask is typed into key by key, up to this length.
_LONGEST_MASK = 60
_CLEARS = re.compile(r"clear|remove|reset|close|^[×✕✖✗⨯x ]+$", re.IGNORECASE)

#: The input in which we last left the focus. Focus anywhere else is the user's or the page's own.
_left_focus_in: int | None = None


async def enter(field: Field, text: str, is_right: Callable[[str], bool], *, by_tab: bool = False) -> bool:
    """Type the text and leave the field. Gives whether what it then shows passes `is_right`.

    A mask that follows each key ignores or garbles text that arrives whole, so it gets a second try, key by key.
    With `by_tab` the field is left by the Tab key, which a picker takes as confirmation.
    """
    global _left_focus_in
    element = field.element
    # A search overlay or an editor in a table's cell may close when it loses the focus that it gave itself.
    is_search = field.facts.role == "searchbox" or field.facts.offers_list
    stays = not by_tab and (is_search or (dom.hasTheFocus(element) and dom.numberOf(element) != _left_focus_in))
    if not dom.hasTheFocus(element):
        _left_focus_in = dom.numberOf(element)
    may_be_masked = field.facts.type in ("text", "tel") and len(text) <= _LONGEST_MASK
    for by_key in (False, True) if may_be_masked else (False,):
        dom.focusOn(element)
        await field.pause(0)
        if by_key:
            await type_keys(field, element, text)
        else:
            dom.replaceText(element, text)
        await field.pause(0)
        if by_tab:
            dom.sendKey(element, "Tab")
            await field.pause(0)
        dom.sendChange(element)
        if not stays:
            dom.blurFrom(element)
        await field.pause(0.15 if by_tab else 0)
        if await field.holds(lambda: is_right(as_text(element.value)), 0.25):
            return True
    return False


async def type_keys(field: Field, element: object, text: str) -> None:
    """Replace the text of a focused input, one key at a time."""
    dom.selectAllIn(element)
    for key in ["Backspace", *text]:
        dom.typeKey(element, key)
        await field.pause(0)


async def press_clear_button(field: Field, is_empty: Callable[[], object]) -> bool:
    """Empty a widget by the button in its box. Gives whether it has one, and that worked."""
    # The button may be drawn only while the pointer is over the box, and it has to arrive there anew.
    dom.hoverOver(field.element.ownerDocument.documentElement)
    await field.pause(0)
    dom.hoverOver(field.element)
    await field.until(lambda: ask("boxFacts", field.element)["buttons"], 0.3)
    await field.pause()
    buttons = ask("boxFacts", field.element)["buttons"]
    crosses = [button for button in buttons if _CLEARS.search(button["name"])]
    # In a list's box, a bare icon is a cross or an arrow. In any other it might as well send or search.
    if not crosses and field.facts.offers_list:
        crosses = [button for button in buttons if button["is_bare_icon"]]
    for cross in crosses[:1]:
        press(cross["number"])
        await field.pause()
        # An open list dims its value like a placeholder, so the field is judged once it is left.
        dom.blurFrom(dom.entryOf(field.element) or field.element)
        return await field.holds(is_empty)
    return False
