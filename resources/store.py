"""The store: where a run finds its repository and the bootstrap that it belongs to."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import dagster as dg
from pydantic import Field, PrivateAttr

from stillroom.errors import StillroomError
from stillroom.resources.bootstrap import Bootstrap, Options
from stillroom.resources.repositories import open_repository, share
from stillroom.store.home import home_folder
from stillroom.store.roster import Roster
from stillroom.store.superseding import new_token

TOKEN_TAG = "stillroom/bootstrap"
"""Ties the runs of one bootstrap together. A run without it joins the repository's current bootstrap."""
FETCHED_TAG = "stillroom/fetched"
"""Says that the repository's clone is to be taken as it is."""


class Store(dg.ConfigurableResource["Store"]):
    """Snapshots and the database, under STILLROOM_HOME."""

    home: str = Field("", description="Takes the place of STILLROOM_HOME.")
    _open: dict[str, Bootstrap] = PrivateAttr(default_factory=dict)

    @property
    def folder(self) -> Path:
        return Path(self.home) if self.home else home_folder()

    def begin(self, run: dg.DagsterRun, key: str, options: Options) -> None:
        """Start a bootstrap, which supersedes any other of this working tree."""
        token = run.tags.get(TOKEN_TAG) or new_token()
        Roster(self.folder).begin(key, token)
        with self._failure_noted(key, token):
            workspace = open_repository(self.folder, key, update=FETCHED_TAG not in run.tags)
            self._open[key] = Bootstrap.begin(workspace, options, token)

    @contextmanager
    def working_on(self, run: dg.DagsterRun, key: str) -> Iterator[Bootstrap]:
        if key not in self._open:
            self._open = {key: Bootstrap.resume(open_repository(self.folder, key), run.tags.get(TOKEN_TAG))}
        bootstrap = self._open[key]
        bootstrap.workspace.claim.check()
        with self._failure_noted(key, bootstrap.ticket.token):
            yield bootstrap
            share(bootstrap.workspace, bootstrap.ticket.token)

    @contextmanager
    def _failure_noted(self, key: str, token: str) -> Iterator[None]:
        try:
            yield
        except Exception as error:
            Roster(self.folder).update(key, token, state="failed", problem=one_line(error))
            raise
        except BaseException:
            Roster(self.folder).interrupt(token)
            raise


def one_line(error: BaseException) -> str:
    said = str(error).strip().partition("\n")[0]
    return said if isinstance(error, StillroomError) else f"{type(error).__name__}: {said}"
