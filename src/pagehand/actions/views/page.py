"""What a registration may say of its view: where the user is, and what they might ask for there."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

from pagehand._shared import jsondata
from pagehand._shared.checks import check_function, check_keys
from pagehand._shared.json_form import json_form

Page = Mapping[str, Any] | Callable[[], Mapping[str, Any] | None]

#: These say where the user is, so only the newest page's count.
PLACE_FIELDS = ("title", "route", "summary")
PAGE_FIELDS = (*PLACE_FIELDS, "detail", "suggestions", "revision")
MAX_SUGGESTIONS = 12


@dataclass(frozen=True, slots=True)
class Suggestion:
    """A request that the user can send with one press: `label` is shown, and `message` is sent."""

    label: str
    message: str

    to_json = json_form


def check_page(page: object) -> None:
    """Refuse a page with an unknown field or a wrong value."""
    needs = "A page needs a title, unless it only adds a detail or suggestions"
    if not isinstance(page, Mapping):
        raise TypeError(needs)
    check_keys(page, PAGE_FIELDS, "The page")
    given = {key for key, value in page.items() if value is not None}
    if "title" not in given and (given & {"route", "summary"} or not page.keys() & {"detail", "suggestions"}):
        raise TypeError(needs)
    for key in (*PLACE_FIELDS, "detail"):
        if not isinstance(page.get(key), str | None):
            raise TypeError(f"The page's {key} must be text")
    check_function(page.get("revision"), "The page's revision")
    if "suggestions" in given:
        read_suggestions(page["suggestions"])


def read_suggestions(given: object) -> list[Suggestion]:
    """Read a page's `suggestions`, each of which is text or `{label, message}`."""
    if not isinstance(given, list | tuple) or len(given) > MAX_SUGGESTIONS:
        raise TypeError(f"The page's suggestions must be a list of at most {MAX_SUGGESTIONS}")
    return [_read_suggestion(each.to_json() if isinstance(each, Suggestion) else each) for each in given]


def _read_suggestion(given: object) -> Suggestion:
    fields: Any = given if isinstance(given, Mapping) else {"label": given, "message": given}
    if fields.keys() != {"label", "message"} or not all(isinstance(t, str) and t.strip() for t in fields.values()):
        raise TypeError(f"A suggestion must be text, or a label and a message, not {given!r}")
    return Suggestion(jsondata.mend(fields["label"]), jsondata.mend(fields["message"]))
