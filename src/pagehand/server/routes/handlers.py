"""What each route checks and answers. Nothing here knows a web framework.

A face serves each row of `ROUTES`: it makes an `Incoming` of its framework's request, calls `Routes.answer`,
and sends the `Answer`. The origin and the user are checked here, so no face can leave them out.
"""

import base64
import logging
from collections.abc import Awaitable, Callable, Collection
from dataclasses import replace
from functools import partial
from typing import Literal, NamedTuple, cast, get_args

from pagehand._shared.ids import new_id
from pagehand.assistant import AssistantError, TurnRequest
from pagehand.assistant.engine import AssistantService
from pagehand.assistant.protocol import errors
from pagehand.assistant.protocol.attachments import MAX_FILE_BYTES
from pagehand.assistant.protocol.events import Rating
from pagehand.assistant.protocol.fields import Fields
from pagehand.assistant.protocol.headers import USER_HEADER
from pagehand.assistant.protocol.turn_request import check_id
from pagehand.gate.host_code import HostError, ask_host
from pagehand.server.audit import Audit, AuditTrail
from pagehand.server.host import Host
from pagehand.server.routes.answers import Answer, Incoming, error_answer, file_answer, json_answer, view_answer
from pagehand.server.routes.guards import check_origin, read_attachment_id, read_body, read_conversation_id, read_window
from pagehand.server.routes.stream import stream_turn
from pagehand.server.user import User, key_of

logger = logging.getLogger("pagehand")

# The largest file as base64, with room for its name.
_MAX_UPLOAD_BYTES = MAX_FILE_BYTES * 4 // 3 + 10_000


class Route(NamedTuple):
    """One row of `ROUTES`. In `path`, `{id}` stands for a conversation's id."""

    method: Literal["GET", "POST", "DELETE"]
    path: str
    handle: Callable[["Routes", Incoming, User], Awaitable[Answer]]


class Routes:
    """Answers the requests of one assistant.

    `read_refusal` lets the host refuse in its framework's own way. It turns such an exception into an error of ours,
    and gives None for any other.
    """

    def __init__(
        self,
        service: AssistantService,
        host: Host,
        audit: Audit,
        allowed_origins: Collection[str],
        read_refusal: Callable[[BaseException], AssistantError | None],
    ) -> None:
        self._service, self._host, self._audit = service, host, audit
        self._allowed_origins, self._read_refusal = allowed_origins, read_refusal

    async def answer(self, route: Route, request: Incoming) -> Answer:
        """Check where the request is from and who is asking, and then handle it. Every failure becomes an answer."""
        user_header = {}
        try:
            if route.method != "GET":
                check_origin(request.headers, self._allowed_origins)
            user = _signed_in(await ask_host(request.authenticate))
            user_header[USER_HEADER] = key_of(self._host.owner(user))
            answer = await route.handle(self, request, user)
        except Exception as failure:
            answer = error_answer(self._explain(failure))
        return replace(answer, headers={**answer.headers, **user_header})

    def _explain(self, failure: BaseException) -> AssistantError:
        """What the client may hear of a failure. An unexpected one may say anything, so only the log gets its words."""
        if isinstance(failure, HostError):
            failure = failure.__cause__ or failure
        if error := failure if isinstance(failure, AssistantError) else self._read_refusal(failure):
            if error.__cause__:
                logger.warning("%s", error.message, exc_info=error.__cause__)
            return error
        logger.error("The assistant server failed", exc_info=failure)
        return AssistantError(errors.INTERNAL, "The server failed. Its log says why.", retryable=True)

    async def user(self, request: Incoming, user: User) -> Answer:
        """Name the user, so that a tab can keep one user's unsent text from the next."""
        return json_answer({"key": key_of(self._host.owner(user))})

    async def turn(self, request: Incoming, user: User) -> Answer:
        """Run a message, a decision, a page call's result or a retry, and stream what happens."""
        turn = await read_body(request, TurnRequest.from_json)
        context = await self._host.context(user, turn.page or {})
        run = partial(self._service.turn, context, turn, before_message=partial(self._host.admit, turn, user))
        return await stream_turn(run, AuditTrail(self._audit, user))

    async def conversations(self, request: Incoming, user: User) -> Answer:
        """List the user's conversations, the latest first."""
        summaries = await self._service.conversations(self._host.owner(user))
        return json_answer({"conversations": [summary.to_json() for summary in summaries]})

    async def load(self, request: Incoming, user: User) -> Answer:
        """Give a conversation, or the window of it that the query asks for."""
        window = read_window(request)
        view = await self._service.load(self._host.owner(user), read_conversation_id(request))
        if view is None:
            raise errors.not_found()
        return view_answer(view.within(window) if window else view)

    async def delete(self, request: Incoming, user: User) -> Answer:
        """Stop a conversation's turn, and remove the conversation."""
        await self._service.delete(self._host.owner(user), read_conversation_id(request))
        return json_answer({})

    async def claim(self, request: Incoming, user: User) -> Answer:
        """Let one tab, of all that ask, run the page call that the turn waits for."""
        call_id, claim_id = await read_body(request, _read_claim)
        claimed = await self._service.claim(self._host.owner(user), read_conversation_id(request), call_id, claim_id)
        return json_answer({"claimed": claimed, "claimId": claim_id})

    async def stop(self, request: Incoming, user: User) -> Answer:
        """End a turn that is running or waiting, in any worker."""
        await read_body(request, lambda data: Fields(data, "body").refuse_unknown())
        trail = AuditTrail(self._audit, user)
        await self._service.stop(self._host.owner(user), read_conversation_id(request), trail)
        return replace(json_answer({}), afterwards=trail.told)

    async def note_undo(self, request: Incoming, user: User) -> Answer:
        """Record that the page has undone some calls. Nothing runs here."""
        call_ids = await read_body(request, _read_call_ids)
        trail = AuditTrail(self._audit, user)
        await self._service.note_undo(self._host.owner(user), read_conversation_id(request), call_ids, trail)
        return replace(json_answer({}), afterwards=trail.told)

    async def reverse(self, request: Incoming, user: User) -> Answer:
        """Run the reversal that a server tool recorded for a call. The body names that call, and nothing else."""
        call_id, trail = await read_body(request, partial(_read_text, "callId")), AuditTrail(self._audit, user)
        context = await self._host.context(user, {})
        result = await self._service.reverse(context, read_conversation_id(request), call_id, trail)
        return replace(json_answer(result.to_json()), afterwards=trail.told)

    async def claim_reversal(self, request: Incoming, user: User) -> Answer:
        """Let one tab, of all that ask, run the reversal that a page recorded for a call."""
        call_id = await read_body(request, partial(_read_text, "callId"))
        result = await self._service.claim_reversal(self._host.owner(user), read_conversation_id(request), call_id)
        return json_answer(result.to_json())

    async def rename(self, request: Incoming, user: User) -> Answer:
        """Give a conversation a new title."""
        title = await read_body(request, partial(_read_text, "title"))
        await self._service.rename(self._host.owner(user), read_conversation_id(request), title)
        return json_answer({})

    async def rate(self, request: Incoming, user: User) -> Answer:
        """Pass the user's thumbs up or down for a reply to the host's `on_event`."""
        (message_id, rating), trail = await read_body(request, _read_rating), AuditTrail(self._audit, user)
        await self._service.rate(self._host.owner(user), read_conversation_id(request), message_id, rating, trail)
        return replace(json_answer({}), afterwards=trail.told)

    async def upload(self, request: Incoming, user: User) -> Answer:
        """Store a file for a message to come. It is sent as JSON, which no form on another site can send."""
        conversation_id = read_conversation_id(request)
        name, data = await read_body(request, _read_upload, _MAX_UPLOAD_BYTES)
        attachment = await self._service.attachments.upload(self._host.owner(user), conversation_id, name, data)
        return json_answer(attachment.to_json())

    async def download(self, request: Incoming, user: User) -> Answer:
        """Give one of the conversation's files."""
        place = read_conversation_id(request), read_attachment_id(request)
        return file_answer(await self._service.attachments.download(self._host.owner(user), *place))

    async def discard_upload(self, request: Incoming, user: User) -> Answer:
        """Remove a file that was uploaded and not sent."""
        place = read_conversation_id(request), read_attachment_id(request)
        await self._service.attachments.discard(self._host.owner(user), *place)
        return json_answer({})


ROUTES = (
    Route("GET", "/user", Routes.user),
    Route("POST", "/turns", Routes.turn),
    Route("GET", "/conversations", Routes.conversations),
    Route("GET", "/conversations/{id}", Routes.load),
    Route("DELETE", "/conversations/{id}", Routes.delete),
    Route("POST", "/conversations/{id}/claim", Routes.claim),
    Route("POST", "/conversations/{id}/stop", Routes.stop),
    Route("POST", "/conversations/{id}/undo", Routes.note_undo),
    Route("POST", "/conversations/{id}/reverse", Routes.reverse),
    Route("POST", "/conversations/{id}/reverse/claim", Routes.claim_reversal),
    Route("POST", "/conversations/{id}/title", Routes.rename),
    Route("POST", "/conversations/{id}/feedback", Routes.rate),
    Route("POST", "/conversations/{id}/attachments", Routes.upload),
    Route("GET", "/conversations/{id}/attachments", Routes.download),
    Route("DELETE", "/conversations/{id}/attachments", Routes.discard_upload),
)


def _signed_in(given: object) -> User:
    if given is None:
        raise AssistantError(errors.UNAUTHENTICATED, "You are not signed in.")
    if not isinstance(given, User):
        raise TypeError(f"authenticate must give a User or None, not a {type(given).__name__}")
    return given


def _read_upload(data: object) -> tuple[str, bytes]:
    body = Fields(data, "body")
    name, content = body.take("name", str), body.take("data", str)
    body.refuse_unknown()
    try:
        return name, base64.b64decode(content, validate=True)
    except ValueError:
        raise ValueError("body.data must be base64") from None


def _read_claim(data: object) -> tuple[str, str]:
    body = Fields(data, "body")
    call_id = body.take("callId", str)
    claim_id = check_id("claimId", body.optional("claimId", str) or new_id("claim_"))
    body.refuse_unknown()
    return call_id, claim_id


def _read_text(name: str, data: object) -> str:
    body = Fields(data, "body")
    text = body.take(name, str)
    body.refuse_unknown()
    return text


def _read_rating(data: object) -> tuple[str, Rating | None]:
    body = Fields(data, "body")
    message_id, rating = body.take("messageId", str), body.optional("rating", str)
    body.refuse_unknown()
    if rating not in (*get_args(Rating), None):
        raise ValueError('body.rating must be "up", "down" or null')
    return message_id, cast(Rating | None, rating)


def _read_call_ids(data: object) -> list[str]:
    body = Fields(data, "body")
    call_ids = [check_id("each of callIds", call_id) for call_id in body.take("callIds", list)]
    body.refuse_unknown()
    return call_ids
