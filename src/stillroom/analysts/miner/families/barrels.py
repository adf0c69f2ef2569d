"""Barrels, the `index` and `__init__` files that hand on a folder's names: who goes through them, and who does not."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from posixpath import dirname

from stillroom.analysts.miner.claims import Claim, settle
from stillroom.analysts.miner.codebase import Corpus, ranked
from stillroom.analysts.miner.support import FOUND, is_within
from stillroom.analysts.miner.wording import place, places
from stillroom.guard.facts import FactCheck
from stillroom.guard.scope import WRITTEN_HERE
from stillroom.knowledge.recipe import Recipe

_BAR = FOUND._replace(share=0.95, narrow=False, spotless=0.93)
_FROM_MODULES = 3
_MAX_GATES, _MAX_PACKAGES = 6, 3
_STRAYS = 0.03
"""Of the files that import from a folder, the share that may go through a barrel which the others avoid."""


def barrels(corpus: Corpus) -> Iterator[Recipe]:
    if corpus.family in ("python", "javascript"):
        found = _barrels(corpus)
        for claim in (*_gates(corpus, found), *_bypassed(corpus, found)):
            yield from settle(corpus, claim)


def _barrels(corpus: Corpus) -> dict[str, set[int]]:
    """Each with the files that import anything from its folder."""
    table, source = corpus.table, corpus.by_role["source"]
    named = {
        part: dirname(path)
        for part in source
        if (path := corpus.paths[part]).rpartition("/")[2].partition(".")[0] in ("index", "__init__") and "/" in path
    }
    forms = ["name", "star"] if corpus.family == "python" else ["export"]
    gathered: dict[int, set[str]] = defaultdict(set)
    for row in table.select({"from": "*", "position": "top", "form": forms}):
        for part, _ in table.places[row]:
            if part in named and is_within(target := corpus.values_at(row, "from")[0], named[part]):
                gathered[part].add(target)
    # In Python a file may import names only for its own use.
    working = corpus.meeting({"form": "method"}) if corpus.family == "python" else set()
    return {
        corpus.paths[part]: corpus.meeting({"from": f"{named[part]}/*"}) - {part}
        for part in sorted(gathered)
        if len(gathered[part]) >= _FROM_MODULES and part not in working
    }


def _gates(corpus: Corpus, found: dict[str, set[int]]) -> Iterator[Claim]:
    """From outside its folder, the barrel is the only way in."""
    sizes = Counter({barrel: len(corpus.having("from", barrel)) for barrel in found})
    gates = 0
    for barrel in ranked(sizes):
        folder = dirname(barrel)
        if corpus.family == "javascript" and folder.removesuffix("/src") in corpus.package_folders:
            continue  # Its manifest sees to that.
        outside = {part for part in found[barrel] if not is_within(corpus.paths[part], folder)}
        inner = corpus.meeting({"from": [one for one in corpus.table.values("from", f"{folder}/*") if one != barrel]})
        for role in WRITTEN_HERE:
            users = outside & corpus.by_role[role]
            if gates < _MAX_GATES and len(users) >= _BAR.files and len(users - inner) >= _BAR.spotless * len(users):
                gates += 1
                yield Claim(
                    family="layering",
                    subject=f"gate {folder}",
                    dimension="architecture",
                    do=f"{'in examples, ' * (role == 'example')}{'in tests, ' * (role == 'test')}"
                    f"import what {place(folder)} offers from that folder itself",
                    instead_of="from the modules inside it",
                    dont=f"import a module inside {place(folder)} from outside it",
                    why=f"{place(barrel)} says what is public, and the rest is free to change.",
                    weight=0.45,
                    check=FactCheck({"from": f"{folder}/*"}, {"from": barrel}, once=True),
                    roles=(role,),
                    bar=_BAR,
                    home=(folder,),
                )
                break


def _bypassed(corpus: Corpus, found: dict[str, set[int]]) -> Iterator[Claim]:
    """A package's barrels are for others; its own modules import each other."""
    by_package: dict[str, Counter[str]] = defaultdict(Counter)
    folders = dict(zip(corpus.paths, corpus.package_folders, strict=True))
    for barrel, importers in found.items():
        package = folders[barrel]
        users = {part for part in importers & corpus.by_role["source"] if is_within(corpus.paths[part], package)}
        strays = users & corpus.meeting({"from": barrel, "origin": "barrel"})
        if len(users) >= 2 * _BAR.files and len(strays) <= _STRAYS * len(users):
            by_package[package][barrel] = len(users)
    for package in ranked(Counter({package: one.total() for package, one in by_package.items()}))[:_MAX_PACKAGES]:
        avoided = ranked(by_package[package])
        yield Claim(
            family="style",
            subject=f"barrels {package}",
            dimension="architecture",
            do="import a name from the module that defines it",
            instead_of=f"through {places(avoided, 'or')}",
            dont=f"import through {places(avoided, 'or')}",
            why="A barrel loads all that it gathers, which makes for cycles.",
            weight=0.35 if by_package[package].total() > corpus.package_folders.count(package) / 10 else 0.2,
            check=FactCheck(
                {"from": [f"{dirname(barrel)}/*" for barrel in sorted(avoided)]},
                {"origin": "module"},
                {"from": sorted(avoided), "origin": "barrel"},
            ),
            roles=("source",),
            bar=_BAR,
            within=package,
        )
