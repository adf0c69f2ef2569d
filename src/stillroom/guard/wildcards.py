"""Fact checks on a file with wildcard imports.

After `import java.util.*`, the facts know `List.of` only as it is written, since nobody can tell what an outside
package holds. A check that names `java.util.List.of` does tell, so in that file it also gets the short name.
"""

from msgspec.structs import replace

from stillroom.guard.facts.check import Condition, FactCheck, patterns_of
from stillroom.guard.facts.judge import Judgement, judge_sites
from stillroom.guard.facts.table import SiteTable
from stillroom.guard.scope import Scope

_NAMING_TRAITS = ("name", "raises", "decorator", "extends", "calls", "takes", "first", "returns")
_ALWAYS_IMPORTED = {
    "java": ("java.lang",),
    "kotlin": ("java.lang", "kotlin", "kotlin.collections", "kotlin.io", "kotlin.text"),
}
_IMPLICIT_USINGS = (
    "System",
    "System.Collections.Generic",
    "System.IO",
    "System.Linq",
    "System.Net.Http",
    "System.Threading",
    "System.Threading.Tasks",
)
"""What a C# project's settings may import for every file."""


class Wildcards:
    """Those of one file."""

    def __init__(self, sites: SiteTable, language: str) -> None:
        self._sites, self._language = sites, language
        self._packages = set(_ALWAYS_IMPORTED.get(language, ()))
        self._taken: set[str] = set()
        """The first parts of what is imported by name, which a wildcard does not bring."""
        for row in sites.index.get("kind=import", ()):
            traits = dict(trait.partition("=")[::2] for trait in sites.rows[row])
            if traits["form"] == "star" or (traits["form"] == "static" and traits["name"] == traits["module"]):
                self._packages.add(traits["name"])
            else:
                self._taken.add(traits["name"].partition(".")[0])

    def judge(self, check: FactCheck, scope: Scope) -> Judgement:
        sure = judge_sites(self._sites, self._widened(check, self._packages), scope)
        if self._language != "csharp":
            return sure
        maybe = judge_sites(self._sites, self._widened(check, self._packages.union(_IMPLICIT_USINGS)), scope)
        doubtful = set(sure.violating) ^ set(maybe.violating)
        violating = [line for line in sure.violating if line not in doubtful]
        return Judgement(sure.conforming, violating, sorted(doubtful.union(sure.uncertain)))

    def _widened(self, check: FactCheck, packages: set[str]) -> FactCheck:
        def widened(condition: Condition) -> Condition:
            named = {trait: patterns_of(condition[trait]) for trait in condition if trait in _NAMING_TRAITS}
            return condition | {trait: [*names, *self._short(names, packages)] for trait, names in named.items()}

        if not packages:
            return check
        return replace(check, when=widened(check.when), expect=widened(check.expect), forbid=widened(check.forbid))

    def _short(self, patterns: list[str], packages: set[str]) -> list[str]:
        found = []
        for pattern in patterns:
            for package in packages:
                if not pattern.startswith(f"{package}."):
                    continue
                short = pattern.removeprefix(f"{package}.")
                first = short.partition(".")[0]
                # `java.util.*` would become any name at all, and `time.time` the import of `time` itself.
                if "*" in first or first in self._taken or short.removesuffix(".*") in packages:
                    continue
                # In C#, `File(…)` may be an inherited method, so `File.*` must not fit `File` itself.
                found.append(f"{short}*" if self._language == "csharp" and short.endswith(".*") else short)
        return found
