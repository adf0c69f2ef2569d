"""The gateway's key and its tuning file."""

import os
import secrets
from collections.abc import Callable
from pathlib import Path

import msgspec

from stillroom.errors import UsageError
from stillroom.memory.tuning import DEFAULT_TUNING, Tuning
from stillroom.source.text import read_text
from stillroom.source.words import nearest
from stillroom.store.home import lock, prepare_home, replacing

MAX_CONFIG_BYTES = 1 << 20


def key_path(home: Path) -> Path:
    return home / "gateway.key"


def saved_key(home: Path) -> str | None:
    return read_text(key_path(home)).strip() or None if key_path(home).is_file() else None


def own_key(home: Path) -> str:
    """The key in the home, which is made at first start and can be read by its owner alone."""
    with lock(prepare_home(home) / "gateway.lock"):
        if key := saved_key(home):
            return key
        key = secrets.token_urlsafe(32)
        with replacing(key_path(home)) as temporary:
            temporary.touch(0o600)
            temporary.write_text(f"{key}\n")
        return key


def checked_key(key: str) -> str:
    if not (key := key.strip()) or not key.isprintable():
        raise UsageError("the API key is blank or holds a control character; give a key, or leave the option out")
    return key


def read_tuning(path: Path | None, warn: Callable[[str], object]) -> Tuning:
    """The `memory:` section of a v2 gateway's YAML. Its other sections are about that server, and are passed over."""
    if path is None:
        return DEFAULT_TUNING
    import yaml

    try:
        if path.stat().st_size > MAX_CONFIG_BYTES:
            raise ValueError("it is larger than 1 MiB")
        settings = yaml.safe_load(os.path.expandvars(read_text(path))) or {}
        if not isinstance(settings, dict) or not isinstance(section := settings.get("memory") or {}, dict):
            raise ValueError("expected a mapping with a `memory:` section")
        given = {name: keys for name, keys in section.items() if keys is not None}
        tuning = msgspec.convert(given, Tuning, strict=False)
    except (OSError, ValueError, yaml.YAMLError, RecursionError) as error:
        reason = " ".join(str(getattr(error, "strerror", None) or error).replace("`$.", "`memory.").split())
        raise UsageError(f"cannot use {path}: {reason}; mend it, or leave --config out") from error
    known = msgspec.to_builtins(tuning)
    keys = [*known, *(f"{name}.{key}" for name in known for key in known[name])]
    written = [*(f"{name}.{key}" for name in known for key in given.get(name, ())), *map(str, given)]
    ignored = [f"{key} (nearest: {nearest(key, keys)})" for key in written if key not in keys]
    if not given:
        warn(f"{path} has no `memory:` section, so the defaults apply")
    elif ignored:
        warn(f"{path}: these are not tuning keys and have no effect, under `memory`: {', '.join(ignored)}")
    return tuning
