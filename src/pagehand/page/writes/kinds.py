"""Which requests are writes. One is, unless a rule here knows that it only reads, or reaches nobody's account."""

import re
from typing import Any, Literal
from urllib.parse import urlsplit

from pagehand._shared import jsondata
from pagehand.page.facts import Request

#: "aside" is traffic that neither changes nor fetches anything for the user, so that nobody waits for it.
Kind = Literal["write", "read", "aside"]

_READING_METHODS = ("GET", "HEAD", "OPTIONS")
_CREDENTIAL_HEADER = re.compile(r"auth|token|key|session|csrf", re.IGNORECASE)
_GRAPHQL_FIELDS = {"query", "variables", "operationName", "extensions", "id"}
#: A GraphQL document's strings and comments, its brackets, and its names.
_GRAPHQL_TOKEN = re.compile(r'"""(?:\\"""|.)*?"""|"(?:\\.|[^"\\\n])*"|#[^\r\n]*|[{}()]|\w+', re.DOTALL)
#: Engine.IO's ping, pong and upgrade, socket.io's handshake, STOMP's empty line, and Phoenix's heartbeat.
_KEEP_ALIVE = re.compile(r'[2356]|[23]probe|40|p[io]ng|\s+|\[[^,]*,[^,]*,"phoenix","heartbeat",\{\}\]')
#: The `type` of such a message in JSON. 6 is SignalR's ping, and the last three open or close a GraphQL subscription.
_KEEP_ALIVE_TYPES = ("ping", "pong", "heartbeat", 6, "connection_init", "complete", "stop")
_KEEP_ALIVE_FIELDS = {"type", "id", "payload"}


def kind_of(request: Request) -> Kind:
    """What the built-in rules make of a request."""
    if request.method in _READING_METHODS:
        return "read"
    if request.kind == "form":
        return "write"
    if _keeps_alive(request):
        return "aside"
    if (operations := graphql_operations(request)) and all(kind != "mutation" for kind, _ in operations):
        return "read"
    if request.is_same_origin:
        return "write"
    if request.kind == "beacon":
        return "aside"
    return "write" if request.sends_cookies or any(map(_CREDENTIAL_HEADER.search, request.headers)) else "read"


def graphql_operations(request: Request) -> list[tuple[str, str]]:
    """The kind and the name of each operation that the request holds. None, unless it is nothing but GraphQL."""
    data: Any = _json_of(request.body) if request.method in ("POST", "SEND") else None
    if request.kind == "socket" and isinstance(data, dict) and data.get("type") in ("subscribe", "start"):
        data = data.get("payload")
    operations: list[tuple[str, str]] = []
    batch: list[Any] = data if isinstance(data, list) else [data]
    for each in batch:
        is_graphql = isinstance(each, dict) and each.keys() <= _GRAPHQL_FIELDS and isinstance(each.get("query"), str)
        if not (found := _operations_in(each["query"]) if is_graphql else []):
            return []
        operations += found
    return operations


def _operations_in(document: str) -> list[tuple[str, str]]:
    operations, depth, heading = [], 0, list[str]()
    for token in _GRAPHQL_TOKEN.findall(document):
        if token == "{" and depth == 0:
            kind, name, *_ = [*(heading or ["query"]), ""]
            if kind not in ("query", "mutation", "subscription", "fragment"):
                return []
            operations += [] if kind == "fragment" else [(kind, name)]
            heading = []
        if token in "{(})":
            depth += 1 if token in "{(" else -1
        elif depth <= 0 and token[0] not in '"#':
            heading.append(token)
    return [] if depth or heading else operations


def _keeps_alive(request: Request) -> bool:
    if request.kind != "socket" and "EIO=" not in urlsplit(request.url).query:
        return False
    if _KEEP_ALIVE.fullmatch(request.body):
        return True
    data = _json_of(request.body.removesuffix("\x1e"))
    if not (isinstance(data, dict) and data.get("type") in _KEEP_ALIVE_TYPES and data.keys() <= _KEEP_ALIVE_FIELDS):
        return False
    return data["type"] not in ("complete", "stop") or "graphql" in request.url.lower()


def _json_of(text: str) -> Any:
    try:
        return jsondata.loads(text) if text.lstrip().startswith(("{", "[")) else None
    except jsondata.JsonError:
        return None
