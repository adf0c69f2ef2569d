"""Go modules."""

import re
from collections.abc import Iterator, Mapping
from posixpath import dirname

from stillroom.source.manifests.model import Dependency, Package


def read(path: str, texts: Mapping[str, str]) -> Iterator[Package]:
    if module := re.search(r'^module\s+"?([^\s"]+)', texts[path], re.MULTILINE):
        direct = re.findall(r"^[ \t]*(?:require +)?([\w.~/-]+) +(v\d\S+)(?![^\n]*(?:indirect|=>))", texts[path], re.M)
        yield Package(module[1], dirname(path), "go", path, tuple(Dependency(*required) for required in direct))
