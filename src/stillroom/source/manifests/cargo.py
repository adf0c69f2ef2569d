"""Cargo crates and workspaces."""

from collections.abc import Iterator, Mapping
from posixpath import dirname, join
from typing import Any

from stillroom.source.manifests.formats import toml
from stillroom.source.manifests.model import Dependency, Package, above


def read(path: str, texts: Mapping[str, str]) -> Iterator[Package]:
    manifest = toml(texts[path])
    if "package" not in manifest:
        return

    def version(name: str, wanted: Any) -> str:
        if isinstance(wanted, dict) and wanted.get("workspace"):
            roots = (toml(texts[root]).get("workspace") for root in above(path, texts, "Cargo.toml"))
            workspace: dict[str, Any] = next(filter(None, roots), {})
            wanted = workspace.get("dependencies", {}).get(name, "")
        return wanted if isinstance(wanted, str) else wanted.get("version") or wanted.get("git", "")

    dependencies = tuple(
        Dependency(name, version(name, wanted), section != "dependencies")
        for table in (manifest, *manifest.get("target", {}).values())
        for section in ("dependencies", "dev-dependencies", "build-dependencies")
        for name, wanted in table.get(section, {}).items()
    )
    commands = tuple(
        (binary["name"], join(dirname(path), binary["path"])) for binary in manifest.get("bin", ()) if "path" in binary
    )
    yield Package(manifest["package"]["name"], dirname(path), "cargo", path, dependencies, commands)
