"""CMake: one package for each folder that declares a project or a target. Only what is written literally is read."""

import re
from collections.abc import Iterator, Mapping
from itertools import pairwise
from posixpath import dirname

from stillroom.source.manifests.formats import calls, without_hash_comments
from stillroom.source.manifests.model import Dependency, Package

_COMMANDS = r"(?i:\b(?:project|add_library|add_executable|find_package|target_link_libraries|FetchContent_Declare))"
_KEYWORDS = {"PUBLIC", "PRIVATE", "INTERFACE", "LINK_PUBLIC", "LINK_PRIVATE", "debug", "optimized", "general"}
_LITERAL = re.compile(r"\w[\w.+:-]*")


def read(path: str, texts: Mapping[str, str]) -> Iterator[Package]:
    names, dependencies = [], []
    for command, arguments in calls(without_hash_comments(texts[path]), _COMMANDS):
        subject, *rest = arguments.replace('"', "").split() or [""]
        match command.lower():
            case "target_link_libraries":
                dependencies += [Dependency(word.partition("::")[0]) for word in rest if word not in _KEYWORDS]
            case "find_package":
                dependencies.append(Dependency(subject, rest[0] if rest and rest[0][0].isdigit() else ""))
            case "fetchcontent_declare":
                dependencies.append(Dependency(subject, dict(pairwise(rest)).get("GIT_TAG", "")))
            case _ if not {"IMPORTED", "ALIAS"} & set(rest):
                names.append(subject)
    if names:
        needed = tuple(found for found in dependencies if _LITERAL.fullmatch(found.name) and found.name not in names)
        yield Package(next(filter(_LITERAL.fullmatch, names), ""), dirname(path), "cmake", path, needed)
