"""A conversation's tables, as a tool's `ctx.tables`. Each is one more file in the store of attachments.

A file's tables have ids that begin with the file's, and share its fate. Any other table is kept from the start. A page
downloads the code for tables only when one is used, so that is imported where it is needed.
"""

import time
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any, cast

from pagehand._shared.ids import new_id
from pagehand._shared.platform import platform
from pagehand.assistant.engine.files.attachments import Attachments
from pagehand.assistant.engine.files.file_types import plain_name
from pagehand.assistant.protocol.attachments import TABLE_TYPE, TEXT_TYPE, WORKBOOK_TYPE, Attachment
from pagehand.assistant.protocol.context import Owner
from pagehand.assistant.protocol.errors import AssistantError

if TYPE_CHECKING:
    from collections.abc import Iterator

    from pagehand.tables import Table

_SAVED = "table_"


class StoredTables:
    """Reaches the tables of this one conversation of this one owner. Its methods raise TableError."""

    def __init__(self, files: Attachments, owner: Owner, conversation_id: str) -> None:
        self._files, self._place = files, (owner, conversation_id)
        #: Whether a table was saved through this object.
        self.has_saved = False

    async def by_name(self) -> dict[str, Attachment]:
        """The stored files that are tables. While one replaces another, there are two, and the later counts."""
        kept = [each for each in await self._files.kept(*self._place) if each.media_type == TABLE_TYPE]
        return {each.name: each for each in sorted(kept, key=lambda each: each.id)}

    async def query(self, sql: str) -> "Table":
        packed = await self.query_packed(sql)
        from pagehand.tables.packing import unpack
        from pagehand.tables.work import finish

        return await finish(unpack(packed, list))

    async def query_packed(self, sql: str) -> bytes:
        """As `query`, in the form of `pagehand.tables.packing`."""
        await platform.load_part("tables")
        from pagehand.tables.table import names_used
        from pagehand.tables.work import finish_apart

        with _as_table_error():
            known = await self.by_name()
            used = {name: await self._files.read(*self._place, known[name].id) for name in names_used(sql, list(known))}
        return cast(bytes, await finish_apart("queries", "query.select", sql, used, list(known)))

    async def save(self, name: str | None, table: "Table") -> dict[str, Any]:
        await platform.load_part("tables")
        from pagehand.tables.packing import pack
        from pagehand.tables.work import finish

        return await self.save_packed(name, await finish(pack(table)))

    async def save_packed(self, name: str | None, packed: bytes) -> dict[str, Any]:
        """As `save`, for what `pack` has written in this process."""
        from pagehand.tables.packing import name_of, summary_of
        from pagehand.tables.table import TableError, table_name, unique

        with _as_table_error():
            known = await self.by_name()
            name = unique(table_name(name_of(packed) or ""), known) if name is None else table_name(name)
            if name in known and not known[name].id.startswith(_SAVED):
                raise TableError(f"{name} is the table of an attached file, and stays as it is. Choose another name.")
            table_id = new_id(f"{_SAVED}{time.time_ns():016x}_")
            await self._files.add(*self._place, Attachment(table_id, name, TABLE_TYPE, len(packed)), packed)
            self.has_saved = True
            if name in known:
                await self._files.remove(*self._place, known[name].id)
        return {"table": name, **summary_of(packed)}

    async def save_uploaded(self, name: str | None, packed: bytes) -> dict[str, Any]:
        """As `save_packed`, for data from a page, which is read and checked first."""
        await platform.load_part("tables")
        from pagehand.tables.packing import unpack
        from pagehand.tables.work import finish

        return await self.save(name, await finish(unpack(packed)))

    async def write_file(self, file_name: str, packed: bytes) -> Attachment:
        """Store the table as a .csv or an .xlsx file, which the user can download."""
        await platform.load_part("tables")
        from pagehand.tables.work import finish_apart

        is_text = file_name.lower().endswith(".csv")
        data = await finish_apart("exports", "export.write_csv" if is_text else "export.write_xlsx", packed)
        file = Attachment(new_id("file_"), plain_name(file_name), TEXT_TYPE if is_text else WORKBOOK_TYPE, len(data))
        with _as_table_error():
            await self._files.add(*self._place, file, data)
        return file


@contextmanager
def _as_table_error() -> "Iterator[None]":
    from pagehand.tables.table import TableError

    try:
        yield
    except AssistantError as error:
        raise TableError(error.message) from error
