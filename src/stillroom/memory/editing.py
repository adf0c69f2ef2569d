"""Rewording a memory."""

import sqlalchemy as sa

from stillroom.memory.model import Candidate, Memory
from stillroom.memory.profile import refresh_profile
from stillroom.memory.records import add_source, reword_memory, update_memory
from stillroom.memory.times import now
from stillroom.source.secrets import mask


def edit_memory(connection: sa.Connection, memory: Memory, text: str, topic: str | None) -> int:
    """Give a memory a person's own words, and return the time of the change."""
    moment, text = now(), mask(text)
    reword_memory(connection, memory, text)
    add_source(connection, memory.namespace, memory.id, Candidate(text, memory.type, memory.importance, "edit"))
    topic = memory.topic if topic is None else mask(topic)
    update_memory(
        connection, memory.id, topic=topic, origin="person", state="active", said_at=moment, updated_at=moment
    )
    refresh_profile(connection, memory.namespace)
    return moment
