"""The one way into the memory store, for findings, conversations and notes alike."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import sqlalchemy as sa

from stillroom.memory.claims import agree, claim_of, contradict, similarity
from stillroom.memory.memory_search import nearest_memories
from stillroom.memory.model import AGENTS_NOTE, MAX_IMPORTANCE, Action, Candidate, Memory, Origin, State
from stillroom.memory.records import (
    add_source,
    expires_at,
    find_memory,
    insert_memory,
    reword_memory,
    said_at,
    update_memory,
)
from stillroom.memory.times import now
from stillroom.store.tables.memory import memory_sources

UPDATE_SIMILARITY = 0.85
MERGE_SIMILARITY = 0.60
NEAREST = 10
_BY_AUTHORITY = ("bootstrap", "conversation", "person")

_LATEST_OF_SOURCE = (
    memory_sources.select()
    .where(memory_sources.c.namespace == sa.bindparam("namespace"), memory_sources.c.source == sa.bindparam("source"))
    .order_by(memory_sources.c.id.desc())
    .limit(1)
)


@dataclass(frozen=True)
class Outcome:
    action: Action
    memory_id: str
    """Empty if the source's memory was forgotten."""


@dataclass(frozen=True)
class Consolidator:
    """Works inside one `Database.writing()` block. Candidates arrive with their secrets masked."""

    connection: sa.Connection
    namespace: str
    origin: Origin
    session: int | None = None
    compare: bool = True

    def memory_of(self, source: str) -> str | None:
        """The memory that a source has led to: none if the source is new, and empty if it was forgotten."""
        known = self._latest(source)
        return known.memory if known else None

    def _latest(self, source: str) -> sa.Row[Any] | None:
        return self.connection.execute(_LATEST_OF_SOURCE, {"namespace": self.namespace, "source": source}).first()

    def take(self, candidate: Candidate) -> Outcome:
        if known := self._latest(candidate.source):
            if not known.memory or known.quote == candidate.text or known.at > said_at(candidate):
                return Outcome("skip", known.memory)
            # The source has changed its words, as a finding does when its counts move.
            earlier = find_memory(self.connection, [self.namespace], known.memory)
            if earlier and earlier.text == known.quote and earlier.origin != "person":
                return self._replace(candidate, [earlier])
        nearest = self._comparable(candidate)
        if opposed := [memory for memory in nearest if self._opposes(candidate, memory)]:
            return self._replace(candidate, opposed)
        claim = claim_of(candidate.text)
        alike = [memory for memory in nearest if memory.type == candidate.type and agree(claim, claim_of(memory.text))]
        scored = [(similarity(claim, claim_of(memory.text)), memory) for memory in alike]
        score, twin = max(scored, key=lambda pair: pair[0], default=(0.0, None))
        if twin and score >= MERGE_SIMILARITY:
            return self._join(candidate, twin, "update" if score >= UPDATE_SIMILARITY else "merge")
        memory_id = insert_memory(self.connection, self.namespace, candidate, self.origin, session=self.session)
        return Outcome("add", memory_id)

    def _comparable(self, candidate: Candidate) -> list[Memory]:
        """Errors and notes with a phase stand alone. A model's unreviewed words neither overrule nor join others'."""
        if not self.compare or candidate.phase:
            return []
        nearest = nearest_memories(self.connection, self.namespace, candidate.text, NEAREST)
        is_unreviewed = AGENTS_NOTE in candidate.text
        return [memory for memory in nearest if not memory.phase and (AGENTS_NOTE in memory.text) == is_unreviewed]

    def _opposes(self, candidate: Candidate, memory: Memory) -> bool:
        # People word one thing now as a fact and now as a wish. A finding overrules only findings of its type.
        if self.origin == "bootstrap" and (memory.origin != "bootstrap" or memory.type != candidate.type):
            return False
        given, kept = claim_of(candidate.text), claim_of(memory.text)
        return contradict(given, kept) if said_at(candidate) >= memory.said_at else contradict(kept, given)

    def _replace(self, candidate: Candidate, opposed: Sequence[Memory]) -> Outcome:
        """The newer stands, by when each was said: an old transcript that is imported late overrules nothing."""
        state: State
        if any(memory.said_at > said_at(candidate) for memory in opposed):
            state, follows = "superseded", ""
        else:
            state, follows = "active", opposed[0].id
            for memory in opposed:
                update_memory(self.connection, memory.id, state="superseded", updated_at=now())
        memory_id = insert_memory(self.connection, self.namespace, candidate, self.origin, state, self.session, follows)
        return Outcome("replace", memory_id)

    def _join(self, candidate: Candidate, twin: Memory, action: Action) -> Outcome:
        repeated, moment = action == "update", now()
        says_more = len(claim_of(candidate.text).terms) > len(claim_of(twin.text).terms)
        if says_more and (twin.origin != "person" or self.origin == "person"):
            reword_memory(self.connection, twin, candidate.text)
        add_source(self.connection, self.namespace, twin.id, candidate)
        update_memory(
            self.connection,
            twin.id,
            state="active",
            origin=max(twin.origin, self.origin, key=_BY_AUTHORITY.index),
            importance=min(MAX_IMPORTANCE, max(twin.importance + repeated, candidate.importance)),
            use_count=twin.use_count + repeated,
            entities=sorted({*twin.entities, *candidate.entities}),
            files=sorted({*twin.files, *candidate.files}),
            said_at=max(twin.said_at, said_at(candidate)),
            expires_at=expires_at(candidate),
            updated_at=moment,
            used_at=moment,
        )
        return Outcome(action, twin.id)
