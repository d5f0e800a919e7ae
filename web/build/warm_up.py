"""Runs in Pyodide at build time. Whatever this caches, a page need not compute or download for itself.

The standard library imports some of its helpers on first use, so error paths are run here too. Nothing here may keep
a JavaScript object.
"""

import codecs
import sys
import traceback


def warm_up_actions() -> None:
    from pagehand._shared.schema import compile_schema
    from pagehand._shared.webfiles import web_folder
    from pagehand.actions import ActionRuntime
    from pagehand.browser._ui.dom import stylesheet_text

    for sheet in (web_folder() / "styles").iterdir():
        stylesheet_text(sheet.name.removesuffix(".css"))

    for encoding in ("ascii", "latin-1", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be"):
        codecs.lookup(encoding)
    try:
        sys.no_such_name  # type: ignore[attr-defined]  # noqa: B018
    except AttributeError as error:
        traceback.format_exception(error)

    # This builds the metaschema's nodes, and lets the interpreter specialise the path that every call takes.
    field = {"type": "string", "enum": ["a"], "description": "", "minLength": 1}
    schema = {"type": "object", "properties": {"f": field}, "required": ["f"], "additionalProperties": False}
    runtime = ActionRuntime(on_audit=lambda event: event.to_text())
    runtime.register([{"name": "warm", "input_schema": compile_schema(schema), "run": lambda args, ctx: args}])
    for number in range(40):
        call = runtime.execute(call_id=str(number), name="warm", args='{"f":"a"}' if number else "{}")
        next(call.__await__(), None)
    runtime.dispose()


def warm_up_panel() -> None:
    from markdown_it import MarkdownIt

    compile_schemas_of("pagehand.assistant.client.page.asking")
    # A link's address is normalised with codecs and tables that are made on first use.
    MarkdownIt("js-default").parse(
        "# A\n\n- *b* [c](https://bücher.example/é?q=%20) <https://xn--bcher-kva.example> &amp;"
    )


def warm_up_page_actions() -> None:
    from pagehand.browser.page.dom import answer_reader
    from pagehand.page.dom import Script

    for method in vars(Script):
        if not method.startswith("_"):
            answer_reader(method)
    compile_schemas_of("pagehand.page.actions", "pagehand.page.job_action")


def compile_schemas_of(*modules: str) -> None:
    from pagehand._shared.schema import compile_schema

    for value in (value for module in modules for value in vars(sys.modules[module]).values()):
        if isinstance(value, dict) and value.get("type") == "object":
            compile_schema(value)
