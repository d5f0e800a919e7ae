"""The judge of a step that did not ask: it puts each write to the user, on a card of its own."""

from urllib.parse import urlsplit

from pagehand.actions import ActionContext, Draft
from pagehand.messages import gettext
from pagehand.page.addresses import without_secrets
from pagehand.page.writes.kinds import graphql_operations
from pagehand.page.writes.report import Write

_LONGEST_QUERY = 200


class AskTheUser:
    """`label` is the step's line in the transcript."""

    def __init__(self, ctx: ActionContext, label: str) -> None:
        self._ctx, self._label = ctx, label

    async def __call__(self, write: Write) -> bool:
        return await self._ctx.ask(question_about(write, self._label), topic=topic_of(write))


def judge_for(ctx: ActionContext, label: str) -> AskTheUser | None:
    """The judge of an action's step. It needs none if the user has said yes to the step."""
    return None if ctx.confirmed else AskTheUser(ctx, label)


def topic_of(write: Write) -> str:
    """What a yes for the rest of the turn covers. GraphQL has one path for everything, so its operation counts too."""
    return f"{write.method} {write.path}{_operations_of(write)}"


def question_about(write: Write, label: str) -> Draft:
    """The card for a write that the step with this label has set off."""
    query = urlsplit(without_secrets(write.url)).query[:_LONGEST_QUERY]
    address = f"{write.path}{_operations_of(write)}"
    request = f"{write.method} {write.path}{query and '?'}{query}{_operations_of(write)}"
    if write.request.kind == "socket":
        prompt = gettext(
            "The step “{step}” makes the page send a message to {address}, which may change data. Send it?",
            step=label,
            address=address,
        )
    else:
        prompt = gettext(
            "The step “{step}” makes the page send {request}, which may change data. Send it?",
            step=label,
            request=request,
        )
    return Draft(prompt=prompt, undoable=False)


def _operations_of(write: Write) -> str:
    names = [name[:60] for kind, name in graphql_operations(write.request) if kind == "mutation" and name]
    return f" ({', '.join(names)})" if names else ""
