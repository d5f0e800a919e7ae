"""The rule: a model and a user read a tool's error only if it was written for them. Any other stays in the log.

An error that nobody expected may quote a query, an address, a key or another user's data.
"""

import logging

from pagehand._shared.ids import new_id
from pagehand.assistant.protocol.errors import AssistantError
from pagehand.gate.definition import ActionError
from pagehand.gate.host_code import is_denial

logger = logging.getLogger("pagehand")


class OutcomeUnknown(Exception):
    """For a tool that sent its request and lost the answer. The message completes "it was started, but ..."."""


def fit_to_tell(error: BaseException, tool_name: str) -> BaseException:
    """The error itself, or one to tell of in its place."""
    if isinstance(error, ActionError | AssistantError | OutcomeUnknown) or is_denial(error):
        return error
    # Django, pydantic, jsonschema, marshmallow and others all use this name, and we import none of them.
    if any(kind.__name__ == "ValidationError" for kind in type(error).__mro__):
        return ActionError(_problems_of(error))
    reference = new_id("error_")[:18]
    logger.error("The tool %s raised %s", tool_name, reference, exc_info=error)
    return RuntimeError(f"An unexpected error, which the log has as {reference}")


def _problems_of(error: BaseException) -> str:
    """What is wrong. The whole text of pydantic's and jsonschema's errors would also quote all that was validated."""
    if type(error).__module__.startswith("pydantic") and callable(listed := getattr(error, "errors", None)):
        return "; ".join(f"{'.'.join(map(str, each['loc']))}: {each['msg']}" for each in listed())
    return str(getattr(error, "message", None) or error)


def is_stale(error: BaseException | None) -> bool:
    """Whether a tool has found, as it came to write, that its target is no longer as it was checked."""
    return isinstance(error, ActionError) and error.reason == "stale"
