"""A connected agent at work as an analyst. Answers are text for a model."""

from __future__ import annotations

import time
from collections.abc import Collection, Sequence
from typing import TYPE_CHECKING

from stillroom.errors import StillroomError, UsageError
from stillroom.project.agent import ConnectedAgent
from stillroom.project.pipeline import Pipeline

if TYPE_CHECKING:
    from stillroom.analysts.mission import Mission

PATIENCE_SECONDS = 40
"""Some clients give up on a call after a minute."""


class Missions(ConnectedAgent, Pipeline):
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
