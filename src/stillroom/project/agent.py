"""What a connected agent asks about the files as they are now."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any

from stillroom.project.rules import Rules

if TYPE_CHECKING:
    from stillroom.graph.sources import Sources
    from stillroom.guard.model import Verdict
    from stillroom.tools.present import Present
    from stillroom.tools.task import Task
    from stillroom.tools.view import GraphView


class ConnectedAgent(Rules):
    _view: GraphView | None = None
    _task: Task | None = None
    _viewed: Sources | None = None
    _present: Present | None = None

    def watch(self) -> None:
        """For a long-lived process: where the system can say which files changed, only those are looked at."""
        from stillroom.tools.present import Present

        self._present = Present(self.workspace)

    @property
    def is_graph_ready(self) -> bool:
        """Whether the graph is loaded, and `watch` has seen no change since."""
        view, present = self._view, self._present
        return bool(view and present and "lookup" in vars(view) and present.is_still(self._viewed))

    def read_tool(self, name: str, arguments: Mapping[str, Any]) -> str:
        """The answer of one of `stillroom.tools.READ_TOOLS`, about the files as they are now."""
        from stillroom.tools import READ_TOOLS

        return READ_TOOLS[name].call(self._current_view(), arguments)

    def guard_written_since(self, moment: float) -> Verdict:
        """Check the files that were saved at or after a Unix time, committed or not."""
        from stillroom.knowledge.guarding import guard_written_since

        return guard_written_since(self._present_sources(), moment)

    def begin_task(self, task: str, open_files: Iterable[str] = ()) -> None:
        """Files that are used from now on count towards this task, in later recalls."""
        from stillroom.store.hook_health import hooks_are_off
        from stillroom.tools.task import Task

        self._task = Task(self.workspace, task) if task.strip() and not hooks_are_off() else None
        self.record_use(open_files)

    def record_use(self, files: Iterable[str]) -> None:
        if self._task:
            self._task.used(files)

    def _present_sources(self) -> Sources:
        return self._present.sources() if self._present else super()._present_sources()

    def _current_view(self) -> GraphView:
        from stillroom.graph.scan import current_graph
        from stillroom.tools.view import GraphView

        view, sources = self._view, self._present.sources() if self._present and self._present.is_watched else None
        if not (view and sources and sources is self._viewed and view.snapshot.path.is_dir()):
            snapshot = current_graph(self.workspace)
            view = view if view and view.snapshot.id == snapshot.id else GraphView(self.workspace, snapshot)
        self._view, self._viewed = view, sources
        return view
