"""How files make up modules, and which module an import names. Each language subclasses one of these."""

from collections.abc import Iterable, Mapping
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

    def root(self, path: str) -> str:
        """The outermost module of the library or program that a file is compiled into."""
        return ""

    def host(self, path: str) -> str | None:
        """Another file whose imports apply in this one."""
        return None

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
        return self.filled_by(path)[0]

    def filled_by(self, path: str) -> list[str]:
        return self.layout.declared[path].partition(" ")[0].replace("\\", ".").split(",")

    @cached_property
    def files(self) -> dict[str, list[str]]:
        files: dict[str, list[str]] = {}
        for path in self.layout.declared:
            for namespace in self.filled_by(path):
                files.setdefault(namespace, []).append(path)
        return files

    def child(self, module: str, name: str) -> str | None:
        return self.locate("", f"{module}.{name}" if module else name)


class IncludedModules(Modules):
    """All files make up one module, the empty key. An import names one of them, by its path."""

    def of(self, path: str) -> str:
        return ""

    @cached_property
    def files(self) -> dict[str, list[str]]:
        return {"": list(self.layout.declared)} | {path: [path] for path in self.layout.declared}

    def ending_in(self, importer: str, *endings: str) -> str | None:
        """The nearest file with one of these paths under some folder, since search paths are set by the build."""
        found = [
            path
            for ending in endings
            for path in self._by_name.get(ending.rpartition("/")[2], ())
            if path != importer and f"/{path}".endswith(f"/{ending}")
        ]
        return min(found, key=lambda path: (-shared_depth(path, importer), path.count("/"), path), default=None)

    @cached_property
    def _by_name(self) -> dict[str, list[str]]:
        by_name: dict[str, list[str]] = {}
        for path in self.layout.declared:
            by_name.setdefault(path.rpartition("/")[2], []).append(path)
        return by_name


def shared_depth(one: str, other: str) -> int:
    """How many leading folders two paths have in common: of several candidates, the nearest is meant."""
    depth = 0
    for left, right in zip(one.split("/"), other.split("/"), strict=False):
        if left != right:
            break
        depth += 1
    return depth
