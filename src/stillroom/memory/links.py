"""Ties memories to the code that they name."""

import re
from collections import defaultdict
from collections.abc import Iterable

from stillroom.memory.records import active_memories, update_memory
from stillroom.source.workspace import Workspace
from stillroom.store.database import open_database

_NAME = re.compile(r"(`?)([\w./-]*\w)(\(?)", re.ASCII)
_CODE_LIKE = re.compile(r"[_./]|[a-z][A-Z]")


def link_memories(workspace: Workspace) -> None:
    """Point each active memory at the entities and files that it names without doubt, in the current graph."""
    graph, database = workspace.snapshots.current("graph"), open_database(workspace.home)
    remembered = active_memories(database, [workspace.identity.repository])
    if graph is None or not remembered:
        return
    table = graph.table("entities", ["id", "file", "qualified_name"])
    file_of: dict[str, str] = {}
    named: dict[str, set[tuple[str, str]]] = defaultdict(set)
    mentions = {memory.id: _mentions(memory.text) for memory in remembered}
    wanted = {name for names in mentions.values() for name in names}
    for entity, file, qualified_name in table.iter_rows():
        file_of[str(entity)] = file
        for name in wanted.intersection(_endings(qualified_name, ".")):
            named[name].add((str(entity), file))
    for file in set(file_of.values()):
        for name in wanted.intersection(_endings(file, "/")):
            named[name] = {("", file)} if name == file else {*named[name], ("", file)}
    with database.writing() as connection:
        for memory in remembered:
            found = [next(iter(named[name])) for name in mentions[memory.id] if len(named[name]) == 1]
            entities = sorted({*memory.entities, *(entity for entity, _ in found)} & file_of.keys())
            files = sorted({*memory.files, *(file for _, file in found), *map(file_of.__getitem__, entities)})
            files = [file for file in files if workspace.contains(file)]
            if (entities, files) != (memory.entities, memory.files):
                update_memory(connection, memory.id, entities=entities, files=files)


def _mentions(text: str) -> set[str]:
    """Words that are written as code. A plain word that happens to name a function is no link."""
    found = _NAME.findall(text.replace("::", "."))
    return {name.removeprefix("./") for quote, name, call in found if quote or call or _CODE_LIKE.search(name)}


def _endings(name: str, separator: str) -> Iterable[str]:
    parts = name.replace("::", ".").split(separator)
    return (separator.join(parts[start:]) for start in range(len(parts)))
