"""The tokens that were spent by runs which share one cap. They may be in other processes, or on other machines."""

from dataclasses import dataclass

import sqlalchemy as sa

from stillroom.store.database import Database
from stillroom.store.tables.candidates import token_spending


@dataclass(frozen=True)
class Ledger:
    database: Database
    name: str

    def spent(self) -> int:
        with self.database.reading() as connection:
            return self._read(connection) or 0

    def add(self, tokens: int, limit: float = float("inf")) -> bool:
        """False, and nothing is added, if the total would pass the limit."""
        with self.database.writing() as connection:
            if (spent := self._read(connection)) is None:
                connection.execute(token_spending.insert().values(ledger=self.name, tokens=(spent := 0)))
            if fits := spent + tokens <= limit:
                connection.execute(token_spending.update().filter_by(ledger=self.name).values(tokens=spent + tokens))
            return fits

    def _read(self, connection: sa.Connection) -> int | None:
        spent: int | None = connection.scalar(sa.select(token_spending.c.tokens).filter_by(ledger=self.name))
        return spent
