"""What a run would use, worked out with no key and no request."""

from collections.abc import Collection

from stillroom.analysts.claude.budget import LIKELY_TOKENS, WRITING_TOKENS, dimension_tokens, turns_for
from stillroom.analysts.claude.report import Estimate
from stillroom.analysts.claude.results import Results
from stillroom.analysts.claude.settings import Settings
from stillroom.knowledge.dimensions import choose_dimensions
from stillroom.tools import GraphView


def estimate(view: GraphView, settings: Settings, dimensions: Collection[str], full: bool) -> Estimate:
    """For these dimensions or, if none is named, for all that are switched on."""
    chosen = [each for each in choose_dimensions(view.sources).dimensions if not dimensions or each.id in dimensions]
    results, turns = Results(view), turns_for(len(view.sources.files))
    unproduced = {name: "its recipes are not made yet" for name, its in results.stored().items() if not its.is_finished}
    reasons = unproduced | results.due(chosen, full)
    due = {each.id: reasons[each.id] for each in chosen if each.id in reasons}
    kept = [each.id for each in chosen if each.id not in due]
    most = min(settings.token_cap, len(due) * dimension_tokens(turns) + 2 * WRITING_TOKENS)
    likely = min(most, len(due) * LIKELY_TOKENS)
    return Estimate(settings.model, settings.token_cap, due, kept, turns, likely, most)
