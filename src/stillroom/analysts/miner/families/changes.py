"""Changes that go together, from git: whoever edits this also edits that."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from posixpath import basename

from stillroom.analysts.miner.claims import Claim, recipe_for
from stillroom.analysts.miner.codebase import Codebase
from stillroom.analysts.miner.support import lower_bound
from stillroom.analysts.miner.wording import code, place, places
from stillroom.guard.scope import Scope
from stillroom.knowledge.recipe import Evidence, Recipe

_MAX_FILES = 10
"""A larger commit is a sweep, in which files meet by accident."""
_FROM_COMMITS = 7
_SHARE, _BOUND = 0.8, 0.62
_TWIN_SHARE = 0.6
_MAX_BASE_RATE = 0.15
_RECENT_COMMITS = 200
_LOG_SHARE = 0.5
PROSE = (".md", ".rst", ".txt", ".mdx")
_HEADER = re.compile(r"\.h(h|pp|xx)?$")
_HOUSEKEEPING = re.compile(
    r"(?i)\b(bump|release|upgrade|prepare|version|deps|dependencies|copyright|typo|lint|format)\b|^v?\d+\.\d+"
)
BY_TOOL = re.compile(
    r"(\.lock|\.sum|-lock\.\w+|\.lockb|\.resolved|\.snap(shot)?|\.golden)$|^\.\w+/|\.xcodeproj/|(^|/)(testdata|fixtures|cassettes|examples?)/|(^|/)docs?/.*\.(html|js|json)$"
)
CHANGELOG = re.compile(r"(?i)^(change(s|log)|history|news)(\.\w+)?$|^(\.changeset|changelog\.d|newsfragments|changes)/")


def changes(codebase: Codebase) -> Iterator[Recipe]:
    commits = [
        {change.path for change in commit.changes if change.status != "R"}
        for commit in codebase.history
        if not _HOUSEKEEPING.search(commit.message.partition("\n")[0])
    ]
    yield from _companions(codebase, [commit for commit in commits if len(commit) <= _MAX_FILES])
    yield from _changelog(codebase, commits)


def _companions(codebase: Codebase, commits: list[set[str]]) -> Iterator[Recipe]:
    touching = defaultdict(list)
    for commit in commits:
        living = {path for path in commit if path in codebase.paths and not BY_TOOL.search(path)}
        for path in living:
            touching[path].append(living)
    told: set[str] = set()
    for path in sorted(touching, key=lambda path: (-len(touching[path]), path)):
        own = touching[path]
        if len(own) < _FROM_COMMITS or path in told or codebase.roles.get(path) in ("test", "generated"):
            continue
        counts = Counter(other for commit in own for other in commit)
        others = sorted(
            other
            for other, count in counts.items()
            if count >= _SHARE * len(own)
            and lower_bound(count / len(own), len(own)) >= _BOUND
            and len(touching[other]) <= max(_MAX_BASE_RATE * len(commits), 2 * len(own))
            and _is_news(codebase, path, other, count / len(touching[other]))
        )
        if others:
            told.update(others)
            kept = min(counts[other] for other in others)
            claim = Claim(
                family="change",
                subject=path,
                dimension="agent-guidelines",
                do=f"change {place(path)} only together with {places(others)}",
                why=f"At least {kept} of the last {len(own)} commits that changed it did.",
                weight=0.65,
            )
            evidence = tuple(Evidence(file, 1) for file in (path, *others[:2]))
            strength = lower_bound(kept / len(own), len(own))
            yield recipe_for(None, claim, Scope(paths=(path,)), evidence, kept, len(own) - kept, strength)


def _is_news(codebase: Codebase, path: str, other: str, share_of_other: float) -> bool:
    """A test, or a busy file that most changes end in, tells nobody anything; nor does prose drive code."""
    role = codebase.roles.get(other)
    if (
        other == path
        or path in codebase.sources.survey.manifests
        or role == "test"
        or CHANGELOG.search(other)
        or path.endswith(PROSE)
    ):
        return False
    if _HEADER.search(path) or _HEADER.search(other):  # As in all C.
        return False
    is_same_kind = role != "generated" and other.rpartition(".")[2] == path.rpartition(".")[2]
    shorter, longer = sorted((basename(file).partition(".")[0] for file in (path, other)), key=len)
    return not is_same_kind or (share_of_other >= _TWIN_SHARE and longer.startswith(shorter))


def _changelog(codebase: Codebase, commits: list[set[str]]) -> Iterator[Recipe]:
    """Counted on the commits that change both code and tests, which are those that change behaviour."""
    roles = codebase.roles
    features = [commit for commit in commits[:_RECENT_COMMITS] if {"source", "test"} <= set(map(roles.get, commit))]
    logs = Counter(log for commit in features for log in {found[0] for found in map(CHANGELOG.match, commit) if found})
    for log, count in sorted(logs.items()):
        example = next((path for path in codebase.paths if path.startswith(log)), None)
        if example and count >= max(_FROM_COMMITS, _LOG_SHARE * len(features)):
            claim = Claim(
                family="change",
                subject="changelog",
                dimension="agent-guidelines",
                do=f"add an entry to {code(log)} with each change that users will notice",
                why=f"{count} of the last {len(features)} commits that changed both code and tests did.",
                weight=0.75,
            )
            yield recipe_for(None, claim, Scope(), (Evidence(example, 1),), count)
