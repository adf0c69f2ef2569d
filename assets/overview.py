"""The phases that prepare the analysts' work."""

from collections import Counter

import dagster as dg

from stillroom.assets.metadata import Result, made, markdown_table
from stillroom.graph.panorama import Panorama, build_panorama, profile
from stillroom.knowledge.audit import Audit, audit
from stillroom.knowledge.dimensions import Plan, choose_dimensions
from stillroom.resources.bootstrap import Bootstrap
from stillroom.resources.progress import Step, tell
from stillroom.resources.store import one_line
from stillroom.store.superseding import SupersededError


def panorama(bootstrap: Bootstrap) -> Result:
    """Each module's role and layer, hot spots, cycles and entry points."""
    found = bootstrap.once("panorama", Panorama, lambda: build_panorama(bootstrap.workspace, bootstrap.graph))
    layered = sorted((each for each in found.modules if each.layer is not None), key=lambda each: -(each.layer or 0))
    rows = (
        (each.layer, each.name, each.role, ", ".join(link.target for link in found.links if link.source == each.name))
        for each in layered
    )
    return made(
        bootstrap.ticket.stamp,
        profile=dg.MetadataValue.md(profile(found)),
        module_graph=markdown_table(("layer", "module", "role", "depends on"), rows),
    )


def guard(bootstrap: Bootstrap) -> Result:
    """Today's code against the built-in rules and approved recipes. It informs the analysts and never blocks a run."""
    if bootstrap.ticket.options.skip_guard:
        return made(bootstrap.ticket.stamp, skipped="by --skip-guard")
    try:
        found = bootstrap.once("guard", Audit, lambda: audit(bootstrap.sources))
    except SupersededError:
        raise
    except Exception as error:
        dg.get_dagster_logger().exception("The audit failed")
        tell(Step("phase", "guard", "failed", one_line(error)))
        return made(bootstrap.ticket.stamp, failed=one_line(error))
    by_rule = Counter(finding.rule for finding in found.findings)
    return made(
        bootstrap.ticket.stamp,
        findings=len(found.findings),
        by_rule=markdown_table(("rule", "findings"), by_rule.most_common()),
        problems=found.problems,
    )


def dimensions(bootstrap: Bootstrap) -> Result:
    """The dimensions and packs that this repository's languages and frameworks switch on, in tiers."""
    plan = bootstrap.once("dimensions", Plan, lambda: choose_dimensions(bootstrap.sources))
    return made(
        bootstrap.ticket.stamp,
        switched_on=markdown_table(("tier", "dimension", "seeks"), ((d.tier, d.id, d.seeks) for d in plan.dimensions)),
        switched_off=markdown_table(("dimension", "why"), plan.off.items()),
        packs=plan.packs,
    )
