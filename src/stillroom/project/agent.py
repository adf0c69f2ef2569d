"""What a connected agent asks for."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from stillroom.project.base import ProjectBase

if TYPE_CHECKING:
    from stillroom.tools.view import GraphView


class ConnectedAgent(ProjectBase):
    _view: GraphView | None = None

    def read_tool(self, name: str, arguments: Mapping[str, Any]) -> str:
        """The answer of one of `stillroom.tools.READ_TOOLS`, about the files as they are now."""
        from stillroom.tools import READ_TOOLS

        return READ_TOOLS[name].call(self._current_view(), arguments)

    def _current_view(self) -> GraphView:
        from stillroom.graph.scan import current_graph
        from stillroom.tools.view import GraphView

        snapshot = current_graph(self.workspace)
        if self._view is None or self._view.snapshot.id != snapshot.id:
            self._view = GraphView(self.workspace, snapshot)
        return self._view
