"""Stale commands: tasks that no task runner's file declares any more."""

import re
from collections.abc import Iterator
from difflib import get_close_matches
from fnmatch import fnmatchcase
from typing import NamedTuple

from stillroom.delivery.audit.model import Claim, Stale
from stillroom.delivery.audit.repository import Repository

_WORD = r"(?:testenv:|tool\.tox\.env\.|tool\.poe\.tasks\.)?(\w(?:[\w:.-]*\w)?)"
_ALIKE_NAMES = 0.7


class _Runner(NamedTuple):
    files: str
    """The names of those that declare its tasks."""
    declaration: str
    """Its group holds the names of one or more tasks. It errs towards finding too many."""
    part: str = r"(?s).+"
    """Where in a file the declarations are."""
    open_ended: str = r"(?!)"
    """A sign that there are tasks that the file does not spell out."""

    def reads(self, name: str) -> bool:
        return "/" not in name and any(fnmatchcase(name, pattern) for pattern in self.files.split())

    def tasks(self, text: str) -> set[str]:
        found = re.findall(self.declaration, "\n".join(re.findall(self.part, text)), re.MULTILINE)
        return set(re.findall(_WORD, " ".join(found)))


_JSON_KEY, _SCRIPTS = r'"([^"\n]+)"\s*:', r'"scripts"\s*:\s*\{(?:"(?:[^"\\]|\\.)*+"|[^"}])*+'
_TOML_KEY = r'^"?([\w-]+)"? *='
_RUNNERS = {
    "npm": _Runner("package.json", _JSON_KEY, _SCRIPTS),
    "composer": _Runner("composer.json", _JSON_KEY, _SCRIPTS),
    "make": _Runner(
        "[Mm]akefile GNUmakefile *.mk", r"^(\w[^:=\n]*):(?!=)", open_ended=r"^-?include |^[^\s%$]*[%$]\S*:"
    ),
    "just": _Runner("[Jj]ustfile .justfile *.just", r"^(?:@|alias |mod\?? )?([\w-]+)", open_ended=r"^import"),
    "task": _Runner("[Tt]askfile*.y*ml", r"^ {2,4}['\"]?([\w:.-]+)['\"]?:", open_ended=r"^includes:|aliases:"),
    "tox": _Runner("tox.ini tox.toml pyproject.toml", r"^\[(?:testenv:|(?:tool\.tox\.)?env\.)(.+)\]"),
    "poe": _Runner("pyproject.toml", r"^(?:\[tool\.poe\.tasks\.)?([\w-]+)", r"(?s)\[tool\.poe\.tasks.*"),
    "uv": _Runner("pyproject.toml", _TOML_KEY, r"(?s)\.scripts\](.*?)(?:\n\[|\Z)"),
    "nox": _Runner("noxfile.py", r"(?:^def |name=['\"])([\w-]+)"),
    "cargo": _Runner("Cargo.toml", r'^name *= *"(.+)"'),
}
_USAGES = {"just": "just {}", "make": "make {}", "task": "task {}", "poe": "poe {}", "npm": "npm run {}"}
"""The runners that a project's tasks move between."""


def stale_commands(repository: Repository, claims: list[Claim]) -> Iterator[Stale]:
    for name, runner in _RUNNERS.items():
        if due := [claim for claim in claims if claim.mention.runner == name]:
            yield from _stale_tasks(repository, runner, due)


def _stale_tasks(repository: Repository, runner: _Runner, claims: list[Claim]) -> Iterator[Stale]:
    texts = [repository.text(path) for path in repository.paths if runner.reads(path.rpartition("/")[2])]
    tasks = {task for text in texts for task in runner.tasks(text)}
    is_closed = bool(tasks) and not any(re.search(runner.open_ended, text, re.MULTILINE) for text in texts)
    # A package manager also runs the programs of its dependencies.
    claims = [claim for claim in claims if claim.mention.name not in tasks and not _is_dependency(claim, texts)]
    once = repository.last_declared(
        {claim.mention.name for claim in claims},
        repository.probes({claim.file for claim in claims}) if claims else [],
        lambda path: runner.reads(path.rpartition("/")[2]),
        lambda seen: runner.tasks(seen.text),
    )
    for claim in claims:
        task, was = claim.mention.name, once.get(claim.mention.name)
        if was or (claim.mention.certain and is_closed):
            renamed = repository.replacement(task, was, tasks, _WORD) if was else ""
            successor = renamed or "".join(get_close_matches(task, sorted(tasks), 1, _ALIKE_NAMES))
            reason = f"is no longer declared (it was in {was.path})" if was else "is not declared"
            rewritten = successor and claim.mention.text.removesuffix(task) + successor
            yield claim.stale(reason, rewritten or next(_in_other_runners(repository, task), ""))


def _in_other_runners(repository: Repository, task: str) -> Iterator[str]:
    for name, usage in _USAGES.items():
        runner = _RUNNERS[name]
        if any(task in runner.tasks(repository.text(path)) for path in filter(runner.reads, repository.paths)):
            yield usage.format(task)


def _is_dependency(claim: Claim, texts: list[str]) -> bool:
    named = re.compile(rf'"{re.escape(claim.mention.name)}("\s*:|[<>=~\[])')
    return not claim.mention.certain and any(map(named.search, texts))
