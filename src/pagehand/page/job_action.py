"""What the model is told of `run_steps`. The job's own code is in `pagehand.jobs`, and is fetched when it is called."""

from collections.abc import Awaitable, Callable
from typing import Any, Protocol

from pagehand.actions import Action, ActionContext, Draft
from pagehand.gate.definition import Arguments

MOST_STEPS = 100
#: A job may run for hours, and wait for its user on the way. Each of its steps has a limit of its own.
_TIMEOUT_MS = 24 * 3600 * 1000

_DESCRIPTION = (
    "Run many page steps as one job, with one question to the user and no round between them. Always use this for "
    "the same work on several records, such as entering a spreadsheet: put the rows in `for_each`, and never retype "
    "them. Look at the form once first, for its labels: reach it with `click` on a link, which asks nothing. "
    "Targets are found by name, so steps work across page loads. Without `for_each`, the result has the outline. "
    "It stops at a row that fails. The result counts the rows that are done, failed, unknown and not_run, and names "
    "a table with each row's `outcome`, from which you can mend and run the rest. An unknown row may have been "
    "saved: run it again only if the user says so."
)
_COLUMN = {"type": "object", "properties": {"column": {"type": "string"}}, "required": ["column"]}
_TEXT = {"anyOf": [{"type": "string"}, _COLUMN | {"additionalProperties": False}]}
_TARGET = {
    "type": "object",
    "description": "One control: a ref, or its name, with its role or a text of its table row if several have the "
    "name. To fill a cell of a grid: only `row`, a text that one row has, and `column`, its heading",
    "properties": {"ref": {"type": "string"}, "name": _TEXT, "role": {"type": "string"}, "row": _TEXT, "column": _TEXT},
    "additionalProperties": False,
}
_STEP = {
    "type": "object",
    "properties": {
        "do": {
            "type": "string",
            "enum": ["open", "fill", "click", "press", "drag", "point", "expect", "call"],
            "description": "open {value: an address of this site}; fill {target, value}; click {target}; press "
            "{target, value: a key}; drag {target, to, where}; point {target, value: words for the user}; "
            "expect {value: a few words that must newly appear, "
            "such as of the message of success}; call {name, args} for one of the site's own actions",
        },
        "target": _TARGET,
        "to": _TARGET | {"description": "For a drag. Its two ends may be named by their text"},
        "where": {"type": "string", "enum": ["before", "after", "into"]},
        "value": {
            "description": 'As for fill_fields, or {"column": name} for this row\'s cell',
            "anyOf": [
                *_TEXT["anyOf"],
                {"type": "number"},
                {"type": "boolean"},
                {"type": "array", "items": _TEXT},
            ],
        },
        "name": {"type": "string"},
        "args": {"type": "object", "description": 'Any of its values may be {"column": name}'},
    },
    "required": ["do"],
    "additionalProperties": False,
}
_ARGUMENTS = {
    "type": "object",
    "properties": {
        "title": {"type": "string", "minLength": 1, "maxLength": 120, "description": "For the user: Add 25 products"},
        "steps": {"type": "array", "items": _STEP, "minItems": 1, "maxItems": MOST_STEPS},
        "for_each": {
            "type": "string",
            "maxLength": 50_000,
            "description": "An SQLite SELECT, as for query_tables. The steps run for each row, and must then end with "
            "an expect, a call, a drag or the fill of a cell. Compute any new value in it",
        },
    },
    "required": ["title", "steps"],
    "additionalProperties": False,
}


class JobHooks(Protocol):
    async def prepare(self, args: Arguments) -> Draft: ...
    async def run(self, args: Arguments, ctx: ActionContext) -> dict[str, Any]: ...


def run_steps(load: Callable[[], Awaitable[JobHooks]]) -> Action:
    """`load` fetches the code of jobs."""

    async def prepare(args: Arguments) -> Draft:
        return await (await load()).prepare(args)

    async def run(args: Arguments, ctx: ActionContext) -> dict[str, Any]:
        return await (await load()).run(args, ctx)

    return Action(
        "run_steps",
        _DESCRIPTION,
        _ARGUMENTS,
        label=lambda args: args["title"],
        prepare=prepare,
        run=run,
        timeout_ms=_TIMEOUT_MS,
    )
