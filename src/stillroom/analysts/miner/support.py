"""Whether the code keeps a rule, and the widest scope in which it does."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from math import ceil, log2, sqrt
from posixpath import commonpath, dirname
from typing import NamedTuple

from stillroom.guard.facts.table import Lines

_Z = 1.645
"""One-sided, 95%."""
_MAX_EXCLUDED = 5
_MAX_EXCLUDED_SHARE = 0.2
_MAX_PLACES = 4
_DISSENT_BELOW = 0.4
_DISSENT_FROM_FILES = 3
_SITE_SHARE_SLACK = 0.04


class Bar(NamedTuple):
    """What a rule must reach."""

    share: float
    bound: float
    """For the lower confidence bound of that share."""
    files: int
    narrow: bool = True
    """Whether it may hold in some folders only."""
    spotless: float = 0
    """The share of files that must have no violation at all."""


KNOWN = Bar(0.86, 0.62, 3)
"""For a choice that projects are known to make."""
LENIENT = Bar(0.8, 0.68, 10)
"""For a rule that projects are known to keep with many exceptions."""
STRICT = Bar(0.95, 0.8, 8, narrow=False)
"""For what most code does anyway, where only nearly all of it shows a rule."""
FOUND = Bar(0.93, 0.74, 5)
"""For a regularity that was searched for among many, where some are bound to be chance."""
_IN_A_FOLDER = Bar(0.95, 0.84, 8)
_EXPECTED_USERS = 4
_USERS_LEFT = 0.15


def avoidance(rate: float) -> Bar:
    """For doing without something that this share of files use in other projects: chance must not explain it."""
    return KNOWN._replace(files=ceil(_EXPECTED_USERS / rate), narrow=False, spotless=1 - _USERS_LEFT * rate)


class Ballot:
    """One file's say."""

    __slots__ = ("lines", "package", "path", "share", "weight")

    def __init__(self, path: str, package: str, lines: Lines) -> None:
        self.path, self.package, self.lines = path, package, lines
        sites = len(lines.conforming) + len(lines.violating)
        self.share = len(lines.conforming) / sites
        self.weight = min(2, 1 + log2(sites) / 4)  # Sites in one file are not independent: many count for two at most.


class Reach(NamedTuple):
    paths: list[str]
    """Empty for everywhere."""
    exclude: list[str]
    ballots: list[Ballot]
    is_narrow: bool = False
    """The code outside these paths does otherwise."""


def lower_bound(share: float, cases: float) -> float:
    """Wilson's."""
    if not cases:
        return 0
    spread = _Z * sqrt(max(0, share * (1 - share)) / cases + _Z**2 / (4 * cases**2))
    return (share + _Z**2 / (2 * cases) - spread) / (1 + _Z**2 / cases)


def share_of(ballots: Collection[Ballot]) -> float:
    return sum(ballot.share for ballot in ballots) / len(ballots)


def confidence(ballots: Collection[Ballot]) -> float:
    return lower_bound(share_of(ballots), sum(ballot.weight for ballot in ballots))


def holds(ballots: Collection[Ballot], bar: Bar) -> bool:
    if len(ballots) < bar.files or share_of(ballots) < bar.share or confidence(ballots) < bar.bound:
        return False
    if bar.spotless and sum(not ballot.lines.violating for ballot in ballots) < bar.spotless * len(ballots):
        return False
    conforming = sum(len(ballot.lines.conforming) for ballot in ballots)
    violating = sum(len(ballot.lines.violating) for ballot in ballots)
    return conforming >= (bar.share - _SITE_SHARE_SLACK) * (conforming + violating)


def widest_reach(ballots: list[Ballot], bar: Bar) -> Reach | None:
    """Everywhere but a few dissenting folders or, failing that, the largest folders in which the rule holds."""
    if sum(ballot.share > 0.5 for ballot in ballots) < bar.files:
        return None
    top = common_folder(ballot.path for ballot in ballots)
    if whole := _but_dissenters(top, ballots, bar):
        return whole._replace(paths=[])
    found = sorted(_folders_within(top, ballots, bar), key=lambda reach: (-len(reach.ballots), reach.paths))
    found = found[: _MAX_PLACES if bar.narrow else 0]
    paths, exclude = [path for one in found for path in one.paths], [path for one in found for path in one.exclude]
    return Reach(paths, exclude, [ballot for one in found for ballot in one.ballots], True) if found else None


def common_folder(paths: Iterable[str]) -> str:
    return commonpath({dirname(path) for path in paths})


def is_within(path: str, folder: str) -> bool:
    return not folder or path == folder or path.startswith(f"{folder}/")


def _but_dissenters(folder: str, ballots: list[Ballot], bar: Bar) -> Reach | None:
    if share_of(ballots) < bar.share - _MAX_EXCLUDED_SHARE:
        return None
    dissenters = dict(_dissenters(folder, ballots))
    excluded = {ballot.path for found in dissenters.values() for ballot in found}
    rest = [ballot for ballot in ballots if ballot.path not in excluded]
    is_few = len(dissenters) <= _MAX_EXCLUDED and len(excluded) <= _MAX_EXCLUDED_SHARE * len(ballots)
    return Reach([folder], sorted(dissenters), rest) if is_few and holds(rest, bar) else None


def _dissenters(folder: str, ballots: list[Ballot]) -> Iterator[tuple[str, list[Ballot]]]:
    """A package goes its own way however small it is; another folder needs a few files to show that it does."""
    for child, inside in _children(folder, ballots):
        is_package = all(is_within(ballot.package, child) for ballot in inside)
        if share_of(inside) < _DISSENT_BELOW and (is_package or len(inside) >= _DISSENT_FROM_FILES):
            yield inside[0].package if is_package and len({b.package for b in inside}) == 1 else child, inside
        elif any(ballot.lines.violating for ballot in inside):
            yield from _dissenters(child, inside)


def _folders_within(folder: str, ballots: list[Ballot], bar: Bar) -> Iterator[Reach]:
    stricter = Bar(*map(max, bar, _IN_A_FOLDER))  # type: ignore[arg-type]
    for child, inside in _children(folder, ballots):
        if len(inside) >= stricter.files:
            if holds(inside, stricter):
                yield Reach([child], [], inside)
            else:
                yield from _folders_within(child, inside, bar)


def _children(folder: str, ballots: list[Ballot]) -> Iterable[tuple[str, list[Ballot]]]:
    start = len(folder) + 1 if folder else 0
    children = defaultdict(list)
    for ballot in ballots:
        if (end := ballot.path.find("/", start)) >= 0:
            children[ballot.path[:end]].append(ballot)
    return children.items()
