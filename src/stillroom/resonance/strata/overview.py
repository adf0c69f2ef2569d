"""Everything that `stillroom strata` shows."""

import msgspec

from stillroom.errors import StillroomError
from stillroom.knowledge.stored import list_recipes
from stillroom.memory.model import FAILED, FIXED, PHASES, USER, Memory
from stillroom.memory.records import active_memories
from stillroom.resonance.log import all_usage
from stillroom.resonance.model import Cluster
from stillroom.resonance.published import current_snapshot
from stillroom.resonance.rebuild import rebuild_matrix
from stillroom.resonance.strata.drift import UNCLUSTERED, Share, monthly_drift
from stillroom.resonance.strata.soul import soul_weights
from stillroom.source.history import Commit
from stillroom.source.workspace import Workspace
from stillroom.store.database import open_database
from stillroom.store.usage import node


class Entry(msgspec.Struct, frozen=True):
    """An error, or a note with a phase."""

    id: str
    phase: str
    text: str
    cluster: str
    solved_by: str | None = None


class Weight(msgspec.Struct, frozen=True):
    id: str
    weight: float
    text: str


class Strata(msgspec.Struct, frozen=True):
    clusters: list[Cluster]
    drift: list[Share]
    errors: list[Entry]
    notes: list[Entry]
    soul: list[Weight]


def read_strata(workspace: Workspace, months: int) -> Strata:
    rebuilt, database = rebuild_matrix(workspace), open_database(workspace.home)
    snapshot, repository = current_snapshot(workspace), workspace.identity.repository
    if snapshot is None:
        raise StillroomError("the matrix was removed while it was being read; run the command again")
    cluster_of = {member: cluster.name for cluster in rebuilt.clusters for member in cluster.members}
    commits = snapshot.record("commits", list[Commit])
    old_names = {change.renamed_from for commit in commits for change in commit.changes}
    events = all_usage(
        snapshot.table("events"), commits, {name for name in old_names if name and workspace.contains(name)}
    )
    memories = sorted(active_memories(database, [repository, USER]), key=lambda memory: -memory.said_at)
    solutions = {memory.follows: memory.id for memory in memories if memory.phase == "solved"}
    texts = {node("soul", memory.id): memory.text for memory in memories}
    texts |= {node("soul", recipe.id): recipe.title for recipe in list_recipes(workspace)}

    def entry(memory: Memory) -> Entry:
        cluster = cluster_of.get(node("memory", memory.id), UNCLUSTERED)
        return Entry(memory.id, memory.phase, memory.text, cluster, solutions.get(memory.id))

    return Strata(
        rebuilt.clusters,
        monthly_drift(events, cluster_of, months),
        [entry(memory) for memory in memories if memory.phase in (FAILED, FIXED)],
        [entry(memory) for memory in memories if memory.phase in PHASES],
        [
            Weight(key.partition(":")[2], round(weight, 2), texts.get(key, ""))
            for key, weight in soul_weights(database, repository).items()
        ],
    )
