"""A model provider on loopback, for CPython and for pages. It runs in threads, so sync and async tests can use it.

with ProviderServer() as server:
    server.queue(chat_reply(calls=[("save", {"id": 7})]), chat_reply("Saved."), error_reply(429))
    ...  # use server.base_url, then read server.requests
"""

import contextlib
import json
import select
import threading
from collections import deque
from dataclasses import dataclass, field, replace
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


@dataclass
class Request:
    method: str
    path: str
    headers: dict
    body: bytes
    port: int

    @property
    def json(self):
        return json.loads(self.body)


@dataclass
class Reply:
    """`chunks` holds bytes, and `threading.Event`s to wait for. A status of None sends no response at all."""

    chunks: list = field(default_factory=list)
    status: int | None = 200
    headers: dict = field(default_factory=lambda: {"Content-Type": "text/event-stream"})
    ending: str = "end"

    def cut(self, chunks, ending):
        """The first `chunks` chunks, then "end", "drop" the connection, or "stall" until the client closes it."""
        return replace(self, chunks=self.chunks[:chunks], ending=ending)

    def then(self, *chunks):
        return replace(self, chunks=[*self.chunks, *chunks])


def sse(data, event=None):
    text = data if isinstance(data, str) else json.dumps(data)
    return ((f"event: {event}\n" if event else "") + f"data: {text}\n\n").encode()


def chat_chunk(delta=None, finish=None, **fields):
    choices = [] if delta is None and not finish else [{"index": 0, "delta": delta or {}, "finish_reason": finish}]
    envelope = {"id": "chatcmpl-1", "object": "chat.completion.chunk", "created": 1, "model": "served-1"}
    return sse({**envelope, "choices": choices, **fields})


def chat_usage(input_tokens, output_tokens):
    total = input_tokens + output_tokens
    return {"prompt_tokens": input_tokens, "completion_tokens": output_tokens, "total_tokens": total}


def chat_reply(text="", calls=(), finish=None, usage=(11, 7), call_id="call_{}".format):
    """A Chat Completions stream. Each call is (name, arguments), the arguments as data or as raw text."""
    chunks = [chat_chunk({"role": "assistant", "content": None})]
    chunks += [chat_chunk({"content": piece}) for piece in _pieces(text)]
    for index, (name, arguments) in enumerate(calls):
        opening = {"id": call_id(index), "type": "function", "function": {"name": name, "arguments": ""}}
        fragments = [opening, *({"function": {"arguments": piece}} for piece in _pieces(arguments))]
        chunks += [chat_chunk({"tool_calls": [{"index": index, **fragment}]}) for fragment in fragments]
    chunks.append(chat_chunk(finish=finish or ("tool_calls" if calls else "stop")))
    if usage:
        chunks.append(chat_chunk(usage=chat_usage(*usage)))
    return Reply([*chunks, sse("[DONE]")])


def anthropic_event(kind, **fields):
    return sse({"type": kind, **fields}, kind)


def anthropic_reply(
    text="", calls=(), finish=None, usage=(11, 7), thinking=None, stop_details=None, signature="signed"
):
    """An Anthropic Messages stream, from the same arguments as `chat_reply`."""
    blocks = []
    if thinking:
        deltas = [{"type": "thinking_delta", "thinking": piece} for piece in _pieces(thinking)]
        signed = {"type": "signature_delta", "signature": signature}
        blocks.append(({"type": "thinking", "thinking": "", "signature": ""}, [*deltas, signed]))
    if text:
        blocks.append(({"type": "text", "text": ""}, [{"type": "text_delta", "text": part} for part in _pieces(text)]))
    for index, (name, arguments) in enumerate(calls):
        deltas = [{"type": "input_json_delta", "partial_json": piece} for piece in ["", *_pieces(arguments)]]
        blocks.append(({"type": "tool_use", "id": f"call_{index}", "name": name, "input": {}}, deltas))
    message = {"id": "msg_1", "type": "message", "role": "assistant", "model": "served-1", "content": []}
    counts = {"input_tokens": usage[0] - 3, "cache_read_input_tokens": 3, "output_tokens": 1}
    chunks = [anthropic_event("message_start", message={**message, "usage": counts}) + anthropic_event("ping")]
    for index, (start, deltas) in enumerate(blocks):
        opening = anthropic_event("content_block_start", index=index, content_block=start)
        first, *rest = [anthropic_event("content_block_delta", index=index, delta=delta) for delta in deltas]
        chunks += [opening + first, *rest, anthropic_event("content_block_stop", index=index)]
    ending = {"stop_reason": finish or ("tool_use" if calls else "end_turn"), "stop_details": stop_details}
    chunks.append(anthropic_event("message_delta", delta=ending, usage={"output_tokens": usage[1]}))
    return Reply([*chunks, anthropic_event("message_stop")])


def responses_event(kind, **fields):
    return sse({"type": f"response.{kind}", "sequence_number": 0, **fields}, f"response.{kind}")


def responses_reply(text="", calls=(), finish=None, usage=(11, 7), thinking=None, serial=1):
    """A Responses stream, from the same arguments as `chat_reply`. `finish` is why it is incomplete, if it is."""
    envelope = {"id": f"resp_{serial}", "object": "response", "created_at": 1, "model": "served-1"}
    envelope |= {"parallel_tool_calls": True, "tool_choice": "auto", "tools": []}
    chunks, output = [responses_event("created", response={**envelope, "status": "in_progress", "output": []})], []

    def stream(item, unfinished, events):
        place = {"output_index": len(output)}
        opening = responses_event("output_item.added", item=item | unfinished, **place)
        first, *rest = [responses_event(kind, item_id=item["id"], **place, **fields) for kind, fields in events] or [
            b""
        ]
        if item["type"] == "message":  # The first chunk of every item holds its first delta.
            first += rest.pop(0)
        chunks.extend([opening + first, *rest, responses_event("output_item.done", item=item, **place)])
        output.append(item)

    if thinking:
        stream(
            {"type": "reasoning", "id": f"rs_{serial}", "summary": [], "encrypted_content": thinking},
            {"encrypted_content": thinking[:2]},
            [],
        )
    if text:
        part = {"type": "output_text", "text": text, "annotations": []}
        message = {
            "type": "message",
            "id": f"msg_{serial}",
            "role": "assistant",
            "status": "completed",
            "content": [part],
        }
        phase = {"phase": "commentary" if calls else "final_answer"} if thinking else {}
        events = [("content_part.added", {"content_index": 0, "part": {**part, "text": ""}})]
        events += [
            ("output_text.delta", {"content_index": 0, "delta": piece, "logprobs": []}) for piece in _pieces(text)
        ]
        stream(message | phase, {"status": "in_progress", "content": []}, events)
    for index, (name, arguments) in enumerate(calls):
        call = {"type": "function_call", "id": f"fc_{serial}_{index}", "call_id": f"call_{index}", "name": name}
        events = [("function_call_arguments.delta", {"delta": piece}) for piece in _pieces(arguments)]
        stream({**call, "arguments": "".join(_pieces(arguments))}, {"arguments": ""}, events)
    counts = {
        "input_tokens": usage[0],
        "output_tokens": usage[1],
        "total_tokens": sum(usage),
        "input_tokens_details": {"cached_tokens": 3, "cache_write_tokens": 0},
        "output_tokens_details": {"reasoning_tokens": 0},
    }
    status = "incomplete" if finish else "completed"
    ending = {"status": status, "incomplete_details": finish and {"reason": finish}, "output": output, "usage": counts}
    return Reply([*chunks, responses_event(status, response=envelope | ending)])


def json_reply(body, status=200, headers=None):
    return Reply([json.dumps(body).encode()], status, {"Content-Type": "application/json", **(headers or {})})


def error_reply(status, message="It went wrong", headers=None, **fields):
    return json_reply({"type": "error", "error": {"message": message, **fields}}, status, headers)


def _pieces(value, size=5):
    text = value if isinstance(value, str) else json.dumps(value)
    return [text[start : start + size] for start in range(0, len(text), size)]


class ProviderServer:
    """Answers each request with the next queued reply: a `Reply`, or a function from the `Request` to one."""

    def __init__(self):
        self.requests = []
        self.replies = deque()
        #: Answers a request for which no reply is queued.
        self.otherwise = error_reply(400, "No reply is queued")
        #: What a page on another origin may send: None allows any header, and False turns CORS off.
        self.allowed_headers = None
        self.stalled = threading.Event()
        #: Set when a client closes a stalled connection.
        self.client_left = threading.Event()
        self.stopping = False
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._server.provider = self
        self.origin = f"http://127.0.0.1:{self._server.server_port}"
        self.base_url = f"{self.origin}/v1"

    def queue(self, *replies):
        self.replies.extend(replies)

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=(0.005,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.stopping = True
        self._server.shutdown()
        self._server.server_close()


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def handle(self):
        with contextlib.suppress(ConnectionError):
            super().handle()

    def log_message(self, *_):
        pass

    def do_OPTIONS(self):
        allowed = self.server.provider.allowed_headers or self.headers.get("Access-Control-Request-Headers", "")
        cors = {"Access-Control-Allow-Headers": allowed, "Access-Control-Allow-Methods": "GET, POST, DELETE"}
        self.start(204, cors)

    def do_POST(self):
        provider = self.server.provider
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        headers = {name.lower(): value for name, value in self.headers.items()}
        request = Request(self.command, self.path, headers, body, self.client_address[1])
        provider.requests.append(request)
        reply = provider.replies.popleft() if provider.replies else provider.otherwise
        self.play(reply(request) if callable(reply) else reply)

    do_GET = do_DELETE = do_POST

    def play(self, reply):
        if reply.status == 204:
            self.start(204, {})
            return
        if reply.status:
            self.start(reply.status, {**reply.headers, "Transfer-Encoding": "chunked"})
        for chunk in reply.chunks:
            if isinstance(chunk, threading.Event):
                chunk.wait(30)
            elif chunk:
                self.wfile.write(b"%x\r\n%b\r\n" % (len(chunk), chunk))
        if reply.ending == "end":
            self.wfile.write(b"0\r\n\r\n")
            return
        self.close_connection = True
        if reply.ending == "stall":
            self.stall()

    def start(self, status, headers):
        self.send_response(status)
        if self.server.provider.allowed_headers is not False:
            headers = {"Access-Control-Allow-Origin": "*", "Access-Control-Expose-Headers": "*", **headers}
        for name, value in headers.items():
            self.send_header(name, value)
        self.end_headers()

    def stall(self):
        provider = self.server.provider
        provider.stalled.set()
        while not provider.stopping:
            # The client has nothing more to say, so a readable socket is a closed one.
            if select.select([self.connection], [], [], 0.05)[0]:
                provider.client_left.set()
                return
