"""Manifests of every ecosystem. Each ecosystem is one module with a `read` function, and one line here."""

import re
from collections.abc import Callable, Mapping
from functools import cache
from importlib import import_module

from stillroom.source.manifests.model import Dependency, Package, Reader

__all__ = ["Dependency", "Package", "is_manifest", "package_finder", "read_packages"]

_FILE_NAMES = {
    "cargo": r"Cargo\.toml",
    "go": r"go\.mod",
    "npm": r"package\.json|[tj]sconfig[\w.-]*\.json",
}
_LANGUAGES = {
    "cargo": ("rust",),
    "go": ("go",),
    "npm": ("typescript", "javascript", "vue", "svelte"),
}
_MANIFEST = re.compile("|".join(f"(?P<{module}>{names})" for module, names in _FILE_NAMES.items()))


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
                packages.extend(read(path, texts))
            except (ValueError, SyntaxError, TypeError, AttributeError, LookupError, RecursionError) as error:
                problems[path] = f"not a valid manifest: {error}"
    return packages, problems


def package_finder(packages: list[Package]) -> Callable[[str, str], Package | None]:
    """From a file's path and language to the nearest package above it that builds that language."""
    by_place = {(p.folder, language): p for p in reversed(packages) for language in _LANGUAGES[p.ecosystem]}

    @cache
    def in_folder(folder: str, language: str) -> Package | None:
        return by_place.get((folder, language)) or (in_folder(folder.rpartition("/")[0], language) if folder else None)

    return lambda path, language: in_folder(path.rpartition("/")[0], language)
