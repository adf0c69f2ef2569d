"""A repository's usage as one table: git's commits, and the database's events, of which only new ones are read."""

import re
import time
from collections.abc import Collection, Sequence

import msgspec
import polars as pl
import sqlalchemy as sa

from stillroom.resonance.activity import EVENTS, event_table
from stillroom.resonance.plain import CLOCK_SKEW_SECONDS
from stillroom.source.history import Commit
from stillroom.store.tables.usage import usage_events
from stillroom.store.usage import MAX_TASK_CHARACTERS, UsageEvent, node

LARGEST_COMMIT = 20
"""More files than this are a sweep, such as a new formatter, and not a task."""
_ROWS_AT_ONCE = 500
"""Few enough that the garbage collector never wakes to look through them."""
_TRAILERS_AND_LINKS = re.compile(r"^[\w-]+-(?:by|id): .*|https?://\S+", re.IGNORECASE | re.MULTILINE)


class Position(msgspec.Struct, frozen=True):
    """How far the events go. The count and the key tell another database, or a deletion, from mere growth."""

    last_id: int = 0
    last_key: str = ""
    count: int = 0


def position(connection: sa.Connection, repository: str, up_to: int | None = None) -> Position:
    table = usage_events
    mine = [table.c.repository == repository, *([] if up_to is None else [table.c.id <= up_to])]
    last_id, count = connection.execute(sa.select(sa.func.max(table.c.id), sa.func.count()).where(*mine)).one()
    return Position(last_id or 0, connection.scalar(sa.select(table.c.key).where(table.c.id == last_id)) or "", count)


def read_events(connection: sa.Connection, repository: str, after: Position, up_to: Position) -> pl.DataFrame:
    table = usage_events
    chosen = sa.select(*(table.c[name] for name in EVENTS)).where(
        table.c.repository == repository, table.c.id > after.last_id, table.c.id <= up_to.last_id
    )
    tables = [EVENTS.to_frame()]
    for rows in connection.execute(chosen.execution_options(yield_per=_ROWS_AT_ONCE)).partitions():
        stored = pl.DataFrame(list(zip(*rows, strict=True)), {**EVENTS, "used": pl.String}, orient="col")
        tables.append(stored.with_columns(pl.col("used").str.json_decode(EVENTS["used"])))
    return pl.concat(tables, rechunk=True)


def all_usage(recorded: pl.DataFrame, commits: Sequence[Commit], paths: Collection[str]) -> pl.DataFrame:
    """Both kinds of event, with files under today's names; `paths` are those that exist."""
    moved = {
        node("file", name): node("file", change.path)
        for commit in reversed(commits)
        for change in commit.changes
        if (name := change.renamed_from) and name not in paths
    }
    if moved:
        recorded = recorded.with_columns(pl.col("used").list.eval(pl.element().replace(moved)))
    committed = event_table(
        UsageEvent(
            float(commit.at),
            tuple(node("file", change.path) for change in commit.changes),
            _TRAILERS_AND_LINKS.sub("", commit.message[:MAX_TASK_CHARACTERS]).strip(),
        )
        for commit in commits
        if len(commit.changes) <= LARGEST_COMMIT and not commit.by_bot
    )
    # A clock that was far ahead would fade everything before it.
    return pl.concat([committed, recorded]).filter(pl.col("at").is_between(0, time.time() + CLOCK_SKEW_SECONDS))
