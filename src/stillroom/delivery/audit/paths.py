"""Stale paths. People shorten paths, so one is there if it ends any path of the repository."""

import posixpath
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from functools import cached_property

import re2

from stillroom.delivery.audit.model import Claim, Stale
from stillroom.delivery.audit.repository import Repository

_PLACEHOLDER = re.compile(r"^my|\b(foo|bar|baz|my|your|xyz|x+|n+|name|here|example|some\w*|path|file)\b|\.\.\.")
_KEPT_SHARE = 0.4
_MOST_NAMESAKES = 50


class _Names:
    """Files and their folders."""

    def __init__(self, files: Iterable[str]) -> None:
        self.files = set(files)
        self.folders = {path[: cut.start()] for path in self.files for cut in re.finditer("/", path)}
        self._lines = "".join(f"/{path}\n" for path in sorted(self.files | self.folders)).encode(errors="replace")

    def __contains__(self, path: str) -> bool:
        return path in self.files or path in self.folders

    def ending_in(self, tail: str) -> list[str]:
        pattern = re2.escape(f"/{tail}").replace(r"\*\*\/", "(?:.*/)?").replace(r"\*", "[^/\n]*")
        return [line.decode()[1:] for line in re2.findall(f"(?m)^.*{pattern}$".encode(), self._lines)]


class _Paths:
    def __init__(self, repository: Repository) -> None:
        self._repository = repository
        self._present = _Names(repository.paths)

    @cached_property
    def _former(self) -> _Names:
        return _Names(self._repository.former_paths)

    def judge(self, claim: Claim) -> Stale | None:
        mention, folder = claim.mention, posixpath.dirname(claim.file)
        tail = posixpath.normpath(mention.name).lstrip("/")
        meanings = (posixpath.normpath(posixpath.join(base, tail)) for base in (folder, ""))
        exact = [path for path in meanings if not path.startswith("..")]
        if not exact or not tail.strip("*./") or any(map(self._is_there, exact)):
            return None
        if mention.name[0] == "/" and tail.partition("/")[0] not in self._present:
            return None  # A route, a slash command, or a path on the machine.
        if not mention.is_link and self._present.ending_in(tail):
            return None
        once = [path for path in exact if path in self._former] or self._former.ending_in(tail)
        if mention.name.endswith("/"):
            once = [path for path in once if path in self._former.folders]
        is_sure = mention.certain and (mention.is_link or any(map(self._is_surely_ours, exact)))
        if not (once or is_sure) or self._repository.is_ignored(exact[0]):
            return None
        if not mention.is_link and not (once and once[0] in exact and "/" in tail) and tail in self._repository.code:
            return None  # The code still speaks of it: a file that the program reads or writes when it runs.
        successor = self._successor(once[0] if once else exact[0]) if "*" not in tail else ""
        return claim.stale("is gone" if once else "does not exist", successor)

    def _is_there(self, path: str) -> bool:
        """What lies below a submodule or a link is not ours to judge."""
        above = (path[: cut.start()] for cut in re.finditer("/", path))
        return path in self._present or any(folder in self._present.files for folder in above)

    def _is_surely_ours(self, path: str) -> bool:
        """A file in a folder that has others of its kind."""
        folder, ending = posixpath.dirname(path), posixpath.splitext(path)[1]
        words = re.sub(r"_|(?<=[a-z])(?=[A-Z])", " ", posixpath.basename(path)).lower()
        if not (folder and ending) or "*" in path or _PLACEHOLDER.search(words):
            return False
        return folder in self._present and any(
            other.startswith(f"{folder}/") and other.endswith(ending) for other in self._present.files
        )

    def _successor(self, path: str) -> str:
        changes, present = self._repository.former_paths, self._present
        if path in changes and changes[path].path in present:
            return changes[path].path
        if path not in changes and (inside := [old for old in changes if old.startswith(f"{path}/")]):
            return self._moved_folder(path, inside)
        stem = posixpath.splitext(path)[0]
        converted = [other for other in present.ending_in(f"{stem}.*") if posixpath.splitext(other)[0] == stem]
        if len(converted) == 1 or stem in present.folders:
            return converted[0] if len(converted) == 1 else f"{stem}/"
        namesakes = present.ending_in(posixpath.basename(path))
        if path not in changes:
            return namesakes[0] if len(namesakes) == 1 else ""
        # Git misses a file that was deleted and put back elsewhere, or much changed as it moved.
        lines = _lines(self._repository.last_text(path)) if namesakes else set()
        kept = {other: len(lines & _lines(self._repository.text(other))) for other in namesakes[:_MOST_NAMESAKES]}
        return max(
            (other for other in kept if kept[other] > _KEPT_SHARE * len(lines)), key=kept.__getitem__, default=""
        )

    def _moved_folder(self, folder: str, files: list[str]) -> str:
        """Where most of its files went: by git's renames or, if it was deleted and put back elsewhere, by name."""
        namesakes, moves = self._present.ending_in(posixpath.basename(folder)), Counter[str]()
        for old in files:
            new, below = self._repository.former_paths[old].path, old.removeprefix(folder)
            if new in self._present:
                moves[new.removesuffix(below) if new.endswith(below) else posixpath.dirname(new)] += 1
            else:
                moves.update(other for other in namesakes if other + below in self._present)
        most, count = moves.most_common(1)[0] if moves else ("", 0)
        return f"{most}/" if most and count > max(moves.total() / 2, len(files) / 5) else ""


def _lines(text: str) -> set[str]:
    return {line.strip() for line in text.split("\n") if re.search(r"\w", line)}


def stale_paths(repository: Repository, claims: list[Claim]) -> Iterator[Stale]:
    yield from filter(None, map(_Paths(repository).judge, claims))
