"""Reads an agent's transcripts, and gives each conversation to the repository in which it was held."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path, PureWindowsPath
from typing import NamedTuple

from stillroom.errors import StillroomError, UsageError
from stillroom.memory.model import USER
from stillroom.memory.transcripts.model import Conversation
from stillroom.memory.transcripts.storing import real_path, store_conversation
from stillroom.memory.transcripts.watched import FORMATS, read_files, remember_file, remember_source, unread_files
from stillroom.source.workspace import Workspace
from stillroom.store.database import open_database
from stillroom.store.registry import Registry


@dataclass
class Imported:
    files: int = 0
    """How many were new or had changed."""
    added: dict[str, Counter[str]] = field(default_factory=dict)
    """For each namespace, its new `messages`, `uses`, `errors` and `memories`."""
    problems: list[str] = field(default_factory=list)


def read_transcripts(
    home: Path,
    agent: str,
    path: Path | None = None,
    here: Workspace | None = None,
    progress: Callable[[int, int], object] | None = None,
) -> tuple[Imported, list[Workspace]]:
    """Store what is new under `path`, or in the agent's own folder; also returns the working trees that it was about.

    If a named `path` is all about one folder that is not on this machine, it is taken to be about `here`.
    """
    if agent not in FORMATS:
        raise UsageError(f"there is no reader for {agent}; choose one of {', '.join(FORMATS)}")
    kind, database = FORMATS[agent], open_database(home)
    source = (path or kind.home()).resolve()
    if not (every := kind.files(source)):
        raise UsageError(f"there are no {agent} transcripts at {source}; name their folder or file")
    files = unread_files(read_files(database, retry=True), kind, source)
    run = _Import(home, Imported(len(files)))
    incomplete: set[Path] = set()
    strays: list[tuple[Path, Conversation]] = []
    for done, (file, _) in enumerate(files, 1):
        try:
            conversations = 0
            for conversation in kind.read(file, run.imported.problems.append):
                conversations += 1
                if not run.store(conversation):
                    strays.append((file, conversation))
            if source == file and not conversations:
                raise UsageError(f"{file} holds no {agent} conversation; check which agent wrote it")
        except (UsageError, OSError) as error:
            if source == file:
                raise
            incomplete.add(file)
            run.imported.problems.append(str(error))
        if progress:
            progress(done, len(files))
    lost = Counter(conversation.folder for _, conversation in strays)
    all_was_read = len(files) == len(every)
    if path and here and all_was_read and len(lost) == 1 and not run.imported.added:
        run.adopt(next(iter(lost)), here)
    incomplete.update(file for file, conversation in strays if not run.store(conversation))
    for folder, count in lost.items():
        if run.places[folder] is None:
            run.imported.problems.append(
                f"left out {count} conversations held in {folder}, which is gone; "
                "name their transcripts from inside the repository that they are about"
            )
    with database.writing() as connection:
        remember_source(connection, agent, source)
        for file, stamp in files:
            remember_file(connection, agent, file, stamp, file not in incomplete)
    return run.imported, list(dict.fromkeys(place.workspace for place in run.places.values() if place))


class _Place(NamedTuple):
    workspace: Workspace
    root_then: Path


@dataclass
class _Import:
    home: Path
    imported: Imported
    places: dict[str, _Place | None] = field(default_factory=dict)
    """By the folder that a conversation was held in."""

    def store(self, conversation: Conversation) -> bool:
        """False if the conversation's repository cannot be found. One held in no project is the user's own."""
        namespace, root, folder = USER, None, conversation.folder
        if folder and real_path(folder) != Path.home().resolve():
            if folder not in self.places:
                self.places[folder] = self._place(folder)
            if not (place := self.places[folder]):
                return False
            namespace, root = place.workspace.identity.repository, place.root_then
        with open_database(self.home).writing() as connection:
            counts = store_conversation(connection, namespace, root, conversation)
        self.imported.added.setdefault(namespace, Counter()).update(counts)
        return True

    def adopt(self, folder: str, workspace: Workspace) -> None:
        self.places[folder] = _Place(workspace, real_path(folder))

    def _place(self, folder: str) -> _Place | None:
        path = real_path(folder)
        try:
            # A folder that was removed from a repository still belongs to it.
            nearest = next(each for each in (path, *path.parents) if each.is_dir())
            in_git = nearest != Path.home() and any((each / ".git").exists() for each in (nearest, *nearest.parents))
            if Path(folder).is_absolute() and (nearest == path or in_git):
                workspace = Workspace.open(nearest, self.home)
                return _Place(workspace, workspace.root)
        except (OSError, StillroomError):
            return None
        # The repository has moved, or the transcript comes from another machine.
        name = PureWindowsPath(folder).name
        namesakes = [root for root in Registry(self.home).roots().values() if root.name == name and root.is_dir()]
        return _Place(Workspace.open(namesakes[0], self.home), path) if len(namesakes) == 1 else None
