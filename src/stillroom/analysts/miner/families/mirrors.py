"""Mirrored names: one name under two roots. The check needs no sight of the loser, since the name gives it away."""

import re
import sys
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import replace
from itertools import chain, permutations
from posixpath import basename, dirname

from stillroom.analysts.miner.claims import Claim, settle
from stillroom.analysts.miner.codebase import Corpus, ranked
from stillroom.analysts.miner.families.rivals import dimension_of
from stillroom.analysts.miner.support import FOUND, KNOWN, is_within
from stillroom.analysts.miner.wording import code, home_of, listed, place
from stillroom.guard.facts import FactCheck
from stillroom.guard.facts.naming import OWN, last_name
from stillroom.knowledge.recipe import Recipe

_VARIANT = re.compile(r"(.+?)/(v\d+|es|esm|strict|promises|mini|lite|compat|fp|pure|native)")
_POPULAR_FROM_FILES = 8
_DROP_IN_SHARE = 0.6
_MAX_NAMES = 40
KIT = re.compile(r"(?i)(^|[/_.-])(util|helper|compat|component|ui|hook|lib|common|shared)s?[/_.]")
"""Where a project keeps its own versions of what libraries offer."""
_STANDARD = re.compile(r"(java\.(?!util\.logging)|std\.|core\.|System\.|kotlin\.)")
_COMMON_NAMES = frozenset({"Error", "Result", "Path", "Context", "Request", "Response", "Client", "Config", "Builder"})


def mirrors(corpus: Corpus) -> Iterator[Recipe]:
    imported: dict[str, Counter[str]] = defaultdict(Counter)
    for row in corpus.table.select({"kind": "import", "form": ["name", "static", "export"]}):
        name = corpus.values_at(row, "name")[0]
        if not name.startswith("."):
            imported[last_name(name)][name] += len(corpus.table.places[row])
    in_tables = _in_tables(corpus)
    claims = _variants(corpus), _namesakes(corpus, imported), _drop_ins(corpus, in_tables)
    for claim in chain(*claims, _origins(corpus, imported, in_tables)):
        yield from settle(corpus, claim)


def _variants(corpus: Corpus) -> Iterator[Claim]:
    """A library that offers the same names under several paths."""
    for module in corpus.table.values("module"):
        found = _VARIANT.fullmatch(module)
        if found and not module.startswith((".", "node:")) and not corpus.table.select({"module": module, "from": "*"}):
            root, variant = found.groups()
            is_build_choice = corpus.family == "go"  # The other version is not even in go.mod.
            if variant != "promises" and not (is_build_choice and not corpus.having("module", root)):
                yield Claim(
                    family="mirror",
                    subject=module,
                    dimension=dimension_of(corpus, "idiom"),
                    do=f"import from {code(module)}",
                    instead_of=code(root),
                    dont=f"import from {code(root)}",
                    why="Both offer the same names, but they are different code and their types do not mix.",
                    weight=0.9,
                    check=FactCheck(expect={"module": module}, forbid={"module": [root, f"{root}/v*"]}),
                )


def _namesakes(corpus: Corpus, imported: dict[str, Counter[str]]) -> Iterator[Claim]:
    """The project's own version of a library's class or function: built on it, or handed on, under the same name."""
    by_library: dict[tuple[str, str], dict[str, list[str]]] = defaultdict(dict)
    for member, origins in sorted(imported.items(), key=lambda entry: (-entry[1].total(), entry[0])):
        own = [name for name in ranked(origins) if OWN in name]
        if sum(origins[name] for name in own) > KNOWN.files:
            for home, raw in _originals(corpus, member, home_of(own[0]), origins):
                by_library[home, raw.rpartition(".")[0]][raw] = own
    for (home, library), names in by_library.items():
        owns, is_for_tests = [name for own in names.values() for name in own], corpus.codebase.supports_tests(home)
        defined = [f"{home}{OWN}{last_name(raw)}" for raw in names]
        check = FactCheck({}, {"name": sorted({*owns, *defined})}, {"name": sorted(names)}, once=True)
        claim = Claim(
            family="wrapper",
            subject=f"{basename(home)} {library}",
            dimension="testing-quality" if is_for_tests else "coding-standards",
            do=f"import {listed([code(last_name(raw)) for raw in names])} from {place(home_of(owns[0]))}",
            instead_of=f"from {code(library)}",
            dont=f"import a namesake from {code(library)}",
            why="The project has its own, built on the library's.",
            weight=0.8,
            check=check,
            roles=("test",) if is_for_tests else ("source",),
            home=(home,),
        )
        # Code that names the library where it uses it, as `os.homedir()` does, may mean to.
        by_import = FactCheck({"kind": "import"}, check.expect, check.forbid)
        yield claim if any(settle(corpus, claim)) else replace(claim, check=by_import)


def _originals(corpus: Corpus, member: str, door: str, origins: Counter[str]) -> Iterator[tuple[str, str]]:
    """Each file that stands in for an outside name, with that name. `door` is where the others import it from."""
    table = corpus.table
    rows = table.index.get(f"declares={member}", ())
    is_made_at_door = any(corpus.paths[part] == door for part in table.parts_with(rows))
    for row in rows:
        for raw in (*corpus.values_at(row, "extends"), *corpus.values_at(row, "calls")):
            library, _, name = raw.rpartition(".")
            is_importable = raw in origins or corpus.having("module", library)
            if name == member and OWN not in raw and is_importable and corpus.family != "rust":
                homes = (corpus.paths[part] for part, _ in table.places[row])
                for home in homes:
                    is_used = len(corpus.having("name", f"{home}{OWN}{member}")) >= KNOWN.files
                    if home == door or (is_used and not is_made_at_door and is_within(home, dirname(door))):
                        yield home, raw
    # Only in these languages is a name that a file imports also one that it offers.
    form = {"python": "name", "javascript": "export"}.get(corpus.family)
    for raw in origins if form and not basename(door).startswith(f"{member}.") else ():
        is_outside = OWN not in raw and not table.select({"module": raw.rpartition(".")[0], "from": "*"})
        if is_outside and any(corpus.paths[part] == door for part in corpus.meeting({"name": raw, "form": form or ""})):
            yield door, raw


def _in_tables(corpus: Corpus) -> set[str]:
    return {
        name
        for group in corpus.tables.rivals
        for option in group.choices.values()
        for pattern in (option.patterns if group.trait == "name" else ())
        if not pattern.startswith("*")
        for name in corpus.table.values("name", pattern)
    }


def _drop_ins(corpus: Corpus, in_tables: set[str]) -> Iterator[Claim]:
    """Two libraries with like names and the same functions, of which the tables know nothing."""
    members = defaultdict(set)
    for module in corpus.table.values("module"):
        library = module.replace("::", ".")
        for name in corpus.table.values("calls", f"{library}.*") if not module.startswith(".") else ():
            if name not in in_tables and name.rpartition(".")[0] == library:
                members[library].add(last_name(name))
    for (winner, offered), (loser, used) in permutations(sorted(one for one in members.items() if len(one[1]) > 1), 2):
        shared = sorted(offered & used)
        if len(shared) >= max(2, _DROP_IN_SHARE * len(used)) and _short(loser) in re.split(r"[-_]", _short(winner)):
            twins = {root: [f"{root}.{name}" for name in sorted(offered)] for root in (winner, loser)}
            yield Claim(
                family="mirror",
                subject=f"{winner} {loser}",
                dimension="coding-standards",
                do=f"call {listed([code(name) for name in shared])} from {code(winner)}",
                instead_of=f"from {code(loser)}",
                dont=f"call their namesakes in {code(loser)}",
                weight=0.85,
                check=FactCheck({"kind": "call"}, {"name": twins[winner]}, {"name": twins[loser]}),
                bar=FOUND._replace(share=0.9),
            )


def _short(library: str) -> str:
    return re.split(r"[./:]", re.sub(r"[/.]v\d+$", "", library))[-1]


def _origins(corpus: Corpus, origins: dict[str, Counter[str]], in_tables: set[str]) -> Iterator[Claim]:
    """Much-imported names that always come from the same library, or from the project's own kit."""
    settled: Counter[str] = Counter()
    for member, counts in origins.items():
        if counts.total() >= _POPULAR_FROM_FILES and member not in _COMMON_NAMES:
            name = ranked(counts)[0]
            if home := home_of(name):
                is_kit = KIT.search(home) or corpus.codebase.supports_tests(home)
                if (
                    is_kit
                    and corpus.family in ("python", "javascript", "jvm")
                    and all(OWN in other for other in counts)
                ):
                    settled[f"*{OWN}{member}"] = counts[name]
            elif counts[name] >= 0.97 * counts.total() and name not in in_tables and not _is_standard(name):
                settled[name] = counts[name]
    own, outside = ([name for name in ranked(settled) if (OWN in name) == is_own] for is_own in (True, False))
    if len(names := sorted(own[:_MAX_NAMES] + outside[:_MAX_NAMES], key=lambda name: -settled[name])) > 1:
        members = [last_name(name) for name in names]
        examples = listed([code(member) for member in members[:2]], "or")
        yield Claim(
            family="mirror",
            subject="origins",
            dimension=dimension_of(corpus, "idiom"),
            do=f"import a much-used name, such as {examples}, from where the other files do",
            dont="take a namesake from another library",
            why=f"Each of {listed([code(member) for member in members], limit=5)} always comes from one place.",
            weight=0.16,
            check=FactCheck({"kind": "import"}, {"name": names}, {"name": [f"*.{member}" for member in members]}),
            bar=FOUND._replace(narrow=False),
        )


def _is_standard(name: str) -> bool:
    return bool(_STANDARD.match(name)) or name.partition(".")[0] in sys.stdlib_module_names
