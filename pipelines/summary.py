"""What a bootstrap read and learned."""

from collections import Counter
from collections.abc import Sequence

import msgspec

from stillroom.analysts.claude.report import Report
from stillroom.analysts.miner import failed_families
from stillroom.graph.scan import Parsing
from stillroom.knowledge.recipe import SERVED
from stillroom.knowledge.stored import list_recipes
from stillroom.resources.bootstrap import Bootstrap
from stillroom.resources.cells import plan_of
from stillroom.resources.claude import report_of
from stillroom.resources.progress import Step


class Convention(msgspec.Struct):
    id: str
    dimension: str
    title: str
    conforming: int
    exceptions: int


class BootstrapReport(msgspec.Struct):
    repository: str
    root: str
    state: str
    """`completed` or `completed_with_errors`."""
    files: int
    languages: dict[str, int]
    skipped: dict[str, str]
    """Path to the reason."""
    dimensions: dict[str, str]
    """Each that this bootstrap took up, with its state."""
    not_applicable: dict[str, str]
    failures: dict[str, str]
    recipes: list[Convention]
    """Those that are served, best first."""
    seconds: dict[str, float]
    claude: Report | None


def summarise(bootstrap: Bootstrap, steps: Sequence[Step]) -> BootstrapReport:
    workspace, files = bootstrap.workspace, bootstrap.sources.survey.files
    latest = {(step.kind, step.name): step for step in steps}.values()
    failures = {step.name: step.detail for step in steps if step.state == "failed"}
    dimensions = [step for step in latest if step.kind == "dimension"]
    return BootstrapReport(
        repository=workspace.identity.key,
        root=str(workspace.root),
        state="completed_with_errors" if any(step.state == "failed" for step in dimensions) else "completed",
        files=len(files),
        languages=dict(Counter(file.language for file in files).most_common()),
        skipped=bootstrap.graph.record("parsing", Parsing).skipped,
        dimensions={step.name: step.state for step in dimensions},
        not_applicable=plan_of(bootstrap).off,
        failures=failures | failed_families(bootstrap.work),
        claude=report_of(bootstrap),
        recipes=[
            Convention(recipe.id, recipe.dimension, recipe.title, recipe.conforming, recipe.exceptions)
            for recipe in list_recipes(workspace)
            if recipe.state in SERVED
        ],
        seconds={step.name: step.seconds for step in latest if step.kind == "phase"}
        | {"analyze and produce": round(sum(step.seconds for step in dimensions), 3)},
    )
