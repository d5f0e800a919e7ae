"""From the facts of a snapshot to the lines of an outline.

A line has the shape of Playwright's AI snapshot, which models know: `- role "name" [state] [ref=e12]: value`. What that
snapshot wastes is left out: wrappers, a label said twice, most options of a closed list, and a line for each cell.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple, TypeGuard

from pagehand._shared import jsondata
from pagehand.page.facts import Element, Fact, Part

FEW_OPTIONS = 8
LONGEST_NAME = 200
#: Longer text goes on over further lines, so that any line fits in one result.
LONGEST_TEXT = 2000

_FIELD_ROLES = frozenset(
    {"checkbox", "combobox", "listbox", "radio", "radiogroup", "searchbox", "slider", "spinbutton", "switch", "textbox"}
)
_TICKED_ROLES = frozenset({"checkbox", "menuitemcheckbox", "menuitemradio", "radio", "switch"})
_NAMED_BY_TEXT = frozenset({"generic", "heading", "tooltip"})
_WRAPPER_ROLES = frozenset({"group", "list", "listitem", "region", "row", "tabpanel", "toolbar"})
_SEPARATORS = frozenset("|/›»·•,")
_STRETCH = re.compile(rf".{{1,{LONGEST_TEXT}}}(?: |$)|.{{{LONGEST_TEXT}}}", re.DOTALL)
#: How many other texts, such as a hint, may stand between a field and its label.
_LABEL_DISTANCE = 2


class Line(NamedTuple):
    """One line, without its ref. A ref is given out only when a line is shown, and goes between `head` and `text`."""

    depth: int
    #: The role, name and states.
    head: str
    #: The value or the text.
    text: str
    element: Element | None = None
    #: Whether a step can plainly be aimed at it. Any other line gets a ref only when it may be a hidden control.
    is_target: bool = False


def lines_of(facts: list[Fact], *, all_options: bool = False) -> Iterator[Line]:
    """The outline, in the order of the page."""
    unfinished = [iter(_without_repeats(facts))]
    while unfinished:
        depth = len(unfinished) - 1
        for fact in unfinished[-1]:
            line, children = _line_of(fact, depth) if isinstance(fact, dict) else (Line(depth, "text", *fact), [])
            yield from _in_stretches(line) if len(line.text) > LONGEST_TEXT else (line,)
            if isinstance(fact, dict) and "options" in fact:
                yield from _in_stretches(_options_line(fact["options"], depth + 1, all_options))
            if children:
                unfinished.append(iter(children))
                break
        else:
            unfinished.pop()


def dialogs_first(lines: list[Line]) -> list[Line]:
    """Move each open dialog to the top, modal ones first, and of those the last opened."""
    dialogs: list[list[Line]] = []
    rest: list[Line] = []
    dialog_depth = None
    for line in lines:
        if dialog_depth is not None and line.depth <= dialog_depth:
            dialog_depth = None
        if dialog_depth is None and line.head.startswith(("dialog", "alertdialog")):
            dialog_depth = line.depth
            dialogs.insert(0, [])
        if dialog_depth is None:
            rest.append(line)
        else:
            dialogs[0].append(line._replace(depth=line.depth - dialog_depth))
    dialogs.sort(key=lambda dialog: not dialog[0].head.endswith("[modal]"))
    return [line for dialog in dialogs for line in dialog] + rest


def _line_of(part: Part, depth: int) -> tuple[Line, list[Fact]]:
    """A part's own line, and the facts that go beneath it."""
    role, name, element = part["role"], part.get("name", ""), part.get("element")
    if len(name) > LONGEST_NAME:
        name = f"{name[:LONGEST_NAME]}…"
    text = " | ".join(part["cells"]).rstrip(" |") if "cells" in part else _value_text(part)
    children = part.get("children")
    if children:
        children = _without_repeats(_without_own_words(children, part, name, text))
        if role in _NAMED_BY_TEXT and not name:
            name, children = _take_opening_text(children, " ")
        elif not text and (role == "listitem" or (len(children) == 1 and role not in _FIELD_ROLES)):
            text, children = _take_opening_text(children, " | ")
    head = f"{role} {jsondata.encode(name)}" if name else role
    if states := part.get("states"):
        head = f"{head} [{'] ['.join(states)}]"
    return Line(depth, head, text, element or part.get("holder"), element is not None), children or []


def _value_text(part: Part) -> str:
    value = part.get("value")
    if value is None or part["role"] in _TICKED_ROLES:  # A tick is shown as a state.
        return ""
    return ", ".join(value) if isinstance(value, list) else str(value).replace("\r", "").replace("\n", "\\n")


def _take_opening_text(children: list[Fact], separator: str) -> tuple[str, list[Fact]]:
    texts: list[str] = []
    room = LONGEST_NAME
    for child in children:
        if isinstance(child, dict) or (room := room - len(child[0])) < 0:
            break
        texts.append(child[0])
    return separator.join(texts), children[len(texts) :]


def _without_own_words(children: list[Fact], part: Part, name: str, text: str) -> list[Fact]:
    """The children of a part, without those that only repeat its name or its value."""
    if "cells" in part or not (name or text):
        return children
    # A control is named by all of its text together, and a form or a group by one piece of it.
    is_control = "element" in part and not part["role"].endswith(("dialog", "table", "grid", "menu", "tree"))
    said = f"{name} {text}".casefold() if is_control else (_plain(name),)

    def is_repeat(child: Fact) -> bool:
        if not isinstance(child, dict):
            return _plain(child[0]) in said
        return child["role"] == "img" and _plain(child["name"]) in said

    return [child for child in children if not is_repeat(child)]


def _without_repeats(facts: list[Fact]) -> list[Fact]:
    """Siblings, with each wrapper replaced by its content, and without the texts that only label a field."""
    flat: list[Fact] = []
    waiting = facts[::-1]
    has_field = False
    while waiting:
        fact = waiting.pop()
        if isinstance(fact, dict):
            if "children" in fact and _is_wrapper(fact):
                waiting += fact["children"][::-1]
                continue
            has_field = has_field or "value" in fact or fact["role"] in _FIELD_ROLES
        elif fact[0] in _SEPARATORS:
            continue
        flat.append(fact)
    if not has_field:
        return flat
    repeats = {position for index, fact in enumerate(flat) for position in _labels_near(flat, index, fact)}
    return [fact for position, fact in enumerate(flat) if position not in repeats]


def _is_wrapper(part: Part) -> bool:
    role, children = part["role"], part["children"]
    if "draggable" in part.get("states", ()):
        return False
    if role == "generic" or (role == "listitem" and "element" in part):
        return _only_dresses_a_control(children)
    if role not in _WRAPPER_ROLES or part.get("name") or "element" in part or part.get("states"):
        return False
    if role == "row":  # A form that is laid out as a table has rows with nothing but a field and its label.
        text = "".join(part.get("cells", ()))
        return not text or (len(children) == 1 and _is_field(children[0]) and _plain(text) in _words_of(children[0]))
    if role == "listitem":
        has_heading = any(isinstance(child, dict) and child["role"] == "heading" for child in children)
        return not has_heading and _says_only_labels(children)
    return True


def _only_dresses_a_control(children: list[Fact]) -> bool:
    """Whether a clickable box with these children is only part of a widget, whose real control gets the one line."""
    if len(children) == 1:
        return isinstance(children[0], dict) and "element" in children[0]
    fields = [child for child in children if _is_field(child)]
    # The text beside the input of a list is its value or its placeholder.
    return len(fields) == 1 and (fields[0]["role"] == "combobox" or _says_only_labels(children))


def _says_only_labels(facts: list[Fact]) -> bool:
    labels = {word for fact in facts if _is_field(fact) for word in _words_of(fact)}
    return all(_plain(fact[0]) in labels for fact in facts if not isinstance(fact, dict))


def _labels_near(facts: list[Fact], index: int, field: Fact) -> Iterator[int]:
    """The positions of the texts around a field that its own line says again."""
    if not _is_field(field):
        return
    words = _words_of(field)
    for step in (-1, 1):
        position, others = index + step, 0
        while 0 <= position < len(facts) and others <= _LABEL_DISTANCE and not _is_field(facts[position]):
            fact = facts[position]
            if not isinstance(fact, dict) and _plain(fact[0]) in words:
                yield position
            elif not isinstance(fact, dict) or fact["role"] not in ("generic", "button", "img"):
                others += 1
            position += step


def _is_field(fact: Fact) -> TypeGuard[Part]:
    role = fact["role"] if isinstance(fact, dict) else ""
    return role in _FIELD_ROLES or (role in ("group", "button") and "value" in fact)


def _words_of(field: Part) -> set[str]:
    """The texts that a field's line makes needless: its label, a lone asterisk, and what a list shows as chosen."""
    value = field.get("value") if field["role"] == "combobox" else None
    chosen = value if isinstance(value, list) else [value] if isinstance(value, str) else []
    return {"", _plain(field.get("name", "")), *map(_plain, chosen)}


def _plain(text: str) -> str:
    return text.strip(" ~:*：\u2009▼▾⌄").casefold()


def _options_line(options: list[str], depth: int, all_options: bool) -> Line:
    named = [option for option in options if option]
    shown = named if all_options or len(named) <= FEW_OPTIONS + 2 else named[:FEW_OPTIONS]
    rest = [f"… {len(named) - len(shown)} more"] if len(shown) < len(named) else []
    return Line(depth, "options", " | ".join(shown + rest))


def _in_stretches(line: Line) -> Iterator[Line]:
    first, *rest = _STRETCH.findall(line.text) or [""]
    yield line._replace(text=first.rstrip())
    for stretch in rest:
        yield Line(line.depth + (line.head != "text"), "continued", stretch.rstrip())
