"""How files make up modules, and which module an import names. Each language subclasses one of these."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property

from stillroom.source.manifests import Package


@dataclass(frozen=True)
class Layout:
    declared: Mapping[str, str]
    """Each file of one language family, with the namespace that it declares."""
    packages: list[Package]
    manifests: Mapping[str, str]
    """The text of each manifest."""


class Modules:
    """Each file is a module. A module is known by a key, which only this class interprets."""

    def __init__(self, layout: Layout) -> None:
        self.layout = layout

    def of(self, path: str) -> str:
        """The module that a file belongs to. Its files see each other's names."""
        return path

    def locate(self, importer: str, module: str) -> str | None:
        """The module that an import names, unless it is outside the repository."""
        return module if module in self.files else None

    def child(self, module: str, name: str) -> str | None:
        """A module inside another."""
        return None

    def name(self, module: str) -> str:
        """What a module calls itself, for an import whose alias is only `guessed` from its path."""
        return ""

    def ambient(self, path: str) -> Iterable[str]:
        """Further modules whose names a file sees with no import."""
        return ()

    @cached_property
    def files(self) -> dict[str, list[str]]:
        files: dict[str, list[str]] = {}
        for path in self.layout.declared:
            files.setdefault(self.of(path), []).append(path)
        return files

    def packages(self, ecosystem: str) -> list[Package]:
        return [package for package in self.layout.packages if package.ecosystem == ecosystem]


class DeclaredModules(Modules):
    """Each file declares its namespace, and imports name those."""

    def of(self, path: str) -> str:
        return self.layout.declared[path]

    def child(self, module: str, name: str) -> str | None:
        return self.locate("", f"{module}.{name}")


def folders_above(path: str) -> Iterator[str]:
    """From the folder that holds a path up to the root, which is the empty string."""
    while path:
        path = path.rpartition("/")[0]
        yield path


def shared_depth(one: str, other: str) -> int:
    """How many leading folders two paths have in common: of several candidates, the nearest is meant."""
    depth = 0
    for left, right in zip(one.split("/"), other.split("/"), strict=False):
        if left != right:
            break
        depth += 1
    return depth
