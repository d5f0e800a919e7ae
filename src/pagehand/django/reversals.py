"""The rule: an Undo's check and its reversal are one transaction, so nobody's write can fall between them and be lost.

The site's functions need no lock of their own. The transaction is of the kind in which the database itself refuses to
change a row that someone else has changed since the check.
"""

import inspect
from collections.abc import Awaitable, Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from typing import Any

from asgiref.sync import async_to_sync, sync_to_async
from django.apps import apps
from django.db import DatabaseError, connections, router, transaction

from pagehand._shared import jsondata
from pagehand.actions import ActionError
from pagehand.assistant import Tool, ToolContext
from pagehand.gate.from_function import asks_for_context

#: PostgreSQL's codes for a serialization failure and a deadlock. Either has rolled the whole transaction back.
_LOST_RACE = ("40001", "40P01")
_CHANGED = "Someone has changed it since"


def with_atomic_undo(tool: Tool) -> Tool:
    """The same tool. When Undo calls it, `current_state` is read once more, in one transaction with `run`."""
    run, current_state = tool.run, tool.current_state
    if run is None or current_state is None:
        return tool

    def reverse(args: dict[str, Any], ctx: ToolContext) -> Any:
        with _isolated():
            keywords = {"ctx": ctx} if asks_for_context(current_state) else {}
            found = _result(current_state(jsondata.to_data(args), **keywords))
            if not jsondata.same(jsondata.to_data(found), ctx.basis):
                raise ActionError(_CHANGED, reason="stale")
            result = _result(run(args, ctx))
            ctx.signal.raise_if_aborted()  # The user has been told that it failed, so it must not commit now.
            return result

    def run_plain(args: dict[str, Any], ctx: ToolContext) -> Any:
        return (reverse if ctx.is_undo else run)(args, ctx)

    async def run_async(args: dict[str, Any], ctx: ToolContext) -> Any:
        # asgiref brings the async functions back to this loop, and their queries to the transaction's thread.
        result = await sync_to_async(run_plain)(args, ctx)
        return await result if inspect.isawaitable(result) else result

    is_async = inspect.iscoroutinefunction(run) or inspect.iscoroutinefunction(current_state)
    chosen: Callable[..., Any] = run_async if is_async else run_plain
    return replace(tool, run=chosen)


def _result(given: Any) -> Any:
    async def wait(work: Awaitable[Any]) -> Any:
        return await work

    return async_to_sync(wait)(given) if inspect.isawaitable(given) else given


@contextmanager
def _isolated() -> Iterator[None]:
    """A transaction on each database that the site's models are written to."""
    try:
        with ExitStack() as transactions:
            for alias in sorted({router.db_for_write(model) for model in apps.get_models()}):
                connection = connections[alias]
                if connection.vendor == "sqlite":
                    connection.ensure_connection()  # Connecting sets the mode from the site's settings.
                    connection.transaction_mode = "IMMEDIATE"
                transactions.enter_context(transaction.atomic(using=alias))
                if connection.vendor != "sqlite":
                    # PostgreSQL's lower level already refuses such a write. MySQL's does not.
                    level = "REPEATABLE READ" if connection.vendor == "postgresql" else "SERIALIZABLE"
                    with connection.cursor() as cursor:
                        cursor.execute(f"SET TRANSACTION ISOLATION LEVEL {level}")
            yield
    except DatabaseError as error:
        # psycopg 3 and psycopg2 have different names for the code.
        if any(getattr(error.__cause__, name, None) in _LOST_RACE for name in ("sqlstate", "pgcode")):
            raise ActionError(_CHANGED, reason="stale") from error
        raise
