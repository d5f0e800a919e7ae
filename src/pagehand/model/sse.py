"""Lines and server-sent events from a byte stream: the same however the bytes are split, in linear time, bounded."""

from collections.abc import AsyncIterable, AsyncIterator
from typing import NamedTuple

from pagehand.model.outcomes import TransportError

# A provider wraps each token in about 300 bytes, so this leaves room for the longest replies on offer.
MAX_STREAM_BYTES = 64_000_000
MAX_LINE_BYTES = 4_000_000


class ServerEvent(NamedTuple):
    """One server-sent event: its name, and its data lines joined."""

    event: str
    data: str


async def read_lines(
    chunks: AsyncIterable[bytes], *, max_bytes: int = MAX_STREAM_BYTES, max_line_bytes: int = MAX_LINE_BYTES
) -> AsyncIterator[str]:
    """Yield each line, blank ones too. Lines end at CR, LF or CRLF and nowhere else; the last needs no ending."""
    # Splitting before decoding is safe, since no UTF-8 sequence holds those bytes, and it leaves U+2028 alone.
    unfinished = bytearray()
    received, after_cr, mark = 0, False, "\ufeff"
    async for chunk in chunks:
        received += len(chunk)
        if received > max_bytes:
            raise TransportError(f"The stream is larger than the limit of {max_bytes:,} bytes")
        for piece in chunk.splitlines(keepends=True):
            if after_cr and piece == b"\n":
                after_cr = False
                continue
            after_cr = piece.endswith(b"\r")
            content = piece.rstrip(b"\r\n")
            unfinished += content
            if len(unfinished) > max_line_bytes:
                raise TransportError(f"A line of the stream is longer than the limit of {max_line_bytes:,} bytes")
            if len(content) < len(piece):
                yield unfinished.decode("utf-8", "replace").removeprefix(mark)
                unfinished.clear()
                mark = ""
    if unfinished:
        yield unfinished.decode("utf-8", "replace").removeprefix(mark)


async def read_events(
    chunks: AsyncIterable[bytes], *, max_bytes: int = MAX_STREAM_BYTES, max_line_bytes: int = MAX_LINE_BYTES
) -> AsyncIterator[ServerEvent]:
    """Yield each event that has data. Some servers end without a blank line, so the last is yielded even then."""
    event = ""
    data: list[str] = []
    async for line in read_lines(chunks, max_bytes=max_bytes, max_line_bytes=max_line_bytes):
        name, _, value = line.partition(":")
        if name == "data":
            data.append(value.removeprefix(" "))
        elif name == "event":
            event = value.removeprefix(" ")
        elif not line:
            if data:
                yield ServerEvent(event or "message", "\n".join(data))
            event, data = "", []
    if data:
        yield ServerEvent(event or "message", "\n".join(data))
