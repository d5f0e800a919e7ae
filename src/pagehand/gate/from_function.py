"""Reads a definition from a function's name, docstring and type hints, for `@action` and `@tool`."""

import inspect
from collections.abc import Callable, Mapping
from functools import partial
from types import FunctionType
from typing import Any

from pagehand._shared.schema.inference import infer_signature
from pagehand.gate.definition import Arguments


def fields_from_function(function: Callable[..., Any], options: Mapping[str, Any], decorator: str) -> dict[str, Any]:
    """Give `options`, with `run` and whichever of `name`, `description` and `input_schema` they leave out."""
    if not callable(function):
        raise TypeError(f"{decorator} takes its options by keyword, as in {decorator}(name={function!r})")
    original = function.func if isinstance(function, partial) else function
    inferred: dict[str, Any] = {
        "name": getattr(function, "__name__", None) or getattr(original, "__name__", None),
        "description": inspect.getdoc(original) or "",
    }
    convert: Callable[[Arguments], Arguments] = dict
    if "input_schema" not in options:
        signature = infer_signature(function, injected=("ctx",))
        inferred["input_schema"], convert = signature.schema, signature.convert
    wants_context = asks_for_context(function)

    def run(args: Arguments, ctx: object) -> Any:
        keywords = convert(args)
        if wants_context:
            keywords["ctx"] = ctx
        return function(**keywords)

    async def run_async(args: Arguments, ctx: object) -> Any:
        return await run(args, ctx)

    # A server gives a thread to each function that is not async, so `run` is of the same kind as the host's.
    return {**inferred, **options, "run": run_async if inspect.iscoroutinefunction(function) else run}


def asks_for_context(function: Callable[..., Any]) -> bool:
    """Whether the function has a parameter named `ctx`."""
    function = getattr(function, "__func__", function)
    if type(function) is FunctionType and not hasattr(function, "__wrapped__"):  # This is many times quicker.
        code = function.__code__
        return "ctx" in code.co_varnames[: code.co_argcount + code.co_kwonlyargcount]
    try:
        return "ctx" in inspect.signature(function).parameters
    except ValueError:  # Some built-in functions, such as a text's `format_map`, do not say what they take.
        return False
