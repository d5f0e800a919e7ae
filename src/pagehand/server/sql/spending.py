"""The count of what each user has spent, in SQLite or PostgreSQL."""

from sqlalchemy import delete, text

from pagehand.assistant import Owner
from pagehand.server.spending import Spent
from pagehand.server.sql.tables import key, matching, spending
from pagehand.server.sql.transactions import Transactions

_ADD = text("""
    INSERT INTO pagehand_spending AS kept (app_key, user_id, hour, messages, tokens)
    VALUES (:app_key, :user_id, :hour, :messages, :tokens)
    ON CONFLICT (app_key, user_id) DO UPDATE SET
        messages = excluded.messages + CASE WHEN kept.hour >= excluded.hour THEN kept.messages ELSE 0 END,
        tokens = excluded.tokens + CASE WHEN kept.hour / 24 >= excluded.hour / 24 THEN kept.tokens ELSE 0 END,
        hour = CASE WHEN kept.hour >= excluded.hour THEN kept.hour ELSE excluded.hour END
    RETURNING hour, messages, tokens
""")


class SqlSpending:
    """A `SpendingStorage`, with one row for each user."""

    def __init__(self, transactions: Transactions) -> None:
        self._write = transactions.write

    async def add(self, owner: Owner, more: Spent) -> Spent:
        return Spent(
            *(await self._write(lambda connection: connection.execute(_ADD, key(owner) | more._asdict()))).one()
        )

    async def delete_owner(self, owner: Owner) -> None:
        await self._write(lambda connection: connection.execute(delete(spending).where(matching(spending, owner))))
