"""One graph snapshot as the tools read it. Each part is loaded when it is first asked for."""

from __future__ import annotations

import re
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from stillroom.errors import UsageError
from stillroom.source.secrets import MASK, mask
from stillroom.source.text import read_text
from stillroom.source.workspace import Workspace
from stillroom.store.snapshots import Snapshot

if TYPE_CHECKING:
    from stillroom.graph.panorama import Panorama
    from stillroom.graph.questions.lookup import Lookup
    from stillroom.graph.sources import Sources


class GraphView:
    def __init__(self, workspace: Workspace, snapshot: Snapshot) -> None:
        self.workspace = workspace
        self.snapshot = snapshot

    @cached_property
    def sources(self) -> Sources:
        from stillroom.graph.sources import Sources

        return Sources.of(self.workspace, self.snapshot)

    @cached_property
    def lookup(self) -> Lookup:
        from stillroom.graph.questions.lookup import load_lookup

        lookup = load_lookup(self.snapshot)
        lookup.index_names()
        return lookup

    @cached_property
    def panorama(self) -> Panorama:
        from stillroom.graph.panorama import build_panorama

        return build_panorama(self.workspace, self.snapshot)

    @cached_property
    def hashes(self) -> dict[str, str]:
        """Every indexed file, source or manifest, with its content hash."""
        survey = self.sources.survey
        return {file.path: file.hash for file in survey.files} | survey.manifests

    def indexed(self, file: str) -> str:
        """A file's path in the index, however a model spelled it."""
        path, root = Path(file.strip().replace("\\", "/")), self.workspace.root
        name = (path.relative_to(root) if path.is_relative_to(root) else path).as_posix()
        if name in self.hashes:
            return name
        like = [known for known in self.hashes if f"/{known}".lower().endswith(f"/{path.name.lower()}")][:5]
        mend = f"did you mean {', '.join(like)}?" if like else "find one with `search_code`"
        raise UsageError(f"{name[:200]} is not an indexed source file or manifest; {mend}")

    def text(self, path: str) -> str:
        """An indexed file as it is on disk, secrets included. Empty if it has gone, or has become a link."""
        return read_text(self.workspace.root / path) if path in self.hashes and self.workspace.contains(path) else ""

    def lines(self, path: str) -> list[str]:
        """Masked as a whole, since a secret can begin above the lines that are shown; the numbering is the file's."""
        text = self.text(path).removesuffix("\n")
        lines, masked = text.split("\n"), mask(text).split("\n")
        if len(masked) == len(lines):
            return masked
        untouched = set(masked)  # A key of many lines has become one.
        return [line if line in untouched else MASK for line in lines]

    def files_in(self, text: str) -> set[str]:
        """The indexed files that an answer names."""
        return set(re.findall(r"[^\s:`(),]+", text)) & self.hashes.keys()
