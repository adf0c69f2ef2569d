"""Cargo crates."""

import tomllib
from collections.abc import Iterator, Mapping
from posixpath import dirname

from stillroom.source.manifests.model import Dependency, Package


def read(path: str, texts: Mapping[str, str]) -> Iterator[Package]:
    manifest = tomllib.loads(texts[path])
    if "package" in manifest:
        dependencies = tuple(
            Dependency(
                name, wanted if isinstance(wanted, str) else wanted.get("version", ""), section != "dependencies"
            )
            for table in (manifest, *manifest.get("target", {}).values())
            for section in ("dependencies", "dev-dependencies", "build-dependencies")
            for name, wanted in table.get(section, {}).items()
        )
        yield Package(manifest["package"]["name"], dirname(path), "cargo", path, dependencies)
