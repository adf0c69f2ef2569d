"""What a connected agent is told: the mission, one dimension, and what comes next."""

from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from stillroom.analysts.candidates import Completion
from stillroom.analysts.mission import Mission
from stillroom.analysts.submission import recipe_guide
from stillroom.graph.panorama import profile
from stillroom.knowledge.dimensions import Dimension
from stillroom.knowledge.recipe import SERVED
from stillroom.tools.tool import short

SHOWN_FILES = 5
SHOWN_FINDINGS = 6


def briefing(mission: Mission) -> Iterator[str]:
    """The profile comes last, since it is the part that may be cut."""
    due = mission.due()
    yield (Path(__file__).with_name("data") / "mission.md").read_text("utf-8") if due else "# Mission\n"
    yield "## Dimensions\n"
    served = Counter(recipe.dimension for recipe in mission.known() if recipe.state in SERVED)
    accepted = Counter(verdict.recipe.dimension for verdict in mission.store.verdicts() if not verdict.reason)
    for dimension in mission.plan.dimensions:
        name = dimension.id
        state = "done" if name not in due else f"due again: {_changed(due[name])}" if due[name] else "to do"
        counts = [
            f"{kind}: {count}" for kind, count in (("known recipes", served[name]), ("yours", accepted[name])) if count
        ]
        yield f"- {name} (tier {dimension.tier}; {dimension.seeks}): {'; '.join([state, *counts])}"
    yield f"\n{next_step(mission)}\n"
    if due:
        yield f"## Writing a recipe\n\n{recipe_guide()}\n"
    yield profile(mission.view.panorama)


def dimension_briefing(mission: Mission, dimension: Dimension) -> Iterator[str]:
    yield f"# {dimension.id}: {dimension.title}\n\n{dimension.guide}\n"
    if changed := mission.due().get(dimension.id):
        yield (
            f"You completed this before, and {_changed(changed)}. Look only at what that bears on. To revise a recipe, "
            "submit it under the same title; to take one back, name it in `withdraw` when you complete.\n"
        )
    if own := [verdict.recipe.id for verdict in mission.verdicts(dimension.id) if not verdict.reason]:
        yield f"Your recipes so far: {', '.join(own)}\n"
    done = mission.store.completions(Completion)
    earlier = [done[d.id] for d in mission.plan.dimensions if d.id in done and d.tier <= dimension.tier]
    if findings := [found for completion in earlier for found in completion.findings][-SHOWN_FINDINGS:]:
        yield "## Earlier summaries, written by a model and unreviewed\n"
        yield from (f"- {found.dimension}: {short(found.summary)}" for found in findings)
        yield ""
    yield mission.pack(dimension).evidence
    yield (
        f'\nNext: confirm what you suspect, then call `submit_knowledge_batch` with dimension="{dimension.id}". '
        "If there is nothing worth a recipe, go straight to `dimension_complete`."
    )


def next_step(mission: Mission) -> str:
    if due := list(mission.due()):
        return f'Next: call `dimension_guide` with dimension="{due[0]}" ({len(due)} to go).'
    return (
        "Every dimension is done. Tell the user that `stillroom recipes list --state pending` shows the new recipes, "
        "and that none takes effect until they approve it."
    )


def _changed(files: list[str]) -> str:
    more = f" and {len(files) - SHOWN_FILES} more" if len(files) > SHOWN_FILES else ""
    return f"{', '.join(files[:SHOWN_FILES])}{more} changed"
