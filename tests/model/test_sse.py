import itertools

import pytest

from pagehand.model import TransportError
from pagehand.model.sse import read_events, read_lines
from tests.model.harness import stream_of


async def test_every_split_gives_the_same_events():
    raw = "\ufeffdata:😀\u2028\x85\f\r\n\r\n: wait\r\n\r\nevent: e\rdata:  a\r\ndata\nid: 1\n\r\ndata: last".encode()
    for first, second in itertools.combinations_with_replacement(range(len(raw) + 1), 2):
        chunks = stream_of([raw[:first], raw[first:second], raw[second:]])
        events = [event async for event in read_events(chunks)]
        assert events == [("message", "😀\u2028\x85\f"), ("e", " a\n"), ("message", "last")]


async def test_lines_keep_blanks_and_replace_bad_bytes():
    assert [line async for line in read_lines(stream_of([b"a\r", b"\n\n\r\r\xff"]))] == ["a", "", "", "", "\ufffd"]


@pytest.mark.parametrize(
    ("chunk", "message"),
    [(b"x" * 100_000, "4,000,000 bytes"), (b":" + b"x" * 100_000 + b"\n", "64,000,000 bytes")],
    ids=["line", "stream"],
)
async def test_an_endless_stream_is_refused(chunk, message):
    with pytest.raises(TransportError, match=message):
        await anext(read_events(stream_of(itertools.repeat(chunk))))
