"""Changes that go together, from git: whoever edits this also edits that."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from posixpath import basename

from stillroom.analysts.miner.claims import Claim, recipe_for, tool_at
from stillroom.analysts.miner.codebase import Codebase, ranked
from stillroom.analysts.miner.support import is_within, lower_bound
from stillroom.analysts.miner.wording import code, place, places
from stillroom.guard.scope import Scope
from stillroom.knowledge.recipe import Evidence, Recipe
from stillroom.source.paths import folders_above

_MAX_FILES = 10
"""A larger commit is a sweep, in which files meet by accident."""
_FROM_COMMITS = 7
_SHARE, _BOUND = 0.8, 0.62
_TWIN_SHARE = 0.6
_MAX_BASE_RATE = 0.15
_RECENT_COMMITS = 200
_LOG_SHARE = 0.5
_MAX_FILES_OF_A_FEATURE = 30
_FROM_ADDITIONS = 5
_RECENT_ADDITIONS = 8
_LISTED_SHARE, _LISTED_IN_PROSE = 0.7, 0.9
_PROSE = (".md", ".rst", ".txt", ".mdx")
_BARREL = re.compile(r"/(index\.\w+|__init__\.py)$")
_HOUSEKEEPING = re.compile(
    r"(?i)\b(bump|release|upgrade|prepare|version|deps|dependencies|copyright|typo|lint|format)\b|^v?\d+\.\d+"
)
_BY_TOOL = re.compile(
    r"(\.lock|\.sum|-lock\.\w+|\.lockb|\.resolved|\.snap(shot)?|\.golden)$|^\.\w+/|\.xcodeproj/|(^|/)(testdata|fixtures|cassettes|examples?)/|(^|/)docs?/.*\.(html|js|json)$"
)
_CHANGELOG = re.compile(
    r"(?i)^(change(s|log)|history|news)(\.\w+)?$|^(\.changeset|changelog\.d|newsfragments|changes)/"
)


def changes(codebase: Codebase) -> Iterator[Recipe]:
    commits = [
        {change.path for change in commit.changes if change.status != "R"}
        for commit in codebase.history
        if not _HOUSEKEEPING.search(commit.message.partition("\n")[0])
    ]
    yield from _companions(codebase, [commit for commit in commits if len(commit) <= _MAX_FILES])
    yield from _changelog(codebase, commits)
    yield from _registers(codebase)


def _companions(codebase: Codebase, commits: list[set[str]]) -> Iterator[Recipe]:
    touching = defaultdict(list)
    for commit in commits:
        living = {path for path in commit if path in codebase.paths and not _BY_TOOL.search(path)}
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
        or _CHANGELOG.search(other)
        or path.endswith(_PROSE)
    ):
        return False
    is_same_kind = role != "generated" and other.rpartition(".")[2] == path.rpartition(".")[2]
    shorter, longer = sorted((basename(file).partition(".")[0] for file in (path, other)), key=len)
    return not is_same_kind or (share_of_other >= _TWIN_SHARE and longer.startswith(shorter))


def _changelog(codebase: Codebase, commits: list[set[str]]) -> Iterator[Recipe]:
    """Counted on the commits that change both code and tests, which are those that change behaviour."""
    roles = codebase.roles
    features = [commit for commit in commits[:_RECENT_COMMITS] if {"source", "test"} <= set(map(roles.get, commit))]
    logs = Counter(log for commit in features for log in {found[0] for found in map(_CHANGELOG.match, commit) if found})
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


def _registers(codebase: Codebase) -> Iterator[Recipe]:
    """Files that name nearly everything in a folder, and that the commits which added something there changed."""
    additions: dict[str, list[set[str]]] = defaultdict(list)
    for commit in codebase.history:
        if len(commit.changes) <= _MAX_FILES_OF_A_FEATURE:
            added = [
                one.path for one in commit.changes if one.status == "A" and codebase.roles.get(one.path) == "source"
            ]
            edited = {one.path for one in commit.changes if one.status == "M" and one.path in codebase.paths}
            for folder in {folder for path in added for folder in folders_above(path) if folder and edited}:
                additions[folder].append(edited)
    told: set[str] = set()
    for folder in sorted(additions, key=lambda folder: (-len(additions[folder]), -len(folder), folder)):
        commits = additions[folder][:_RECENT_ADDITIONS]
        counts = Counter(path for commit in commits for path in commit if path not in told)
        lists = [
            path
            for path in ranked(counts)
            if counts[path] >= max(_FROM_ADDITIONS, _LISTED_SHARE * len(commits))
            and _may_list(codebase, path, folder)
            and _names_all_in(codebase, path, folder)
        ]
        if lists and not tool_at(folder):
            told.update(lists)
            kept = counts[lists[-1]]
            claim = Claim(
                family="change",
                subject=f"register {folder}",
                dimension="agent-guidelines",
                do=f"when you add a module to {place(folder)}, list it in {places(lists)}",
                why=f"At least {kept} of the last {len(commits)} commits that added a file there did.",
                weight=0.3 if all(_BARREL.search(path) for path in lists) else 0.7,
            )
            evidence = tuple(Evidence(path, 1) for path in lists[:3])
            yield recipe_for(None, claim, Scope(paths=(folder,)), evidence, kept, len(commits) - kept)


def _may_list(codebase: Codebase, path: str, folder: str) -> bool:
    """Any user of a folder's modules names them; a register is a file that is there to."""
    if path in codebase.roles:
        stem = basename(path).partition(".")[0]
        is_register = _BARREL.search(path) or stem.startswith(basename(folder)) or "regist" in stem.lower()
        return codebase.roles[path] == "source" and bool(is_register)
    return path.endswith(".pbxproj") or not (_CHANGELOG.search(path) or _BY_TOOL.search(path))


def _names_all_in(codebase: Codebase, path: str, folder: str) -> bool:
    inside = [one for one, role in codebase.roles.items() if role == "source" and is_within(one, folder)]
    children = {one[len(folder) + 1 :].partition("/")[0].partition(".")[0] for one in inside}
    names = children if len(children) >= _FROM_ADDITIONS else {basename(one) for one in inside}
    # Prose mentions many a name by chance.
    share = _LISTED_IN_PROSE if path.endswith(_PROSE) else _LISTED_SHARE
    return len(names) >= _FROM_ADDITIONS and sum(name in codebase.text(path) for name in names) >= share * len(names)
