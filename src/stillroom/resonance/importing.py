"""Usage logs and skill folders that the user hands over."""

from collections.abc import Callable
from functools import cache
from pathlib import Path

import msgspec
import sqlalchemy as sa

from stillroom.errors import UsageError
from stillroom.memory.postings import batches
from stillroom.resonance.model import Imported, Item
from stillroom.resonance.plain import HistoryRecord, ItemRecord, resolve
from stillroom.resonance.skills import NAME, skills_under
from stillroom.source.jsonl import read_jsonl, unknown_keys
from stillroom.source.secrets import mask
from stillroom.source.workspace import Workspace
from stillroom.store.database import open_database
from stillroom.store.tables.usage import skill_folders, usage_items
from stillroom.store.usage import Plane, record_usage


def import_usage(workspace: Workspace, history_path: Path, items_path: Path | None = None) -> Imported:
    """Both files are read to their ends before anything is stored, and then all is stored in one transaction."""
    records = [record for _, record in read_jsonl(items_path, ItemRecord)] if items_path else []
    history = [record for _, record in read_jsonl(history_path, HistoryRecord)]
    unknown: dict[str, str] = {}
    for path, shape in ((items_path, ItemRecord), (history_path, HistoryRecord)):
        if path and path.is_file():  # A pipe cannot be read twice.
            unknown |= unknown_keys(path, shape)
    masked = cache(mask)
    for record in records:
        record.text = record.text and masked(record.text)
    for entry in history:
        entry.task = entry.task and masked(entry.task)
    repository = workspace.identity.repository
    with open_database(workspace.home).writing() as connection:
        stored = {item.key: item for item in stored_items(connection, repository)}
        items, events = resolve(records, history, _known_plane(workspace, stored))
        described = {item.key: item for item in items[: len(records)]}
        # A file that the history merely names is the working tree's to list, so that it goes when the file does.
        bare = (item for item in items[len(records) :] if item.plane != "file" or not workspace.in_git)
        wanted = {item.key: item for item in bare if item.key not in stored} | described
        _store_items(connection, repository, [item for key, item in wanted.items() if stored.get(key) != item])
        return Imported(len(described), len(events), record_usage(connection, repository, events), unknown)


def _known_plane(workspace: Workspace, stored: dict[str, Item]) -> Callable[[str], Plane | None]:
    planes = {item.id: item.plane for item in stored.values()}
    at_root = {path.name for path in workspace.root.iterdir() if path.is_file()} if workspace.in_git else set()
    return lambda name: planes.get(name) or ("file" if name in at_root else None)


def stored_items(connection: sa.Connection, repository: str) -> list[Item]:
    table = usage_items
    chosen = sa.select(table.c.node, table.c.item).where(table.c.repository == repository)
    decode = msgspec.json.Decoder(Item).decode
    return [decode(item) for _, item in sorted(map(tuple, connection.execute(chosen)))]


def _store_items(connection: sa.Connection, repository: str, items: list[Item]) -> None:
    table = usage_items
    for batch in batches(items):
        rows = [
            {"repository": repository, "node": item.key, "item": msgspec.json.encode(item).decode()} for item in batch
        ]
        connection.execute(
            table.delete().where(table.c.repository == repository, table.c.node.in_(item.key for item in batch))
        )
        connection.execute(table.insert(), rows)


def name_skill_folder(workspace: Workspace, folder: Path, wanted: bool = True) -> int:
    """Have every rebuild read a folder's skills, or no longer; the result is how many it holds."""
    folder, table = folder.expanduser().resolve(), skill_folders
    found = len(list(skills_under(folder)))
    if wanted and not found:
        raise UsageError(f"{folder} holds no {NAME}; name a skill's folder, or a folder of skills")
    row = {"repository": workspace.identity.repository, "folder": str(folder)}
    with open_database(workspace.home).writing() as connection:
        removed = connection.execute(table.delete().filter_by(**row)).rowcount
        if wanted:
            connection.execute(table.insert(), row)
        elif not removed:
            raise UsageError(f"{folder} was not imported; name it as you did to `stillroom import skills`")
    return found


def named_skill_folders(connection: sa.Connection, repository: str) -> list[str]:
    return sorted(connection.scalars(sa.select(skill_folders.c.folder).where(skill_folders.c.repository == repository)))
