"""Where things go: what sibling folders all have, the home of each kind of type, and the helpers to be reused."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from posixpath import basename, dirname

from stillroom.analysts.miner.claims import Claim, breadth, languages_of, recipe_for
from stillroom.analysts.miner.codebase import ASIDE, Corpus, ranked
from stillroom.analysts.miner.support import is_within, lower_bound
from stillroom.analysts.miner.wording import code, home_of, listed, located, place, places, shown
from stillroom.guard.facts.check import Condition
from stillroom.guard.facts.naming import OWN, last_name
from stillroom.guard.scope import Scope
from stillroom.knowledge.recipe import Evidence, Recipe
from stillroom.source.paths import folders_above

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
_FROM_SUBTYPES = 6
_TOGETHER = 0.85
_FILL_A_FILE, _FILL_A_FOLDER = 20, 0.5
_MAX_BASES = 2
_INTERNAL_SHARE = 0.12
_INTERNAL = re.compile(r"(.*?(^|/)_?internal)/")


def layout(corpus: Corpus) -> Iterator[Recipe]:
    yield from _folder_shapes(corpus)
    yield from _helpers(corpus)
    yield from _extension_points(corpus)
    yield from _internals(corpus)


def _folder_shapes(corpus: Corpus) -> Iterator[Recipe]:
    children = defaultdict(set)
    for part in corpus.by_role["source"]:
        if folder := dirname(corpus.paths[part]):
            children[dirname(folder)].add(folder)
    families = {parent: folders for parent, folders in children.items() if parent and len(folders) >= _FROM_FOLDERS}
    holding = {path[: path.rfind("/") + 1] for path in corpus.codebase.paths} if families else set()
    for folder in {above for one in holding for above in folders_above(one)}:
        if dirname(folder) in families and not ASIDE.search(folder):
            families[dirname(folder)].add(folder)  # One with no code in it is a sibling too.
    holders: dict[str, dict[str, list[str]]] = {parent: defaultdict(list) for parent in families}
    for path in corpus.codebase.paths:
        folder, _, name = path.rpartition("/")
        if folder in families.get(parent := folder.rpartition("/")[0], ()) and name not in _REQUIRED_ANYWAY:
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
    free = table.select({"kind": "function", "level": "top"})
    if corpus.family != "rust":  # There a function with no `self` is a constructor.
        free |= table.select({"kind": "function", "modifier": "static"})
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
        packages = {corpus.package_folders[part] for part in users}
        package = (
            packages.pop() if len(packages) == 1 and len({corpus.package_folders[one] for one in source}) > 1 else ""
        )
        claim = Claim(
            family="layout",
            subject=f"helpers {home}",
            dimension="coding-standards",
            do=f"reuse {located(names, corpus.family, 'and')} rather than write your own",
            why=f"{len(users)} files do.",
            weight=0.48 if len(users) > _HELPER_FROM_FILES else 0.25,
        )
        scope, evidence = (
            Scope(languages_of(corpus), ("source",), (package,) * bool(package)),
            corpus.cite(sites, users),
        )
        yield recipe_for(corpus, claim, scope, evidence, len(users), 0, breadth(corpus, len(users)))


def _extension_points(corpus: Corpus) -> Iterator[Recipe]:
    """The project's own bases whose subtypes are kept together."""
    table, source = corpus.table, corpus.by_role["source"]
    subtypes = {
        base: [
            corpus.paths[part]
            for row in table.index[f"extends={base}"]
            for part, _ in table.places[row]
            if part in source
        ]
        for base in table.values("extends", f"*{OWN}*")
    }
    told: set[str] = set()
    for base in ranked(Counter({base: len(paths) for base, paths in subtypes.items() if len(paths) >= _FROM_SUBTYPES})):
        paths = subtypes[base]
        counts = Counter(holder for path in paths for holder in (path, *folders_above(path)))
        home = max((holder for holder, count in counts.items() if count >= _TOGETHER * len(paths)), key=len)
        inside = {part for part in source if is_within(corpus.paths[part], home)}
        # That they sit in one file with their base, anyone who finds the base can see.
        is_theirs = counts[home] >= _FILL_A_FILE if home in paths else len(set(paths)) >= _FILL_A_FOLDER * len(inside)
        is_news = is_theirs and home != home_of(base) and len(inside) < len(source) / 2 and not ASIDE.search(home)
        if is_news and len(told) < _MAX_BASES and not any(is_within(home, other) for other in told):
            told.add(home)
            claim = Claim(
                family="layout",
                subject=f"subtypes {last_name(base)}",
                variant=base,
                dimension="architecture",
                do=f"put a new subtype of {shown(base, corpus.family)} in {place(home)}",
                why=f"{counts[home]} of the {len(paths)} are there.",
                weight=0.5,
            )
            scope, evidence = Scope(languages_of(corpus), ("source",)), corpus.cite({"extends": base}, inside)
            # A base that is a small part of a large project is one that a newcomer seldom extends.
            strength = lower_bound(counts[home] / len(paths), len(paths)) * min(1, 0.3 + 7 * len(paths) / len(source))
            yield recipe_for(corpus, claim, scope, evidence, counts[home], len(paths) - counts[home], strength)


def _internals(corpus: Corpus) -> Iterator[Recipe]:
    """Where the language cannot hide one package from users and still show it to the others, a folder's name does."""
    source = corpus.by_role["source"] if corpus.family in ("jvm", "python", "javascript") else set()
    hidden = {part: found[1] for part in source if (found := _INTERNAL.match(corpus.paths[part]))}
    if len(hidden) >= max(_FROM_SUBTYPES, _INTERNAL_SHARE * len(source)):
        folders = ranked(Counter(hidden.values()))
        where = place(folders[0]) if len(folders) == 1 else f"a folder named {code(basename(folders[0]))}"
        claim = Claim(
            family="layout",
            subject="internal",
            dimension="architecture",
            do=f"put what is not meant as public API in {where}",
            why=f"{len(hidden)} files are kept from users so.",
            weight=0.45,
        )
        evidence = corpus.cite({"kind": ["type", "function"]}, hidden)
        yield recipe_for(corpus, claim, Scope(languages_of(corpus), ("source",)), evidence, len(hidden))
