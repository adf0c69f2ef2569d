"""Go modules. Those of a `go.work` are found by their own `go.mod`, as is every other in the tree."""

import re
from collections.abc import Iterator, Mapping
from posixpath import dirname

from stillroom.source.manifests.model import Dependency, Package

_REQUIRE = re.compile(r"^[ \t]*require[ \t]*(?:\((?s:(.*?))(?:^[ \t]*\)|\Z)|(.*))", re.MULTILINE)
_DIRECT = re.compile(r'^[ \t]*"?([\w.~][\w.~/-]*)"?[ \t]+(v\d\S*+)(?!.*// *indirect)', re.MULTILINE)


def read(path: str, texts: Mapping[str, str]) -> Iterator[Package]:
    if module := re.search(r'^[ \t]*module[\s(]+"?([^\s"]+)', texts[path], re.MULTILINE):
        required = "\n".join(block or line for block, line in _REQUIRE.findall(texts[path]))
        direct = tuple(Dependency(*found) for found in _DIRECT.findall(required))
        yield Package(module[1], dirname(path), "go", path, direct)
