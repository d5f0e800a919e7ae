"""Runs in Pyodide at build time. Whatever this imports or caches is there before a page has any Python files.

So it must reach everything that actions can need, error paths included. It may keep no JavaScript object.
"""


def warm_up() -> None:
    import sys

    sys.path.append("/lib/pagehand.zip")

    import traceback

    import pagehand.browser.api
    from pagehand._shared import jsondata
    from pagehand._shared.schema import compile_schema
    from pagehand.actions import ActionRuntime

    for sheet in ("overlay", "theme", "question", "confirm"):
        pagehand.browser._ui.dom.stylesheet_text(sheet)

    jsondata.mend("\ud800")  # Loads the UTF-16 codec.
    try:
        sys.no_such_name  # type: ignore[attr-defined]  # noqa: B018
    except AttributeError as error:
        traceback.format_exception(error)  # Imports its helpers on first use.

    # Builds the metaschema's nodes, and lets the interpreter specialise the path that every call takes.
    field = {"type": "string", "enum": ["a"], "description": "", "minLength": 1}
    schema = {"type": "object", "properties": {"f": field}, "required": ["f"], "additionalProperties": False}
    runtime = ActionRuntime(on_audit=lambda event: event.to_text())
    runtime.register([{"name": "warm", "input_schema": compile_schema(schema), "run": lambda args, ctx: args}])
    for number in range(40):
        call = runtime.execute(call_id=str(number), name="warm", args='{"f":"a"}' if number else "{}")
        next(call.__await__(), None)
    runtime.dispose()


warm_up()
del warm_up
