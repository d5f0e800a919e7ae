"""Real workers that are told to stop, or whose host's code tries to exit. The host has no code for either."""

import argparse
import asyncio
import os
import signal
import sys
from contextlib import contextmanager, suppress

import pytest
import uvicorn
from fastapi import FastAPI

from pagehand.assistant import Completion, tool
from pagehand.server import SqlDatabase, create_app
from tests.assistant.support import Host, call, statuses, until
from tests.server.support import HELLO, by_header, client_for, events_of, listening_socket, post_turn, refusal, url_of
from tests.server.worker import processes


class Site:
    """Its model calls the tool that the user names."""

    def __init__(self, folder, mounted=True, **options):
        self.folder, self.mounted, self.options = folder, mounted, options

    async def complete(self, request):
        last = request.messages[-1]
        return Completion(None, [call(last.content)]) if last.role == "user" else Completion("Done")

    async def list_tools(self, context):
        return sys.exit(3) if context.user_id == "source" else []

    def serve(self, listener):
        os.dup2(os.open(self.folder / "stderr", os.O_WRONLY | os.O_CREAT), 2)

        @tool(approval_required=False)
        async def slow():
            (self.folder / "began").touch()
            await until((self.folder / "release").exists)
            return "finished"

        @tool(approval_required=False)
        def parses():
            argparse.ArgumentParser().parse_args(["--unknown"])

        async def authenticate(request):
            return sys.exit(1) if request.headers["x-user"] == "authenticate" else by_header(request)

        app = site = create_app(
            authenticate=authenticate,
            model=self,
            app_key="operator",
            system_prompt=lambda user: sys.exit(2) if user.id == "prompt" else "Be brief.",
            tools=[slow, parses, self],
            database=self.folder / "chat.db",
            **self.options,
        )
        if self.mounted:
            (site := FastAPI()).mount("/", app)
        with suppress(KeyboardInterrupt):  # As uvicorn's own command does.
            uvicorn.Server(uvicorn.Config(site, log_level="info", access_log=False)).run([listener])

    @property
    def stderr(self):
        return (self.folder / "stderr").read_text()

    @contextmanager
    def started(self):
        with listening_socket() as listener:
            (process := processes.Process(target=self.serve, args=(listener,))).start()
            url = url_of(listener)
        try:
            yield url, process
        finally:
            process.kill()
            process.join()


async def stored_view(folder):
    database = SqlDatabase(folder / "chat.db")
    view = await Host(database.conversations, database.approvals).backend().load("c1")
    await database.close()
    return view


async def begin_slow_turn(site, client, attached):
    turn = asyncio.create_task(post_turn(client, input="slow", messageId="m1"))
    await until((site.folder / "began").exists)
    if not attached:
        turn.cancel()
        await asyncio.wait([turn])
    return turn


@pytest.mark.parametrize(
    ("sent", "attached", "mounted"),
    [
        (signal.SIGTERM, False, True),
        (signal.SIGTERM, True, False),
        (signal.SIGINT, False, False),
        (signal.SIGINT, True, True),
    ],
)
async def test_a_running_turn_finishes_and_the_database_is_closed(tmp_path, sent, attached, mounted):
    with (site := Site(tmp_path, mounted)).started() as (url, process):
        async with client_for(url) as client:
            turn = await begin_slow_turn(site, client, attached)
            os.kill(process.pid, sent)
            await until(lambda: "Waiting for" in site.stderr)
            (tmp_path / "release").touch()
            assert not attached or events_of(await turn)[-1]["type"] == "turn_completed"
        await until(lambda: not process.is_alive())
    # SQLite removes this file when its last connection is closed.
    assert ((tmp_path / "chat.db-wal").exists(), "Traceback" in site.stderr) == (False, False)
    view = await stored_view(tmp_path)
    assert (view.status, statuses(view.record.messages)) == ("completed", ["ok"])


@pytest.mark.parametrize(("sent", "attached"), [(signal.SIGTERM, True), (signal.SIGINT, False)])
async def test_a_turn_that_outlasts_the_drain_is_interrupted_and_can_be_retried(tmp_path, sent, attached):
    with (site := Site(tmp_path, drain_ms=100)).started() as (url, process):
        async with client_for(url) as client:
            turn = await begin_slow_turn(site, client, attached)
            os.kill(process.pid, sent)
            assert not attached or events_of(await turn)[-1]["code"] == "ASSISTANT_INTERRUPTED"
        await until(lambda: not process.is_alive())
    view = await stored_view(tmp_path)
    assert (view.status, statuses(view.record.messages), "Traceback" in site.stderr) == (
        "interrupted",
        ["unknown"],
        False,
    )
    with site.started() as (url, _):
        async with client_for(url) as client:
            assert events_of(await post_turn(client, retry=True))[-1]["type"] == "turn_completed"


async def test_no_tool_or_hook_can_end_the_worker(tmp_path):
    with Site(tmp_path).started() as (url, process):
        async with client_for(url) as client:
            for user, expected in [("authenticate", 500), ("prompt", 500), ("source", 502)]:
                assert refusal(await client.post("/turns", json=HELLO, headers={"x-user": user}))[0] == expected
            events = events_of(await post_turn(client, input="parses", messageId="m1"))
        assert [event["status"] for event in events if event["type"] == "tool_failed"] == ["failed"]
        assert (events[-1]["type"], process.is_alive()) == ("turn_completed", True)


def test_a_script_that_used_the_app_closes_its_database_with_its_loop(tmp_path):
    app = create_app(
        authenticate=by_header, model=Site(tmp_path), app_key="a", system_prompt="b", database=tmp_path / "db"
    )
    with asyncio.Runner(loop_factory=asyncio.new_event_loop) as runner:
        runner.run(app.delete_user("user-1"))
        assert (tmp_path / "db-wal").exists()
    assert not (tmp_path / "db-wal").exists()
