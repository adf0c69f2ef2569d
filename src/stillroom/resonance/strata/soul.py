"""The soul plane's weights: what the user has had to say again, and rules that the guard keeps catching."""

import math
from collections import Counter

import msgspec
import sqlalchemy as sa

from stillroom.memory.model import USER
from stillroom.memory.records import ACTIVE
from stillroom.store.database import Database
from stillroom.store.tables.memory import memories, memory_sources
from stillroom.store.tables.usage import usage_events
from stillroom.store.usage import node

GUARD = "guard"
"""The agent of a usage event that records a rule's catch."""


def soul_weights(database: Database, repository: str) -> dict[str, float]:
    """A weight above 1 for each soul node that was stressed. It grows slowly, so that no rule drowns the rest."""
    repeated = (
        sa.select(memories.c.id, sa.func.count())
        .join(memory_sources, memory_sources.c.memory == memories.c.id)
        .where(memories.c.namespace.in_((repository, USER)), memories.c.type == "preference", ACTIVE)
        .group_by(memories.c.id)
    )
    caught = sa.select(usage_events.c.used).where(
        usage_events.c.repository == repository, usage_events.c.agent == GUARD
    )
    with database.reading() as connection:
        stress = Counter({node("soul", memory): times - 1 for memory, times in connection.execute(repeated)})
        for used in connection.scalars(caught):
            stress.update(key for key in msgspec.json.decode(used) if key.startswith(node("soul", "")))
    return {key: 1 + math.log1p(times) for key, times in stress.most_common() if times}
