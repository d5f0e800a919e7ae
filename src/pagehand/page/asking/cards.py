"""What the user is told of a step: its line in the transcript, and the question on its card.

A question names the control and the nearest place that it is in. Whatever else matters follows in sentences of its own.
"""

from pagehand.messages import N_, gettext, ngettext
from pagehand.page.addresses import other_site_in, without_secrets
from pagehand.page.asking.namings import bare
from pagehand.page.facts import Control, Identity
from pagehand.page.refusals import quoted

#: For each way of clicking, and for any key: the label and the question for a control that has a name.
_NAMED = {
    "click": (N_("Click {name}"), N_("Click {name}?")),
    "double": (N_("Double-click {name}"), N_("Double-click {name}?")),
    "right": (N_("Right-click {name}"), N_("Right-click {name}?")),
    "hover": (N_("Point at {name}"), N_("Point at {name}?")),
    "key": (N_("Press {key} on {name}"), N_("Press {key} on {name}?")),
}
_UNNAMED = {
    "click": (N_("Click an element"), N_("Click an element without a name?")),
    "double": (N_("Double-click an element"), N_("Double-click an element without a name?")),
    "right": (N_("Right-click an element"), N_("Right-click an element without a name?")),
    "hover": (N_("Point at an element"), N_("Point at an element without a name?")),
    "key": (N_("Press {key}"), N_("Press {key} on an element without a name?")),
}
#: For each kind of place: the question before a plain click there, and the sentence that follows any other question.
_PLACES = {
    "row": (N_("Click {name} in the row {place}?"), N_("It is in the row {place}.")),
    "beside": (N_("Click {name} beside {place}?"), N_("It is beside {place}.")),
    "form": (N_("Click {name} in the form {place}?"), N_("It is in the form {place}.")),
    "dialog": (N_("Click {name} in the dialog {place}?"), N_("It is in the dialog {place}.")),
    "untitled dialog": (N_("Click {name} in the dialog?"), N_("It is in the dialog.")),
}

# Translators: The name of a key. The other keys that can be pressed go by what is printed on them.
_KEYS = {"Space": N_("Space"), "ArrowUp": N_("Up arrow"), "ArrowDown": N_("Down arrow")}
_KEYS |= {"ArrowLeft": N_("Left arrow"), "ArrowRight": N_("Right arrow")}


def key_name(key: str) -> str:
    """What the user calls a key."""
    return gettext(_KEYS[key]) if key in _KEYS else key


def gesture_label(control: Identity | None, detail: str) -> str:
    """Such as `Click "Save"`. `detail` is the way of clicking, or the key."""
    return _gesture_words(control.name if control else "", detail)[0]


def gesture_question(control: Control, detail: str, submits: bool) -> str:
    """The question before a click or a key: which control, where it is, and where it leads."""
    places = [*_row_of(control), *_container_of(control)]
    if detail == "click" and control.name and places:
        kind, place = places.pop(0)
        sentences = [gettext(_PLACES[kind][0], name=quoted(control.name), place=place)]
    else:
        sentences = [_gesture_words(control.name, detail)[1]]
    sentences += [gettext(_PLACES[kind][1], place=place) for kind, place in places]
    if submits and control.form:
        sentences.append(gettext("This submits the form."))
        if not control.form.is_same_origin:
            sentences.append(gettext("It goes to another site: {address}", address=without_secrets(control.form.url)))
    elif (link := control.link) and not link.is_same_origin and not link.url.startswith("javascript:"):
        sentences.append(gettext("This leaves the site for {address}", address=without_secrets(link.url)))
    if link := control.link:
        sentences += _onward(link.url) if link.is_same_origin else []
    elif submits and (form := control.form) and form.is_same_origin and form.method == "get":
        sentences += _onward(form.url, *form.addresses)
    return " ".join(sentences)


def _onward(url: str, *values: str) -> list[str]:
    if not (site := other_site_in(url, *values)):
        return []
    return [gettext("Its address, {address}, may lead on to {site}.", address=without_secrets(url), site=site)]


def fill_label(fields: list[Identity | None]) -> str:
    """Such as `Fill in "Company"`."""
    if len(fields) == 1 and fields[0] and fields[0].name:
        return gettext("Fill in {name}", name=quoted(bare(fields[0].name)))
    return ngettext("Fill in {count} field", "Fill in {count} fields", len(fields))


def partly_filled(fields: list[Identity]) -> str:
    """What a fill that failed or was stopped did change."""
    names = ", ".join(quoted(field.name, 40) for field in fields)
    return ngettext("Changed {count} field: {names}", "Changed {count} fields: {names}", len(fields), names=names)


def fill_question(controls: list[Control]) -> str:
    """The question before filling. The card lists the fields themselves."""
    count, containers = len(controls), _container_of(controls[0])
    is_shared = containers and all(_container_of(control) == containers for control in controls)
    kind, place = containers[0] if is_shared else ("", "")
    if kind == "form":
        return ngettext(
            "Fill in {count} field in the form {place}?",
            "Fill in {count} fields in the form {place}?",
            count,
            place=place,
        )
    if kind == "dialog":
        return ngettext(
            "Fill in {count} field in the dialog {place}?",
            "Fill in {count} fields in the dialog {place}?",
            count,
            place=place,
        )
    if count == 1 and controls[0].name:
        return gettext("Fill in {name}?", name=quoted(bare(controls[0].name)))
    return ngettext("Fill in {count} field?", "Fill in {count} fields?", count)


def files_note(names: list[str], pressed: str | None = None) -> str:
    """What follows the question before a step that gives these files, perhaps by pressing a button of that name."""
    if not names:
        return ""
    note = ngettext(
        "The page gets your file {names}, and may upload it at once.",
        "The page gets your files {names}, and may upload them at once.",
        len(names),
        names=", ".join(quoted(name, 200) for name in names),
    )
    return note if pressed is None else f"{note} " + gettext("This presses {name}.", name=quoted(pressed))


def _gesture_words(name: str, detail: str) -> list[str]:
    table = _NAMED if name else _UNNAMED
    return [gettext(message, name=quoted(name), key=key_name(detail)) for message in table.get(detail, table["key"])]


def _row_of(control: Control) -> list[tuple[str, str]]:
    if control.row in ("", control.dialog):
        return []
    return [("row" if control.is_in_real_row else "beside", quoted(control.row, 200))]


def _container_of(control: Control) -> list[tuple[str, str]]:
    if control.dialog is not None:
        return [("dialog" if control.dialog else "untitled dialog", quoted(control.dialog))]
    return [("form", quoted(control.form.title))] if control.form and control.form.title else []
