"""`@action`: an action from a function's name, docstring and type hints."""

import inspect
from collections.abc import Callable, Mapping
from typing import Any, Literal, TypedDict, Unpack, overload

from pagehand._shared.schema.inference import infer_signature
from pagehand.actions.context import ActionContext
from pagehand.actions.definition import Action, Arguments, Wording, checked


class ActionOptions(TypedDict, total=False):
    name: str
    description: str
    input_schema: Mapping[str, Any]
    policy: Literal["auto", "confirm"]
    confirm_scope: Literal["call", "turn"]
    timeout_ms: float
    label: Wording
    confirm_prompt: Wording
    confirm_label: Wording
    preview: Callable[[Arguments], Any]


@overload
def action(function: Callable[..., Any], /, **options: Unpack[ActionOptions]) -> Action: ...
@overload
def action(**options: Unpack[ActionOptions]) -> Callable[[Callable[..., Any]], Action]: ...
def action(
    function: Callable[..., Any] | None = None, /, **options: Unpack[ActionOptions]
) -> Action | Callable[[Callable[..., Any]], Action]:
    """The function receives the types it declares, and the call's context if it has a `ctx` parameter.

    With `input_schema` nothing is inferred, and the function receives the JSON values as keyword arguments.
    """
    if function is None:
        return lambda function: action(function, **options)
    if not callable(function):
        raise TypeError(f"@action takes its options by keyword, as in @action(name={function!r})")
    wants_context = "ctx" in inspect.signature(function).parameters
    convert: Callable[[Arguments], Arguments] = dict
    if "input_schema" not in options:
        signature = infer_signature(function, injected=("ctx",))
        options["input_schema"], convert = signature.schema, signature.convert

    def run(args: Arguments, ctx: ActionContext) -> Any:
        return function(**convert(args), ctx=ctx) if wants_context else function(**convert(args))

    inferred = {"name": getattr(function, "__name__", None), "description": inspect.getdoc(function) or ""}
    return checked({**inferred, **options, "run": run})[0]
