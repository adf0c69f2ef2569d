"""Composer packages."""

import json
from collections.abc import Iterator, Mapping
from posixpath import basename, dirname

from stillroom.source.manifests.model import Dependency, Package


def read(path: str, texts: Mapping[str, str]) -> Iterator[Package]:
    manifest = json.loads(texts[path])
    dependencies = tuple(
        Dependency(name, version, section == "require-dev")
        for section in ("require", "require-dev")
        for name, version in dict(manifest.get(section) or {}).items()
        if "/" in name  # The others are PHP itself and its extensions.
    )
    programs = manifest.get("bin", ())
    commands = tuple(
        (basename(program), program) for program in ([programs] if isinstance(programs, str) else programs)
    )
    yield Package(manifest.get("name", ""), dirname(path), "composer", path, dependencies, commands)
