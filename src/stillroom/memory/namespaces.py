"""Namespaces, and the counters that each keeps."""

from typing import Any

import sqlalchemy as sa

from stillroom.memory.model import USER
from stillroom.source.workspace import Workspace
from stillroom.store.tables.memory import namespaces

_READ = namespaces.select().where(namespaces.c.name == sa.bindparam("namespace"))
_WRITE = namespaces.update().where(namespaces.c.name == sa.bindparam("namespace"))


def namespaces_of(workspace: Workspace) -> list[str]:
    """What a repository draws on: its own memory, then the user's."""
    return [workspace.identity.repository, USER]


def read_counters(connection: sa.Connection, namespace: str) -> sa.Row[Any] | None:
    return connection.execute(_READ, {"namespace": namespace}).first()


def counters(connection: sa.Connection, namespace: str) -> sa.Row[Any]:
    """For a writer: a namespace comes into being when it is first written to."""
    inserted = namespaces.insert().returning(namespaces)
    return read_counters(connection, namespace) or connection.execute(inserted, {"name": namespace}).one()


def set_counters(connection: sa.Connection, namespace: str, **values: int | None) -> None:
    connection.execute(_WRITE, {"namespace": namespace, **values})
