"""A repository as it is and as it was. A name is stale if it was there once and is not now."""

import os
import re
from collections import defaultdict
from collections.abc import Callable, Collection
from difflib import SequenceMatcher, get_close_matches
from functools import cached_property
from typing import NamedTuple

import re2

from stillroom.delivery.writing import ignored
from stillroom.source.git import GitError, git, read_blobs, split_paths, tree_blobs
from stillroom.source.history import Change, read_history
from stillroom.source.listing import list_paths
from stillroom.source.manifests import is_manifest
from stillroom.source.survey import MAX_FILE_BYTES
from stillroom.source.text import decode, read_text
from stillroom.source.workspace import AGREED_FOLDER, Workspace
from stillroom.syntax.languages import language_name

_PROSE = re.compile(rf"\.(md|mdc|mdx|rst|txt|adoc|lock|svg)$|(^|/)\.\w+rules$|^{AGREED_FOLDER}/", re.IGNORECASE)
_COMMENT = re.compile(r"^[ \t]*(?://|# |/?\*).*", re.MULTILINE)
_NO_DRIVERS = ("--no-ext-diff", "--no-textconv", "--no-color")
_MOST_VERSIONS = 6
_BLOBS_AT_ONCE = 2_000
_ALIKE_LINES = 0.6


class Sighting(NamedTuple):
    commit: str
    path: str
    text: str


class Repository:
    def __init__(self, workspace: Workspace) -> None:
        self.workspace = workspace
        self.head = workspace.head()

    @cached_property
    def paths(self) -> list[str]:
        listing, root = list_paths(self.workspace), self.workspace.root
        listed = (*listing.paths, *listing.skipped)
        return [path for path in listed if path in self._left_out or os.path.lexists(root / path)]

    @cached_property
    def _left_out(self) -> dict[str, bytes]:
        """The files that a sparse checkout lacks, with the content of those that could define something."""
        entries = (entry.split("\t", 1) for entry in split_paths(self._git("ls-files", "-zts")))
        ids = {path: details.split()[2] for details, path in entries if details[0] == "S"}
        wanted = [blob for path, blob in ids.items() if language_name(path) or is_manifest(path)]
        blobs = read_blobs(self.workspace.root, wanted) if wanted else {}
        return {path: blobs.get(blob, b"") for path, blob in ids.items()}

    def text(self, path: str) -> str:
        """Empty for what is no plain file of a readable size."""
        is_plain = self.workspace.contains(path) and (self.workspace.root / path).stat().st_size <= MAX_FILE_BYTES
        return read_text(self.workspace.root / path) if is_plain else decode(self._left_out.get(path, b""))

    @cached_property
    def code(self) -> str:
        """Everything but prose and whole-line comments, where a stale name lingers just as it does in instructions."""
        texts = (self.text(path) for path in self.paths if not _PROSE.search(path))
        return "\n".join(_COMMENT.sub("", text) for text in texts if "\0" not in text)

    @cached_property
    def words(self) -> set[str]:
        return set(re.findall(r"[\w$]+", self.code))

    @cached_property
    def former_paths(self) -> dict[str, Change]:
        """Each path that history has, with the last change to it."""
        changes = (change for commit in reversed(read_history(self.workspace)) for change in commit.changes)
        return {path: change for change in changes for path in (change.renamed_from, change.path_then) if path}

    def last_text(self, path: str) -> str:
        """Of a file that is gone."""
        commit = self._git("rev-list", "-1", "HEAD", "--", _literal(path)).decode().strip()
        return decode(
            self._git("cat-file", "blob", f"{commit}:{path}") or self._git("cat-file", "blob", f"{commit}^:{path}")
        )

    def is_ignored(self, path: str) -> bool:
        """Such a path is made by a build or by each developer, and is rightly absent from a clone."""
        return bool(ignored(self.workspace, [path, f"{path}/"]))

    def probes(self, files: Collection[str]) -> list[str]:
        """Commits worth searching, newest first: ever further back, and where these files were written."""
        commits = self._git("rev-list", "--first-parent", "HEAD", "--").decode().split()
        written = self._git("rev-list", "--first-parent", "HEAD", "--", *map(_literal, files)).decode().split()
        chosen = {*written[:: 1 + len(written) // _MOST_VERSIONS], *written[-1:]}
        return [name for age, name in enumerate(commits) if name in chosen or age & (age - 1) == 0]

    def last_declared(
        self,
        names: set[str],
        commits: list[str],
        reads: Callable[[str], object],
        declared: Callable[[Sighting], set[str]],
    ) -> dict[str, Sighting]:
        """For each name, the latest version of a file that `declared` it. No content is read twice."""
        found: dict[str, Sighting] = {}
        root, searched = self.workspace.root, set[str]()
        for commit in commits:
            if not (sought := names - found.keys()):
                break
            holds = re2.compile(rf"\b(?:{'|'.join(map(re2.escape, sorted(sought)))})\b".encode()).search
            paths = {
                blob: path for path, blob in tree_blobs(root, commit).items() if blob not in searched and reads(path)
            }
            searched.update(ids := list(paths))
            for start in range(0, len(ids), _BLOBS_AT_ONCE):
                for blob, data in sorted(read_blobs(root, ids[start : start + _BLOBS_AT_ONCE]).items()):
                    if len(data) <= MAX_FILE_BYTES and holds(data):
                        seen = Sighting(commit, paths[blob], decode(data))
                        found = dict.fromkeys(sought & declared(seen), seen) | found
        return found

    def replacement(self, name: str, seen: Sighting, candidates: Collection[str], word: str) -> str:
        """Which of `candidates` took the place of a name, in the commit or the unsaved edit that removed it."""
        change = self.former_paths.get(seen.path)
        paths = list(dict.fromkeys([seen.path, change.path if change else seen.path]))
        selection = (f"-S{name}", f"{seen.commit}..HEAD", "--", *map(_literal, paths))
        patch = decode(self._git("log", "-1", "-p", "-U0", "-M", "--format=", *_NO_DRIVERS, *selection))
        old, new = ([line[1:] for line in patch.split("\n") if line[:1] == sign] for sign in "-+")
        for before, after in ((old, new), (seen.text.split("\n"), self.text(paths[-1]).split("\n"))):
            if found := _in_its_place(name, before, after, candidates, re.compile(word)):
                return found
        return ""

    def _git(self, *arguments: str) -> bytes:
        """Finding nothing is a failure to git, as is a part of history that a partial clone lacks."""
        try:
            return git(self.workspace.root, *arguments) if self.head else b""
        except GitError:
            return b""


def _in_its_place(name: str, old: list[str], new: list[str], candidates: Collection[str], word: re.Pattern[str]) -> str:
    """The new word that makes new lines of the old ones when it is put for the name."""
    known = {found for line in old for found in word.findall(line)}
    holding = [line.strip() for line in old if name in word.findall(line)][:10]
    scores: dict[str, float] = defaultdict(float)
    for line in map(str.strip, new):
        for fresh in set(word.findall(line)).difference(known).intersection(candidates):
            rewritten = line.replace(fresh, name)
            if close := get_close_matches(rewritten, holding, 1, _ALIKE_LINES):
                alike = SequenceMatcher(None, rewritten, close[0]).ratio()
                named = SequenceMatcher(None, fresh.lower(), name.lower()).ratio()
                scores[fresh] = max(scores[fresh], alike + named if alike > 0.95 or named > 0.6 else 0)
    return max((fresh for fresh in sorted(scores) if scores[fresh]), key=scores.__getitem__, default="")


def _literal(path: str) -> str:
    return f":(literal){path}"
