"""Opens the database and runs transactions on it.

IndexedDB commits a transaction as soon as the event loop turns, and each Python `await` turns it. So a transaction is
a generator: it yields a request, and is resumed with the result from inside that request's own event.
"""

import asyncio
from collections.abc import Callable, Generator, Sequence
from contextlib import suppress
from typing import Any, TypeVar

import js
from pyodide.ffi import JsException

from pagehand._shared.abort import DeadlinePassed, bounded
from pagehand.assistant.protocol import errors
from pagehand.assistant.protocol.errors import AssistantError, storage_failure
from pagehand.browser._ffi.bridge import Owner
from pagehand.browser._ffi.values import or_none, to_js

T = TypeVar("T")
Steps = Generator[Any, Any, T]

DATABASE_VERSION = 1
_STORES = ("conversations", "messages", "approvals")
_OPEN_SECONDS = 10


class Connection:
    """One connection to a database, which is opened when it is needed."""

    def __init__(self, name: str, stores: Sequence[str] = _STORES) -> None:
        self._name, self._stores = name, stores
        self._database: Any = None
        self._listeners = Owner()
        self._opening = asyncio.Lock()

    def close(self) -> None:
        """Close the connection. The next transaction opens it again."""
        self._listeners.free()
        self._database = None

    async def run(self, stores: Sequence[str], work: Callable[..., Steps[T]], *, writing: bool = False) -> T:
        """Give the result of `work(*stores)` once its transaction has committed. If it raises, nothing is stored."""
        try:
            database = self._database if self._database is not None else await self._open()
            # A mark that a call has started must outlast a crash of the whole browser.
            mode = ("readwrite", to_js({"durability": "strict"})) if writing else ("readonly",)
            transaction = database.transaction(to_js(stores), *mode)
            return await _drive(transaction, work(*map(transaction.objectStore, stores)))
        except JsException as error:
            self.close()
            raise _failure(error) from error

    async def _open(self) -> Any:
        async with self._opening:
            if self._database is None:
                database = self._database = await _open(self._name, self._stores)
                self._listeners.on_free(database.close)
                # Another tab wants to upgrade or delete it, or the user has cleared the site's data.
                for event in ("versionchange", "close"):
                    self._listeners.listen(database, event, lambda _: self.close())
            return self._database


async def _open(name: str, stores: Sequence[str]) -> Any:
    if or_none(getattr(js, "indexedDB", None)) is None:
        raise storage_failure("missing")
    request, settled, owner = js.indexedDB.open(name, DATABASE_VERSION), asyncio.Event(), Owner()
    abandoned = False

    def create_stores(_: object) -> None:
        for store in stores:
            request.result.createObjectStore(store)

    def settle(event: Any) -> None:
        event.preventDefault()
        owner.free()
        settled.set()
        if abandoned and event.type == "success":
            request.result.close()

    # These outlive our wait: a late upgrade with no listener would leave a database without its stores.
    owner.listen(request, "upgradeneeded", create_stores)
    owner.listen(request, "success", settle)
    owner.listen(request, "error", settle)
    try:
        await bounded(settled.wait(), seconds=_OPEN_SECONDS)
    except DeadlinePassed:
        raise storage_failure("blocked") from None
    finally:
        abandoned = True
    if (error := or_none(request.error)) is not None:
        raise _failure(error)
    return request.result


async def _drive(transaction: Any, steps: Steps[T]) -> T:
    ended, owner = asyncio.Event(), Owner()
    results: list[T] = []
    failures: list[Exception] = []

    def advance(result: Any) -> None:
        try:
            request = steps.send(result)
            owner.listen(request, "success", lambda _: advance(or_none(request.result)))
        except StopIteration as done:
            results.append(done.value)
        except Exception as error:
            failures.append(error)
            with suppress(JsException):
                transaction.abort()

    def end(event: Any) -> None:
        if event.type == "abort":
            failures.append(_failure(or_none(transaction.error)))
        owner.free()
        ended.set()

    owner.listen(transaction, "complete", end)
    owner.listen(transaction, "abort", end)
    advance(None)
    await ended.wait()
    if failures:
        raise failures[0]
    return results[0]


def _failure(error: Any) -> AssistantError:
    name = getattr(error, "name", "AbortError")
    if name == "VersionError":
        message = f"The IndexedDB database's version is newer than {DATABASE_VERSION}, which this pagehand reads."
        return errors.newer_format(f"{message} Reload the page.")
    return storage_failure("full" if name == "QuotaExceededError" else "refused", name)
