"""The calls of a file, each with its target."""

import time
from collections.abc import Iterator

from stillroom.graph.resolve import Resolver
from stillroom.graph.resolve.calls import CONFIDENCE, Target
from stillroom.graph.resolve.unit import Unit
from stillroom.graph.resolve.values import Outside
from stillroom.graph.tables import Row
from stillroom.syntax.facts import Result

MAX_SECONDS = 60
"""For the calls of one file. The largest files that are read take a second or two."""
CUT_SHORT = "cut short"


def targets_in(resolver: Resolver, unit: Unit) -> list[Target]:
    """The target of each of a file's calls."""
    count, deadline = len(unit.facts.calls), time.thread_time() + MAX_SECONDS
    targets = [Target(reason=CUT_SHORT)] * count
    for index in range(count):
        if index % 64 == 63 and time.thread_time() > deadline:
            break
        try:
            targets[index] = resolver.calls.target(unit, index)
        except RecursionError:  # A chain of hundreds of inferred types costs this one call.
            continue
    return targets


def call_rows(resolver: Resolver, unit: Unit) -> Iterator[Row]:
    calls, callers, path = unit.facts.calls, unit.scope_entities, unit.path
    targets = targets_in(resolver, unit)
    ids = [found.unit.entity_ids.get(found.index) if (found := target.definition) else None for target in targets]
    feeds = {
        argument.call: target_id
        for call, target_id in zip(calls, ids, strict=True)
        if target_id
        for argument in call.arguments
        if type(argument) is Result
    }
    for index, (call, target, target_id) in enumerate(zip(calls, targets, ids, strict=True)):
        if target_id and (found := target.definition) and call.name:
            place = found.unit.path, found.symbol.line, CONFIDENCE[target.reason], target.reason
            yield path, call.line, call.name, *place, callers[call.scope], target_id, None, feeds.get(index)
        elif call.name:
            external = target.callee.name if type(target.callee) is Outside else None
            reason = "external" if external else "local" if target.callee else "unknown"
            reason = CUT_SHORT if target.reason == CUT_SHORT else reason
            yield path, call.line, call.name, None, None, None, reason, callers[call.scope], None, external, None
