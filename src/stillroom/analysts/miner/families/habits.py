"""Known good habits, such as keeping an error's cause. Each is a rule only where the code already keeps it."""

from collections.abc import Iterator

from stillroom.analysts.miner.claims import Claim, settle
from stillroom.analysts.miner.codebase import Corpus
from stillroom.analysts.miner.families.rivals import dimension_of, weight_of
from stillroom.analysts.miner.wording import listed, shown
from stillroom.knowledge.recipe import Recipe


def habits(corpus: Corpus) -> Iterator[Recipe]:
    told: set[str] = set()
    for habit in corpus.tables.habits:
        examples = []
        if "{}" in habit.title:
            trait = next(iter(habit.expect))
            examples = corpus.commonest(trait, habit.when | habit.expect, corpus.by_role[habit.roles[0]])[:3]
        claim = Claim(
            family="habit",
            subject=habit.id,
            dimension=dimension_of(corpus, habit.dimension),
            do=habit.title.replace(
                "{}", listed(list(dict.fromkeys(shown(name, corpus.family) for name in examples)), "or")
            ),
            why=habit.why,
            weight=weight_of(corpus, habit, told),
            check=habit.check,
            roles=habit.roles,
            bar=habit.bar,
            pooled=habit.pooled,
        )
        for recipe in settle(corpus, claim):
            told.add(habit.id)
            yield recipe
