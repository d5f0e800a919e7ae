"""What a step knows of tables without their code, which a page downloads only when it uses one."""

from typing import Any, NoReturn

from pagehand.gate.definition import ActionError


class _NoTables:
    """`ctx.tables` for a call that belongs to no conversation, such as one from WebMCP."""

    async def query(self, sql: str) -> NoReturn:
        raise ActionError("Only a call from the assistant's conversation has tables")

    async def save(self, name: str | None, table: object) -> NoReturn:
        await self.query("")


NO_TABLES = _NoTables()


def is_table(result: Any) -> bool:
    """Whether a call's result is a `pagehand.tables.Table`."""
    return hasattr(type(result), "saved_as_result")
