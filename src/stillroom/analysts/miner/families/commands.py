"""Commands: how the project is tested, linted and built, from its task runners and its CI."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from stillroom.analysts.miner.claims import Claim, recipe_for
from stillroom.analysts.miner.codebase import Codebase
from stillroom.analysts.miner.wording import code
from stillroom.guard.scope import Scope
from stillroom.knowledge.recipe import Evidence, Recipe
from stillroom.source.secrets import mask


class _Job(NamedTuple):
    order: str
    dimension: str
    weight: float
    tasks: tuple[str, ...]
    """Its usual names in a task runner, the likeliest first."""
    tools: str
    """What a line in CI that does it looks like."""


_JOBS = {
    "test": _Job(
        "run the tests with {}",
        "testing-quality",
        0.72,
        ("test", "tests", "test:all", "test:unit", "unit", "check"),
        r"\b(pytest|tox|nox|rspec|phpunit|ctest|vitest|jest|nextest run|runtests\.py)\b(?!-)"
        r"|^(go|cargo|swift|dotnet|dart|flutter|bun|deno|mix) test\b|(mvnw?|gradlew?) .*\b(test|verify|check|build)\b",
    ),
    "lint": _Job(
        "lint with {} before you finish",
        "coding-standards",
        0.62,
        ("lint", "lint:all", "style", "vet"),
        r"\b(ruff check|flake8|pylint|eslint|golangci-lint run|clippy|swiftlint|rubocop|pre-commit run|(dart|flutter) analyze)\b",
    ),
    "format": _Job(
        "format with {}",
        "coding-standards",
        0.55,
        ("format:fix", "fmt", "format", "prettier"),
        r"\b(ruff format|cargo fmt|gofumpt|swiftformat|spotless:?[aA]pply|dart format|dotnet format)\b",
    ),
    "types": _Job(
        "check types with {}",
        "coding-standards",
        0.55,
        ("typecheck", "type-check", "typecheck:all", "typing", "mypy", "types"),
        r"\b(mypy|pyright|ty check|tsc --noEmit|phpstan)\b",
    ),
    "generate": _Job(
        "regenerate code with {}", "agent-guidelines", 0.55, ("generate", "codegen", "gen"), r"^go generate"
    ),
    "build": _Job("build with {}", "agent-guidelines", 0.3, ("build",), r"^cmake --build"),
}
_RUNNERS = (
    (r"[jJ]ustfile", r"^@?([\w:-]+)(?: [^:=\n]*)?:(?!=)", "just {}"),
    (r"Taskfile\.ya?ml", r"^  ([\w:-]+):\s*$", "task {}"),
    (r"(GNUm|[mM])akefile", r"^([\w-]+):(?!=)", "make {}"),
    (r"package\.json", r'^\s+"([\w:-]+)":\s*"(?![\^~\d]|workspace:|catalog:)', "{manager} run {}"),
    (r"composer\.json", r'^\s+"([\w:-]+)":\s*["\[](?![\^~\d])', "composer {}"),
    (r"tox\.ini|pyproject\.toml", r"^\[(?:testenv:|tool\.tox\.env\.)([\w-]+)\]", "tox -e {}"),
    (r"noxfile\.py", r"^def (\w+)\(session", "nox -s {}"),
    (r"Rakefile", r"(?:task|Task\.new)[ (]+:(\w+)", "bundle exec rake {}"),
)
"""A file at the root, how it declares a task, and how one is run."""
_MANAGERS = {"pnpm-lock.yaml": "pnpm", "yarn.lock": "yarn", "bun.lock": "bun", "bun.lockb": "bun"}
_CI = re.compile(r"\.github/workflows/[^/]+\.ya?ml|\.gitlab-ci\.yml|\.circleci/config\.yml")
_CI_LINE = re.compile(r"^[ \t]*(?:- )?(?:run: +)?([\w./][\w ./:=,@+'\"*-]{3,110})$", re.MULTILINE)
_NOT_A_RUN = re.compile(r"^[\w-]+:( |$)|\b(install|add|echo|setup)\b|^\S+=|--(ignored|no-run|version)\b")
_MAIN_WORKFLOW = re.compile(r"/(ci|tests?|build|main|checks?|lint\w*|shared)\.ya?ml$")


def commands(codebase: Codebase) -> Iterator[Recipe]:
    tasks, lines = dict(reversed(list(_tasks(codebase)))), list(_ci_lines(codebase))
    for name, job in _JOBS.items():
        declared = (tasks[task] for task in job.tasks if task in tasks)
        in_ci = [line for line in lines if re.search(job.tools, line[0])]
        if found := next(declared, in_ci[0] if in_ci else None):
            command, evidence = found
            claim = Claim(
                family="command",
                subject=name,
                dimension=job.dimension,
                do=job.order.format(code(mask(command))),
                why=f"{code(evidence.file)} has it so.",
                weight=job.weight,
            )
            yield recipe_for(None, claim, Scope(), (evidence,), 1)


def _tasks(codebase: Codebase) -> Iterator[tuple[str, tuple[str, Evidence]]]:
    at_root = [path for path in codebase.paths if "/" not in path]
    manager = next((name for lock, name in _MANAGERS.items() if lock in at_root), "npm")
    for file_name, declaration, usage in _RUNNERS:
        for path in filter(re.compile(file_name).fullmatch, at_root):
            text = codebase.text(path)
            for found in re.finditer(declaration, text, re.MULTILINE):
                yield found[1], (usage.format(found[1], manager=manager), _cited(path, text, found))


def _ci_lines(codebase: Codebase) -> Iterator[tuple[str, Evidence]]:
    """Plain commands only: one with a variable or a pipe in it cannot be typed as it stands."""
    for path in sorted(filter(_CI.fullmatch, codebase.paths), key=lambda path: not _MAIN_WORKFLOW.search(path)):
        text = codebase.text(path)
        for found in _CI_LINE.finditer(text):
            is_command = " " in found[1] or "run:" in found[0]
            if is_command and not _NOT_A_RUN.search(found[1]):
                yield found[1].strip(), _cited(path, text, found)


def _cited(path: str, text: str, found: re.Match[str]) -> Evidence:
    return Evidence(path, text.count("\n", 0, found.start(1)) + 1)
