"""What `export --refresh` would write for every target, and the report, rendered into the store."""

from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from stillroom.delivery import choice, report
from stillroom.delivery.blocks import Marked
from stillroom.delivery.export import render
from stillroom.delivery.material import Material
from stillroom.delivery.outline import Outline, take_outline
from stillroom.delivery.report.contents import Contents
from stillroom.delivery.targets import TARGETS
from stillroom.errors import UsageError
from stillroom.graph.panorama import Panorama
from stillroom.knowledge.agreed import read_agreed
from stillroom.knowledge.exports import last_export
from stillroom.knowledge.stored import stored_recipes
from stillroom.source.workspace import Workspace
from stillroom.store.snapshots import fingerprint


class Preview(NamedTuple):
    version: str
    folder: Path
    files: dict[str, str]
    """Path in the folder to text."""


def publish_preview(workspace: Workspace) -> Preview:
    """A mistake in the repository's own files costs only a part of the preview: `export` is what reports it."""
    snapshots, outline = workspace.snapshots, Outline()
    agreed = read_agreed(workspace, lambda _: None)
    recipes = choice.exported(*choice.choose(last_export(workspace), agreed, stored_recipes(workspace)))
    work, graph = snapshots.draft("bootstrap"), snapshots.current("graph")
    if work and graph and work.has_record("panorama"):
        outline = take_outline(work.record("panorama", Panorama), graph, with_definitions=True)
    material, files = Material(workspace, recipes, outline), {"AGENTS.md": "There are no rules to export yet.\n"}
    for target in TARGETS:
        with suppress(UsageError):
            files |= {name: Marked("", name).holding(page) for name, page in render(material, [target]).items()}
    if work and work.has_record("panorama") and work.has_record("dimensions"):
        files[report.NAME] = report.render_report(Contents(workspace, work, thorough=False))
    snapshot = snapshots.start("delivery", fingerprint(files))
    for name, text in files.items():
        if not (snapshot.path / name).exists():
            snapshot.write_file(name, text.encode())
    snapshots.publish("delivery", snapshot)
    return Preview(snapshot.id, snapshot.path, files)
