"""Edits to an agent's settings file, which keep all else in it."""

import codecs
import json
import re
import shutil
from collections.abc import MutableMapping
from pathlib import Path
from typing import Any

import tomlkit

from stillroom.errors import UsageError
from stillroom.source.paths import is_linked
from stillroom.source.settings import MAX_SETTINGS_BYTES
from stillroom.source.text import load_toml
from stillroom.store.home import replacing

Table = MutableMapping[str, Any]


class SettingsFile:
    """Change `values`, then `save`. The encoding, line ends, indentation and permissions stay as they were."""

    def __init__(self, root: Path, name: str) -> None:
        self.name, self.path = name, root / name
        if is_linked(self.path):
            raise UsageError(f"{name} is reached through a link, which could lead anywhere; make it a plain file")
        if self.path.exists() and (not self.path.is_file() or self.path.stat().st_size > MAX_SETTINGS_BYTES):
            raise UsageError(f"{name} is no plain file, or over {MAX_SETTINGS_BYTES:,} bytes; move it away")
        data = self.path.read_bytes() if self.path.exists() else b""
        self._encoding = json.detect_encoding(data) if data.startswith((codecs.BOM_UTF8, b"\xff", b"\xfe")) else "utf-8"
        try:
            self._text = data.decode(self._encoding)
            self.values, self._before = self._parsed(), self._parsed()
        except (ValueError, RecursionError) as error:
            has_comments = name.endswith(".json") and re.search(rb"(?m)(^|\s)/[/*]", data)
            problem = "has comments, which rewriting it would lose" if has_comments else f"cannot be read ({error})"
            raise UsageError(f"{name} {problem}; nothing was changed") from error

    def table(self, parent: Table, key: str) -> Table:
        found = parent.setdefault(key, {})
        if not isinstance(found, MutableMapping):
            raise UsageError(f"in {self.name}, `{key}` is not a table of names; mend it, since nothing was changed")
        return parent[key]  # type: ignore[no-any-return]

    @property
    def is_changed(self) -> bool:
        return self.values != self._before

    def save(self) -> None:
        """A file with nothing left in it is removed."""
        text = self._rendered()
        if text.strip() in ("", "{}"):
            self.path.unlink(missing_ok=True)
            if self.name.count("/") and not any(self.path.parent.iterdir()):
                self.path.parent.rmdir()
            return
        with replacing(self.path) as temporary:
            temporary.touch()
            if self.path.exists():
                shutil.copymode(self.path, temporary)
            temporary.write_text(text, self._encoding, "backslashreplace", "\r\n" if "\r\n" in self._text else "\n")

    def _parsed(self) -> Table:
        text = self._text.replace("\r\n", "\n")
        if self.name.endswith(".toml"):
            load_toml(text)  # It refuses what would take the editing parser too long.
            return tomlkit.parse(text)
        values = json.loads(text.strip() or "{}", object_pairs_hook=_without_repeats)
        if not isinstance(values, dict):
            raise ValueError("it holds no JSON object")
        return values

    def _rendered(self) -> str:
        if self.name.endswith(".toml"):
            text = tomlkit.dumps(self.values)
            return text.rstrip("\n") + "\n"
        indent = re.search(r"\n([ \t]+)\S", self._text)
        ending = "\n" if self._text.endswith("\n") or not self._text else ""
        return json.dumps(self.values, indent=indent[1] if indent else 2, ensure_ascii=False) + ending


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    if len(values := dict(pairs)) < len(pairs):
        raise ValueError("a key is there twice, and one would be lost")
    return values
