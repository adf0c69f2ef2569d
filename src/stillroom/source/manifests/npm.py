"""npm, pnpm and yarn packages."""

import json
import re
from collections.abc import Iterator, Mapping
from posixpath import basename, dirname
from typing import Any

from stillroom.source.manifests.model import Dependency, Package

_SECTIONS = ("dependencies", "peerDependencies", "optionalDependencies", "devDependencies")
_COMMENT = re.compile(r'("(?:[^"\\]|\\.)*")|//[^\n]*|/\*.*?\*/', re.DOTALL)
_TRAILING_COMMA = re.compile(r'("(?:[^"\\]|\\.)*")|,(?=\s*[]}])')


def parse_jsonc(text: str) -> Any:
    """JSON with comments and trailing commas. The JSON5 packages take a tenth of a second on one long manifest."""
    return json.loads(_TRAILING_COMMA.sub(r"\1", _COMMENT.sub(r"\1", text)) or "{}")


def read(path: str, texts: Mapping[str, str]) -> Iterator[Package]:
    manifest = parse_jsonc(texts[path])
    if basename(path) != "package.json":
        return  # A tsconfig declares no package; import resolution reads it.
    dependencies = tuple(
        Dependency(name, str(version), section == "devDependencies")
        for section in _SECTIONS
        for name, version in manifest.get(section, {}).items()
    )
    yield Package(str(manifest.get("name") or dirname(path) or "."), dirname(path), "npm", path, dependencies)
