"""Layer L2: one Markdown scene a topic. A scene shows its members as they are now, so it never quotes a stale one."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import sqlalchemy as sa

from stillroom.memory.model import Memory
from stillroom.memory.postings import batches
from stillroom.memory.records import ACTIVE, SELECT_MEMORIES, read_memories
from stillroom.memory.times import format_time, now
from stillroom.memory.words import words
from stillroom.store.tables.memory import memories, scenes

GENERAL = "General"
SETTLED = 0
"""The scene of a memory whose own was rewritten or removed by a client: it joins no other."""
MOST_LINES = 200

_LEAST_FOR_A_SCENE = 3
_HEADER = re.compile(r"\A\s*-----META-START-----\n.*?-----META-END-----\s*", re.DOTALL)
_PLAIN_WORDS = """always never must should use prefer like need keep make want please every only don't run new before
after instead decided really 我们 不要 必须 以后 喜欢 使用 一律 每次 所有 我喜 都要"""
_NO_SUBJECT = frozenset(words(_PLAIN_WORDS))


@dataclass(frozen=True)
class Scene:
    id: int
    namespace: str
    path: str
    title: str
    summary: str
    written: str | None
    """What a client wrote. It stays as it is, and later facts follow it."""
    heat: int
    created_at: int
    updated_at: int


def list_scenes(connection: sa.Connection, namespace: str, folder: str = "") -> list[Scene]:
    prefix = folder and folder.rstrip("/") + "/"
    rows = connection.execute(scenes.select().where(scenes.c.namespace == namespace))
    return sorted((Scene(*row) for row in rows if row.path.startswith(prefix)), key=lambda scene: scene.path)


def find_scene(connection: sa.Connection, namespace: str, path: str) -> Scene | None:
    return next((scene for scene in list_scenes(connection, namespace) if scene.path == path), None)


def scene_content(connection: sa.Connection, scene: Scene) -> str:
    header = (
        f"-----META-START-----\ncreated: {format_time(scene.created_at)}\nupdated: {format_time(scene.updated_at)}\n"
        f"summary: {' '.join(scene.summary.split())}\nheat: {scene.heat}\n-----META-END-----"
    )
    opening = f"# {scene.title}" if scene.written is None else scene.written
    return "\n\n".join(filter(None, (header, opening, bullets(_members(connection, scene)))))


def bullets(listed: Sequence[Memory]) -> str:
    return "\n".join(f"- {' '.join(memory.text.split())}" for memory in listed)


def write_scene(connection: sa.Connection, scene: Scene, content: str, summary: str | None) -> int:
    moment, summary = now(), scene.summary if summary is None else summary
    _move_members(connection, scene, SETTLED)
    _update(connection, scene, written=_HEADER.sub("", content), summary=summary, updated_at=moment)
    return moment


def remove_scenes(connection: sa.Connection, namespace: str, path: str) -> None:
    """Remove one scene or, by a path that ends in `/`, a folder of them. Their memories stay."""
    for scene in list_scenes(connection, namespace, path if path.endswith("/") else ""):
        if path.endswith("/") or scene.path == path:
            _remove(connection, scene, SETTLED)


def remove_empty_scenes(connection: sa.Connection, namespace: str) -> None:
    for scene in list_scenes(connection, namespace):
        if scene.written is None and not _members(connection, scene, 1):
            _remove(connection, scene, SETTLED)


def build_scenes(connection: sa.Connection, namespace: str, session: int, most: int) -> int:
    """Give a scene to each of a session's new memories, and to those of no session. Returns their number."""
    of_session = sa.or_(memories.c.session == session, memories.c.session.is_(None))
    waiting = SELECT_MEMORIES.where(memories.c.namespace == namespace, memories.c.scene.is_(None), ACTIVE, of_session)
    new = read_memories(connection, waiting.where(memories.c.phase == "").order_by(memories.c.position))
    stage = _Stage(connection, namespace, most)
    for topic, _ in Counter(memory.topic for memory in new if memory.topic).most_common():
        stage.place(topic, [memory for memory in new if memory.topic == topic])
    stage.cluster([memory for memory in new if not memory.topic])
    stage.enforce_cap()
    return len(new)


class _Stage:
    """A namespace's scenes during one run."""

    def __init__(self, connection: sa.Connection, namespace: str, most: int) -> None:
        self._connection, self._namespace, self._most = connection, namespace, most
        self._scenes = {scene.path: scene for scene in list_scenes(connection, namespace)}

    def cluster(self, loose: list[Memory]) -> None:
        """Memories with no topic join a scene whose subject they name, or form one round a shared word."""
        if not loose:
            return
        for scene in list(self._scenes.values()):
            subject = set(words(scene.title))
            if scene.title != GENERAL and subject and (joining := [m for m in loose if subject <= set(words(m.text))]):
                loose = self._take(scene.title, joining, loose)
        general = self._scenes.get(_path(GENERAL))
        pool = [*(_members(self._connection, general) if general else ()), *loose]
        while self._has_room() and (shared := _commonest_word(pool)):
            joining = [memory for memory in pool if words(shared)[0] in words(memory.text)]
            pool = self._take(shared.capitalize(), joining, pool)
        left = {memory.id for memory in pool}
        self.place(GENERAL, [memory for memory in loose if memory.id in left])

    def _take(self, title: str, joining: list[Memory], pool: list[Memory]) -> list[Memory]:
        self.place(title, joining)
        taken = {memory.id for memory in joining}
        return [memory for memory in pool if memory.id not in taken]

    def place(self, title: str, joining: Sequence[Memory]) -> None:
        if not joining:
            return
        scene = self._scenes.get(_path(title)) or self._open(title if self._has_room() else GENERAL)
        topic = sa.case((memories.c.topic == "", "" if scene.title == GENERAL else scene.title), else_=memories.c.topic)
        for batch in batches([memory.id for memory in joining]):
            self._connection.execute(
                memories.update().where(memories.c.id.in_(batch)).values(scene=scene.id, topic=topic)
            )
        _update(self._connection, scene, heat=scene.heat + 1, updated_at=now())

    def enforce_cap(self) -> None:
        """Under a lowered cap, the coldest scenes fold into the general one. A client's text is never lost."""
        foldable = [scene for scene in self._scenes.values() if scene.written is None and scene.title != GENERAL]
        for scene in sorted(foldable, key=lambda scene: scene.heat):
            if len(self._scenes) > self._most:
                _remove(self._connection, self._scenes.pop(scene.path), self._open(GENERAL).id)
        remove_empty_scenes(self._connection, self._namespace)

    def _has_room(self) -> bool:
        """The last place is kept for the general scene."""
        return len(self._scenes.keys() | {_path(GENERAL)}) < self._most

    def _open(self, title: str) -> Scene:
        path, moment = _path(title), now()
        if path not in self._scenes:
            row = {"namespace": self._namespace, "path": path, "title": title, "summary": title}
            inserted = scenes.insert().values(**row, created_at=moment, updated_at=moment).returning(scenes)
            self._scenes[path] = Scene(**self._connection.execute(inserted).one()._asdict())
        return self._scenes[path]


def _commonest_word(pool: Sequence[Memory]) -> str | None:
    """The word, as someone wrote it, that the most memories share, if enough do."""
    counts = Counter(term for memory in pool for term in dict.fromkeys(words(memory.text)) if term not in _NO_SUBJECT)
    for term, count in counts.most_common():
        if count >= _LEAST_FOR_A_SCENE and term.isalpha() and (len(term) > 2 or not term.isascii()):
            spelled = (
                word for memory in pool for word in re.findall(r"[A-Za-z]+", memory.text) if words(word) == [term]
            )
            if word := next(spelled, None) if term.isascii() else term:
                return word if words(word)[:1] == [term] else None
    return None


def _path(title: str) -> str:
    return ("-".join(re.findall(r"\w+", title.lower()))[:80] or GENERAL.lower()) + ".md"


def _members(connection: sa.Connection, scene: Scene, limit: int = MOST_LINES) -> list[Memory]:
    """The latest members, oldest first."""
    chosen = SELECT_MEMORIES.where(memories.c.namespace == scene.namespace, memories.c.scene == scene.id, ACTIVE)
    return read_memories(connection, chosen.order_by(memories.c.position.desc()).limit(limit))[::-1]


def _update(connection: sa.Connection, scene: Scene, **values: Any) -> None:
    connection.execute(scenes.update().where(scenes.c.id == scene.id).values(values))


def _move_members(connection: sa.Connection, scene: Scene, to: int) -> None:
    members = memories.update().where(memories.c.namespace == scene.namespace, memories.c.scene == scene.id)
    connection.execute(members.values(scene=to))


def _remove(connection: sa.Connection, scene: Scene, heir: int) -> None:
    _move_members(connection, scene, heir)
    connection.execute(scenes.delete().where(scenes.c.id == scene.id))
