"""`@action`: an action from a function's name, docstring and type hints. `@tool` reads a function the same way."""

import inspect
from collections.abc import Callable, Mapping
from functools import partial
from typing import Any, Literal, TypedDict, Unpack, overload

from pagehand._shared.schema.inference import infer_signature
from pagehand.actions.definition import Action, Arguments, Policy, Wording, check_action


class ActionOptions(TypedDict, total=False):
    """The fields of `Action` that the decorator takes by keyword."""

    name: str
    description: str
    input_schema: Mapping[str, Any]
    policy: Policy
    confirm_scope: Literal["call", "turn"]
    timeout_ms: float
    label: Wording
    confirm_prompt: Wording
    confirm_label: Wording
    preview: Callable[[Arguments], Any]
    current_state: Callable[[Arguments], Any]
    reversal_only: bool


@overload
def action(function: Callable[..., Any], /, **options: Unpack[ActionOptions]) -> Action: ...
@overload
def action(**options: Unpack[ActionOptions]) -> Callable[[Callable[..., Any]], Action]: ...
def action(
    function: Callable[..., Any] | None = None, /, **options: Unpack[ActionOptions]
) -> Action | Callable[[Callable[..., Any]], Action]:
    """Make an action of a function, which receives the types it declares, and the context if it has a `ctx` parameter.

    With `input_schema` nothing is inferred, and the function receives the JSON values as keyword arguments.
    """
    if function is None:
        return lambda function: action(function, **options)
    return check_action(fields_from_function(function, options, "@action"))[0]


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

    return {**inferred, **options, "run": run}


def asks_for_context(function: Callable[..., Any]) -> bool:
    """Whether the function has a parameter named `ctx`."""
    return "ctx" in inspect.signature(function).parameters
