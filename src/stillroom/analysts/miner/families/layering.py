"""Layering: imports between folders run one way, and some folders are private to their parent."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import permutations
from posixpath import basename, dirname

from stillroom.analysts.miner.claims import Claim, breadth, languages_of, recipe_for
from stillroom.analysts.miner.codebase import ASIDE, Corpus, ranked
from stillroom.analysts.miner.support import common_folder, is_within, lower_bound
from stillroom.analysts.miner.wording import code, listed, place, places
from stillroom.guard.facts import FactCheck
from stillroom.guard.facts.check import Condition
from stillroom.guard.scope import Role, Scope
from stillroom.knowledge.recipe import Evidence, Recipe
from stillroom.source.paths import folders_above

_NAMED_AT_MOST = 12
_FROM_FILES = 4
_UPPER_SHARE = 0.15
"""Of an upper layer's files, at least this many must import the lower one."""
_EXPECTED = 8
"""How many imports chance would have given, before their absence means anything."""
_OPEN_PACKAGES = ("python", "javascript", "ruby", "php", "dart")
"""Where nothing but convention stops a cycle between packages, or an import from deep inside one."""
_ENFORCED, _PARTLY_ENFORCED = 0.25, 0.67
"""What is left of a rule's weight where the build refuses any cycle, or the plainest ones."""
_MAX_DOORS = 8
_TYPES_ONLY: Condition = {"from": "*", "types": ["statement", "inline", "unmarked"]}
_HALF_FROM_FILES, _HALF_SHARE = 20, 0.15
_INTERNAL = re.compile(r"(^|[/_-])(internal|private|impl)s?($|[/_-])")


class _Imports:
    """Who imports from where, for every folder and file."""

    def __init__(self, corpus: Corpus) -> None:
        self.corpus = corpus
        self.source = corpus.by_role["source"]
        self.importers: dict[str, set[int]] = defaultdict(set)
        self.members: dict[str, set[int]] = defaultdict(set)
        for target in corpus.table.values("from"):
            for holder in (target, *folders_above(target)):
                self.importers[holder] |= corpus.having("from", target)
        self.users = self._at_run_time() if corpus.table.select(_TYPES_ONLY) else self.importers
        """The importers, without those that take only types."""
        for part in self.source:
            for folder in folders_above(corpus.paths[part]):
                self.members[folder].add(part)
        self.children: dict[str, list[str]] = defaultdict(list)
        for folder in sorted(self.members.keys() - {""}):
            if not ASIDE.search(folder):
                self.children[dirname(folder)].append(folder)

    def between(self, importer: str, imported: str) -> set[int]:
        return self.members[importer] & self.users[imported]

    def reliance(self, upper: str, lower: str) -> int:
        """How many files of one folder import another. Types count only if none go the other way."""
        is_mutual = self.members[lower] & self.importers[upper]
        return len(self.members[upper] & (self.users if is_mutual else self.importers)[lower])

    def ban(self, importer: str, folders: list[str]) -> tuple[FactCheck, str]:
        """With the words that say so, where types may still be imported."""
        forbid: Condition = {"from": [f"{folder}/*" for folder in sorted(folders)]}
        if any(self.members[importer] & self.importers[folder] for folder in folders):
            return FactCheck(forbid=forbid | {"types": "none"}), ", types aside"
        return FactCheck(forbid=forbid), ""

    def _at_run_time(self) -> dict[str, set[int]]:
        table, users = self.corpus.table, defaultdict[str, set[int]](set)
        typed = table.select(_TYPES_ONLY)
        for target in table.values("from"):
            parts = table.parts_with(row for row in table.index[f"from={target}"] if row not in typed)
            for holder in (target, *folders_above(target)):
                users[holder] |= parts
        return users


def layering(corpus: Corpus) -> Iterator[Recipe]:
    imports = _Imports(corpus)
    yield from _one_way(imports)
    yield from _public_only(imports)
    if corpus.family in _OPEN_PACKAGES:
        yield from _private_folders(imports)
        yield from _apart(imports)


def _one_way(imports: _Imports) -> Iterator[Recipe]:
    corpus, members = imports.corpus, imports.members
    for siblings in imports.children.values():
        for lower in (folder for folder in siblings if len(members[folder]) >= _FROM_FILES):
            users = Counter(
                {
                    upper: count
                    for upper in siblings
                    if upper != lower and not imports.between(lower, upper)
                    if (count := imports.reliance(upper, lower)) >= max(3, _UPPER_SHARE * len(members[upper]))
                }
            )
            is_package = any(is_within(corpus.package_folders[part], lower) for part in members[lower])
            if users.total() < _FROM_FILES:
                continue
            uppers = ranked(users)
            neighbours = listed([code(f"{basename(upper)}/") for upper in uppers], limit=_NAMED_AT_MOST)
            # A boundary that much of the code leans on is a design; a small one may be an accident.
            standing = min(1, 0.45 + 2 * users.total() / len(imports.source) + users.total() / 100)
            if is_package and corpus.family not in _OPEN_PACKAGES:
                standing *= _ENFORCED
            elif corpus.family == "go":
                standing *= _PARTLY_ENFORCED
            check, aside = imports.ban(lower, uppers)
            claim = Claim(
                family="layering",
                subject=lower,
                dimension="architecture",
                do=f"keep {place(lower)} free of imports from {neighbours} beside it{aside}",
                dont=f"import {places(uppers, 'or')} from {code(lower)}",
                why=f"The dependency runs the other way: {users.total()} files there import {code(lower)}.",
                weight=0.9 * standing,
                check=check,
            )
            evidence = corpus.cite({"kind": "import"}, members[lower])
            if evidence:
                yield _recipe(corpus, claim, "source", (lower,), (), members[lower], evidence)


def _apart(imports: _Imports) -> Iterator[Recipe]:
    """Large parts of one package, such as its server and its interface, that meet only in a folder which they share."""
    corpus, members = imports.corpus, imports.members
    least = max(_HALF_FROM_FILES, _HALF_SHARE * len(imports.source))
    for siblings in imports.children.values():
        halves = [one for one in siblings if len(members[one]) >= least and one not in corpus.package_folders]
        for one, other in permutations(halves, 2):
            shared = [
                folder
                for folder in siblings
                if all(len(imports.between(half, folder)) >= _UPPER_SHARE * len(members[half]) for half in (one, other))
            ]
            if shared and not imports.between(one, other) and not imports.between(other, one):
                check, aside = imports.ban(one, [other])
                claim = Claim(
                    family="layering",
                    subject=f"{one} apart {basename(other)}",
                    dimension="architecture",
                    do=f"keep {place(one)} free of imports from {place(other)}{aside}",
                    why=f"Neither imports the other: what they share is in {places(shared)}.",
                    weight=0.75,
                    check=check,
                )
                evidence = corpus.cite({"from": f"{shared[0]}/*"}, members[one])
                yield _recipe(corpus, claim, "source", (one,), (), members[one], evidence)


def _public_only(imports: _Imports) -> Iterator[Recipe]:
    """Examples keep off the internal folders that the rest of the code imports freely."""
    corpus = imports.corpus
    examples = {part for part in corpus.by_role["example"] if part in imports.importers[""]}
    internal = [
        folder
        for folder in imports.members
        if _INTERNAL.search(basename(folder)) and not _INTERNAL.search(dirname(folder))
    ]
    avoided = sorted(folder for folder in internal if not imports.importers[folder] & examples)
    users = set().union(*(imports.importers[folder] - imports.members[folder] for folder in avoided)) & imports.source
    if corpus.family != "go" and len(examples) * len(users) >= _EXPECTED * len(imports.source) > 0:
        claim = Claim(
            family="layering",
            subject="examples",
            dimension="architecture",
            do=f"import only the public API in examples, never {places(avoided, 'or')}",
            why="People copy examples, and cannot import what is internal.",
            weight=0.8,
            check=FactCheck(forbid={"from": [f"{folder}/*" for folder in avoided]}),
        )
        yield _recipe(corpus, claim, "example", (), (), examples, corpus.cite({"from": "*"}, examples))


def _private_folders(imports: _Imports) -> Iterator[Recipe]:
    """A folder that outsiders use, though only ever through the files at its top."""
    corpus, members, importers = imports.corpus, imports.members, imports.importers
    for parent, children in imports.children.items():
        outsiders = (importers[parent] & imports.source) - members[parent]
        private = [
            child
            for child in children
            if len(members[child]) >= 3
            and not importers[child] & outsiders
            and (importers[child] & members[parent]) - members[child]
        ]
        hidden = set().union(*(members[child] for child in private))
        is_package = any(
            is_within(corpus.package_folders[part], parent) or corpus.package_folders[part] == dirname(parent)
            for part in hidden
        )
        is_package |= corpus.family == "python" and f"{dirname(parent)}/__init__.py" not in corpus.codebase.paths
        if not parent or not private or is_package or len(outsiders) < 3 or len(hidden) < 0.4 * len(members[parent]):
            continue
        doors = corpus.commonest("from", {"from": f"{parent}/*"}, outsiders)
        if len(doors) > _MAX_DOORS:
            continue
        entries = places([door[len(parent) + 1 :] for door in doors[:2]], "or")
        claim = Claim(
            family="layering",
            subject=f"private {parent}",
            dimension="architecture",
            do=f"from outside {place(parent)}, go through {entries}",
            instead_of=places([f"{basename(child)}/" for child in private], "or"),
            dont=f"import {places(private, 'or')} from outside {code(parent)}",
            why=f"Only {code(parent)} itself imports those folders, so it is free to change them.",
            weight=0.7,
            check=FactCheck(expect={"from": sorted(doors)}, forbid={"from": [f"{child}/*" for child in private]}),
        )
        evidence = corpus.cite({"from": doors[0]}, outsiders)
        around = common_folder([f"{parent}/", *(corpus.paths[part] for part in outsiders)])
        yield _recipe(corpus, claim, "source", (around,) if around else (), (parent,), outsiders, evidence)


def _recipe(
    corpus: Corpus,
    claim: Claim,
    role: Role,
    paths: tuple[str, ...],
    exclude: tuple[str, ...],
    keepers: set[int],
    evidence: tuple[Evidence, ...],
) -> Recipe:
    scope = Scope(languages_of(corpus), (role,), paths, exclude)
    tempted = len(keepers & corpus.meeting({"kind": "import"}))  # A file that imports nothing proves nothing.
    strength = lower_bound(1, tempted) * breadth(corpus, tempted)
    return recipe_for(corpus, claim, scope, evidence, len(keepers), strength=strength)
