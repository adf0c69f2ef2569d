"""Parses many files, each on its own: a file that fails costs only itself."""

from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import NamedTuple

import msgspec

from stillroom.errors import StillroomError
from stillroom.source.survey import SourceFile
from stillroom.source.text import content_hash, read_text
from stillroom.syntax.extract import parser_for
from stillroom.syntax.facts import Facts, Scope, Summary, filed_under
from stillroom.syntax.languages import language_for
from stillroom.syntax.pool import batched, bulk_work, done_meanwhile, in_parallel, worker_count

POOL_FROM_BYTES = 200_000


class TreeChangedError(StillroomError):
    def __str__(self) -> str:
        return f"{self.args[0]} changed while it was being read; run the command again"


class Parsed(NamedTuple):
    file: SourceFile
    summary: bytes
    facts: bytes


def read_unchanged(root: Path, path: str, expected_hash: str) -> str:
    try:
        text = read_text(root / path)
    except OSError as error:
        raise TreeChangedError(path) from error
    if content_hash(text) != expected_hash:
        raise TreeChangedError(path)
    return text


def parse_text(path: str, text: str) -> tuple[Summary, Facts]:
    language = language_for(path)
    parser = parser_for(language)
    try:
        facts = parser.extract(text)
    except RecursionError:
        return _failure(path, "nested too deeply")
    except TimeoutError:
        return _failure(path, "it took too long to read")
    except Exception as error:  # A tree that error recovery has bent into a shape that no form expects.
        return _failure(path, f"could not be parsed ({type(error).__name__})")
    extends = {filed_under(symbol) for symbol in facts.symbols if symbol.owner is not None or symbol.kind == "macro"}
    return Summary(language.family, facts.namespace, tuple(sorted(extends)), facts.has_errors), facts


def parse_files(root: Path, files: list[SourceFile], meanwhile: Callable[[], object]) -> Iterator[list[Parsed]]:
    """Batches of results. `meanwhile` runs once the workers have their work."""
    work = partial(_parse_batch, root)
    if not (batches := _batches(files)):
        yield work(files)
        return
    lost: list[SourceFile] = []
    for batch, parsed in in_parallel(work, batches, worker_count(), meanwhile):
        lost += [] if parsed else batch
        yield parsed or []
    # With one worker and one file at a time, the first to be lost is the one that killed its parser.
    while lost:
        again = list(in_parallel(work, [[file] for file in lost], 1))
        yield [result for _, parsed in again for result in parsed or ()]
        lost = [batch[0] for batch, parsed in again if parsed is None]
        if lost:
            culprit = lost.pop(0)
            yield [_encoded(culprit, *_failure(culprit.path, "it crashed the parser"))]


def parse_some(root: Path, files: list[SourceFile], meanwhile: Callable[[], object]) -> list[list[Parsed]]:
    """What other cores can parse while `meanwhile` runs. With too little to share, it is not run."""
    return done_meanwhile(partial(_parse_batch, root), batches, meanwhile) if (batches := _batches(files)) else []


def _batches(files: list[SourceFile]) -> list[list[SourceFile]]:
    """None if a pool would not pay. Largest first, so that no worker is left with a long file at the end."""
    if sum(file.size for file in files) < POOL_FROM_BYTES or worker_count() == 1:
        return []
    return batched(sorted(files, key=lambda file: -file.size), lambda file: file.size, worker_count())


def _parse_batch(root: Path, files: list[SourceFile]) -> list[Parsed]:
    with bulk_work():
        return [_encoded(file, *parse_text(file.path, read_unchanged(root, file.path, file.hash))) for file in files]


def _encoded(file: SourceFile, summary: Summary, facts: Facts) -> Parsed:
    try:
        return Parsed(file, msgspec.msgpack.encode(summary), msgspec.msgpack.encode(facts))
    except RecursionError:
        return _encoded(file, *_failure(file.path, "nested too deeply"))


def _failure(path: str, reason: str) -> tuple[Summary, Facts]:
    return Summary(language_for(path).family, failure=reason), Facts([Scope(-1)], [], [], [], [])
