"""How imports are written: their aliases and forms, and the paths that they take within and between packages."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace

from stillroom.analysts.miner.claims import Claim, settle
from stillroom.analysts.miner.codebase import Corpus, ranked
from stillroom.analysts.miner.families.rivals import dimension_of
from stillroom.analysts.miner.names import with_submodules
from stillroom.analysts.miner.support import FOUND, KNOWN
from stillroom.analysts.miner.wording import code, listed
from stillroom.guard.facts import FactCheck
from stillroom.guard.facts.check import Condition
from stillroom.knowledge.recipe import Recipe

_FORM_FROM_FILES = 8
_FORM_STRAYS = 0.04
_EITHER_WAY = {
    "python": re.compile(r"datetime|dataclasses|pathlib|collections|enum|abc|decimal|typing|functools|contextlib"),
    "javascript": re.compile(r"react|zod(/.*)?|valibot|lodash(-es)?|semver|(node:)?(fs|fs/promises|path|os|assert)"),
}
_FORMS = {
    "python": {"module": "import {} whole, not the names in it one by one"},
    "javascript": {
        "module": "import {} with `import * as`, not by name or by default",
        "default": "take the default import of {}, not `* as` or single names",
        "name": "import what you need from {} by name, not the whole module",
    },
}
_OF_VALUES: Condition = {"form": ["module", "default", "name"], "types": "none"}
_EAGER: Condition = {"position": "top", "types": "none"}
_DEFERRED_FROM_FILES = 3
_NOT_STANDARD = ["library", "module", "barrel"]
_WELL_KNOWN_ALIASES = frozenset({"np", "pd", "plt", "tf", "pl", "sns", "React", "z", "_"})
_PATH_BAR = KNOWN._replace(share=0.95)
"""Many projects mix the two by a rule of their own, such as relative paths within one folder."""
_ROOT = {"python": re.compile(r"[^.]*"), "javascript": re.compile(r"(@[^/]+/)?[^/]*")}
_MAX_PACKAGES = 3


def imports(corpus: Corpus) -> Iterator[Recipe]:
    claims = [*_aliases(corpus)]
    if corpus.family in _ROOT:
        claims += *_import_forms(corpus), *_package_names(corpus), *_deferred(corpus)
        yield from _first_that_holds(corpus, _paths(corpus))
    if corpus.family == "python":
        claims += _positions(corpus)
    for claim in claims:
        yield from settle(corpus, claim)


def _first_that_holds(corpus: Corpus, claims: Iterable[Claim]) -> Iterator[Recipe]:
    """Of claims that ask less and less: up to the first that holds throughout."""
    for claim in claims:
        for recipe in settle(corpus, claim):
            yield recipe
            if not recipe.scope.paths:
                return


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
                when: Condition = {"module": module, "form": ["module", "name"] if is_python else "module"}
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
    """Modules that other projects import in another form. Those that share a form share a recipe."""
    for form, words in _FORMS[corpus.family].items():
        users: Counter[str] = Counter()
        for module in filter(_EITHER_WAY[corpus.family].fullmatch, corpus.table.values("module")):
            voters = corpus.table.select({"module": module} | _OF_VALUES)
            keeping = corpus.table.select({"form": form})
            kept, broken = (len(corpus.table.parts_with(rows)) for rows in (voters & keeping, voters - keeping))
            is_renamed = corpus.family == "python" and not corpus.meeting({"module": module, "alias": module})
            if kept >= _FORM_FROM_FILES and broken <= _FORM_STRAYS * kept and not is_renamed:
                users[module] = kept
        if modules := ranked(users):
            yield Claim(
                family="style",
                subject=f"import form {form}",
                dimension=dimension_of(corpus, "idiom"),
                do=words.format(listed([code(module) for module in modules])),
                weight=0.22 if form == "name" else 0.35,
                check=FactCheck({"module": sorted(modules)} | _OF_VALUES, {"form": form}, once=True),
                bar=FOUND._replace(narrow=False),
                pooled=True,
            )


def _positions(corpus: Corpus) -> Iterator[Claim]:
    """A cycle or an optional dependency can force an import into a function; nothing forces the standard library."""
    standard = Claim(
        family="rival",
        subject="import-position",
        dimension=dimension_of(corpus, "idiom"),
        do="put imports of the standard library at the top of the module",
        instead_of="inside functions",
        dont="put them inside functions",
        weight=0.15 if "PLC0415" in corpus.codebase.lint_words else 0.3,
        check=FactCheck({"origin": "standard"}, {"position": "top"}, {"position": "function"}, once=True),
        bar=KNOWN._replace(share=0.95, spotless=0.9, narrow=False),
    )
    yield standard
    yield replace(
        standard,
        variant="others",
        do="import the project's own modules and its dependencies at the top of the module",
        weight=0.2,
        check=FactCheck({"origin": _NOT_STANDARD}, {"position": "top"}, {"position": "function"}, once=True),
        roles=("source",),
        bar=standard.bar._replace(files=10, spotless=0.97),
    )


def _deferred(corpus: Corpus) -> Iterator[Claim]:
    """Libraries that are slow to load or may be absent, and so are only ever imported where they are needed."""
    source, late = corpus.by_role["source"], Counter[str]()
    sites: Condition = (
        {"origin": "library", "position": "function"} if corpus.family == "python" else {"form": "dynamic"}
    )
    roots = (_ROOT[corpus.family].match(module) for module in corpus.commonest("module", sites, source))
    for library in {root[0] for root in roots if root and root[0] and not root[0].startswith((".", "node:"))}:
        modules: Condition = {"module": with_submodules([library])}
        users = corpus.meeting(modules | sites) & source
        is_eager = corpus.meeting(modules | _EAGER) & source or corpus.table.select(modules | {"from": "*"})
        if len(users) >= _DEFERRED_FROM_FILES and not is_eager:
            late[library] = len(users)
    if libraries := ranked(late):
        yield Claim(
            family="style",
            subject="deferred imports",
            dimension="performance-optimization",
            do=f"import {listed([code(library) for library in libraries])} only inside the function that needs it",
            instead_of="at the top of the module",
            dont="load it with the module",
            weight=0.65,
            check=FactCheck({"module": with_submodules(sorted(libraries))}, sites, _EAGER),
            roles=("source",),
            bar=KNOWN._replace(bound=0.5, narrow=False),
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
    inner = with_submodules(sorted(roots - crossing))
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
            check=FactCheck(when, {"path": way}, {"path": other}, once=True),
            roles=("source",),
            bar=_PATH_BAR,
        )
    if corpus.family == "python" or inner or not crossing:
        yield Claim(
            family="rival",
            subject="import-path",
            variant="parent",
            dimension=dimension_of(corpus, "idiom"),
            do="import from another folder by an absolute path",
            instead_of="by one that climbs with `..`",
            dont="climb out of a folder with `..`",
            weight=0.45,
            check=FactCheck(
                {"module": ["..*", *inner]} if crossing else {}, {"path": "absolute"}, {"path": "parent"}, once=True
            ),
            roles=("source",),
            bar=_PATH_BAR._replace(files=10),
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
