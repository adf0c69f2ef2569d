"""The built-in rules: one data file a language, read only where that language is under review."""

import tomllib
from collections.abc import Iterable
from functools import cache
from pathlib import Path

import msgspec

from stillroom.guard.model import Rule
from stillroom.guard.scope import Scope

_DATA = Path(__file__).with_name("data")
_SHARED = {
    "javascript": ("typescript",),
    "vue": ("typescript",),
    "svelte": ("typescript",),
    "kotlin": ("kotlin", "java"),
    "objc": ("objc", "swift"),
}
"""Where a language's rules are, if not only in the file of its own name."""


class RuleSet(msgspec.Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    languages: tuple[str, ...] = ()
    rules: tuple[Rule, ...] = ()

    def scoped_rules(self) -> list[Rule]:
        """A rule covers the set's languages, and no test or example, unless it says otherwise."""
        return [msgspec.structs.replace(rule, scope=self._scope(rule.scope)) for rule in self.rules]

    def _scope(self, own: Scope) -> Scope:
        return msgspec.structs.replace(own, languages=own.languages or self.languages, roles=own.roles or ("source",))


def builtin_rules(languages: Iterable[str] | None = None) -> list[Rule]:
    """Those that can apply to these languages, or all."""
    names = {path.stem for path in _DATA.glob("*.toml")}
    if languages is not None:
        names &= {"structure", *(name for language in languages for name in _SHARED.get(language, (language,)))}
    return [rule for name in sorted(names) for rule in _read(name)]


@cache
def _read(name: str) -> list[Rule]:
    return msgspec.convert(tomllib.loads((_DATA / f"{name}.toml").read_text("utf-8")), RuleSet).scoped_rules()
