"""Makes a test's site take writes, and keep each one that arrives. What it has kept is the judge of the write gate."""

import threading
import time
from contextlib import contextmanager
from typing import NamedTuple
from urllib.parse import parse_qsl, urlsplit

from websockets.sync.server import serve


class Arrived(NamedTuple):
    method: str
    path: str
    body: bytes
    content_type: str = ""


class Writes:
    """`?status=403` chooses a write's answer, `?drop` hangs up on it, and `?slow` waits for `may_answer`.

    The answer's body is `answers[path]`. A frame that reaches `socket_url` counts as the write "SEND /socket".
    """

    def __init__(self):
        self.arrived, self.answers, self.may_answer, self.socket_url = [], {}, threading.Event(), ""

    def take(self, count=0):
        """What has arrived since the last call, once there are at least so many."""
        deadline = time.monotonic() + 20
        while len(self.arrived) < count and time.monotonic() < deadline:
            time.sleep(0.005)
        return [self.arrived.pop(0) for _ in range(len(self.arrived))]

    def answer(self, request):
        url = urlsplit(request.path)
        options = dict(parse_qsl(url.query, keep_blank_values=True))
        body = request.rfile.read(int(request.headers.get("Content-Length", 0)))
        if request.command != "OPTIONS":
            self.arrived.append(Arrived(request.command, url.path, body, request.headers.get("Content-Type", "")))
        if "slow" in options:
            self.may_answer.wait(60)
        if "drop" in options:
            request.wfile.write(b"HTTP/1.1 200 OK\r\nContent-Length: 1\r\nContent-Length: 2\r\n\r\n")
            request.close_connection = True
            return
        content = self.answers.get(url.path, "{}").encode()
        request.send_response(200 if request.command == "OPTIONS" else int(options.get("status", 200)))
        headers = {
            "Content-Type": "application/json" if content.startswith(b"{") else "text/html",
            "Content-Length": len(content),
            "Access-Control-Allow-Origin": request.headers.get("Origin", "*"),
            "Access-Control-Allow-Credentials": "true",
            "Access-Control-Allow-Headers": "authorization, content-type",
        }
        for name, value in (headers | ({"Location": options["to"]} if "to" in options else {})).items():
            request.send_header(name, value)
        request.end_headers()
        request.wfile.write(content)

    def listen(self, socket):
        for frame in socket:
            self.arrived.append(Arrived("SEND", "/socket", frame if isinstance(frame, bytes) else frame.encode()))
            socket.send("heard")


@contextmanager
def counting_writes(site):
    writes, handler = Writes(), site.server.RequestHandlerClass
    names = [f"do_{method}" for method in ("POST", "PUT", "PATCH", "DELETE", "OPTIONS")]
    for name in names:
        setattr(handler, name, lambda request: writes.answer(request))
    with serve(writes.listen, "127.0.0.1", 0) as sockets:
        threading.Thread(target=sockets.serve_forever, daemon=True).start()
        writes.socket_url = f"ws://127.0.0.1:{sockets.socket.getsockname()[1]}/socket"
        try:
            yield writes
        finally:
            writes.may_answer.set()
            for name in names:
                delattr(handler, name)
