"""Dagster's SQLite event log, on connections that stay open.

The stock one makes an engine for each statement, so nothing is cached, and a database for each run. A bootstrap writes
a few hundred events, which that makes cost more than the rest of Dagster together.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from typing import Any

import sqlalchemy as sa
from dagster._core.storage.event_log import ConsolidatedSqliteEventLogStorage, SqlPollingEventWatcher

from stillroom.store.database import BUSY_WAIT_SECONDS


class PooledEventLog(ConsolidatedSqliteEventLogStorage):
    @cached_property
    def _engine(self) -> sa.Engine:
        location = sa.URL.create("sqlite", database=str(Path(self._base_dir) / "event_log.db"))
        engine = sa.create_engine(location, connect_args={"timeout": BUSY_WAIT_SECONDS}, max_overflow=-1)
        # A power cut may cost the last events, but never the file.
        sa.event.listen(engine, "connect", lambda connection, _: connection.execute("pragma synchronous = normal"))
        return engine

    @cached_property
    def _schema(self) -> sa.Inspector:
        return sa.inspect(self._engine)  # It remembers its answers.

    @cached_property
    def _watcher(self) -> SqlPollingEventWatcher:
        # The stock watcher waits for the main file to change, which open connections put off.
        return SqlPollingEventWatcher(self)

    @contextmanager
    def _connect(self) -> Iterator[sa.Connection]:
        with self._engine.begin() as connection:
            yield connection

    def has_table(self, table_name: str) -> bool:
        return self._schema.has_table(table_name)

    def _has_asset_key_col_on_connection(self, conn: sa.Connection, column_name: str) -> bool:
        return any(column["name"] == column_name for column in self._schema.get_columns("asset_keys"))

    def watch(self, run_id: str, cursor: str | None, callback: Any) -> None:
        self._watcher.watch_run(run_id, cursor, callback)

    def end_watch(self, run_id: str, handler: Any) -> None:
        self._watcher.unwatch_run(run_id, handler)

    def dispose(self) -> None:
        self._watcher.close()
        self._engine.dispose()
