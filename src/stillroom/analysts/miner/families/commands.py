"""Commands: how the project is tested, linted and built, from its task runners and its CI."""

import re
from collections.abc import Iterator
from itertools import chain, islice
from typing import NamedTuple

from stillroom.analysts.miner.claims import Claim, recipe_for
from stillroom.analysts.miner.codebase import Codebase, cited
from stillroom.analysts.miner.wording import code
from stillroom.guard.scope import Scope
from stillroom.knowledge.recipe import Evidence, Recipe
from stillroom.source.secrets import mask


class _Job(NamedTuple):
    order: str
    dimension: str
    weight: float
    tasks: str
    """Its usual names in a task runner, the likeliest first."""


_JOBS = {
    "test": _Job("run the tests with {}", "testing-quality", 0.7, "test tests test:all test:unit unit"),
    "lint": _Job("lint with {} before you finish", "coding-standards", 0.62, "lint lint:all check:lint style vet"),
    "format": _Job("format with {}", "coding-standards", 0.55, "format:fix fmt format prettify prettier"),
    "types": _Job(
        "check types with {}", "coding-standards", 0.55, "typecheck type-check check:type check:types typing mypy"
    ),
    "generate": _Job("regenerate code with {}", "agent-guidelines", 0.5, "generate codegen gen"),
    "build": _Job("build with {}", "agent-guidelines", 0.3, "build"),
}
_TOOLS = {
    "python": {
        "test": r"\b(pytest|runtests\.py|manage\.py test)\b(?!-)",
        "lint": r"\b(ruff check|flake8|pylint|pre-commit run)\b",
        "format": r"\b(ruff format|black)\b",
        "types": r"\b(mypy|pyright|ty check)\b",
    },
    "javascript": {"test": r"\b(vitest|jest|(bun|deno) test)\b", "lint": r"\beslint\b", "types": r"\btsc --noEmit"},
    "go": {
        "test": r"^go test",
        "lint": r"^(golangci-lint run|go vet)",
        "format": r"^gofumpt",
        "generate": r"^go generate \./\.\.\.",
    },
    "rust": {"test": r"^cargo (test|nextest run)", "lint": r"^cargo clippy", "format": r"^cargo fmt"},
    "jvm": {"test": r"(mvnw?|gradlew?) .*\b(test|verify|check)\b", "format": r"spotless:?[aA]pply|ktlintFormat"},
    "swift": {"test": r"^swift test", "lint": r"\bswiftlint\b", "format": r"\bswift.?format\b"},
    "csharp": {"test": r"^dotnet test", "format": r"^dotnet format"},
    "dart": {"test": r"^(dart|flutter) test", "lint": r"^(dart|flutter) analyze", "format": r"^dart format"},
    "ruby": {"test": r"\b(rspec|rails test)\b|^bundle exec rake( test| spec)?$", "lint": r"\brubocop\b"},
    "php": {"test": r"\b(phpunit|pest)\b", "lint": r"\bphpcs\b", "types": r"\b(phpstan|psalm)\b"},
    "c": {"test": r"^ctest\b"},
}
"""For each family of languages, what a line in CI that does a job looks like."""
_GOLANGCI = "golangci-lint run"
_IMPLIED = (
    ("lint", r"\.pre-commit-config\.yaml", r"^repos:", "pre-commit run --all-files"),
    ("lint", r"\.golangci\.ya?ml", r"^linters:", _GOLANGCI),
    ("format", r"pom\.xml", r"spotless-maven-plugin", "mvn spotless:apply"),
    ("format", r"build\.gradle(\.kts)?", r"spotless", "./gradlew spotlessApply"),
    ("format", r"\.swiftformat", r"^--", "swiftformat ."),
    ("test", r"Cargo\.toml", r"^\[workspace\]", "cargo test --workspace"),
    ("test", r"Cargo\.toml", r"^\[package\]", "cargo test"),
    ("test", r"pyproject\.toml|setup\.cfg|pytest\.ini", r"^\[(tool[.:])?pytest", "pytest"),
    ("test", r"tox\.ini", r"^\[testenv\]", "tox"),
    ("test", r"go\.mod", r"^module ", "go test ./..."),
    ("test", r".*\.slnx?", r"[Tt]ests?\.csproj", "dotnet test"),
    ("test", r"pubspec\.yaml", r"^  flutter_test:", "flutter test"),
    ("test", r"pubspec\.yaml", r"^  test:", "dart test"),
    ("test", r"gradlew", r"^#!", "./gradlew test"),
    ("test", r"pom\.xml", r"<project", "mvn verify"),
    ("test", r"Package\.swift", r"testTarget", "swift test"),
)
"""A job, a file at the root and what it must hold, and the command that follows if nothing names another."""
_RUNNERS = (
    ("", r"[jJ]ustfile", r"^@?([\w:-]+)(?: [^:=\n]*)?:(?!=)", "just {}"),
    ("", r"Taskfile\.ya?ml", r"^  ([\w:-]+):\s*$", "task {}"),
    ("", r"(GNUm|[mM])akefile", r"^([\w-]+):(?!=)", "make {}"),
    ("javascript", r"package\.json", r'^[ \t]+"([\w:-]+)":\s*"(?![\^~\d]|workspace:|catalog:)', "{manager} run {}"),
    ("php", r"composer\.json", r'^[ \t]+"([\w:-]+)":\s*["\[](?![\^~\d])', "composer {}"),
    ("python", r"tox\.ini|pyproject\.toml", r"^\[(?:testenv:|tool\.tox\.env\.)([\w-]+)\]", "tox -e {}"),
    ("python", r"noxfile\.py", r"^def (\w+)\(session", "nox -s {}"),
    ("ruby", r"Rakefile", r"(?:task|Task\.new)[ (]+:(\w+)", "bundle exec rake {}"),
)
"""The family that it serves, a file at the root, how that declares a task, and how one is run."""
MANAGERS = {"pnpm-lock.yaml": "pnpm", "yarn.lock": "yarn", "bun.lock": "bun", "bun.lockb": "bun"}
CI = re.compile(r"\.github/workflows/[^/]+\.ya?ml|\.gitlab-ci\.yml|\.circleci/config\.yml")
_CI_LINE = re.compile(
    r"^[ \t]*(?:- )?(?:run: +)?(?P<q>\"?)"
    r"(?P<typed>[\w./][\w ./:=,@+'\"*-]{3,110})(?P=q)$",
    re.MULTILINE,
)
_NOT_A_RUN = re.compile(
    r"^[\w-]+:( |$)|\b(install|add|echo|setup)\b|^\S+=| :[\w-]+:"
    r"|--(ignored|run-skipped|no-run|version|doc|activate-profiles)\b"
)
_FOR_CI = re.compile(
    r" (-[BXVv]|-ntp|-r a|-p pytest_cov|--file pom\.xml|--durations[ =]\d+"
    r"|--(batch-mode|update-snapshots|no-transfer-progress|verbose|trace-config|hide-progress-bar|no-fail-fast)"
    r"|--(no-daemon|stacktrace|scan)|--?(cov|junit|colou?r|output-format|test-randomize)[\w-]*(=\S+)?)(?= |$)"
)
"""Options that serve only a log or a report."""
_ONLY_CHECKS = re.compile(
    r"( --)? (--check|--diff|--output=none|--verify-no-changes|--set-exit-if-changed|--lint|-l|-d)(?= |$)"
)
_SCRIPT = re.compile(r"(?:scripts?|bin|hack)/([\w-]+)(?:\.sh)?")
_MAIN_WORKFLOW = re.compile(r"/(ci|tests?|build|main|checks?|lint\w*|shared)\.ya?ml$")


def commands(codebase: Codebase) -> Iterator[Recipe]:
    family = codebase.corpora[0].family if codebase.corpora else ""
    tasks, tools = dict(reversed(list(_tasks(codebase, family)))), _TOOLS.get(family, {})
    lines = sorted(_ci_lines(codebase), key=lambda line: line[0].count(" "))  # The plainest is the most general.
    for name, job in _JOBS.items():
        declared = (tasks[task] for task in job.tasks.split() if task in tasks)
        in_ci = (line for line in lines if name in tools and re.search(tools[name], line[0]))
        implied = list(_implied(codebase, name))
        if _GOLANGCI in dict(implied):  # A task that runs some other linter is left over from before it.
            declared = (task for task in declared if "golangci" in codebase.text(task[1].file))
        for command, evidence in islice(chain(declared, in_ci, implied), 1):
            typed = _ONLY_CHECKS.sub("", command) if name == "format" else command
            claim = Claim(
                family="command",
                subject=name,
                dimension=job.dimension,
                do=job.order.format(code(mask(typed))),
                why=f"{code(evidence.file)} has it so.",
                weight=job.weight,
            )
            yield recipe_for(None, claim, Scope(), (evidence,), 1)


def _tasks(codebase: Codebase, family: str) -> Iterator[tuple[str, tuple[str, Evidence]]]:
    manager = next((name for lock, name in MANAGERS.items() if lock in codebase.paths), "npm")
    for served, file_name, declaration, usage in _RUNNERS:
        for found, evidence in codebase.search_root(file_name, declaration) if served in ("", family) else ():
            yield found[1], (usage.format(found[1], manager=manager), evidence)
    for found in filter(None, map(_SCRIPT.fullmatch, codebase.paths)):
        if codebase.text(found[0]).startswith("#!"):
            yield found[1], (found[0], Evidence(found[0], 1))


def _implied(codebase: Codebase, job: str) -> Iterator[tuple[str, Evidence]]:
    for served, file_name, sign, command in _IMPLIED:
        if served == job:
            yield from ((command, evidence) for _, evidence in codebase.search_root(file_name, sign))


def _ci_lines(codebase: Codebase) -> Iterator[tuple[str, Evidence]]:
    """Plain commands only: one with a variable or a pipe in it cannot be typed as it stands."""
    for path in sorted(filter(CI.fullmatch, codebase.paths), key=lambda path: not _MAIN_WORKFLOW.search(path)):
        text = codebase.text(path)
        for found in _CI_LINE.finditer(text):
            typed = found["typed"].strip()
            is_command = " " in typed or "run:" in found[0]
            is_elsewhere = "mvn" in typed and "pom.xml" not in codebase.paths
            if is_command and not is_elsewhere and not _NOT_A_RUN.search(typed):
                yield _FOR_CI.sub("", typed), cited(path, found)
