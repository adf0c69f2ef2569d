"""A working tree's files as they are now, kept up to date from one question to the next."""

from msgspec.structs import replace

from stillroom.graph.scan import survey_tree
from stillroom.graph.sources import Sources
from stillroom.source.manifests import is_manifest
from stillroom.source.survey import SourceFile, read_source
from stillroom.source.workspace import AGREED_FOLDER, Workspace
from stillroom.syntax.languages import language_name
from stillroom.tools.watch import Watch

MAX_EDITS = 50
"""Past this, as after a checkout, the whole tree is surveyed."""
_GIT_LISTS = (".git/index", ".git/config", ".git/info/exclude")


class Present:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._watch = Watch(workspace.root)
        self._sources: Sources | None = None

    @property
    def is_watched(self) -> bool:
        return self._watch.is_on

    def is_still(self, sources: Sources | None) -> bool:
        return sources is self._sources and self._watch.is_quiet()

    def sources(self) -> Sources:
        """The same object for as long as nothing that bears on it changes."""
        # Dropped meanwhile, so that changes which a failure kept from being taken in are not forgotten.
        before, self._sources, changes = self._sources, None, self._watch.changes()
        edited = before and changes is not None and self._with_edits(before, set(filter(_matters, changes)))
        self._sources = edited or Sources(self._workspace, survey_tree(self._workspace))
        return self._sources

    def _with_edits(self, before: Sources, paths: set[str]) -> Sources | None:
        """None unless each is a plain edit of a source file that was there already."""
        if not paths:
            return before
        workspace = self._workspace
        if len(paths) > MAX_EDITS or any(
            path not in before.files or is_manifest(path) or not workspace.contains(path) for path in paths
        ):
            return None
        try:
            edited = {path: self._surveyed(path) for path in paths}
        except OSError:
            return None
        if any(file.problem for file in edited.values()):
            return None
        now = Sources(workspace, replace(before.survey, files=list((before.files | edited).values())))
        if "summaries" in vars(before):
            parsed = Sources(workspace, replace(before.survey, files=list(edited.values())))
            now.summaries, now.cache = before.summaries | parsed.summaries, parsed.cache
            now.manifests, now.declared = before.manifests, before.declared
        return now

    def _surveyed(self, path: str) -> SourceFile:
        location = self._workspace.root / path
        return read_source(str(location), SourceFile(path, language_name(path)), location.stat().st_size)


def _matters(path: str) -> bool:
    """Not an editor's scratch file, a log or a picture."""
    decides_the_listing = path.endswith((".gitignore", "pyvenv.cfg", ".git", "/")) or path in _GIT_LISTS
    return bool(decides_the_listing or path.startswith(AGREED_FOLDER) or language_name(path) or is_manifest(path))
