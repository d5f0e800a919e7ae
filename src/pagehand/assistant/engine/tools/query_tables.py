"""The tool with which a model reads a conversation's tables. It changes nothing of the host's, and so never asks."""

from functools import cache
from typing import Any, cast

from pagehand.assistant.engine.files.tables import StoredTables
from pagehand.assistant.engine.tools.definition import Tool, ToolContext
from pagehand.messages import gettext

NAME = "query_tables"
#: How many rows, and how much of each cell, the model gets of a result that it neither names nor hands to the user.
MAX_ROWS_SHOWN, MAX_CELL_CHARS_SHOWN = 100, 2000

_DESCRIPTION = (
    "Run one SQLite SELECT over this conversation's tables. Use it to filter, join, count and calculate, and never "
    f"retype or total rows yourself. You get the row count and at most {MAX_ROWS_SHOWN} rows. The user sees the result "
    "as a table, so do not repeat it. Put a column's name in double quotes if it has spaces. Dates are ISO text. "
    "Dividing two whole numbers drops the fraction, so multiply by 1.0 first, and round money with round(x, 2)."
)
_SCHEMA = {
    "type": "object",
    "properties": {
        "sql": {"type": "string"},
        "as": {"type": "string", "description": "Keep the whole result as a table of this name."},
        "download": {
            "type": "string",
            "pattern": r"\.([cC][sS][vV]|[xX][lL][sS][xX])$",
            "description": "Give the user the whole result as a file of this name, which ends in .xlsx or .csv.",
        },
    },
    "required": ["sql"],
    "additionalProperties": False,
}


@cache
def query_tables() -> Tool:
    return Tool(NAME, _DESCRIPTION, _SCHEMA, approval_required=False, run=_run, label=_label, timeout_ms=120_000)


def _label(args: dict[str, Any]) -> str:
    if "download" in args:
        return gettext("Make the file {name}", name=args["download"][:100])
    if args.get("as"):
        return gettext("Make the table {name}", name=args["as"][:100])
    return gettext("Look in the tables")


async def _run(args: dict[str, Any], ctx: ToolContext) -> dict[str, Any]:
    tables = cast(StoredTables, ctx.tables)
    packed = await tables.query_packed(args["sql"])
    from pagehand.tables.packing import summary_of, unpack
    from pagehand.tables.work import finish

    if not args.get("as") and "download" not in args:
        return (await finish(unpack(packed))).summary(MAX_ROWS_SHOWN, MAX_CELL_CHARS_SHOWN)
    result = await tables.save_packed(args["as"], packed) if args.get("as") else summary_of(packed)
    if "download" in args:
        result["download"] = (await tables.write_file(args["download"], packed)).to_json()
    return result
