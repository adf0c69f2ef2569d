"""Migrations under way: old code does one thing and recent code another, so the rule is the minority's."""

from collections.abc import Iterator
from dataclasses import replace

from stillroom.analysts.miner.claims import Claim, ballots_by_role, checked_recipe, languages_of, recipe_for
from stillroom.analysts.miner.codebase import ASIDE, Corpus
from stillroom.analysts.miner.families.rivals import claims_in, file_ages
from stillroom.analysts.miner.support import FOUND, Reach, holds, share_of, widest_reach
from stillroom.analysts.miner.wording import code, listed
from stillroom.guard.facts import FactCheck
from stillroom.guard.facts.naming import OWN, case_of
from stillroom.guard.scope import Scope
from stillroom.knowledge.recipe import Recipe

_MAX_PACKAGES = 3
_OLD_SHARE = 0.6
_FROM_COMMITS = 4
_RECENT = FOUND._replace(share=0.95, bound=0.78, files=7)


def migrations(corpus: Corpus) -> Iterator[Recipe]:
    age = file_ages(corpus)
    for group in corpus.tables.rivals if age else ():
        for claim in claims_in(corpus, group):
            if (
                isinstance(claim.check, FactCheck)
                and len(corpus.meeting(claim.check.when | claim.check.forbid)) >= _FROM_COMMITS
            ):
                yield from _newest_files_keep(corpus, claim, age)
    yield from _deprecations(corpus)


def _newest_files_keep(corpus: Corpus, claim: Claim, age: dict[str, int]) -> Iterator[Recipe]:
    for role, ballots in ballots_by_role(corpus, claim).items():
        dated = sorted((ballot for ballot in ballots if ballot.path in age), key=lambda ballot: age[ballot.path])
        # The run of newest files that keep the rule ends at the second that does not.
        breaks = [position for position, ballot in enumerate(dated) if ballot.share < 0.5]
        recent = dated[: breaks[1]] if len(breaks) > 1 else dated
        paths = {ballot.path for ballot in recent}
        old = [ballot for ballot in ballots if ballot.path not in paths]
        is_general = len({age[path] for path in paths}) >= _FROM_COMMITS
        if not (is_general and len(old) >= _RECENT.files and share_of(old) <= _OLD_SHARE and holds(recent, _RECENT)):
            continue
        # A new package with ways of its own is no migration: the old way must live on where the new files are.
        packages = {ballot.package for ballot in recent}
        neighbours = [ballot for ballot in old if ballot.package in packages and ballot.share < 0.5]
        if len(packages) > _MAX_PACKAGES:
            continue
        reach = widest_reach(ballots, claim.bar)
        if len(neighbours) >= _FROM_COMMITS and not (
            reach and len(paths & {one.path for one in reach.ballots}) > len(paths) / 2
        ):
            why = f"The {len(recent)} newest files do; {len(neighbours)} older ones do not, and are not to be imitated."
            moved = replace(claim, family="migration", do=f"{claim.do} in new code", why=why, weight=claim.weight * 1.2)
            within = [] if "" in packages or len(set(corpus.package_folders)) == 1 else sorted(packages)
            yield checked_recipe(corpus, moved, (role,), Reach(within, [], recent))
            return


def _deprecations(corpus: Corpus) -> Iterator[Recipe]:
    """What the project has marked as deprecated, and its own code no longer calls."""
    table, source = corpus.table, corpus.by_role["source"]
    condition = {"modifier": "deprecated", "visibility": "public"}
    marked = sorted(
        (corpus.paths[part], name)
        for row in table.select({**condition})
        for name in corpus.values_at(row, "declares")
        for part, _ in table.places[row]
        if part in source
        and not ASIDE.search(corpus.paths[part])
        # An overload or namesake that is not deprecated could not be told from it.
        and sum(part in table.parts_with([other]) for other in table.index[f"declares={name}"]) == 1
    )
    patterns = {(path, name): [f"{path}{OWN}{name}", f"{path}{OWN}*.{name}"] for path, name in marked}
    unused = [
        (path, name)
        for (path, name), names in patterns.items()
        if all(corpus.paths[part] == path for part in corpus.meeting({"kind": "call", "name": names}) & source)
    ]
    # A name that something else also has would mislead in the title, though the check tells them apart.
    unmistakable = [name for _, name in unused if table.size(table.index[f"declares={name}"]) == 1 and case_of(name)]
    if len(unused) >= 2 and unmistakable:
        names = listed([code(name) for name in unmistakable], "or")
        claim = Claim(
            family="migration",
            subject="deprecated",
            dimension="agent-guidelines",
            do=f"do not use the deprecated {names}",
            why="They are kept for outside users: the count is of the other files, none of which calls them.",
            weight=0.2,
            check=FactCheck(forbid={"kind": "call", "name": [one for key in unused for one in patterns[key]]}),
        )
        homes = tuple(sorted({path for path, _ in unused}))
        evidence = corpus.cite({**condition, "declares": unmistakable}, source)
        scope = Scope(languages_of(corpus), ("source",), (), homes)
        yield recipe_for(corpus, claim, scope, evidence, len(source) - len(homes))
