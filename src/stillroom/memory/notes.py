"""What a person asks to be remembered."""

import os
import re
from dataclasses import dataclass

import sqlalchemy as sa

from stillroom.errors import UsageError
from stillroom.memory.consolidation import Consolidator
from stillroom.memory.extraction import recognise, topic_of
from stillroom.memory.memory_search import relevance
from stillroom.memory.model import (
    AGENTS_NOTE,
    MAX_IMPORTANCE,
    MAX_TEXT_CHARACTERS,
    NOTE_IMPORTANCE,
    PHASES,
    Action,
    Candidate,
    Memory,
    MemoryType,
)
from stillroom.memory.records import ACTIVE, SELECT_MEMORIES, find_memory, read_memories, update_memory
from stillroom.memory.times import DAY, now
from stillroom.source.secrets import mask
from stillroom.store.tables.memory import memories

_TAGS = {tag: phase for phase, chinese in PHASES.items() for tag in (phase, chinese)}
_TAG = re.compile(rf"[\[【]\s*({'|'.join(_TAGS)})\s*[\]】][:：]?\s*", re.IGNORECASE)
_SAME_PROBLEM = 0.2


@dataclass(frozen=True)
class Noted:
    action: Action
    memory: Memory
    earlier: Memory | None
    """What it supersedes or solves."""


def take_note(
    connection: sa.Connection,
    namespace: str,
    text: str,
    phase: str | None = None,
    memory_type: MemoryType | None = None,
    importance: int | None = None,
    solves: str | None = None,
) -> Noted:
    """Without a type, a note that reads as an order or a taste is a preference, and any other is a fact."""
    text = text.encode(errors="replace").decode().strip()
    if tag := _TAG.match(text):
        phase, text = phase or _TAGS[tag[1].lower()], text[tag.end() :]
    phase, importance = "solved" if solves else phase or "", NOTE_IMPORTANCE if importance is None else importance
    if not 0 < len(text) <= MAX_TEXT_CHARACTERS:
        raise UsageError(f"a note has 1 to {MAX_TEXT_CHARACTERS} characters, and this one has {len(text)}")
    if phase not in ("", *PHASES) or not 1 <= importance <= MAX_IMPORTANCE:
        raise UsageError(f"a note's phase is one of {', '.join(PHASES)}, and its importance 1 to {MAX_IMPORTANCE}")
    text, source = mask(text), f"note:{os.urandom(6).hex()}"
    cued = None if phase else recognise(text, "user", source)
    memory_type, standing = memory_type or (cued.type if cued else "fact"), bool(cued and cued.standing)
    problem = _stuck_note(connection, namespace, text, solves) if phase == "solved" else None
    candidate = Candidate(text, memory_type, importance, source, topic=topic_of(text), standing=standing, phase=phase)
    outcome = Consolidator(connection, namespace, "conversation" if AGENTS_NOTE in text else "person").take(candidate)
    if problem:
        update_memory(connection, outcome.memory_id, follows=problem.id, files=problem.files)
    [memory] = read_memories(connection, SELECT_MEMORIES.where(memories.c.id == outcome.memory_id))
    earlier = find_memory(connection, [namespace], memory.follows) if outcome.action == "replace" else problem
    return Noted(outcome.action, memory, earlier)


def _stuck_note(connection: sa.Connection, namespace: str, solution: str, named: str | None) -> Memory | None:
    """The open problem that a solution shares its words with, or else the only one of the last day."""
    here = memories.c.namespace == namespace
    stuck = SELECT_MEMORIES.where(here, ACTIVE, memories.c.phase == "stuck").order_by(memories.c.position.desc())
    if named:
        if found := read_memories(connection, stuck.where(memories.c.id == named)):
            return found[0]
        raise UsageError(f"{named} is not a stuck note here; `stillroom strata` lists them")
    unsolved = read_memories(connection, stuck.where(memories.c.id.not_in(sa.select(memories.c.follows).where(here))))
    scores = relevance(solution, [note.text for note in unsolved])
    if scores and max(scores) >= _SAME_PROBLEM:
        return unsolved[scores.index(max(scores))]
    recent = [note for note in unsolved if now() - note.created_at < DAY]
    return recent[0] if len(recent) == 1 else None
