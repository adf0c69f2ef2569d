"""Which files a rule speaks of."""

from collections.abc import Callable
from functools import cache
from typing import Literal

import msgspec

Role = Literal["source", "test", "example", "generated", "vendored"]

WRITTEN_HERE: tuple[Role, ...] = ("source", "test", "example")
_WILDCARDS = {"**/": "(?:.*/)?", "**": ".*", "*": "[^/]*", "?": "[^/]"}


class Scope(msgspec.Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    """An empty field limits nothing, but generated and vendored files are covered only if `roles` names them."""

    languages: tuple[str, ...] = ()
    roles: tuple[Role, ...] = ()
    paths: tuple[str, ...] = ()
    """Files, folders or globs from the root. `*` stops at a slash, and `**` does not."""
    exclude: tuple[str, ...] = ()

    def covers(self, path: str, language: str, role: str) -> bool:
        return (
            (not self.languages or language in self.languages)
            and role in (self.roles or WRITTEN_HERE)
            and (not self.paths or any(_matcher(glob)(path) for glob in self.paths))
            and not any(_matcher(glob)(path) for glob in self.exclude)
        )


@cache
def _matcher(glob: str) -> Callable[[str], object]:
    glob = glob.removeprefix("./").removeprefix("/")
    plain = glob.removesuffix("/**").rstrip("/")
    if "*" not in plain and "?" not in plain:
        return lambda path: plain in ("", ".") or f"{path}/".startswith(f"{plain}/")
    import re2

    parts = re2.findall(r"\*\*/|\*\*|\*|\?|[^*?]+", glob.rstrip("/"))
    expression = "".join(_WILDCARDS.get(part) or re2.escape(part) for part in parts)
    if glob.endswith("/"):
        expression += "/.*"
    elif "*" not in glob.rpartition("/")[2]:  # It may name folders, as `packages/*/src` does.
        expression += "(?:/.*)?"
    match: Callable[[str], object] = re2.compile(expression).fullmatch
    return match
