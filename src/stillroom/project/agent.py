"""What a connected agent asks for. Answers are text for a model."""

from __future__ import annotations

import time
from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any

from stillroom.errors import StillroomError, UsageError
from stillroom.project.pipeline import Pipeline

if TYPE_CHECKING:
    from stillroom.analysts.mission import Mission
    from stillroom.graph.sources import Sources
    from stillroom.guard.model import Verdict
    from stillroom.tools.present import Present
    from stillroom.tools.task import Task
    from stillroom.tools.view import GraphView

PATIENCE_SECONDS = 40
"""Some clients give up on a call after a minute."""


class ConnectedAgent(Pipeline):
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

    def mission_briefing(self) -> str:
        """Run the phases that need no model, and say what is left for the agent to do."""
        from stillroom.analysts.briefing import briefing
        from stillroom.pipelines.connected import publish_mission

        self._await_other_bootstrap()
        self.bootstrap(analyst="miner")
        mission = self._mission()
        publish_mission(mission)
        return "\n".join(briefing(mission))

    def dimension_guide(self, dimension: str) -> str:
        """What to look for in one dimension, with its evidence pack."""
        from stillroom.analysts.briefing import dimension_briefing

        mission = self._mission()
        return "\n".join(dimension_briefing(mission, mission.dimension(dimension)))

    def submit_recipes(self, dimension: str, recipes: Sequence[object]) -> str:
        """Verify and keep `Submission`s, given as plain data, and give the verdict on each."""
        from stillroom.analysts.submission import verdict_lines

        mission = self._mission()
        verdicts = mission.submit(mission.dimension(dimension), recipes)
        mend = "send again any that you can mend, then " if any(verdict.reason for verdict in verdicts) else ""
        return "\n".join([*verdict_lines(verdicts), f"Next: {mend}call `dimension_complete`."])

    def complete_dimension(self, dimension: str, summary: str, withdraw: Collection[str] = ()) -> str:
        """Put a dimension's recipes up for review, and materialise its partitions."""
        from stillroom.analysts.briefing import next_step
        from stillroom.pipelines.connected import publish_mission
        from stillroom.resources.bootstrap import last_ticket

        self._await_other_bootstrap()
        mission = self._mission()
        chosen = mission.dimension(dimension)
        mission.complete(chosen, summary, withdraw)
        ticket, finished = last_ticket(self.workspace), self.workspace.snapshots.current("bootstrap")
        if not ticket or not finished or ticket.graph != mission.view.snapshot.id or self._last_state() != "completed":
            self.bootstrap(analyst="miner")
        publish_mission(mission, [chosen.id])
        accepted = sum(not verdict.reason for verdict in mission.verdicts(chosen.id))
        return f"{chosen.id} is complete; recipes up for review: {accepted}.\n{next_step(mission)}"

    def _present_sources(self) -> Sources:
        from stillroom.knowledge.guarding import present_sources

        return self._present.sources() if self._present else present_sources(self.workspace)

    def _current_view(self) -> GraphView:
        from stillroom.graph.scan import current_graph
        from stillroom.tools.view import GraphView

        view, sources = self._view, self._present.sources() if self._present and self._present.is_watched else None
        if not (view and sources and sources is self._viewed and view.snapshot.path.is_dir()):
            snapshot = current_graph(self.workspace)
            view = view if view and view.snapshot.id == snapshot.id else GraphView(self.workspace, snapshot)
        self._view, self._viewed = view, sources
        return view

    def _mission(self) -> Mission:
        from stillroom.analysts.mission import Mission

        if not self.workspace.snapshots.current("knowledge"):
            raise UsageError("this repository has not been studied yet; call `bootstrap` first")
        return Mission(self._current_view())

    def _last_state(self) -> str:
        from stillroom.store.roster import Roster

        entry = Roster(self.workspace.home).entries().get(self.workspace.identity.key)
        return entry.state if entry else "new"

    def _await_other_bootstrap(self) -> None:
        """Ours would supersede it, and it may be one that is being paid for."""
        deadline = time.monotonic() + PATIENCE_SECONDS
        while self._last_state() == "running":
            if time.monotonic() > deadline:
                raise StillroomError("another bootstrap of this repository is running; call this again in a minute")
            time.sleep(0.5)
