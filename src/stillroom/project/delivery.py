"""What is handed to agents and people: instruction files, their audit, and the report."""

from __future__ import annotations

from collections.abc import Iterable
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING

from stillroom.project.base import ProjectBase

if TYPE_CHECKING:
    from stillroom.delivery.audit import Audited
    from stillroom.delivery.export import Exported


class Delivery(ProjectBase):
    def export(
        self,
        *,
        to: Iterable[str] = (),
        drop: Iterable[str] = (),
        refresh: bool = False,
        check: bool = False,
        force: bool = False,
    ) -> Exported:
        """Write the instruction files; with `check`, only say which would change. `force` discards edits to them."""
        from stillroom.delivery.export import export

        return export(self.workspace, to=list(to), drop=list(drop), refresh=refresh, check=check, force=force)

    def audit(self, files: Iterable[str | PathLike[str]] = ()) -> Audited:
        """What instruction files name that is gone. `files` are absolute or from the root; by default, all of them."""
        from stillroom.delivery.audit import audit

        return audit(self.workspace, [Path(file) for file in files])

    def report(self, output: str | PathLike[str] | None = None) -> Path:
        """Write the last bootstrap as one HTML page, by default into the store, and return its path."""
        from stillroom.delivery.report import write_report

        return write_report(self.workspace, Path(output) if output else None)
