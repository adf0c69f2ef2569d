"""SwiftPM: one package a target. Only what is written literally is read."""

import re
from collections.abc import Iterator, Mapping
from posixpath import basename, dirname, join, normpath

from stillroom.source.manifests.formats import calls, first, without_slash_comments
from stillroom.source.manifests.model import Dependency, Package

_TARGET = r"\.(?:target|executableTarget|testTarget|macro|systemLibrary)"
_FOLDERS = {".testTarget": "Tests"}
_NAME = r'\bname:\s*"([^"]+)"'
_VERSION = r'"(\d+\.\d+[\w.-]*)"'


def read(path: str, texts: Mapping[str, str]) -> Iterator[Package]:
    code = without_slash_comments(texts[path])
    versions = {
        repository_name(first(r'(?:url|path):\s*"([^"]+)"', arguments)).lower(): first(_VERSION, arguments)
        for _, arguments in calls(code, r"\.package")
    }
    for kind, arguments in calls(code, _TARGET):
        if name := first(rf"^\s*{_NAME}", arguments):
            place = first(r'\bpath:\s*"([^"]*)"', arguments) or join(_FOLDERS.get(kind, "Sources"), name)
            folder = normpath(join(dirname(path), place))
            dependencies = tuple(
                Dependency(needed, versions.get((source or needed).lower(), ""), kind == ".testTarget")
                for needed, source in _needed(arguments)
            )
            yield Package(name, "" if folder == "." else folder, "swift", path, dependencies)


def _needed(arguments: str) -> list[tuple[str, str]]:
    """Each target or product that a target depends on, with the package that offers it."""
    listed = first(r"\bdependencies:\s*\[((?:[^][]|\[[^][]*\])*+)\]", arguments)
    return re.findall(r'"([^"]+)"(?:\s*,\s*package:\s*"([^"]+)")?', listed)


def repository_name(address: str) -> str:
    return basename(re.split("[?#]", address)[0].rstrip("/")).rpartition("@")[2].removesuffix(".git")
