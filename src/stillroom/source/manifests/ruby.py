"""Gemfiles and gemspecs. Only what is written literally is read."""

import re
from collections.abc import Iterator, Mapping
from posixpath import basename, dirname

from stillroom.source.manifests.formats import first, without_hash_comments
from stillroom.source.manifests.model import Dependency, Package

_FOR_DEVELOPMENT = re.compile(r"add_development_|(?:^group\b|\bgroups?:|:groups?\b)(?!.*\b(?:production|default)\b)")


def read(path: str, texts: Mapping[str, str]) -> Iterator[Package]:
    name = ""
    if path.endswith(".gemspec"):
        name = first(r"""\.name\s*=\s*["']([\w.-]+)""", texts[path]) or basename(path).removesuffix(".gemspec")
    yield Package(name, dirname(path), "ruby", path, tuple(required(texts[path], r"gem|\w+\.add_\w*dependency")))


def required(code: str, verb: str) -> Iterator[Dependency]:
    """The lines `verb "name", "version"` of a Ruby file."""
    declaration = re.compile(rf"""(?:{verb})[ (]+["']([\w./+-]+)["']((?:\s*,\s*["'][^"']*["'])*)""")
    blocks = [False]
    for line in map(str.strip, without_hash_comments(code).splitlines()):
        development = blocks[-1] or bool(_FOR_DEVELOPMENT.search(line[:300]))
        if found := declaration.match(line):
            yield Dependency(found[1], ", ".join(re.findall(r"""["']([^"']*)["']""", found[2])), development)
        elif re.search(r"^(if|unless|case|begin|def)\b|\bdo( *\|[^|]*\|)?$", line):
            blocks.append(development)
        elif line == "end" and len(blocks) > 1:
            blocks.pop()
