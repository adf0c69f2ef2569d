"""Scanning without Dagster."""

from __future__ import annotations

from typing import TYPE_CHECKING

from stillroom.project.base import ProjectBase

if TYPE_CHECKING:
    from stillroom.graph.scan import ScanReport


class Scanning(ProjectBase):
    def scan(self, *, max_files: int | None = None, full: bool = False) -> ScanReport:
        """Bring the code graph up to date: the phases from `files` to `dependency_graph`."""
        from stillroom.graph.scan import scan

        return scan(self.workspace, max_files, full)
