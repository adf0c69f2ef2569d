"""What the manifests declare, set beside what the code uses. A package is known by its position in the list."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from typing import Literal

from stillroom.graph.outside import EXACT, package_named, providers
from stillroom.graph.tables import Row
from stillroom.source.manifests import Dependency, Package
from stillroom.source.paths import folders_above

_ENFORCING = frozenset({"cargo", "maven", "gradle", "dotnet", "swift"})
"""Ecosystems whose compilers let a package see only what it depends on."""


@dataclass(slots=True)
class Use:
    """How often one thing uses another, and the place that binds them most."""

    count: int
    file: str
    line: int
    development: bool
    imported: bool
    deferred: bool
    """Only for types, or inside functions: nothing needs it at load time."""


class Declarations:
    def __init__(self, packages: list[Package]) -> None:
        self._packages = packages
        self._named = {(package.ecosystem, _key(package.name)): package for package in packages}
        self._placed = {(package.ecosystem, package.folder): package for package in packages}
        self._closures: dict[tuple[str, str, str, bool], set[str]] = {}

    def reach(self, user: int, used: int) -> Literal["product", "development", "none"]:
        """Which of one package's code can use another package."""
        package, other = self._packages[user], self._packages[used]
        if package.ecosystem not in _ENFORCING or other.ecosystem != package.ecosystem:
            return "product"
        if other.name in self._closure(package, False):
            return "product"
        return "development" if other.name in self._closure(package, True) else "none"

    def compared(
        self, inside: Iterable[tuple[tuple[int, int], Use]], outside: Iterable[tuple[tuple[int, str], Use]]
    ) -> Iterator[Row]:
        """Rows of the `dependencies` table, from each package's uses of other packages and of outside modules."""
        named = [(owner, self._packages[other].name, use) for (owner, other), use in inside]
        named += [(owner, name, use) for (owner, module), use in outside for name in self._providers(owner, module)]
        observed: list[dict[str, tuple[str, Use]]] = [{} for _ in self._packages]
        for owner, name, use in sorted(named, key=lambda found: (found[2].development, found[2].deferred)):
            _, total = observed[owner].setdefault(_key(name), (name, replace(use, count=0)))
            total.count += use.count * (use.development == total.development)
        for package, seen in zip(self._packages, observed, strict=True):
            yield from self._rows(package, seen)

    def _rows(self, package: Package, observed: dict[str, tuple[str, Use]]) -> Iterator[Row]:
        own = {_key(needed.name): needed for needed in package.dependencies}
        declared = {_key(needed.name): needed for needed in self._inherited(package)} if observed else {}
        for key in sorted((own.keys() | observed.keys()) - {_key(package.name)}):
            needed = own.get(key) or declared.get(key)
            name, seen = observed.get(key) or (own[key].name, None)
            # A go.mod does not say what only tests need, nor does a workspace's root say it for its members.
            says_which = key in own and package.ecosystem != "go"
            development = own[key].development if says_which else bool(seen and seen.development)
            status = _status(package, needed, seen) if observed else "unknown"
            inside = self._named.get((package.ecosystem, key))
            yield (
                *(package.name, inside.name if inside else name, "package" if inside else "outside", package.ecosystem),
                *(needed.version if needed else None, development, bool(needed), seen.count if seen else 0, status),
                *((seen.file, seen.line) if seen else (None, None)),
                package.manifest,
            )

    def _providers(self, owner: int, module: str) -> list[str]:
        package = self._packages[owner]
        guess = package_named(package.ecosystem, module)
        found = providers(package.ecosystem, module, package.dependencies) if guess else []
        if guess and not found and package.ecosystem in EXACT:
            return providers(package.ecosystem, module, [Dependency(package.name), *self._inherited(package)]) or [
                guess
            ]
        return found

    def _inherited(self, package: Package) -> Iterator[Dependency]:
        """The packages above it and what they declare: a workspace's root installs those for all its members."""
        for folder in folders_above(package.folder) if package.ecosystem in EXACT else ():
            if root := self._placed.get((package.ecosystem, folder)):
                yield from (Dependency(root.name), *root.dependencies)

    def _closure(self, package: Package, development: bool) -> set[str]:
        """The names of the packages that it depends on, at any remove, and its own."""
        key = package.ecosystem, package.name, package.folder, development
        if key not in self._closures:
            names = self._closures[key] = {package.name}
            for needed in package.dependencies:
                other = self._named.get((package.ecosystem, _key(needed.name)))
                if other and (development or not needed.development):
                    names |= self._closure(other, False)
        return self._closures[key]


def _status(package: Package, needed: Dependency | None, seen: Use | None) -> str:
    if needed and seen:
        return "ok"
    if package.ecosystem not in EXACT:
        return "unknown"
    if needed:  # Development tools are run, not imported.
        return "unknown" if needed.development else "unused"
    # A Python project that lists nothing has most likely left the list to its build script.
    if package.ecosystem == "python" and all(other.development for other in package.dependencies):
        return "unknown"
    return "deferred" if seen and seen.deferred else "undeclared"


def _key(name: str) -> str:
    return name.lower().replace("_", "-")
