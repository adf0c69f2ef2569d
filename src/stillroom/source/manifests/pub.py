"""Dart and Flutter packages."""

from collections.abc import Iterator, Mapping
from posixpath import dirname

from stillroom.source.manifests.formats import yaml
from stillroom.source.manifests.model import Dependency, Package


def read(path: str, texts: Mapping[str, str]) -> Iterator[Package]:
    manifest = yaml(texts[path])
    dependencies = tuple(
        Dependency(name, wanted if isinstance(wanted, str) else wanted.get("version", ""), section != "dependencies")
        for section in ("dependencies", "dev_dependencies")
        for name, wanted in (manifest.get(section) or {}).items()
    )
    yield Package(manifest["name"], dirname(path), "pub", path, dependencies)
