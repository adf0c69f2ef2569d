"""The named groups of nodes in the published matrix."""

from stillroom.resonance.model import Cluster, Rebuilt
from stillroom.resonance.published import current_snapshot
from stillroom.source.workspace import Workspace

__all__ = ["Cluster", "read_clusters"]


def read_clusters(workspace: Workspace) -> list[Cluster]:
    """The most used first; none before the first rebuild."""
    snapshot = current_snapshot(workspace)
    return snapshot.record("rebuilt", Rebuilt).clusters if snapshot else []
