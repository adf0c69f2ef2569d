"""Where things go: the files that sibling folders all have, and the helpers that are there to be reused."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from posixpath import basename, dirname

from stillroom.analysts.miner.claims import Claim, breadth, languages_of, recipe_for
from stillroom.analysts.miner.codebase import ASIDE, Corpus, ranked
from stillroom.analysts.miner.support import lower_bound
from stillroom.analysts.miner.wording import code, home_of, listed, located, places
from stillroom.guard.facts.check import Condition
from stillroom.guard.facts.naming import OWN, last_name
from stillroom.guard.scope import Scope
from stillroom.knowledge.recipe import Evidence, Recipe

_FROM_FOLDERS = 6
_FOLDER_SHARE = 0.8
_REQUIRED_ANYWAY = frozenset(
    {"__init__.py", "Cargo.toml", "package.json", "go.mod", "go.sum", "pom.xml", "mod.rs", "CHANGELOG.md"}
)
_HELPERS = re.compile(r"(?i)(^|[/_.-])(util(itie)?|helper|common|shared|support|internal|lib)s?[/_.]|(Util|Helper)s?\.")
_PLAIN = re.compile(r"(?i)new|(write|read|get|of|parse|create)$")
"""Names that are a type's plain interface, and no helper."""
_HELPER_FROM_FILES = 4
_MAX_HELPER_FILES = 3


def layout(corpus: Corpus) -> Iterator[Recipe]:
    yield from _folder_shapes(corpus)
    yield from _helpers(corpus)


def _folder_shapes(corpus: Corpus) -> Iterator[Recipe]:
    children = defaultdict(set)
    for part in corpus.by_role["source"]:
        if folder := dirname(corpus.paths[part]):
            children[dirname(folder)].add(folder)
    families = {parent: folders for parent, folders in children.items() if parent and len(folders) >= _FROM_FOLDERS}
    holders: dict[str, dict[str, list[str]]] = {parent: defaultdict(list) for parent in families}
    for path in corpus.codebase.paths:
        folder, _, name = path.rpartition("/")
        if folder in families.get(parent := dirname(folder), ()) and name not in _REQUIRED_ANYWAY:
            holders[parent][re.sub(rf"^{re.escape(basename(folder))}(?=[._])", "NAME", name)].append(path)
    alike: dict[tuple[str, ...], list[str]] = defaultdict(list)
    for parent in sorted(families, key=lambda parent: (-len(families[parent]), parent)):
        shared = [
            name for name, paths in holders[parent].items() if len(paths) >= _FOLDER_SHARE * len(families[parent])
        ]
        alike[tuple(sorted(shared, key=lambda name: (len(name), name)))].append(parent)
    for names, parents in alike.items():
        if names:
            total = sum(len(families[parent]) for parent in parents)
            keeping = sum(
                len(set.intersection(*(set(map(dirname, holders[one][name])) for name in names))) for one in parents
            )
            claim = Claim(
                family="layout",
                subject=parents[0],
                dimension="architecture",
                do=f"give each new folder `NAME` in {places(parents)} its {listed([code(name) for name in names])}",
                why=f"{keeping} of the {total} folders there are laid out so.",
                weight=0.65 if len(names) > 1 else 0.4,
            )
            evidence = tuple(Evidence(holders[parents[0]][name][0], 1) for name in names[:3])
            strength, scope = lower_bound(keeping / total, total), Scope(paths=tuple(parents))
            yield recipe_for(corpus, claim, scope, evidence, keeping, total - keeping, strength)


def _helpers(corpus: Corpus) -> Iterator[Recipe]:
    """The functions that a newcomer would otherwise write again."""
    table, source = corpus.table, corpus.by_role["source"]
    free = table.select({"kind": "function", "level": "top"}) | table.select({"kind": "function", "modifier": "static"})
    by_home: dict[str, Counter[str]] = defaultdict(Counter)
    for name in table.values("calls", f"*{OWN}*"):
        home = home_of(name)
        if (
            table.size(table.index[f"calls={name}"]) >= _HELPER_FROM_FILES
            and _HELPERS.search(home)
            and not ASIDE.search(home)
        ):
            declared = table.parts_with(free.intersection(table.index.get(f"declares={last_name(name)}", ())))
            users = corpus.having("calls", name) & source - declared
            is_helper = any(corpus.paths[part] == home for part in declared) and not corpus.codebase.supports_tests(
                home
            )
            if is_helper and len(users) >= _HELPER_FROM_FILES and not _PLAIN.match(last_name(name)):
                by_home[home][name] = len(users)
    for home in sorted(by_home, key=lambda home: (-by_home[home].total(), home))[:_MAX_HELPER_FILES]:
        names = ranked(by_home[home])[:3]
        sites: Condition = {"kind": "call", "name": names}
        users = corpus.meeting(sites) & source
        claim = Claim(
            family="layout",
            subject=f"helpers {home}",
            dimension="coding-standards",
            do=f"reuse {located(names, corpus.family, 'and')} rather than write your own",
            why=f"{len(users)} files do.",
            weight=0.48,
        )
        scope, evidence = Scope(languages_of(corpus), ("source",)), corpus.cite(sites, users)
        yield recipe_for(corpus, claim, scope, evidence, len(users), 0, breadth(corpus, len(users)))
