"""Serves a folder as a good static host would: precompressed copies, and hashed names cached for good."""

import mimetypes
import re
from collections.abc import Mapping
from contextlib import suppress
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import BinaryIO, NamedTuple
from urllib.parse import quote, unquote, urlsplit

_HASHED = re.compile(r"-[0-9a-f]{12}\.\w+$")
_REFUSED = re.compile(r";q=0(\.0*)?$")
# Not left to the system's table, which is wrong for these on some machines.
_TYPES = {".js": "text/javascript", ".mjs": "text/javascript", ".wasm": "application/wasm", ".py": "text/x-python"}


class Reply(NamedTuple):
    """The answer to a request for a static file. `file` holds the body, if there is one."""

    status: int
    headers: dict[str, str]
    file: Path | None = None


def static_reply(root: Path, url_path: str, request_headers: Mapping[str, str], query: str = "") -> Reply:
    """Decide how to answer a GET under `root`. `url_path` is already unquoted, and header names are lower case."""
    asked = root / url_path.lstrip("/")
    path = _file_inside(root, asked) or _file_inside(root, asked / "index.html")
    if path is None:
        return Reply(404, {"Content-Length": "0"})
    if asked.is_dir() and url_path and not url_path.endswith("/"):
        # Without the slash, the page's relative addresses would be read from the folder above.
        location = f"./{quote(url_path.rpartition('/')[2])}/{'?' if query else ''}{query}"
        return Reply(307, {"Location": location, "Content-Length": "0"})
    kind = _TYPES.get(path.suffix) or mimetypes.guess_type(path.name)[0] or "application/octet-stream"
    headers = {
        "Content-Type": f"{kind}; charset=utf-8" if kind.startswith("text/") else kind,
        "Cache-Control": "public, max-age=31536000, immutable" if _HASHED.search(path.name) else "no-cache",
        "Vary": "Accept-Encoding",
        "X-Content-Type-Options": "nosniff",
    }
    offers = request_headers.get("accept-encoding", "").replace(" ", "").lower().split(",")
    accepted = {offer.partition(";")[0] for offer in offers if not _REFUSED.search(offer)}
    for encoding, suffix in (("br", ".br"), ("gzip", ".gz")):
        if encoding in accepted and (copy := _file_inside(root, path.with_name(path.name + suffix))):
            path, headers["Content-Encoding"] = copy, encoding
            break
    stat = path.stat()
    headers["ETag"] = f'"{stat.st_mtime_ns:x}-{stat.st_size:x}"'
    if request_headers.get("if-none-match") == headers["ETag"]:
        return Reply(304, headers)
    return Reply(200, headers | {"Content-Length": str(stat.st_size)}, path)


def _file_inside(root: Path, path: Path) -> Path | None:
    try:
        real = path.resolve()
        return real if real.is_relative_to(root.resolve()) and real.is_file() else None
    except (OSError, ValueError, RuntimeError):  # Before Python 3.13, a loop of links is a RuntimeError.
        return None


class StaticHandler(SimpleHTTPRequestHandler):
    """Answers GET and HEAD with the files under `root`, for the standard library's HTTP server."""

    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    root: Path

    def reply(self) -> Reply:
        """The answer to the present request. A subclass can change it."""
        headers = {name.lower(): value for name, value in self.headers.items()}
        url = urlsplit(self.path)
        return static_reply(self.root, unquote(url.path), headers, url.query)

    def send_head(self) -> BinaryIO | None:
        reply = self.reply()
        self.send_response(reply.status)
        for name, value in reply.headers.items():
            self.send_header(name, value)
        self.end_headers()
        return reply.file.open("rb") if reply.file else None

    def handle(self) -> None:
        with suppress(ConnectionError):  # A browser that navigates away just hangs up.
            super().handle()

    def log_message(self, format: str, *args: object) -> None:
        pass


def static_server(root: Path, port: int = 0, handler: type[StaticHandler] = StaticHandler) -> ThreadingHTTPServer:
    """A server of the files under `root`, which listens on loopback only. Port 0 picks a free one."""
    return ThreadingHTTPServer(("127.0.0.1", port), type("Handler", (handler,), {"root": root}))
