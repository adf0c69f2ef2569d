"""Known good habits, such as keeping an error's cause. Each is a rule only where the code already keeps it."""

from collections.abc import Iterator

from msgspec.structs import replace

from stillroom.analysts.miner.claims import Claim, settle
from stillroom.analysts.miner.codebase import Corpus
from stillroom.analysts.miner.families.rivals import dimension_of, weight_of
from stillroom.analysts.miner.tables import Habit
from stillroom.analysts.miner.wording import listed, shown
from stillroom.knowledge.recipe import Recipe


def habits(corpus: Corpus) -> Iterator[Recipe]:
    told: set[str] = set()
    for habit in corpus.tables.habits:
        claim = Claim(
            family="habit",
            subject=habit.id,
            dimension=dimension_of(corpus, habit.dimension),
            do=habit.title,
            why=habit.why,
            weight=weight_of(corpus, habit, told),
            check=habit.check,
            roles=habit.roles,
            bar=habit.bar,
            pooled=habit.pooled,
        )
        for recipe in () if _is_common(corpus, habit) else settle(corpus, claim):
            told.add(habit.id)
            yield _with_examples(corpus, habit, recipe) if "{}" in habit.title else recipe


def _is_common(corpus: Corpus, habit: Habit) -> bool:
    """A quick look that spares counting every chance to use what the code does not avoid."""
    users = corpus.meeting(habit.when | habit.forbid) if habit.rate else set()
    voters = (corpus.by_role[role] for role in habit.roles)
    return bool(users) and all(len(users & parts) > habit.rate * len(parts) / 3 for parts in voters)


def _with_examples(corpus: Corpus, habit: Habit, recipe: Recipe) -> Recipe:
    """They come from where the rule holds."""
    covered = {number for number, part in enumerate(corpus.table.parts) if recipe.scope.covers(*part)}
    names = corpus.commonest(next(iter(habit.expect)), habit.when | habit.expect, covered)[:3]
    examples = listed(list(dict.fromkeys(shown(name, corpus.family) for name in names)), "or")
    return replace(recipe, title=recipe.title.replace("{}", examples), do=recipe.do.replace("{}", examples))
