"""A repository seen from above: its modules with their roles and layers, and where its weight lies."""

from contextlib import suppress

from msgspec import DecodeError

from stillroom.graph.panorama.model import Gap, Panorama
from stillroom.graph.panorama.render import mermaid, profile
from stillroom.source.workspace import Workspace
from stillroom.store.snapshots import Snapshot, fingerprint

__all__ = ["Gap", "Panorama", "build_panorama", "mermaid", "profile"]


def build_panorama(workspace: Workspace, snapshot: Snapshot) -> Panorama:
    """It is kept with the graph, so a second look needs neither polars, scipy nor the history."""
    record = f"panorama-{fingerprint(workspace.head(), ascii(workspace.root.name))}"
    with suppress(FileNotFoundError, DecodeError):
        return snapshot.record(record, Panorama)
    from stillroom.graph.panorama.build import describe

    panorama = describe(workspace, snapshot)
    with suppress(OSError):  # It only saves time, so a reader needs no room to write.
        snapshot.write_record(record, panorama)
    return panorama
