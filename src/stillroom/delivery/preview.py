"""The instruction files, rendered into the store instead of the repository."""

from pathlib import Path
from typing import NamedTuple

from stillroom.delivery.instructions import render_instructions
from stillroom.knowledge.stored import list_recipes
from stillroom.source.workspace import Workspace
from stillroom.store.snapshots import fingerprint


class Preview(NamedTuple):
    version: str
    folder: Path
    files: dict[str, str]
    """Path in the folder to text."""


def publish_preview(workspace: Workspace) -> Preview:
    files = {"AGENTS.md": render_instructions(list_recipes(workspace))}
    snapshot = workspace.snapshots.start("delivery", fingerprint(files))
    for name, text in files.items():
        snapshot.write_file(name, text.encode())
    workspace.snapshots.publish("delivery", snapshot)
    return Preview(snapshot.id, snapshot.path, files)
