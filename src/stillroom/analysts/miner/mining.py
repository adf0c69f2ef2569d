"""Runs every rule family. One that fails costs only its own recipes."""

from functools import partial

from stillroom.analysts.miner import Mined
from stillroom.analysts.miner.codebase import Codebase
from stillroom.analysts.miner.families import BY_LANGUAGE, BY_REPOSITORY
from stillroom.analysts.miner.ranking import shortlist
from stillroom.errors import StillroomError
from stillroom.graph.sources import Sources
from stillroom.knowledge.recipe import Recipe
from stillroom.syntax.pool import bulk_work


def mine(sources: Sources) -> Mined:
    codebase = Codebase(sources)
    found: list[Recipe] = []
    failures = {}
    with bulk_work():
        searches = [(f" in {one.family}", partial(family, one)) for one in codebase.corpora for family in BY_LANGUAGE]
        searches += [("", partial(family, codebase)) for family in BY_REPOSITORY]
        for where, search in searches:
            try:
                found += list(search())
            except StillroomError:  # The tree changed, or git failed: the next run must try again.
                raise
            except Exception as error:
                failures[f"the miner's {search.func.__name__}{where}"] = repr(error)
    return Mined(shortlist(found), failures)
