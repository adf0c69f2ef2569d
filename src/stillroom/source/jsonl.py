"""The one reader of JSON Lines, gzipped or not."""

import codecs
import gzip
import re
import zlib
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from itertools import chain, islice
from pathlib import Path
from typing import TypeVar

import msgspec
import webencodings

from stillroom.errors import UsageError
from stillroom.source.words import nearest

T = TypeVar("T")

MAX_LINE_CHARACTERS = 64 << 20
_LINES_FOR_KEYS = 1_000
_BLOCK_BYTES = 1 << 20
_GZIP_MAGIC = b"\x1f\x8b"


def line_error(path: Path, number: int, problem: object) -> UsageError:
    return UsageError(f"{path}, line {number}: {problem}; mend or remove that line")


def read_jsonl(
    path: Path, shape: type[T], on_error: Callable[[UsageError], object] | None = None
) -> Iterator[tuple[int, T]]:
    """Each line that is not blank, with its number, as a msgspec `shape`. A bad line raises, or goes to `on_error`."""
    decoder = msgspec.json.Decoder(shape, strict=False)
    for number, line in enumerate(_lines(path), 1):
        # Files that were joined with `cat` keep a byte-order mark at each seam.
        if line := line.lstrip(codecs.BOM_UTF8.decode()).strip():
            try:
                yield number, decoder.decode(line)
            except (msgspec.DecodeError, RecursionError) as problem:
                error = line_error(path, number, f"{problem}{_misspelling(problem, line, shape)}")
                if on_error is None:
                    raise error from problem
                on_error(error)


def unknown_keys(path: Path, shape: type) -> dict[str, str]:
    """The keys of a file's first lines that `shape` passes over, each with the nearest that it knows."""
    lines = islice(read_jsonl(path, dict[str, msgspec.Raw]), _LINES_FOR_KEYS)
    known = [field.encode_name for field in msgspec.structs.fields(shape)]
    return {key: nearest(key, known) for key in sorted({key for _, line in lines for key in line}.difference(known))}


def _misspelling(problem: Exception, line: str, shape: type) -> str:
    """Of a required key that a line lacks: the key that it has instead."""
    if missing := re.fullmatch(r"Object missing required field `(\w+)`", str(problem)):
        with suppress(msgspec.DecodeError, TypeError):  # The line is malformed further on, or the shape is a union.
            known = (field.encode_name for field in msgspec.structs.fields(shape))
            if others := set(msgspec.json.decode(line)).difference(known):
                return f" (is `{nearest(missing[1], others)[:100]}` meant to be `{missing[1]}`?)"
    return ""


def _lines(path: Path) -> Iterator[str]:
    try:
        with path.open("rb") as file:
            source = gzip.GzipFile(fileobj=file) if file.peek(2).startswith(_GZIP_MAGIC) else file
            blocks, _ = webencodings.iter_decode(iter(partial(source.read, _BLOCK_BYTES), b""), webencodings.UTF8)
            rest, count = "", 0
            for block in chain(blocks, "\n"):
                *lines, rest = (rest + block).split("\n")
                yield from lines
                count += len(lines)
                if len(rest) > MAX_LINE_CHARACTERS:
                    raise line_error(path, count + 1, f"it is longer than {MAX_LINE_CHARACTERS:,} characters")
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise UsageError(f"{path} is a damaged gzip file ({error}); copy or compress it again") from error
    except OSError as error:
        raise UsageError(f"cannot read {path} ({error.strerror}); name a JSON Lines file") from error
