"""How each hook last fared, for `status`. Every hook writes here, so this needs only the standard library."""

import json
import os
import time
import zlib
from contextlib import suppress
from pathlib import Path
from typing import Any

from stillroom.store.home import write_atomically

PROMPT_FILE = "task"
"""In a conversation's folder, its last prompt."""


def sessions_folder(home: Path) -> Path:
    return home / "hooks" / "sessions"


def hooks_are_off() -> bool:
    return os.environ.get("STILLROOM_HOOKS", "").strip().lower() in ("off", "0", "false", "no")


def file_name(text: str) -> str:
    """Two checksums in place of a hash, whose library would be a tenth of a hook's time."""
    data = text.encode(errors="replace")
    return f"{zlib.crc32(data):08x}{zlib.crc32(data[::-1]):08x}"


def checkout_of(folder: Path) -> Path | None:
    folder = Path(os.path.realpath(folder))
    return next((above for above in (folder, *folder.parents) if os.path.exists(above / ".git")), None)  # noqa: PTH110


def note_success(home: Path, folder: Path, hook: str, tokens: int = 0) -> None:
    _note(home, folder, hook, "success", tokens=tokens + _read(_path(home, folder, hook, "success")).get("tokens", 0))


def note_failure(home: Path, folder: Path, hook: str, error: str) -> None:
    _note(home, folder, hook, "failure", error=error)


def outcomes(home: Path, root: Path) -> list[dict[str, Any]]:
    """Of the hooks that ran in a working tree, oldest first. Each has `hook`, `at`, and `tokens` or `error`."""
    found = filter(None, map(_read, (home / "hooks" / "health").glob("*.json")))
    inside = (each for each in found if (place := Path(each["folder"])).is_relative_to(root) and _is_of(place, root))
    return sorted(inside, key=lambda each: each["at"])


def _is_of(place: Path, root: Path) -> bool:
    return place == root or not (place / ".git").exists()


def _note(home: Path, folder: Path, hook: str, kind: str, **facts: object) -> None:
    outcome = {"hook": hook, "folder": str(_place(folder)), "at": time.time(), **facts}
    write_atomically(_path(home, folder, hook, kind), json.dumps(outcome).encode())


def _place(folder: Path) -> Path:
    return checkout_of(folder) or Path(os.path.realpath(folder))


def _path(home: Path, folder: Path, hook: str, kind: str) -> Path:
    return home / "hooks" / "health" / f"{file_name(str(_place(folder)))}.{hook}.{kind}.json"


def _read(path: Path) -> dict[str, Any]:
    with suppress(OSError, ValueError, TypeError):
        return dict(json.loads(path.read_bytes()))
    return {}
