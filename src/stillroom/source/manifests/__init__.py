"""Manifests of every ecosystem. Each kind is one module with a `read` function, and one line here."""

import re
from collections.abc import Callable, Mapping
from functools import cache
from importlib import import_module

import msgspec
from msgspec.structs import replace

from stillroom.source.manifests.model import Dependency, Package, Reader

__all__ = ["Dependency", "Package", "is_manifest", "package_finder", "read_packages"]

_FILE_NAMES = {
    "cargo": r"Cargo\.toml",
    "cmake": r"CMakeLists\.txt",
    "composer": r"composer\.json",
    "dotnet": r".+\.csproj|Directory\.Packages\.props",
    "go": r"go\.(?:mod|work)",
    "gradle": r"(?:build|settings)\.gradle(?:\.kts)?|libs\.versions\.toml",
    "maven": r"pom\.xml",
    "npm": r"package\.json|[tj]sconfig[\w.-]*\.json|pnpm-workspace\.yaml",
    "pub": r"pubspec\.yaml",
    "python": r"pyproject\.toml|setup\.(?:py|cfg)|Pipfile"
    r"|(?:\w+[_-])?requirements[\w.-]*\.txt|(?<=requirements/).+\.txt",
    "ruby": r"Gemfile|.+\.gemspec",
    "swift": r"Package\.swift",
    "xcode": r"project\.pbxproj|Podfile",
}
# Where two ecosystems build one language in one folder, the earlier has the files.
_LANGUAGES = {
    "cargo": ("rust",),
    "go": ("go",),
    "npm": ("typescript", "javascript", "vue", "svelte"),
    "python": ("python",),
    "gradle": ("java", "kotlin"),
    "maven": ("java", "kotlin"),
    "dotnet": ("csharp",),
    "composer": ("php",),
    "ruby": ("ruby",),
    "pub": ("dart",),
    "cmake": ("c", "cpp"),
    "swift": ("swift", "objc", "c", "cpp"),
    "xcode": ("swift", "objc", "c", "cpp"),
}
_MANIFEST = re.compile("|".join(f"(?P<{module}>{names})" for module, names in _FILE_NAMES.items()))
# Python's parser reports deep nesting as a MemoryError.
_MALFORMED = ValueError, SyntaxError, TypeError, AttributeError, LookupError, RecursionError, MemoryError
_ADDRESS = re.compile(r"://|\?|^(?!npm:|workspace:).+@")


def is_manifest(path: str) -> bool:
    return _MANIFEST.fullmatch(path, path.rfind("/") + 1) is not None


def read_packages(texts: Mapping[str, str]) -> tuple[list[Package], dict[str, str]]:
    """The packages that these manifests declare, and why any manifest could not be read."""
    packages: list[Package] = []
    problems = {}
    for path in texts:
        if found := _MANIFEST.fullmatch(path, path.rfind("/") + 1):
            read: Reader = import_module(f"{__name__}.{found.lastgroup}").read
            try:
                packages += [_without_addresses(package) for package in read(path, texts)]
            except _MALFORMED as error:
                problems[path] = f"not a valid manifest: {'it lacks ' * isinstance(error, KeyError)}{error}"
    return _merged(packages), problems


def _without_addresses(package: Package) -> Package:
    """A token can stand in any part of an address, so none of it is kept."""
    dependencies = tuple(
        replace(needed, version="url") if _ADDRESS.search(needed.version) else needed
        for needed in package.dependencies
        if not re.search(r"://|\?", needed.name)
    )
    # The round trip checks that each field has its type and can be stored, whatever the manifest held.
    return msgspec.json.decode(msgspec.json.encode(replace(package, dependencies=dependencies)), type=Package)


def _merged(packages: list[Package]) -> list[Package]:
    """A manifest that names no package, such as a list of requirements, adds to the package in its folder."""
    places: dict[tuple[str, str], dict[str, Package]] = {}
    for package in sorted(packages, key=lambda package: not package.name):
        here = places.setdefault((package.ecosystem, package.folder), {})
        name = package.name or next(iter(here), package.folder or ".")
        first = here.get(name) or replace(package, name=name, dependencies=(), commands=())
        here[name] = replace(
            first, dependencies=first.dependencies + package.dependencies, commands=first.commands + package.commands
        )
    return [replace(p, dependencies=_once_each(p.dependencies)) for here in places.values() for p in here.values()]


def _once_each(dependencies: tuple[Dependency, ...]) -> tuple[Dependency, ...]:
    kept: dict[str, Dependency] = {}
    for needed in sorted(dependencies, key=lambda needed: (needed.development, not needed.version)):
        kept.setdefault(needed.name, needed)
    return tuple(kept.values())


def package_finder(packages: list[Package]) -> Callable[[str, str], Package | None]:
    """From a file's path and language to the nearest package above it that builds that language."""
    ranked = sorted(packages, key=lambda package: list(_LANGUAGES).index(package.ecosystem))
    by_place = {(p.folder, language): p for p in reversed(ranked) for language in _LANGUAGES[p.ecosystem]}

    @cache
    def in_folder(folder: str, language: str) -> Package | None:
        return by_place.get((folder, language)) or (in_folder(folder.rpartition("/")[0], language) if folder else None)

    return lambda path, language: in_folder(path.rpartition("/")[0], language)
