"""What the manifests and the log ask of every change: the oldest version, the package manager, the commit message."""

import re
from collections.abc import Iterator

from stillroom.analysts.miner.claims import Claim, recipe_for
from stillroom.analysts.miner.codebase import Codebase
from stillroom.analysts.miner.families.commands import MANAGERS
from stillroom.analysts.miner.wording import code, listed
from stillroom.guard.scope import Scope
from stillroom.knowledge.recipe import Evidence, Recipe

_FLOORS = (
    (
        "python",
        "Python",
        r"pyproject\.toml|setup\.(cfg|py)",
        r"^[ \t]*(?:requires-python|python_requires)\W+>= ?(\d+\.\d+)",
    ),
    ("go", "Go", r"go\.mod", r"^go (\d+\.\d+)"),
    ("rust", "Rust", r"Cargo\.toml", r'^rust-version = "(\d+\.\d+)'),
    ("javascript", "Node", r"package\.json", r'"node":\s*">= ?(\d+)'),
    ("jvm", "Java", r"pom\.xml", r"<(?:maven\.compiler\.release|java\.version)>(\d+)<"),
    ("swift", "Swift", r"Package@swift-.*", r"swift-tools-version: ?(\d+\.\d+)"),
    ("swift", "Swift", r"Package\.swift", r"swift-tools-version: ?(\d+\.\d+)"),
    ("ruby", "Ruby", r".*\.gemspec", r"required_ruby_version\W+>= ?(\d+\.\d+)"),
    ("php", "PHP", r"composer\.json", r'"php":\s*"(?:\^|>= ?)(\d+\.\d+)'),
)
_LOCKS = {
    "javascript": ("npm", MANAGERS),
    "python": ("pip", {"uv.lock": "uv", "poetry.lock": "poetry", "pdm.lock": "pdm", "Pipfile.lock": "pipenv"}),
}
_COMMIT_TYPES = "feat|fix|chore|docs|refactor|test|perf|ci|build|style|revert"
_SUBJECTS = {
    "as `type(scope): summary`, after Conventional Commits": rf"({_COMMIT_TYPES})(\(.*?\))?!?: ",
    "as `area: summary`": r"[\w./,-]+: ",
    "as `[area] summary`": r"\[[\w./ -]+\] ",
    "with the ticket's number first": r"(\[?[A-Z]+-\d+|(Fixed|Refs) #\d+)",
}
_SIZEABLE = 30
_COMMITS = 100
_FROM_COMMITS = 30
_SUBJECT_SHARE = 0.7


def project(codebase: Codebase) -> Iterator[Recipe]:
    if codebase.corpora:
        family = codebase.corpora[0].family
        yield from _floor(codebase, family)
        yield from _platforms(codebase)
        yield from _manager(codebase, family)
        yield from _no_dependencies(codebase)
        yield from _commit_subjects(codebase)


def _floor(codebase: Codebase, family: str) -> Iterator[Recipe]:
    floors = [
        ([int(number) for number in found[1].split(".")], f"{name} {found[1]}", evidence)
        for served, name, file_name, pattern in _FLOORS
        if served == family
        for found, evidence in codebase.search_root(file_name, pattern)
    ]
    if floors:
        _, version, evidence = min(floors, key=lambda floor: floor[0])
        why = f"{code(evidence.file)} promises that it is enough."
        yield _recipe("oldest version", f"use nothing that needs more than {version}", why, 0.5, evidence)


def _platforms(codebase: Codebase) -> Iterator[Recipe]:
    found = list(codebase.search_root(r"Package\.swift", r"\.(iOS|macOS|tvOS|watchOS|visionOS)\(\.v([\d_]+)\)"))
    if found:
        systems = listed([f"{system[1]} {system[2].replace('_', '.')}" for system, _ in found], limit=4)
        do = f"put `@available` on whatever needs more than {systems}"
        yield _recipe("oldest systems", do, "`Package.swift` promises that they are enough.", 0.5, found[0][1])


def _manager(codebase: Codebase, family: str) -> Iterator[Recipe]:
    usual, locks = _LOCKS.get(family, ("", {}))
    for lock in [lock for lock in locks if lock in codebase.paths][:1]:
        do = f"manage dependencies with {code(locks[lock])}, not {code(usual)}"
        yield _recipe("package manager", do, f"Only it keeps {code(lock)} up to date.", 0.6, Evidence(lock, 1))


def _no_dependencies(codebase: Codebase) -> Iterator[Recipe]:
    """Only for a sizeable package in an ecosystem where that is rare."""
    corpus = codebase.corpora[0]
    for package in codebase.sources.declared[0]:
        size = sum(corpus.packages[part] is package for part in corpus.by_role["source"])
        needs = [dependency for dependency in package.dependencies if not dependency.development]
        is_main = not package.folder and size >= max(_SIZEABLE, len(corpus.by_role["source"]) / 2)
        if is_main and not needs and corpus.family in ("javascript", "swift"):
            do, why = f"keep {code(package.name)} free of runtime dependencies", f"Its {size} files do without any."
            yield _recipe("no dependencies", do, why, 0.7, Evidence(package.manifest, 1))


def _commit_subjects(codebase: Codebase) -> Iterator[Recipe]:
    commits = codebase.history[:_COMMITS]
    for form, pattern in _SUBJECTS.items():
        keeping = [commit for commit in commits if re.match(pattern, commit.message)]
        touched = [change.path for commit in keeping for change in commit.changes if change.path in codebase.roles]
        if touched and len(keeping) >= max(_FROM_COMMITS, _SUBJECT_SHARE * len(commits)):
            why = f"{len(keeping)} of the last {len(commits)} commits do."
            counts = len(keeping), len(commits) - len(keeping)
            yield _recipe(
                "commit subjects", f"write commit subjects {form}", why, 0.5, Evidence(touched[0], 1), *counts
            )
            return


def _recipe(
    subject: str, do: str, why: str, weight: float, evidence: Evidence, keeping: int = 1, others: int = 0
) -> Recipe:
    claim = Claim(family="project", subject=subject, dimension="agent-guidelines", do=do, why=why, weight=weight)
    return recipe_for(None, claim, Scope(), (evidence,), keeping, others)
