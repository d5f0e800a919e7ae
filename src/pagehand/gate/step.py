"""What the pipeline needs of a front end. A page's action and a host's tool differ only in these methods."""

from abc import ABC, abstractmethod
from collections.abc import Awaitable, Callable
from typing import Any, Generic, TypeVar

from pagehand._shared.schema import Schema
from pagehand.gate.definition import Arguments, Definition, Policy
from pagehand.gate.plan import Plan

Result = TypeVar("Result")


class Step(ABC, Generic[Result]):
    """One call of one definition, on its way through the gate."""

    definition: Definition
    schema: Schema
    policy: Policy
    call_id: str
    args: Arguments
    args_json: str
    #: Why the arguments could not be read at all, if so.
    fault: str | None = None
    #: Whether an earlier yes of the user's covers this call, whatever its arguments.
    is_granted = False
    #: Whether the arguments are the user's own, who is then shown what they would do.
    is_edited = False
    #: Whether `claim` must come before the step runs.
    needs_claim = False

    @abstractmethod
    def check_wanted(self) -> None:
        """Raise if the call was stopped, or if its definition has been withdrawn."""

    @abstractmethod
    def call_hook(self, hook: Callable[..., Any]) -> Awaitable[Any]:
        """Call one of the definition's functions with a copy of the arguments, through `host_code.run_host`."""

    @abstractmethod
    async def ask(self, plan: Plan) -> Result | None:
        """Put the Plan to the user. Gives None for a yes, and raises a Refusal for a no.

        Where the answer comes with a later request, this stores the question and gives what is to be waited for.
        """

    async def claim(self) -> None:
        """Make sure that nobody else runs this call, or raise a Refusal."""

    @abstractmethod
    def run(self, plan: Plan) -> Awaitable[Result]:
        """Take the step. Nothing has been awaited since its Plan was prepared."""
