"""What a step opens to: the facts of its call that mean something to the user, each under a name.

A result is written for the model. The wrapper around it, its advice and a page's refs are left out.
"""

import re
from collections.abc import Mapping
from typing import Any

from pagehand._shared import jsondata
from pagehand.assistant import Step
from pagehand.browser._ui.labels import captioned
from pagehand.messages import current_language, gettext

#: The arguments of these actions are refs, and their results outlines. Their labels say what they were aimed at.
_PAGE_STEPS = {
    *("read_page", "read_table", "fill_fields", "click", "press_key"),
    *("scroll", "drag", "point_at", "run_steps"),
}
_REF = re.compile(r" ?\[ref=e\d+\]| (?:of )?'?e\d+\b'?")
_ADVICE = re.compile(r"(?<=\.) (Read the page again|Use \w+ for it)\.?")


def result_of(step: Step) -> tuple[Any, str | None]:
    """What the call gave, and the cause of its failure."""
    try:
        data = jsondata.loads(step.result or "null")
    except jsondata.JsonError:
        return step.result, None
    if not (isinstance(data, dict) and isinstance(data.get("ok"), bool) and "status" in data):
        return data, None
    # A tool's own result has no wrapper, and may have these keys too.
    if data["ok"] and "action" not in data:
        return data, None
    return data.get("result"), data["detail"] if isinstance(data.get("detail"), str) else None


def account_of(step: Step, labels: Mapping[str, str], *, has_table: bool) -> list[tuple[str, Any]]:
    """Each fact is JSON data. A step that `has_table` shows its result there."""
    result, cause = result_of(step)
    if step.name in _PAGE_STEPS:
        args = step.args if isinstance(step.args, dict) else {}
        facts = [(gettext("Looked for"), args.get("find")), (labels["assistant"], args.get("text"))]
        facts += _of_page_result(result if isinstance(result, dict) else {})
        # For these two, the step's own line says all that the cause would.
        cause = None if step.reason in ("stale", "missing") else cause and _ADVICE.sub("", _REF.sub("", cause))
        # We word that cause for the model, in English. A reader of another language hears of it from the model.
        cause = None if current_language().messages else cause
    else:
        facts = [(labels["arguments"], step.args), (labels["result"], None if has_table else result)]
    # Translators: Why a step failed, or did not run.
    return [(name, fact) for name, fact in [*facts, (gettext("Cause"), cause)] if fact not in (None, "", [], {})]


def _of_page_result(result: dict[str, Any]) -> list[tuple[str, Any]]:
    fields = [each for each in _listed(result, "fields") if isinstance(each, dict)]
    requests = [each for each in _listed(result, "requests") if isinstance(each, dict) and not each.get("earlier")]
    return [
        *((_field_name(each), each.get("value") if each.get("value") != "" else gettext("empty")) for each in fields),
        (gettext("Page"), result.get("title")),
        (gettext("The page said"), _listed(result, "said")),
        (gettext("Sent"), [f"{each.get('method')} {each.get('path')}" for each in requests]),
    ]


def _listed(result: dict[str, Any], key: str) -> list[Any]:
    return listed if isinstance(listed := result.get(key), list) else []


def _field_name(field: dict[str, Any]) -> str:
    label = str(field.get("label") or field.get("column") or gettext("Field without a label")).rstrip(":")
    return captioned(str(field["record"]), label) if field.get("record") else label
