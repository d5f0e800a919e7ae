"""Real servers on loopback: in this event loop, or in a process that can be killed."""

import asyncio
import json
import socket
import threading
from contextlib import asynccontextmanager, contextmanager

import httpx
import uvicorn

from pagehand.server import User
from pagehand.server.spending import Spent

HELLO = {"conversationId": "c1", "input": "Hello", "messageId": "m1"}


def by_header(request):
    name = request.headers.get("x-user")
    return User(name, ["notes:write"]) if name else None


def listening_socket():
    return socket.create_server(("127.0.0.1", 0), backlog=256)


def url_of(listener):
    return f"http://127.0.0.1:{listener.getsockname()[1]}"


class QuickServer(uvicorn.Server):
    """Stops at once, where uvicorn's own loop would poll."""

    def __init__(self, app):
        super().__init__(uvicorn.Config(app, log_config=None))
        self.stopping, self.ready = asyncio.Event(), asyncio.Event()

    async def main_loop(self):
        self.ready.set()
        await self.stopping.wait()

    async def shutdown(self, sockets=None):
        """As uvicorn's, without its fixed pause of 0.1 s, which hundreds of tests would each wait out."""
        for server in self.servers:
            server.close()
        for connection in list(self.server_state.connections):
            connection.shutdown()
        if self.server_state.tasks:
            _, unfinished = await asyncio.wait(self.server_state.tasks, timeout=2)
            for task in unfinished:
                task.cancel()
        await self.lifespan.shutdown()


@asynccontextmanager
async def running(app):
    server = QuickServer(app)
    with listening_socket() as listener:
        task = asyncio.create_task(server._serve([listener]))
        await server.ready.wait()
        try:
            yield url_of(listener)
        finally:
            server.stopping.set()
            await task


@contextmanager
def running_in_thread(app):
    """For tests that hold this thread with Playwright."""
    loop, server = asyncio.new_event_loop(), running(app)
    (thread := threading.Thread(target=loop.run_forever, daemon=True)).start()
    try:
        yield asyncio.run_coroutine_threadsafe(server.__aenter__(), loop).result()
    finally:
        asyncio.run_coroutine_threadsafe(server.__aexit__(None, None, None), loop).result()
        loop.call_soon_threadsafe(loop.stop)
        thread.join()
        loop.close()


def client_for(url, user="user-1"):
    return httpx.AsyncClient(base_url=url, headers={"x-user": user} if user else {}, timeout=30, verify=False)


def events_of(response):
    assert response.status_code == 200, response.text
    return [json.loads(line) for line in response.text.split("\n") if line]


async def post_turn(client, conversation="c1", **body):
    return await client.post("/turns", json={"conversationId": conversation, **body})


def refusal(response):
    return response.status_code, response.json()["code"].removeprefix("ASSISTANT_")


async def check_spending(storage, owner):
    """What every store of spending must do. Hour 47 is the last of its day."""
    await asyncio.gather(*(storage.add(owner, Spent(46, 1, 10)) for _ in range(8)))
    assert await storage.add(owner, Spent(46, 0, 2**40)) == (46, 8, 2**40 + 80)
    assert await storage.add(owner, Spent(47, 1, 1)) == (47, 1, 2**40 + 81)
    assert await storage.add(owner, Spent(48, 2, 3)) == (48, 2, 3)
    assert await storage.add(owner, Spent(47, 1, 1)) == (48, 3, 4)  # This worker's clock is late.
    await storage.delete_owner(owner)
    assert await storage.add(owner, Spent(48, 1, 1)) == (48, 1, 1)
