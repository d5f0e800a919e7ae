"""Django sites in processes of their own, since Django's settings are global."""

import json
import os
import re
import signal
import socket
import subprocess
import sys
import time
from contextlib import asynccontextmanager, contextmanager, suppress

import httpx

from tests.assistant.support import until
from tests.server.support import events_of, listening_socket, post_turn
from tests.support.site import ROOT

SERVERS = {
    "runserver": "django runserver --noreload 127.0.0.1:{port}",
    "gunicorn": "gunicorn --workers 1 --threads 8 --bind 127.0.0.1:{port} django.core.wsgi:get_wsgi_application()",
    "asgi": "uvicorn --factory --port {port} --lifespan off --log-level warning django.core.asgi:get_asgi_application",
}


class Site:
    def __init__(self, folder, settings="tests.django.site.settings", **environment):
        self.folder = folder
        self.env = os.environ | {"DJANGO_SETTINGS_MODULE": settings, "SITE_FOLDER": str(folder)} | environment

    def manage(self, *arguments):
        command = [sys.executable, "-m", "django", *arguments]
        done = subprocess.run(command, cwd=ROOT, env=self.env, capture_output=True, text=True)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout + done.stderr

    @property
    def log(self):
        path = self.folder / "log"
        return path.read_text().splitlines() if path.exists() else []

    def serving(self, server, port=None):
        return started([sys.executable, "-m", *SERVERS[server].split()], self.env, port)


@contextmanager
def started(command, env, port=None):
    """Runs a server, with `{port}` in its command filled in. Gives its URL and its process."""
    if port is None:
        with listening_socket() as listener:
            port = listener.getsockname()[1]
    command = [str(word).format(port=port) for word in command]
    with subprocess.Popen(command, cwd=ROOT, env=env, start_new_session=True) as process:
        try:
            while not _is_open(port):
                assert process.poll() is None, "The server did not start"
                time.sleep(0.05)
            yield f"http://127.0.0.1:{port}", process
        finally:
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)


def _is_open(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


@asynccontextmanager
async def signed_in(url, name):
    """A client of the assistant, with the CSRF token that the template tag gave. `client.site` is the site's URL."""
    async with httpx.AsyncClient(base_url=f"{url}/assistant", timeout=60, verify=False) as client:
        client.site, client.tag = url, (await client.get(f"{url}/sign-in/{name}")).text
        token = re.search(r'data-token="(\w+)"', client.tag)
        client.headers["x-csrftoken"] = token[1] if token else client.cookies["csrftoken"]
        yield client


def calling(tool, /, **arguments):
    """The body of a message that the site's model answers with this call."""
    return {"conversationId": "c1", "input": f"{tool} {json.dumps(arguments)}", "messageId": f"m{time.time_ns()}"}


async def approve(client, asked):
    return await post_turn(client, resumeApproval={"approvalId": asked["approvalId"], "decision": "approve"})


async def leave_once_started(client, body):
    """Read the stream until the tool has started, which shows that it streams, and then hang up."""
    async with client.stream("POST", "/turns", json=body) as response:
        async for line in response.aiter_lines():
            if "tool_started" in line:
                return
    raise AssertionError("The tool never started")


async def result_of(client, tool, **arguments):
    """Have the model make this call, in a new conversation. Gives that conversation's path, the call's id and its result."""
    body = calling(tool, **arguments)
    events_of(await client.post("/turns", json=body | {"conversationId": body["messageId"]}))
    path = f"/conversations/{body['messageId']}"
    result = (await client.get(path)).json()["record"]["messages"][2]
    return path, result["toolCallId"], json.loads(result["content"])


async def undo_while_someone_writes(site, client, reversal):
    """Gives the Undo's answer, once it is clear that the other's write has survived."""
    path, call_id, _ = await result_of(client, "add_group", name=reversal, undo=reversal)
    id = next(id for id, name in (await client.get(f"{client.site}/groups")).json().items() if name == reversal)
    answer = (await client.post(f"{path}/reverse", json={"callId": call_id})).json()
    await until(lambda: f"wrote {id}" in site.log)
    assert (await client.get(f"{client.site}/groups")).json()[id] == f"theirs {id}"
    return answer
