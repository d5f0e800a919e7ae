"""Typing in an input and leaving it, which is when many widgets judge, reformat or take back what was typed."""

import re
from collections.abc import Callable

from pagehand.page.facts import Element
from pagehand.page.fields.field import Field

#: A mask is typed into key by key, up to this length.
_LONGEST_MASK = 60
_CLEARS = re.compile(r"clear|remove|reset|close|^[×✕✖✗⨯x ]+$", re.IGNORECASE)

#: The input in which we last left the focus. Focus anywhere else is the user's or the page's own.
_left_focus_in: Element | None = None


async def enter(field: Field, text: str, is_right: Callable[[str], bool], *, by_tab: bool = False) -> bool:
    """Type the text and leave the field. Gives whether what it then shows passes `is_right`.

    A mask that follows each key ignores or garbles text that arrives whole, so it gets a second try, key by key.
    With `by_tab` the field is left by the Tab key, which a picker takes as confirmation.
    """
    global _left_focus_in
    # A search overlay or an editor in a table's cell may close when it loses the focus that it gave itself.
    is_search = field.facts.role == "searchbox" or field.facts.offers_list
    stays = not by_tab and (is_search or (field.state.has_focus and field.element != _left_focus_in))
    if not field.state.has_focus:
        _left_focus_in = field.element
    may_be_masked = field.facts.type in ("text", "tel") and len(text) <= _LONGEST_MASK
    for by_key in (False, True) if may_be_masked else (False,):
        await field.do("focus")
        if by_key:
            field.send("select_all")
            for key in ["Backspace", *text]:
                await field.do("type_key", text=key)
        else:
            await field.do("replace", text=text)
        if by_tab:
            await field.do("key", text="Tab")
        field.send("change")
        if not stays:
            field.send("blur")
        await field.pause(0.15 if by_tab else 0)
        if await field.holds(lambda: is_right(field.state.text), 0.25):
            return True
    return False


async def press_clear_button(field: Field, is_empty: Callable[[], object]) -> bool:
    """Empty a widget by the button in its box. Gives whether it has one, and that worked."""
    # The button may be drawn only while the pointer is over the box, and it has to arrive there anew.
    await field.do("unhover")
    field.send("hover")
    await field.until(lambda: field.box.buttons, 0.3)
    await field.pause()
    buttons = field.box.buttons
    crosses = [button for button in buttons if _CLEARS.search(button.name)]
    # In a list's box, a bare icon is a cross or an arrow. In any other it might as well send or search.
    if not crosses and field.facts.offers_list:
        crosses = [button for button in buttons if button.is_bare_icon]
    for cross in crosses[:1]:
        field.press(cross.element)
        await field.pause()
        # An open list dims its value like a placeholder, so the field is judged once it is left.
        field.dom.send(field.box.entry or field.element, "blur")
        return await field.holds(is_empty)
    return False
