"""What the user reads of a job: its steps on the card, its progress, the questions on the way, and how it ended."""

from typing import Any

from pagehand._shared import jsondata
from pagehand._shared.unseen import spelled_out
from pagehand.gate.fields import Field, in_words
from pagehand.jobs.ledger import Ledger
from pagehand.jobs.steps import Step, column_of
from pagehand.messages import N_, current_language, gettext, ngettext
from pagehand.page.asking.cards import files_note, key_name

_STEPS = {
    "open": (N_("Open {value}"),) * 2,
    "fill": (N_("Set {name} to {value}"), N_("Set {name} to {value}, in the row {row}")),
    "cell": (N_("Set {name} to {value}"), N_("Set {name} to {value}, in the row {row}")),
    "click": (N_("Click {name}"), N_("Click {name}, in the row {row}")),
    "press": (N_("Press {key} on {name}"), N_("Press {key} on {name}, in the row {row}")),
    "point": (N_("Show where {name} is"), N_("Show where {name} is, in the row {row}")),
    "expect": (N_("Check that {value} appears"),) * 2,
}
_DRAGS = {
    "before": N_("Move {name} to just before {place}"),
    "after": N_("Move {name} to just after {place}"),
    "into": N_("Move {name} into {place}"),
}


def step_words(step: Step) -> str:
    """One line of the card. A column stands in square brackets, as its heading does in the table beneath."""
    if step.do == "call":
        action = _shown(step.name.replace("_", " ").replace("-", " ").capitalize())
        if not step.value:
            return gettext("Run {action}", action=action)
        listed = ", ".join(
            f"{spelled_out(name.replace('_', ' '), is_value=True)}: {_shown(value)}"
            for name, value in step.value.items()
        )
        return gettext("Run {action} with {arguments}", action=action, arguments=listed)
    if step.do == "drag":
        thing, place = (_shown(each.get("row") or each["name"]) for each in (step.target, step.value["to"]))
        return gettext(_DRAGS[step.value["where"]], name=thing, place=place)
    name, row = step.target.get("name", step.target.get("column")), step.target.get("row")
    return gettext(
        _STEPS[step.do][bool(row)],
        name=_shown(name),
        row=_shown(row),
        value=_shown(step.value),
        key=key_name(str(step.value)),
    )


def fields_of(steps: list[Step]) -> list[Field]:
    """The values that a job fills in or passes on for every row alike. Those from a column are the table's."""
    fields = []
    for position, step in enumerate(steps):
        name = step.target.get("column" if step.do == "cell" else "name")
        if step.do in ("fill", "cell") and isinstance(name, str) and _is_fixed(step.value):
            field = Field(path=["steps", position, "value"], label=name, required=True)
            fields.append(field | {"record": row} if isinstance(row := step.target.get("row"), str) else field)
        for key, value in step.value.items() if step.do == "call" and step.value else ():
            if _is_fixed(value):
                fields.append(Field(path=["steps", position, "args", key], label=in_words(key), required=True))
    return fields


def question(title: str, rows: int | None, files: list[str]) -> str:
    """The title is the model's, so it is quoted, and the count is ours. `files` are those that the job gives."""
    return f"{_about(title, rows)} {files_note(files)}".rstrip()


def _about(title: str, rows: int | None) -> str:
    if rows is None:
        return gettext("Run the job {title}?", title=_shown(title))
    return ngettext(
        "Run the job {title} for {count} row?", "Run the job {title} for {count} rows?", rows, title=_shown(title)
    )


def progress(ledger: Ledger) -> tuple[str, float]:
    """Such as "Row 12 of 25. About 30 seconds left.", and the fraction that is behind us."""
    counts = ledger.counts()
    chosen = ledger.total - counts["left_out"]
    past = counts["done"] + len(ledger.troubles)
    words = gettext("Row {row} of {total}.", row=min(past + 1, chosen), total=chosen)
    if past:
        seconds = round(ledger.seconds / past * (chosen - past)) or 1
        if seconds < 90:
            left = ngettext("About {count} second left.", "About {count} seconds left.", seconds)
        else:
            left = ngettext("About {count} minute left.", "About {count} minutes left.", round(seconds / 60))
        words += f" {left}"
    return words, past / chosen


def standing(ledger: Ledger) -> str:
    """The job's line in the transcript. It is true whether or not the job goes on."""
    counts = ledger.counts()
    if ledger.query is None:
        return ledger.title
    sentences = [
        ngettext("{count} row is done.", "{count} rows are done.", counts["done"]),
        counts["failed"] and ngettext("{count} row failed.", "{count} rows failed.", counts["failed"]),
        counts["unknown"]
        and ngettext("{count} row may have been saved.", "{count} rows may have been saved.", counts["unknown"]),
        counts["not_run"] and ngettext("{count} row was not run.", "{count} rows were not run.", counts["not_run"]),
    ]
    return gettext("{label}: {text}", label=ledger.title, text=" ".join(each for each in sentences if each))


def skip_question(number: int, outcome: str, words: str, cause: str) -> str:
    """`number` counts the rows of the card's table from 1."""
    said = gettext("The page said: {words}", words=_shown(words)) if words else cause
    if cause and not words and not cause.endswith((".", "。")):
        said += "."
    if outcome == "failed":
        opening = gettext("Row {row} failed.", row=number)
    else:
        opening = gettext("Row {row} may or may not have been saved, and it will not be run again.", row=number)
    return " ".join(filter(None, [opening, said, gettext("Go on with the next row?")]))


def _is_fixed(value: Any) -> bool:
    return not any(isinstance(part, dict | list) for part in (value if isinstance(value, list) else [value]))


def _shown(value: Any) -> str:
    if (column := column_of(value)) is not None:
        return spelled_out(f"[{column}]", is_value=True)
    if isinstance(value, bool):
        return gettext("Yes") if value else gettext("No")
    if isinstance(value, list):
        return ", ".join(map(_shown, value))
    if isinstance(value, dict):
        return f"({', '.join(f'{in_words(key)}: {_shown(each)}' for key, each in value.items())})"
    if value is None:
        return gettext("empty")
    if isinstance(value, float):
        return current_language().with_decimal_mark(jsondata.encode(value))
    text = spelled_out(value if isinstance(value, str) else jsondata.encode(value), is_value=True)
    # Translators: Only the quotation marks are yours.
    return gettext("“{text}”", text=text) if isinstance(value, str) else text
