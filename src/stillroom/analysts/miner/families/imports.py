"""How imports are written: their aliases and forms, and the paths that they take within and between packages."""

import re
from collections.abc import Iterator

from stillroom.analysts.miner.claims import Claim, settle
from stillroom.analysts.miner.codebase import Corpus
from stillroom.analysts.miner.families.rivals import dimension_of
from stillroom.analysts.miner.support import FOUND, KNOWN
from stillroom.analysts.miner.wording import code
from stillroom.guard.facts import FactCheck
from stillroom.guard.facts.check import Condition
from stillroom.knowledge.recipe import Recipe

_FORM_FROM_FILES = 8
_EITHER_WAY = re.compile(r"datetime|dataclasses|pathlib|collections|enum|abc|decimal|react|zod.*|(node:)?(fs|path)")
_WELL_KNOWN_ALIASES = frozenset({"np", "pd", "plt", "tf", "pl", "sns", "React", "z", "_"})
_PATH_BAR = KNOWN._replace(share=0.95)
"""Many projects mix the two by a rule of their own, such as relative paths within one folder."""
_ROOT = {"python": re.compile(r"[^.]*"), "javascript": re.compile(r"(@[^/]+/)?[^/]*")}
_MAX_PACKAGES = 3


def imports(corpus: Corpus) -> Iterator[Recipe]:
    claims = [*_aliases(corpus)]
    if corpus.family in _ROOT:
        claims += *_import_forms(corpus), *_paths(corpus), *_package_names(corpus)
    for claim in claims:
        yield from settle(corpus, claim)


def _aliases(corpus: Corpus) -> Iterator[Claim]:
    everyone = set(range(len(corpus.paths)))
    for module in corpus.table.values("module") if corpus.family != "rust" else ():
        if len(corpus.having("module", module)) < KNOWN.files + 1 or module.startswith("."):
            continue
        for alias in corpus.commonest("alias", {"module": module, "form": "module"}, everyone)[:1]:
            is_its_name = re.sub(r"\W|_", "", alias.lower()) in re.split(
                r"[/.:]", re.sub(r"go-|-go|[-_]", "", module.lower())
            )
            if not is_its_name and alias not in _WELL_KNOWN_ALIASES:
                is_python = corpus.family == "python"
                when: Condition = {"module": module} if is_python else {"module": module, "form": "module"}
                yield Claim(
                    family="style",
                    subject=f"alias {module}",
                    dimension=dimension_of(corpus, "idiom"),
                    do=f"import {code(module)} as {code(alias)}" + ", and not its names one by one" * is_python,
                    weight=0.7 if is_python else 0.5,
                    check=FactCheck(when, {"alias": alias}),
                    bar=KNOWN._replace(files=4, narrow=False),
                )


def _import_forms(corpus: Corpus) -> Iterator[Claim]:
    """Modules that are imported whole, though their names are commonly imported one by one."""
    for module in corpus.table.values("module"):
        if _EITHER_WAY.fullmatch(module):
            yield Claim(
                family="style",
                subject=f"whole {module}",
                dimension=dimension_of(corpus, "idiom"),
                do=f"import {code(module)} as a whole",
                instead_of="its names one by one",
                weight=0.3,
                check=FactCheck({"module": module}, {"form": ["module", "default"]}, {"form": "name"}),
                bar=FOUND._replace(files=_FORM_FROM_FILES, narrow=False),
                pooled=True,
            )


def _paths(corpus: Corpus) -> Iterator[Claim]:
    """An import of another package has no say, since it cannot be relative."""
    table, root_of = corpus.table, _ROOT[corpus.family].match
    roots, crossing = set(), set()
    for row in table.select({"path": "absolute"}) if len(set(corpus.package_folders)) > 1 else ():
        root, target = root_of(corpus.values_at(row, "module")[0]), corpus.values_at(row, "from")[0]
        package = corpus.codebase.package_of(target, table.parts[table.places[row][0][0]].language)
        users = table.parts_with([row]) & corpus.by_role["source"]
        roots.add(root[0] if root else "")
        if root and any(corpus.packages[part] is not package for part in users):
            crossing.add(root[0])
    inner = [root + rest for root in sorted(roots - crossing) for rest in (".*", "/*")]
    own = "modules of the same package" if crossing else "the project's own modules"
    for way, other in (("relative", "absolute"), ("absolute", "relative")):
        is_limited = way == "relative" and crossing
        when: Condition = {"module": [".*", "@/*", "~/*", *inner]} if is_limited else {"kind": "import"}
        yield Claim(
            family="rival",
            subject="import-path",
            variant=way,
            dimension=dimension_of(corpus, "idiom"),
            do=f"import {own} by {way} paths",
            dont=f"import them by {other} paths",
            weight=0.25 if corpus.codebase.lint_words & {"TID252", "ban-relative-imports"} else 0.55,
            check=FactCheck(when, {"path": way}, {"path": other}),
            roles=("source",),
            bar=_PATH_BAR,
        )


def _package_names(corpus: Corpus) -> Iterator[Claim]:
    """In a workspace, a relative path can reach into another package, and works until that is published."""
    packages = {one.folder: one.name for one in corpus.packages if one and one.folder and one.name}
    users = {folder: corpus.meeting({"module": [name, f"{name}/*"], "from": "*"}) for folder, name in packages.items()}
    for folder in sorted(users, key=lambda folder: (-len(users[folder]), folder))[:_MAX_PACKAGES]:
        if corpus.family == "javascript" and users[folder]:
            yield Claim(
                family="style",
                subject=f"package {folder}",
                dimension="architecture",
                do=f"from other packages, import {code(packages[folder])} by that name",
                instead_of="by a relative path",
                dont=f"reach into {code(folder)} by a relative path",
                weight=0.55,
                check=FactCheck({"from": f"{folder}/*"}, {"path": "absolute"}),
                roles=("source",),
                home=(folder,),
            )
