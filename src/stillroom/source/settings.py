"""Reads the TOML files that people write, and `.stillroom/config.toml` among them."""

import os
import re
from typing import Annotated, Any, TypeVar

import msgspec

from stillroom.errors import UsageError
from stillroom.source.text import load_toml, read_text
from stillroom.source.words import nearest
from stillroom.source.workspace import AGREED_FOLDER, Workspace

T = TypeVar("T")

CONFIG_PATH = f"{AGREED_FOLDER}/config.toml"
MAX_SETTINGS_BYTES = 1_000_000
MAX_PATTERNS = MAX_PATTERN_LENGTH = 1_000
_Pattern = Annotated[str, msgspec.Meta(max_length=MAX_PATTERN_LENGTH)]
_Patterns = Annotated[list[_Pattern], msgspec.Meta(max_length=MAX_PATTERNS)]


class ScanSettings(msgspec.Struct, forbid_unknown_fields=True):
    include: _Patterns = []
    """Patterns as in `.gitignore`. If there are any, only the files that match one are read."""
    exclude: _Patterns = []


class GuardSettings(msgspec.Struct, forbid_unknown_fields=True):
    enable: list[str] = []
    disable: list[str] = []


class Config(msgspec.Struct, forbid_unknown_fields=True):
    scan: ScanSettings = msgspec.field(default_factory=ScanSettings)
    guard: GuardSettings = msgspec.field(default_factory=GuardSettings)


def read_config(workspace: Workspace) -> Config:
    return read_settings(workspace, CONFIG_PATH, Config) or Config()


def read_settings(workspace: Workspace, name: str, shape: type[T]) -> T | None:
    """A TOML file of the repository, if it is there."""
    path = workspace.root / name
    if not os.path.lexists(path):
        return None
    if not workspace.contains(name):
        raise UsageError(f"{name} is reached through a link, or is no file; make it a plain file")
    if path.stat().st_size > MAX_SETTINGS_BYTES:
        raise UsageError(f"{name} is over {MAX_SETTINGS_BYTES:,} bytes; shorten it")
    return parse_toml(read_text(path), shape, name)


def parse_toml(text: str, shape: type[T], name: str) -> T:
    """A mistake is reported with the file's name, the line and, for an unknown key, the nearest known one."""
    try:
        table = load_toml(text)
    except ValueError as error:
        raise UsageError(f"{name} is not valid TOML: {error}") from error
    try:
        return msgspec.convert(table, shape)
    except msgspec.ValidationError as error:
        problem = str(error)
        unknown = re.search(r"unknown field `(.*?)`", problem)
        key = unknown[1][:100] if unknown else "".join(re.findall(r"\.([\w-]+)(?:\[[^]]*\])*`$", problem))
        place = re.search(rf"^[ \t\[]*[\w.\"-]*?\b{re.escape(key)}\b", text, re.MULTILINE) if key else None
        line = text.count("\n", 0, place.end()) + 1 if place else 1
        if unknown:
            problem = f"unknown key `{key}`; {_nearest_key(key, shape)}"
        raise UsageError(f"{name}:{line}: {problem}") from error


def _nearest_key(key: str, shape: type[Any]) -> str:
    _, models = msgspec.json.schema_components([shape])
    known = {name for model in models.values() for name in model.get("properties", ())}
    if key in known:
        return "it belongs under another heading"
    return f"did you mean `{nearest(key, known)}`?"
