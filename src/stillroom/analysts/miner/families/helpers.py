"""Helpers that are known by their names: `utc_now` stands for the clock, however it comes by the time."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator

from stillroom.analysts.miner.claims import Claim
from stillroom.analysts.miner.codebase import Corpus, ranked
from stillroom.analysts.miner.names import shared_names
from stillroom.analysts.miner.support import Bar
from stillroom.analysts.miner.wording import home_of, listed, located, shown
from stillroom.guard.facts import FactCheck
from stillroom.guard.facts.check import Condition
from stillroom.guard.facts.naming import last_name

_BAR = Bar(0.8, 0.55, 3, narrow=False)
_UNSEEN_FROM_FILES = 6
"""How many users a helper needs if its own file does not use what it replaces."""
_USES: Condition = {"kind": ["call", "reference"]}


def helper_claims(corpus: Corpus, wrapped: Collection[str]) -> Iterator[Claim]:
    """`wrapped` has the outside names that other recipes already speak of."""
    by_word = defaultdict(list)
    for name in shared_names(corpus, _BAR.files) if corpus.tables.helpers else ():
        by_word[last_name(name).replace("_", "").lower()].append(name)
    for helper in corpus.tables.helpers:
        raws = [raw for raw in helper.replaces.split() if raw not in wrapped]
        voters = corpus.by_role[helper.role]
        users = Counter(
            {
                name: len(corpus.having("name", name) & voters)
                for word in filter(re.compile(helper.named).fullmatch, by_word)
                for name in by_word[word]
                if corpus.codebase.supports_tests(home_of(name)) == (helper.role == "test")
            }
        )
        if (
            not users
            or helper.replaces.split()[0] in wrapped
            or (helper.needs and not corpus.having("module", helper.needs))
        ):
            continue
        home = home_of(ranked(users)[0])
        names = [name for name in ranked(users) if home_of(name) == home]
        at_home = {part for part in corpus.meeting({"name": raws}) if corpus.paths[part] == home}
        if at_home or users[names[0]] >= _UNSEEN_FROM_FILES:
            seen = [raw for raw in raws if corpus.table.values("name", raw)] or raws[:1]
            yield Claim(
                family="wrapper",
                subject=helper.does,
                dimension=helper.dimension,
                do=f"{helper.does} with {located(names[:2], corpus.family)}",
                instead_of=listed([shown(raw.strip(".*")) for raw in seen[:2]], "or"),
                weight=0.75 if at_home else 0.55,
                check=FactCheck(_USES, {"name": sorted(users)}, {"name": raws}),
                roles=(helper.role,),
                bar=_BAR,
                home=(home,),
            )
