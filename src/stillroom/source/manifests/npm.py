"""npm, pnpm and yarn packages. A workspace's members are found by their own `package.json`."""

import json
from collections.abc import Iterator, Mapping
from posixpath import basename, dirname
from typing import Any

from stillroom.source.manifests.formats import without_slash_comments, without_trailing_commas, yaml
from stillroom.source.manifests.model import Dependency, Package, above

_SECTIONS = ("dependencies", "peerDependencies", "optionalDependencies", "devDependencies")
_PNPM_WORKSPACE = "pnpm-workspace.yaml"


def parse_jsonc(text: str) -> Any:
    """JSON with comments and trailing commas. The JSON5 packages take a tenth of a second on one long manifest."""
    return json.loads(without_trailing_commas(without_slash_comments(text)).strip() or "{}")


def read(path: str, texts: Mapping[str, str]) -> Iterator[Package]:
    if basename(path) == _PNPM_WORKSPACE:
        return
    manifest = parse_jsonc(texts[path])
    if basename(path) != "package.json":
        return  # A tsconfig declares no package; import resolution reads it.
    dependencies = tuple(
        Dependency(name, _from_catalog(name, str(version), path, texts), section == "devDependencies")
        for section in _SECTIONS
        for name, version in dict(manifest.get(section) or {}).items()
    )
    name, programs = str(manifest.get("name") or ""), manifest.get("bin") or {}
    commands = ((basename(name), programs),) if isinstance(programs, str) else tuple(programs.items())
    yield Package(name, dirname(path), "npm", path, dependencies, commands)


def _from_catalog(name: str, version: str, path: str, texts: Mapping[str, str]) -> str:
    if version.startswith("catalog:") and (root := next(above(path, texts, _PNPM_WORKSPACE), None)):
        workspace = yaml(texts[root])
        catalogs = {"default": workspace.get("catalog") or {}, **(workspace.get("catalogs") or {})}
        version = catalogs.get(version.removeprefix("catalog:") or "default", {}).get(name, version)
    return version
