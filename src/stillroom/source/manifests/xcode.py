"""Xcode projects, with their Swift packages and their pods."""

import re
from collections.abc import Iterator, Mapping
from posixpath import basename, dirname

from stillroom.source.manifests.formats import first
from stillroom.source.manifests.model import Dependency, Package
from stillroom.source.manifests.ruby import required
from stillroom.source.manifests.swift import repository_name

_REMOTE = re.compile(r'repositoryURL = "?([^";\n]+)"?;\s*requirement = \{([^{}]*)\}')


def read(path: str, texts: Mapping[str, str]) -> Iterator[Package]:
    if basename(path) == "Podfile":
        yield Package("", dirname(path), "xcode", path, tuple(required(texts[path], "pod")))
        return
    dependencies = tuple(
        Dependency(repository_name(address), first(r'(?:minimumVersion|version) = "?([\w.-]+)', requirement))
        for address, requirement in _REMOTE.findall(texts[path])
    )
    bundle = dirname(path)
    yield Package(basename(bundle).removesuffix(".xcodeproj"), dirname(bundle), "xcode", path, dependencies)
