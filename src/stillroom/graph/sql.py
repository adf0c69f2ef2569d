"""Read-only SQL over published snapshots, in a DuckDB that can open their tables and no other file."""

import glob
import re
import sys
import threading
from collections.abc import Mapping
from contextlib import ExitStack, closing
from itertools import chain
from pathlib import Path
from typing import Any

import duckdb
import msgspec

from stillroom.errors import UsageError
from stillroom.source.workspace import Workspace
from stillroom.store.snapshots import Kind, Snapshot, Snapshots

MAX_QUERY_LENGTH = 1_000_000
MAX_SECONDS = 60
MAX_MEMORY_BYTES = 2_000_000_000
MAX_RESULT_BYTES = 1_000_000_000
_ROWS_AT_ONCE = 2_048
_NARROW = "narrow it with `where` or `limit`, or check its joins"
_SETTINGS: dict[str, Any] = {
    "autoinstall_known_extensions": False,
    "autoload_known_extensions": False,
    "allow_persistent_secrets": False,
    "python_enable_replacements": False,
    "temp_directory": "",
    "memory_limit": f"{MAX_MEMORY_BYTES}B",
}
_TABLES: dict[Kind, tuple[str, ...]] = {
    "graph": (
        "files",
        "entities",
        "relations",
        "structural",
        "calls",
        "imports",
        "modules",
        "module_files",
        "dependencies",
    ),
    "knowledge": ("recipes", "findings"),
}
_BEFORE_A_BOOTSTRAP = {
    "recipes": """id text, dimension text, title text, state text, conforming bigint, exceptions bigint, rank double,
        "when" text, "do" text, dont text, why text, author text, family text, reason text,
        scope text, "check" text, evidence text""",
    "findings": "source text, dimension text, rule text, state text, file text, line bigint, message text",
}
_VIEWS = {
    "files": "from stored.files join stored.module_files using (repository, path)",
    "edges": """
        select repository, parent as source, id as target, 'contains' as kind
            from stored.entities where parent is not null
        union select repository, source, target, kind from stored.relations
        union select repository, source, target, kind from stored.structural
        union select repository, caller, target, 'calls' from stored.calls where target is not null
        union select repository, target, feeds, 'data_flow' from stored.calls where feeds is not null
        union select repository, source, target, 'depends_on' from stored.dependencies
    """,
    **{
        name: f"from stored.{name}"
        for name in ("entities", "calls", "imports", "modules", "dependencies", "recipes", "findings")
    },
}


class Rows(msgspec.Struct):
    columns: list[str]
    rows: list[tuple[Any, ...]]
    cut: bool = False
    """Whether there were more rows than the limit."""

    def records(self) -> list[dict[str, Any]]:
        return [dict(zip(self.columns, row, strict=True)) for row in self.rows]


def across_repositories(query: str, home: Path, limit: int | None = None) -> Rows:
    """Each repository counts once, by its main working tree."""
    chosen: dict[str, Snapshots] = {}
    for tree in sorted(Workspace.known(home), key=lambda tree: tree.identity.key):
        if tree.snapshots.current("graph"):
            chosen.setdefault(tree.identity.repository, tree.snapshots)
    return run_sql(query, chosen, True, limit)


def run_sql(query: str, repositories: Mapping[str, Snapshots], labelled: bool, limit: int | None = None) -> Rows:
    """Run one `select`. If `labelled`, each view starts with a `repository` column."""
    if len(query) > MAX_QUERY_LENGTH:
        raise UsageError(f"the query is over {MAX_QUERY_LENGTH:,} characters; shorten it")
    with closing(duckdb.connect(config=_SETTINGS)) as database, ExitStack() as holds:
        try:
            statements = database.extract_statements(query.encode(errors="replace").decode().lstrip("\ufeff"))
            if [statement.type for statement in statements] != [duckdb.StatementType.SELECT]:
                raise UsageError(f"give one `select` statement; the views are read-only: {', '.join(_VIEWS)}")
            _open_views(database, repositories, labelled, holds)
            alarm = threading.Timer(MAX_SECONDS, database.interrupt)
            holds.callback(alarm.cancel)
            alarm.start()
            result = database.execute(statements[0])
            columns = _distinct([column[0] for column in result.description])
            rows = _fetch(result, limit)
        except duckdb.Error as error:
            raise UsageError(_explained(error)) from error
        except RuntimeError as error:  # DuckDB's way of passing on Ctrl-C.
            database.interrupt()
            raise error.__cause__ or error from None
    return Rows(columns, rows[:limit], limit is not None and len(rows) > limit)


def _fetch(result: duckdb.DuckDBPyConnection, limit: int | None) -> list[tuple[Any, ...]]:
    """Every row, or more than `limit`. DuckDB's own memory limit does not count the rows that it has handed over."""
    rows: list[tuple[Any, ...]] = []
    size = 0
    while (limit is None or len(rows) <= limit) and (batch := result.fetchmany(min(len(rows) + 1, _ROWS_AT_ONCE))):
        rows += batch
        size += sum(map(sys.getsizeof, chain(batch, *batch)))
        if size > MAX_RESULT_BYTES:
            raise UsageError(f"the result is over {MAX_RESULT_BYTES // 10**6:,} MB; {_NARROW}")
    return rows


def _open_views(
    database: duckdb.DuckDBPyConnection, repositories: Mapping[str, Snapshots], labelled: bool, holds: ExitStack
) -> None:
    statements, paths = ["create schema stored"], []
    for kind, tables in _TABLES.items():
        current = {name: found for name, snapshots in repositories.items() if (found := snapshots.current(kind))}
        for snapshot in current.values():  # A long query can outlast the snapshots that are kept.
            holds.enter_context(snapshot.held())
        for table in tables:
            holders = {name: snapshot for name, snapshot in current.items() if snapshot.has_table(table)}
            paths += [snapshot.table_path(table).as_posix() for snapshot in holders.values()]
            statements.append(_stored(table, holders))
    columns = "repository, * exclude (repository)" if labelled else "* exclude (repository)"
    statements += [f"create view {name} as select {columns} from ({body})" for name, body in _VIEWS.items()]
    allowed = ", ".join(_literal(spelling) for path in paths for spelling in {path, glob.escape(path)})
    statements += [f"set allowed_paths = [{allowed}]", "set enable_external_access = false"]
    database.execute(";".join([*statements, "set enable_progress_bar = false", "set lock_configuration = true"]))


def _stored(table: str, holders: Mapping[str, Snapshot]) -> str:
    if not holders and table in _BEFORE_A_BOOTSTRAP:
        return f"create table stored.{table} (repository text, {_BEFORE_A_BOOTSTRAP[table]})"
    if not holders:
        raise UsageError("no repository has been scanned; run `stillroom scan` in one")
    parts = (
        f"select {_literal(name)} as repository, * from read_parquet("
        f"{_literal(glob.escape(snapshot.table_path(table).as_posix()))}, hive_partitioning = false)"
        for name, snapshot in holders.items()
    )
    return f"create view stored.{table} as {' union all by name '.join(parts)}"


def _literal(text: str) -> str:
    return "'" + text.replace("'", "''") + "'"


def _distinct(columns: list[str]) -> list[str]:
    """A join can give two columns one name, and a JSON object would keep only one of them."""
    names: list[str] = []
    for name in columns:
        while name in names:
            name += "_"
        names.append(name)
    return names


def _explained(error: duckdb.Error) -> str:
    # While rows are streamed, DuckDB wraps the error in another.
    if isinstance(error, duckdb.InterruptException) or "INTERRUPT Error" in str(error):
        return f"the query took over {MAX_SECONDS} s; {_NARROW}"
    if "Out of Memory Error" in str(error):
        return f"the query needs over {MAX_MEMORY_BYTES // 10**6:,} MB of memory; {_NARROW}"
    cause = " ".join(re.split(r"\n+LINE \d+:", str(error))[0].split())
    if isinstance(error, duckdb.PermissionException) or "Table with name" in cause:
        return f"{cause.partition(' Did you mean')[0]} Only these views can be read: {', '.join(_VIEWS)}"
    return cause
