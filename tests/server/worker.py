"""Server processes for tests. Each is forked from one that has done the imports, so starting one is quick."""

import multiprocessing
import os
import signal
from contextlib import contextmanager
from types import SimpleNamespace

import uvicorn

from pagehand.assistant import Completion, Tool
from pagehand.server import SqlDatabase, create_app
from tests.assistant.support import call, check_well_formed
from tests.server.support import by_header, listening_socket, url_of

processes = multiprocessing.get_context("forkserver")
processes.set_forkserver_preload(
    [
        *(__name__, "fastapi", "pytest", "anyio._backends._asyncio"),
        *("aiosqlite", "sqlalchemy.dialects.sqlite.aiosqlite", "asyncpg", "sqlalchemy.dialects.postgresql.asyncpg"),
        *("uvicorn.lifespan.on", "uvicorn.protocols.http.auto", "uvicorn.protocols.websockets.auto"),
    ]
)


class Worker:
    """Appends to `log` each tool it runs, and kills itself at its `die_at`th checkpoint."""

    def __init__(self, log, die_at):
        self.log, self.die_at = log, die_at

    def note(self, line):
        with self.log.open("a") as file:
            file.write(f"{line}\n")

    def checkpoint(self):
        self.die_at -= 1
        if self.die_at == 0:
            os.kill(os.getpid(), signal.SIGKILL)

    def run(self, args, ctx):
        self.note(f"{args['tool']} {ctx.call_id}")
        self.checkpoint()

    def after_each_write(self, adapter, *names):
        def wrap(method):
            async def wrapped(*arguments, **keywords):
                result = await method(*arguments, **keywords)
                self.checkpoint()
                return result

            return wrapped

        for name in names:
            setattr(adapter, name, wrap(getattr(adapter, name)))
        return adapter

    async def complete(self, request):
        try:
            check_well_formed(request.messages)
        except AssertionError:
            self.note("malformed request")
        if request.messages[-1].content == "Go":
            return Completion(None, [call("free", tool="free"), call("gated", tool="gated")])
        return Completion("Done")

    def serve(self, listener, database_url, lease_ms):
        database = SqlDatabase(database_url)
        app = create_app(
            authenticate=by_header,
            model=self,
            app_key="operator",
            system_prompt="Be brief.",
            tools=[Tool("free", approval_required=False, run=self.run), Tool("gated", run=self.run)],
            database=SimpleNamespace(
                conversations=self.after_each_write(database.conversations, "save"),
                approvals=self.after_each_write(database.approvals, "create", "consume"),
            ),
            lease_ms=lease_ms,
        )
        uvicorn.Server(uvicorn.Config(app, log_level="error")).run([listener])


@contextmanager
def worker(database_url, log, die_at=0, lease_ms=15_000):
    """Gives its URL and its process."""
    with listening_socket() as listener:
        process = processes.Process(target=Worker(log, die_at).serve, args=(listener, database_url, lease_ms))
        process.start()
        url = url_of(listener)
    try:
        yield url, process
    finally:
        process.kill()
        process.join()
