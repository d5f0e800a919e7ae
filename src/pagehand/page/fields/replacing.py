"""`replace`: changing the one place in a field's text that holds some words."""

import re

from pagehand.page.dom import Dom
from pagehand.page.facts import Element
from pagehand.page.fields.values import Refusal
from pagehand.page.refusals import quoted


def check_replaceable(dom: Dom, element: Element, part: str) -> None:
    """Refuse unless exactly one place holds the words. Those of rich text may be given with or without its Markdown."""
    facts, shown = dom.field(element), dom.value(element)
    if not (facts.is_entry or facts.is_editor or facts.is_code) or not isinstance(shown, str):
        raise Refusal("`replace` is for a field that holds text. Give this one its whole value.")
    plain = "\0".join("".join(run.text for run in block.runs) for block in dom.document(facts.element))
    replaced(plain if part in plain else shown, part, "")


def replaced(text: str, part: str, new: str) -> str:
    """The text with its one `part` replaced. Places that overlap count as several."""
    count = len(re.findall(f"(?={re.escape(part)})", text))
    if count == 0:
        raise Refusal(f"The field does not hold {quoted(part)}. Read it again, and copy the words exactly.")
    if count > 1:
        raise Refusal(f"The field holds {quoted(part)} in {count} places. Give more of the words around the one meant.")
    return text.replace(part, new)
