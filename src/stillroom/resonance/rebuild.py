"""Brings a working tree's matrix up to date, and publishes it."""

import os
import shutil
from collections.abc import Sequence

import msgspec
import numpy as np
import polars as pl

from stillroom import __version__
from stillroom.memory.embeddings import Embedder, configured_embedder
from stillroom.memory.model import USER
from stillroom.memory.records import active_memories
from stillroom.resonance import log, spool
from stillroom.resonance.activity import EVENTS
from stillroom.resonance.build import Builder
from stillroom.resonance.clustering import find_clusters
from stillroom.resonance.matrix import FORMAT, Matrix
from stillroom.resonance.model import Rebuilt, Settings
from stillroom.resonance.picture import draw_map
from stillroom.resonance.published import current_snapshot
from stillroom.resonance.rows import Floats
from stillroom.resonance.sources import Sources
from stillroom.resonance.strata.errors import publish_advice
from stillroom.source import settings as settings_file
from stillroom.source.history import Commit, read_history
from stillroom.source.secrets import mask
from stillroom.source.text import content_hash
from stillroom.source.workspace import AGREED_FOLDER, Workspace
from stillroom.store.database import open_database
from stillroom.store.home import lock
from stillroom.store.snapshots import Snapshot, fingerprint
from stillroom.store.usage import record_usage

SETTINGS_PATH = f"{AGREED_FOLDER}/recall.toml"


class Progress(msgspec.Struct):
    """How far a snapshot has read."""

    events: log.Position = log.Position()
    head: str | None = None
    memories: str = ""


def rebuild_matrix(workspace: Workspace, *, full: bool = False, purge: bool = False) -> Rebuilt:
    """`full` reuses nothing of the last matrix; `purge` also deletes older ones, which may hold forgotten text."""
    with lock(workspace.snapshots.tree_folder() / "matrix.lock"):
        spooled = spool.waiting(workspace)
        if spooled:
            with open_database(workspace.home).writing() as connection:
                record_usage(connection, workspace.identity.repository, spool.read(spooled))
        rebuilt = _rebuild(workspace, None if full or purge else current_snapshot(workspace))
        # Only now, so that recall never lacks these events.
        for path in spooled:
            path.unlink(missing_ok=True)
        if purge:
            _remove_older(workspace)
    return rebuilt


def has_new_usage(workspace: Workspace) -> bool:
    """Whether there are events, commits or memories that the published matrix has not seen."""
    snapshot = current_snapshot(workspace)
    seen = snapshot.record("progress", Progress) if snapshot else Progress()
    return bool(spool.waiting(workspace)) or _progress(workspace) != seen


def read_settings(workspace: Workspace) -> Settings:
    return settings_file.read_settings(workspace, SETTINGS_PATH, Settings) or Settings()


def _remove_older(workspace: Workspace) -> None:
    trees = [
        tree.snapshots
        for tree in Workspace.known(workspace.home)
        if tree.identity.repository == workspace.identity.repository and tree.root.is_dir()
    ]
    live = {snapshot.id for tree in trees for snapshot in (tree.current("matrix"), tree.draft("matrix")) if snapshot}
    for snapshot in workspace.snapshots.kept("matrix"):
        if snapshot.id not in live:
            shutil.rmtree(snapshot.path, ignore_errors=True)


def _progress(workspace: Workspace) -> Progress:
    database, repository = open_database(workspace.home), workspace.identity.repository
    memories = [(memory.id, memory.text) for memory in active_memories(database, [repository, USER])]
    with database.reading() as connection:
        return Progress(
            log.position(connection, repository), workspace.head(), fingerprint(memories) if memories else ""
        )


def _rebuild(workspace: Workspace, last: Snapshot | None) -> Rebuilt:
    settings, embedder = read_settings(workspace), configured_embedder()
    sources, progress = Sources(workspace), _progress(workspace)
    publish_advice(workspace)
    model = embedder.name if embedder else ""
    version = fingerprint(__version__, settings, model, progress, sources.fingerprint())
    if last and (before := last.record("rebuilt", Rebuilt)).snapshot == version:
        return msgspec.structs.replace(before, changed=False, new_events=0)

    known_commits = last.record("commits", list[Commit]) if last else []
    commits = _masked(read_history(workspace, known=known_commits), known_commits)
    recorded, new_events = _recorded_events(workspace, last, progress.events)
    events = log.all_usage(recorded, commits, sources.paths)
    content = sources.content_terms(last.table("content") if last else None)
    vectors = _Vectors(embedder, last) if embedder else None
    builder = Builder(sources.catalogue(events, content), events, settings, model, vectors.embed if vectors else None)
    matrix = builder.build()
    uses = np.bincount(builder.activity.node, minlength=len(matrix.dead))
    clusters = find_clusters(matrix, uses)
    rebuilt = Rebuilt(
        snapshot=version,
        changed=True,
        nodes={plane: end - start for plane, (start, end) in matrix.registry.planes.items()},
        edges=len(matrix.transitions.values),
        events=events.height,
        new_events=new_events + len({commit.id for commit in commits} - {commit.id for commit in known_commits}),
        row_sum_error=matrix.row_sum_error(),
        clusters=clusters,
        map_markdown=draw_map(matrix, clusters),
        skipped=sources.skipped,
    )
    # Always a new folder: a reader may have the files of an equal snapshot mapped.
    snapshot = workspace.snapshots.start("matrix", f"{FORMAT}-{version}-{os.urandom(4).hex()}")
    matrix.save(snapshot)
    snapshot.write_table("events", recorded)
    snapshot.write_table("content", content)
    for name, value in {
        "commits": commits,
        "progress": progress,
        "rebuilt": rebuilt,
        "embedded": vectors and vectors.hashes,
    }.items():
        snapshot.write_record(name, value)
    workspace.snapshots.publish("matrix", snapshot)
    return rebuilt


def _masked(commits: list[Commit], known: list[Commit]) -> list[Commit]:
    """Reasons quote commit messages."""
    done = {commit.id for commit in known}
    return [
        commit if commit.id in done else msgspec.structs.replace(commit, message=mask(commit.message))
        for commit in commits
    ]


def _recorded_events(workspace: Workspace, last: Snapshot | None, now: log.Position) -> tuple[pl.DataFrame, int]:
    """The database's events, and how many of them had to be read from it."""
    repository, database = workspace.identity.repository, open_database(workspace.home)
    seen = last.record("progress", Progress).events if last else log.Position()
    with database.reading() as connection:
        if last and log.position(connection, repository, seen.last_id) == seen:
            earlier = last.table("events")
        else:
            earlier, seen = EVENTS.to_frame(), log.Position()
        new = log.read_events(connection, repository, seen, now)
    return pl.concat([earlier, new]), new.height


class _Vectors:
    """Embeds only the texts that the last matrix lacks."""

    def __init__(self, embedder: Embedder, last: Snapshot | None) -> None:
        self._embedder = embedder
        self._known: dict[str, Floats] = {}
        self.hashes: list[str] = []
        if last and (matrix := Matrix.load(last)).registry.embedder == embedder.name:
            self._known = dict(zip(last.record("embedded", list[str]), matrix.vectors, strict=True))

    def embed(self, texts: Sequence[str]) -> Floats:
        self.hashes = [content_hash(text) for text in texts]
        new = {digest: text for digest, text in zip(self.hashes, texts, strict=True) if digest not in self._known}
        made = self._embedder.embed(list(new.values()))
        self._known.update(zip(new, made, strict=True))
        return np.array([self._known[digest] for digest in self.hashes], np.float32).reshape(-1, made.shape[1])
