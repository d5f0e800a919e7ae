"""A conversation's tables, as a page action's `ctx.tables`. They are stored, and queried, where the turn runs."""

from collections.abc import Awaitable, Callable
from typing import TYPE_CHECKING, Any, TypeVar, cast

from pagehand._shared.platform import platform
from pagehand.assistant.protocol.backend import Backend, TableBackend
from pagehand.assistant.protocol.errors import AssistantError

if TYPE_CHECKING:
    from pagehand.tables import Table

T = TypeVar("T")


class BackendTables:
    """Its methods raise TableError. A page downloads the code for tables only when one of them is called."""

    def __init__(self, backend: Backend, conversation_id: str) -> None:
        self._backend, self._id = cast(TableBackend, backend), conversation_id

    async def query(self, sql: str) -> "Table":
        await platform.load_part("tables")
        from pagehand.tables.packing import unpack
        from pagehand.tables.work import finish

        return await finish(unpack(await self._ask(lambda: self._backend.query_tables(self._id, sql)), list))

    async def save(self, name: str | None, table: "Table") -> dict[str, Any]:
        await platform.load_part("tables")
        from pagehand.tables.packing import pack
        from pagehand.tables.work import finish

        packed = await finish(pack(table))
        return await self._ask(lambda: self._backend.save_table(self._id, name, packed))

    async def _ask(self, request: Callable[[], Awaitable[T]]) -> T:
        from pagehand.tables.table import TableError

        if not hasattr(self._backend, "query_tables"):
            raise TableError("This assistant keeps no tables.")
        try:
            return await request()
        except AssistantError as error:
            raise TableError(error.message) from error
