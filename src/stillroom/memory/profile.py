"""Layer L3: one Markdown profile a namespace."""

from dataclasses import dataclass

import sqlalchemy as sa

from stillroom.memory.namespaces import counters, set_counters
from stillroom.memory.records import ACTIVE, SELECT_MEMORIES, read_memories
from stillroom.memory.scenes import bullets, list_scenes
from stillroom.memory.times import now
from stillroom.store.tables.memory import memories, profiles, scenes

_LINES_A_SECTION = 25
KINDS = {
    "persona": sa.and_(memories.c.type == "preference", ~memories.c.standing),
    "instruction": sa.and_(memories.c.type == "preference", memories.c.standing),
    "episodic": memories.c.type != "preference",
}
"""Which memories each of the conversation API's types stands for."""
_SECTIONS = {
    "persona": "Traits and preferences",
    "instruction": "Standing instructions",
    "episodic": "Facts and decisions",
}


@dataclass(frozen=True)
class Profile:
    namespace: str
    written: str
    """What a client wrote. A rebuild leaves it, and adds only memories from `first_position` on."""
    generated: str
    first_position: int
    created_at: int
    updated_at: int

    @property
    def content(self) -> str:
        return f"{self.written}\n\n{self.generated}".strip()


def read_profile(connection: sa.Connection, namespace: str) -> Profile | None:
    row = connection.execute(profiles.select().where(profiles.c.namespace == namespace)).first()
    return Profile(*row) if row else None


def write_profile(connection: sa.Connection, namespace: str, content: str) -> int:
    first_position = counters(connection, namespace).next_memory
    return _save(connection, namespace, written=content.strip(), generated="", first_position=first_position)


def build_profile(connection: sa.Connection, namespace: str) -> None:
    known, parts = read_profile(connection, namespace), []
    recent = memories.c.position >= (known.first_position if known else 0)
    chosen = SELECT_MEMORIES.where(memories.c.namespace == namespace, ACTIVE, recent, memories.c.phase == "")
    chosen = chosen.order_by(memories.c.importance.desc(), memories.c.position.desc()).limit(_LINES_A_SECTION)
    for kind, heading in _SECTIONS.items():
        if listed := read_memories(connection, chosen.where(KINDS[kind])):
            parts += [f"## {heading}", bullets(listed)]
    if parts and not (known and known.written):
        index = "\n".join(
            f"- {scene.path}: {' '.join(scene.summary.split())}" for scene in list_scenes(connection, namespace)
        )
        parts = ["# Profile", *parts, *(["## Scenes", index] if index else [])]
    generated = "\n\n".join(parts)
    if generated != (known.generated if known else ""):
        _save(connection, namespace, generated=generated)
    set_counters(connection, namespace, facts_since_profile=0, l3_due=None)


def refresh_profile(connection: sa.Connection, namespace: str) -> None:
    """After a memory was reworded or deleted. A model's summary of a scene may tell of it, and is written again."""
    by_model = scenes.update().where(scenes.c.namespace == namespace, scenes.c.written.is_(None))
    connection.execute(by_model.values(summary=scenes.c.title))
    if (profile := read_profile(connection, namespace)) and profile.generated:
        build_profile(connection, namespace)


def _save(connection: sa.Connection, namespace: str, **values: object) -> int:
    moment = now()
    values["updated_at"] = moment
    if not connection.execute(profiles.update().where(profiles.c.namespace == namespace).values(values)).rowcount:
        connection.execute(profiles.insert().values(namespace=namespace, created_at=moment, **values))
    return moment
