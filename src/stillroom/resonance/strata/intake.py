"""Carries a change in memory through to the matrices that recall reads."""

import shutil
from collections.abc import Callable, Collection, Sequence
from pathlib import Path

from stillroom.errors import StillroomError
from stillroom.memory.forgetting import Forgotten, forget
from stillroom.memory.links import link_memories
from stillroom.memory.namespaces import namespaces_of
from stillroom.memory.pipeline import Pipeline
from stillroom.memory.transcripts.importing import Imported, read_transcripts
from stillroom.resonance import spool
from stillroom.source.workspace import Workspace
from stillroom.store.database import open_database
from stillroom.store.usage import record_usage


def import_transcripts(
    home: Path,
    agent: str,
    path: Path | None = None,
    here: Workspace | None = None,
    progress: Callable[[int, int], object] | None = None,
) -> Imported:
    """Store what is new, extract its memories, and rebuild the matrices that it bears on."""
    imported, workspaces = read_transcripts(home, agent, path, here, progress)
    for namespace, counts in imported.added.items():
        actions = Pipeline(open_database(home)).drain(namespace)
        counts["memories"] = actions["add"] + actions["replace"]
    # A plain folder may be as large as a disk, so its first matrix waits until someone asks for recall there.
    republish(home, imported.added, [workspace for workspace in workspaces if workspace.in_git])
    return imported


def forget_everywhere(home: Path, namespaces: Sequence[str], ids: Sequence[str], with_messages: bool) -> Forgotten:
    """The spool goes into the database first, so that the words are cut from its events too."""
    spooled: list[Path] = []
    for workspace in _known_trees(home):
        if workspace.identity.repository in namespaces and (
            waiting := sorted({*spool.waiting(workspace)} - {*spooled})
        ):
            with open_database(home).writing() as connection:
                record_usage(connection, workspace.identity.repository, spool.read(waiting))
            spooled += waiting
    forgotten = forget(home, namespaces, ids, with_messages)
    for path in spooled:
        path.unlink(missing_ok=True)
    republish(home, forgotten.namespaces, purge=True)
    return forgotten


def _known_trees(home: Path) -> list[Workspace]:
    return [tree for tree in Workspace.known(home) if tree.root.is_dir()]


def republish(home: Path, changed: Collection[str], workspaces: Sequence[Workspace] = (), purge: bool = False) -> None:
    """Rebuild these working trees' matrices, and any other that exists and draws on a changed namespace."""
    known = _known_trees(home)
    drawing = [each for each in known if set(changed) & set(namespaces_of(each)) and each.snapshots.draft("matrix")]
    failures = []
    for workspace in dict.fromkeys([*workspaces, *drawing]):
        # Loaded late: a gateway that serves no repository never needs polars or scipy.
        from stillroom.resonance.rebuild import rebuild_matrix

        try:
            link_memories(workspace)
            rebuild_matrix(workspace, purge=purge)
        except (StillroomError, OSError) as error:
            failures.append(f"{workspace.identity.key} ({error})")
            # A later rebuild would copy forgotten words out of the old matrix.
            for snapshot in workspace.snapshots.kept("matrix") if purge else ():
                shutil.rmtree(snapshot.path, ignore_errors=True)
    if failures:
        raise StillroomError(f"the change is stored, but recall could not be rebuilt for {', '.join(failures)}")
