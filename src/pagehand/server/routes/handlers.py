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
from pagehand.assistant.protocol.attachments import MAX_FILE_BYTES, TABLE_TYPE
from pagehand.assistant.protocol.checkpoints import Checkpoint
from pagehand.assistant.protocol.events import Rating
from pagehand.assistant.protocol.fields import Fields
from pagehand.assistant.protocol.headers import LANGUAGE_HEADER, USER_HEADER
from pagehand.assistant.protocol.turn_request import check_id
from pagehand.gate.host_code import HostError, ask_host
from pagehand.messages import gettext, speaking
from pagehand.messages.catalogues import language_for
from pagehand.server.audit import Audit, AuditTrail
from pagehand.server.host import Host
from pagehand.server.routes.answers import (
    JSON_HEADERS,
    Answer,
    Incoming,
    error_answer,
    file_answer,
    json_answer,
    view_answer,
)
from pagehand.server.routes.guards import (
    check_origin,
    read_attachment_id,
    read_body,
    read_conversation_id,
    read_fields,
    read_window,
)
from pagehand.server.routes.stream import stream_turn
from pagehand.server.spending import MeteredModel
from pagehand.server.user import User, key_of

logger = logging.getLogger("pagehand")

# The largest file as base64, with room for its name.
_MAX_UPLOAD_BYTES = MAX_FILE_BYTES * 4 // 3 + 10_000


class Route(NamedTuple):
    """One row of `ROUTES`. In `path`, `{id}` stands for a conversation's id."""

    method: Literal["GET", "POST", "DELETE"]
    path: str
    handle: Callable[["Asked"], Awaitable[Answer]]


class Routes:
    """Answers the requests of one assistant.

    `read_refusal` lets the host refuse in its framework's own way. It turns such an exception into an error of ours,
    and gives None for any other.
    """

    def __init__(
        self,
        service: AssistantService,
        host: Host,
        model: MeteredModel,
        audit: Audit,
        allowed_origins: Collection[str],
        read_refusal: Callable[[BaseException], AssistantError | None],
    ) -> None:
        self._service, self._host, self._model, self._audit = service, host, model, audit
        self._allowed_origins, self._read_refusal = allowed_origins, read_refusal

    async def answer(self, route: Route, request: Incoming) -> Answer:
        """Check where the request is from and who is asking, and then handle it. Every failure becomes an answer."""
        with speaking(language_for(request.headers.get(LANGUAGE_HEADER, ""))):
            return await self._answer(route, request)

    async def _answer(self, route: Route, request: Incoming) -> Answer:
        user_header = {}
        try:
            if route.method != "GET":
                check_origin(request.headers, self._allowed_origins)
            user = _signed_in(await ask_host(request.authenticate))
            asked = Asked(self._service, self._host, self._model, AuditTrail(self._audit, user), request, user)
            user_header[USER_HEADER] = key_of(asked.owner)
            answer = await route.handle(asked)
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
        return AssistantError(errors.INTERNAL, gettext("The server failed. Its log says why."), retryable=True)


class Asked:
    """One request of a signed-in user, with a method for each route."""

    def __init__(
        self,
        service: AssistantService,
        host: Host,
        model: MeteredModel,
        trail: AuditTrail,
        request: Incoming,
        user: User,
    ) -> None:
        self._service, self._host, self._trail, self._request, self._user = service, host, trail, request, user
        self._model, self.owner = model, host.owner(user)

    async def user(self) -> Answer:
        """Name the user, so that a tab can keep one user's unsent text from the next."""
        return json_answer({"key": key_of(self.owner)})

    async def turn(self) -> Answer:
        """Run a message, a decision, a page call's result or a retry, and stream what happens."""
        turn = await read_body(self._request, TurnRequest.from_json)
        context = await self._host.context(self._user, turn.page or {})

        async def admit() -> None:
            await self._host.admit(turn, self._user)
            await self._model.admit(self.owner, turn.input or "")

        run = partial(self._service.turn, context, turn, before_message=admit, audited=self._trail.barrier)
        return await stream_turn(run, self._trail)

    async def conversations(self) -> Answer:
        """List the user's conversations, the latest first."""
        summaries = await self._service.conversations(self.owner)
        return json_answer({"conversations": [summary.to_json() for summary in summaries]})

    async def search(self) -> Answer:
        """Say which of some conversations match. It is a POST, so that the user's words stay out of access logs."""
        text, conversation_ids = await read_fields(self._request, _read_search)
        return json_answer({"excerpts": await self._service.search(self.owner, text, conversation_ids)})

    async def load(self) -> Answer:
        """Give a conversation, or the window of it that the query asks for."""
        window = read_window(self._request)
        if (view := await self._service.load(self.owner, self._id)) is None:
            raise errors.not_found()
        return view_answer(view.within(window) if window else view)

    async def delete(self) -> Answer:
        """Stop a conversation's turn, and remove the conversation."""
        await self._service.delete(self.owner, self._id)
        return json_answer({})

    async def claim(self) -> Answer:
        """Let one tab, of all that ask, run the page call that the turn waits for."""
        call_id, claim_id, checkpoint = await read_fields(self._request, _read_claim)
        claimed = await self._service.claim(self.owner, self._id, call_id, claim_id, checkpoint)
        return json_answer({"claimed": claimed, "claimId": claim_id})

    async def stop(self) -> Answer:
        """End a turn that is running or waiting, in any worker."""
        await read_fields(self._request, lambda body: None)
        await self._service.stop(self.owner, self._id, self._trail)
        return self._audited({})

    async def note_undo(self) -> Answer:
        """Record that the page has undone some calls. Nothing runs here."""
        call_ids = await read_fields(self._request, _read_call_ids)
        await self._service.note_undo(self.owner, self._id, call_ids, self._trail)
        return self._audited({})

    async def reverse(self) -> Answer:
        """Run the reversal that a server tool recorded for a call. The body names that call, and nothing else."""
        call_id, context = await self._text("callId"), await self._host.context(self._user, {})
        return self._audited(
            (await self._service.reverse(context, self._id, call_id, self._trail, self._trail.barrier)).to_json()
        )

    async def claim_reversal(self) -> Answer:
        """Let one tab, of all that ask, run the reversal that a page recorded for a call."""
        call_id = await self._text("callId")
        return json_answer((await self._service.claim_reversal(self.owner, self._id, call_id)).to_json())

    async def skip_reversal(self) -> Answer:
        """Give up a step's reversal, so that those of earlier steps can run."""
        await self._service.skip_reversal(self.owner, self._id, await self._text("callId"), self._trail)
        return self._audited({})

    async def rename(self) -> Answer:
        """Give a conversation a new title."""
        await self._service.rename(self.owner, self._id, await self._text("title"))
        return json_answer({})

    async def rate(self) -> Answer:
        """Pass the user's thumbs up or down for a reply to the host's `on_event`."""
        message_id, rating = await read_fields(self._request, _read_rating)
        await self._service.rate(self.owner, self._id, message_id, rating, self._trail)
        return self._audited({})

    async def upload(self) -> Answer:
        """Store a file for a message to come. It is sent as JSON, which no form on another site can send."""
        place = self.owner, self._id
        name, data, any_kind = await read_fields(self._request, _read_upload, _MAX_UPLOAD_BYTES)
        return json_answer((await self._service.attachments.upload(*place, name, data, any_kind=any_kind)).to_json())

    async def download(self) -> Answer:
        """Give one of the conversation's files."""
        file = await self._service.attachments.download(self.owner, self._id, read_attachment_id(self._request))
        return file_answer(file)

    async def discard_upload(self) -> Answer:
        """Remove a file that was uploaded and not sent."""
        await self._service.attachments.discard(self.owner, self._id, read_attachment_id(self._request))
        return json_answer({})

    async def query_tables(self) -> Answer:
        """Give all the rows of one SELECT over the conversation's tables, packed."""
        packed = await self._service.query_tables(self.owner, self._id, await self._text("sql"))
        return Answer(200, {**JSON_HEADERS, "content-type": TABLE_TYPE}, packed)

    async def save_table(self) -> Answer:
        """Store a packed table that the page has read or made."""
        name, packed = await read_fields(self._request, _read_table, _MAX_UPLOAD_BYTES)
        return json_answer(await self._service.save_table(self.owner, self._id, name, packed))

    @property
    def _id(self) -> str:
        return read_conversation_id(self._request)

    async def _text(self, name: str) -> str:
        return await read_fields(self._request, lambda body: body.take(name, str))

    def _audited(self, data: object) -> Answer:
        """An answer whose request lasts until the host's `on_event` has heard of it."""
        return replace(json_answer(data), afterwards=self._trail.told)


ROUTES = (
    Route("GET", "/user", Asked.user),
    Route("POST", "/turns", Asked.turn),
    Route("GET", "/conversations", Asked.conversations),
    Route("POST", "/search", Asked.search),
    Route("GET", "/conversations/{id}", Asked.load),
    Route("DELETE", "/conversations/{id}", Asked.delete),
    Route("POST", "/conversations/{id}/claim", Asked.claim),
    Route("POST", "/conversations/{id}/stop", Asked.stop),
    Route("POST", "/conversations/{id}/undo", Asked.note_undo),
    Route("POST", "/conversations/{id}/reverse", Asked.reverse),
    Route("POST", "/conversations/{id}/reverse/claim", Asked.claim_reversal),
    Route("POST", "/conversations/{id}/reverse/skip", Asked.skip_reversal),
    Route("POST", "/conversations/{id}/title", Asked.rename),
    Route("POST", "/conversations/{id}/feedback", Asked.rate),
    Route("POST", "/conversations/{id}/attachments", Asked.upload),
    Route("GET", "/conversations/{id}/attachments", Asked.download),
    Route("DELETE", "/conversations/{id}/attachments", Asked.discard_upload),
    Route("POST", "/conversations/{id}/tables", Asked.save_table),
    Route("POST", "/conversations/{id}/tables/query", Asked.query_tables),
)


def _signed_in(given: object) -> User:
    if given is None:
        raise AssistantError(errors.UNAUTHENTICATED, gettext("You are not signed in."))
    if not isinstance(given, User):
        raise TypeError(f"authenticate must give a User or None, not a {type(given).__name__}")
    return given


def _read_upload(body: Fields) -> tuple[str, bytes, bool]:
    return body.take("name", str), _take_data(body), bool(body.optional("anyKind", bool))


def _read_table(body: Fields) -> tuple[str | None, bytes]:
    return body.optional("name", str), _take_data(body)


def _take_data(body: Fields) -> bytes:
    content = body.take("data", str)
    try:
        return base64.b64decode(content, validate=True)
    except ValueError:
        raise ValueError("body.data must be base64") from None


def _read_claim(body: Fields) -> tuple[str, str, Checkpoint | None]:
    claim_id = check_id("claimId", body.optional("claimId", str) or new_id("claim_"))
    checkpoint = body.optional("checkpoint", dict)
    return body.take("callId", str), claim_id, None if checkpoint is None else Checkpoint.from_json(checkpoint)


def _read_rating(body: Fields) -> tuple[str, Rating | None]:
    message_id, rating = body.take("messageId", str), body.optional("rating", str)
    if rating not in (*get_args(Rating), None):
        raise ValueError('body.rating must be "up", "down" or null')
    return message_id, cast(Rating | None, rating)


def _read_search(body: Fields) -> tuple[str, list[str]]:
    ids = [check_id("each of conversationIds", each) for each in body.take("conversationIds", list)]
    return body.take("text", str), ids


def _read_call_ids(body: Fields) -> list[str]:
    return [check_id("each of callIds", call_id) for call_id in body.take("callIds", list)]
