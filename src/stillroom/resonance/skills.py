"""Skills, from the `SKILL.md` files in a repository and in the folders that the user named."""

import os
import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

import yaml

from stillroom.resonance.model import Item
from stillroom.source.roles import says_it_is_generated
from stillroom.source.text import read_text
from stillroom.source.workspace import Workspace

NAME = "SKILL.md"
MAX_SKILL_BYTES = 1_000_000
DEEPEST = 4
_HEADER = re.compile(r"\s*---[ \t]*\n(.{0,20000}?)\n---", re.DOTALL)
_AGENT_FOLDERS = (f".*/skills/*/{NAME}", f"skills/*/{NAME}", f"*/{NAME}")


class Skill(NamedTuple):
    item: Item
    body: str


def skill_files(workspace: Workspace, paths: Iterable[str], folders: Iterable[str]) -> list[Path]:
    """The repository's come last, so that they take the place of the user's skills of the same name."""
    # Agents' folders are often ignored by git.
    usual = (
        path.relative_to(workspace.root).as_posix() for glob in _AGENT_FOLDERS for path in workspace.root.glob(glob)
    )
    inside = {*usual, *(path for path in paths if path.rpartition("/")[2].lower() == NAME.lower())}
    named = [path for folder in folders for path in skills_under(Path(folder))]
    return [*named, *(workspace.root / path for path in sorted(inside) if workspace.contains(path))]


def skills_under(folder: Path) -> Iterator[Path]:
    # People link their skills into place, so links are followed in a folder that they named.
    for parent, folders, names in os.walk(folder, followlinks=True):
        found = [Path(parent, name) for name in names if name.lower() == NAME.lower()]
        too_deep = len(Path(parent).parts) - len(folder.parts) >= DEEPEST
        folders[:] = [] if found or too_deep else sorted(set(folders) - {".git", "node_modules"})
        yield from filter(Path.is_file, found)


def read_skills(paths: Iterable[Path], skipped: dict[str, str]) -> list[Skill]:
    skills = []
    for path in paths:
        try:
            if path.stat().st_size > MAX_SKILL_BYTES:
                skipped[_text(str(path))] = f"larger than {MAX_SKILL_BYTES:,} bytes"
            # What stillroom exported only repeats the rules.
            elif not ("stillroom" in (text := read_text(path)) and says_it_is_generated(text)):
                skills.append(_parse(text, _text(path.parent.name)))
        except OSError as error:
            skipped[_text(str(path))] = f"unreadable: {error.strerror}"
    return skills


def _parse(text: str, folder_name: str) -> Skill:
    header = _HEADER.match(text)
    fields = _fields(header[1]) if header else {}
    body = text[header.end() :] if header else text
    metadata = _mapping(fields.get("metadata"))
    places = [fields, metadata, *map(_mapping, metadata.values())]
    tags, related = (
        tuple(name for place in places for name in _names(place.get(key))) for key in ("tags", "related_skills")
    )
    name = " ".join(_text(fields.get("name")).split()) or folder_name
    description = _text(fields.get("description")) or " ".join(body.split()[:40]).lstrip("# ")
    return Skill(Item(name, description, "skill", tags, related), body)


def _fields(header: str) -> dict[str, Any]:
    try:
        return _mapping(yaml.load(header, yaml.BaseLoader))
    except (yaml.YAMLError, RecursionError):
        # Agents accept a description with a bare colon in it, which YAML does not.
        return dict(re.findall(r"^(\w+):[ \t]*(.*)", header, re.MULTILINE))


def _mapping(value: object) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}


def _text(value: object) -> str:
    return value.strip().encode(errors="replace").decode() if isinstance(value, str) else ""


def _names(value: object) -> list[str]:
    listed = value if isinstance(value, list) else _text(value).strip("[]").split(",")
    return [name for name in map(_text, listed) if name]
