"""Undos that race with another writer, through Django's views on PostgreSQL: `python -m benchmarks.undo_races [COUNT]`.

The reversal is a plain write with no lock or condition. The other writer starts as the check ends, and waits up to 4 ms.
A twentieth as many races run without our transaction, to show that the race is real. Exits with 1 if a write is lost.
It needs PAGEHAND_TEST_POSTGRES_URL, which `.ci/postgres` prints.
"""

import json
import os
import random
import sys
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from unittest import mock
from urllib.parse import urlsplit

import django
import psycopg
from django.conf import settings
from django.core.management import call_command
from django.db import connections
from django.test import Client
from django.urls import path

from pagehand._shared.ids import new_id
from pagehand.assistant import Completion, tool
from pagehand.testing import ScriptedModel

urlpatterns = []
checked = threading.Event()


def rows():
    return django.apps.apps.get_model("auth.Group").objects


def present_name(args):
    name = rows().get().name
    if connections["default"].in_atomic_block or not args["guarded"]:  # This is the last check.
        checked.set()
    return name


@tool(approval_required=False)
def rename(guarded: bool, ctx):
    """The race sets the name itself, so that a halted Undo can be used for the next race too."""
    ctx.undo_with("restore", {"guarded": guarded}, expect="ours")


@tool(permissions=[], reversal_only=True, current_state=present_name)
def restore(guarded: bool):
    time.sleep(0.002)
    rows().update(name="restored")


class Model:
    async def complete(self, request):
        last = request.messages[-1]
        return (
            Completion(None, [ScriptedModel.call("rename", guarded=last.content == "guarded")])
            if last.role == "user"
            else Completion("Done")
        )


def write_theirs(delay):
    assert checked.wait(30)
    time.sleep(delay)
    rows().update(name="theirs")


def new_step(client, where):
    """The address and the body of an Undo."""
    message = {"conversationId": new_id("c"), "input": where, "messageId": "m1"}
    events = map(json.loads, b"".join(client.post(f"/{where}/turns", message, "application/json")).splitlines())
    call_id = next(event["callId"] for event in events if event["type"] == "tool_completed")
    return f"/{where}/conversations/{message['conversationId']}/reverse", {"callId": call_id}


def race(client, where, count):
    outcomes, delays, undo = Counter(), random.Random(1), None
    with ThreadPoolExecutor(1) as other:
        for _ in range(count):
            undo = undo or new_step(client, where)
            rows().update(name="ours")
            checked.clear()
            writing = other.submit(write_theirs, delays.uniform(0, 0.004))
            reason = client.post(*undo, "application/json").json().get("reason", "undone")
            writing.result()
            outcomes[reason if rows().get().name == "theirs" else "lost"] += 1
            undo = undo if reason == "edited" else None
    print(f"{count:,} {where}: {dict(outcomes)}", flush=True)
    return outcomes


def main(count):
    import pagehand.django

    call_command("migrate", verbosity=0, skip_checks=True)
    rows().create(name="first")
    (client := Client()).force_login(
        django.apps.apps.get_model("auth.User").objects.create(username="a", is_staff=True)
    )
    options = {"model": Model(), "system_prompt": "Rename.", "tools": [rename, restore], "messages_per_hour": count}
    urlpatterns.append(path("guarded/", pagehand.django.urls(**options)))
    with mock.patch("pagehand.django.routing.with_atomic_undo", lambda tool: tool):
        urlpatterns.append(path("unguarded/", pagehand.django.urls(app_key="control", **options)))
    return race(client, "unguarded", count // 20)["lost"] and race(client, "guarded", count).keys() <= {
        "undone",
        "edited",
    }


if __name__ == "__main__":
    url, name = urlsplit(os.environ["PAGEHAND_TEST_POSTGRES_URL"]), new_id("bench_")
    database = {"ENGINE": "django.db.backends.postgresql", "NAME": name, "HOST": url.hostname, "PORT": url.port}
    settings.configure(
        DATABASES={"default": database | {"USER": url.username, "PASSWORD": url.password, "CONN_MAX_AGE": None}},
        INSTALLED_APPS=[*(f"django.contrib.{app}" for app in ("auth", "contenttypes", "sessions")), "pagehand.django"],
        MIDDLEWARE=[
            "django.contrib.sessions.middleware.SessionMiddleware",
            "django.contrib.auth.middleware.AuthenticationMiddleware",
        ],
        ROOT_URLCONF=__name__,
        SECRET_KEY=new_id(),
    )
    django.setup()
    with psycopg.connect(url.geturl(), autocommit=True) as admin:
        admin.execute(f"CREATE DATABASE {name}")
        try:
            sys.exit(0 if main(int(sys.argv[1]) if sys.argv[1:] else 1000) else 1)
        finally:
            admin.execute(f"DROP DATABASE {name} WITH (FORCE)")
