"""A JSON Lines transcript that its program may still be writing."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from stillroom.errors import UsageError
from stillroom.memory.transcripts.model import Record, Warn, time_of
from stillroom.source.jsonl import read_jsonl

MAX_UNPACKED_BYTES = 4 << 30
_BLOCK_BYTES = 1 << 20


def timed_records(path: Path, warn: Warn) -> Iterator[tuple[int, Record]]:
    """Each object with its time, or the last one seen. A torn last line is passed over, unless it is all there is."""
    if path.suffix == ".zst":
        with TemporaryDirectory() as folder:
            yield from timed_records(_unpack(path, Path(folder) / path.stem), warn)
        return
    torn: dict[str, UsageError] = {}
    at, found = int(path.stat().st_mtime * 1000), False
    for _, line in read_jsonl(path, Record, partial(torn.setdefault, "first")):
        if torn:
            warn(f"skipped {torn.pop('first')}")
        at, found = time_of(line.get("timestamp")) or at, True
        yield at, line
    if torn and not found:
        raise torn["first"]


def _unpack(path: Path, target: Path) -> Path:
    import zstandard

    try:
        with path.open("rb") as packed, target.open("wb") as plain:
            reader = zstandard.ZstdDecompressor().stream_reader(packed, read_across_frames=True)
            while plain.write(reader.read(_BLOCK_BYTES)):
                if plain.tell() > MAX_UNPACKED_BYTES:
                    raise UsageError(f"{path} unpacks to more than 4 GiB; move it away")
    except zstandard.ZstdError as error:
        raise UsageError(f"{path} is a damaged zstd file ({error}); copy it again") from error
    return target
