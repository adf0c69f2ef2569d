"""Keeps the recipes that models submitted, and which dimensions they finished."""

import time
from collections.abc import Iterable, Mapping
from typing import TypeVar

import msgspec
import sqlalchemy as sa

from stillroom.analysts.submission import Verdict
from stillroom.knowledge.recipe import Observation, Recipe
from stillroom.source.secrets import mask
from stillroom.source.workspace import Workspace
from stillroom.store.database import open_database
from stillroom.store.tables.candidates import candidates, dimension_progress


class Completion(msgspec.Struct, frozen=True):
    dimension: str
    findings: list[Observation]
    files: dict[str, str]
    """What it relied on: path to content hash."""

    def changed_files(self, hashes: Mapping[str, str]) -> list[str]:
        """The dimension is due again if there are any."""
        return sorted(path for path, known in self.files.items() if hashes.get(path) != known)


Done = TypeVar("Done", bound=Completion)


class Candidates:
    """One author's work on one repository, which its worktrees share."""

    def __init__(self, workspace: Workspace, author: str) -> None:
        self._database = open_database(workspace.home)
        self._owner = {"repository": workspace.identity.repository, "author": author}

    def keep(self, verdicts: Iterable[Verdict]) -> None:
        """A rejected revision leaves the accepted recipe as it was."""
        with self._database.writing() as connection:
            for verdict in verdicts:
                recipe, reason = verdict.recipe, mask(verdict.reason).replace("\0", " ")
                same = self._rows(candidates, id=recipe.id)
                if reason and connection.scalar(sa.select(candidates.c.reason).where(same)) == "":
                    continue
                # Verification masks only what it accepts, so of the others just the title is kept.
                kept = Recipe(id=recipe.id, title=recipe.title, dimension=recipe.dimension) if reason else recipe
                row = {"id": recipe.id, "dimension": recipe.dimension, "recipe": _json(kept), "reason": reason}
                connection.execute(candidates.delete().where(same))
                connection.execute(candidates.insert().values(**self._owner, **row, at=time.time()))

    def verdicts(self) -> list[Verdict]:
        """Oldest first."""
        query = sa.select(candidates.c.recipe, candidates.c.reason).where(self._rows(candidates))
        with self._database.reading() as connection:
            rows = connection.execute(query.order_by(candidates.c.at, candidates.c.id))
            return [Verdict(msgspec.json.decode(recipe, type=Recipe), reason) for recipe, reason in rows]

    def withdraw(self, ids: Iterable[str]) -> None:
        with self._database.writing() as connection:
            chosen = candidates.update().where(self._rows(candidates), candidates.c.id.in_(list(ids)))
            connection.execute(chosen.values(reason="its author withdrew it"))

    def complete(self, completion: Completion) -> None:
        table, dimension = dimension_progress, completion.dimension
        with self._database.writing() as connection:
            connection.execute(table.delete().where(self._rows(table, dimension=dimension)))
            row = {"dimension": dimension, "completion": _json(completion), "at": time.time()}
            connection.execute(table.insert().values(**self._owner, **row))

    def completions(self, shape: type[Done]) -> dict[str, Done]:
        """By dimension."""
        with self._database.reading() as connection:
            rows = connection.scalars(sa.select(dimension_progress.c.completion).where(self._rows(dimension_progress)))
            return {done.dimension: done for done in (msgspec.json.decode(row, type=shape) for row in rows)}

    def _rows(self, table: sa.Table, **values: str) -> sa.ColumnElement[bool]:
        return sa.and_(*(table.c[name] == value for name, value in (self._owner | values).items()))


def _json(value: object) -> str:
    return msgspec.json.encode(value).decode()
