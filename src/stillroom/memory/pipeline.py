"""Takes conversations from L0 to L3. All its state is in the database, so any process can carry on after a crash."""

from collections import Counter
from collections.abc import Iterator
from functools import cache
from typing import Any, Literal, NamedTuple

import msgspec
import sqlalchemy as sa

from stillroom.memory.consolidation import Consolidator
from stillroom.memory.extraction import Extractor, extract_statements
from stillroom.memory.messages import MESSAGE_COLUMNS, update_session
from stillroom.memory.model import Action, Candidate, Message
from stillroom.memory.namespaces import counters, read_counters, set_counters
from stillroom.memory.profile import build_profile, read_profile
from stillroom.memory.scenes import build_scenes
from stillroom.memory.times import after, now
from stillroom.memory.tuning import DEFAULT_TUNING, Tuning
from stillroom.source.secrets import mask
from stillroom.store.database import Database
from stillroom.store.tables.memory import messages, namespaces, sessions

Layer = Literal["l1", "l2", "l3"]
LAYERS: tuple[Layer, ...] = ("l1", "l2", "l3")
RETRY_SECONDS = 30
_LEAST_BATCH = 20

_SESSION = sessions.select().where(sessions.c.id == sa.bindparam("session"))
_NOW = sa.bindparam("now", type_=sa.BigInteger)


class Task(NamedTuple):
    layer: Layer
    namespace: str
    session: int | None = None
    session_name: str | None = None


class Backlog(NamedTuple):
    queued: list[Task]
    pending: Counter[Layer]
    """Work that waits for a threshold or a timer."""


@cache
def _due_tasks(one_namespace: bool) -> list[tuple[Layer, sa.Executable]]:
    """For each timer, its earliest task in a namespace that has no work of an earlier layer due."""
    earlier = sessions.alias()
    in_l1, in_l2 = (sa.select(earlier.c.namespace).where(due <= _NOW) for due in earlier.c["l1_due", "l2_due"])
    session = (sessions.c.namespace, sessions.c.id, sessions.c.name)
    timers: list[tuple[Layer, Any, tuple[Any, ...], list[Any]]] = [
        ("l1", sessions.c.l1_due, session, []),
        ("l2", sessions.c.l2_due, session, [in_l1]),
        ("l2", sessions.c.l2_recheck, session, [in_l1]),
        ("l3", namespaces.c.l3_due, (namespaces.c.name,), [in_l1, in_l2]),
    ]
    statements: list[tuple[Layer, sa.Executable]] = []
    for layer, timer, place, blockers in timers:
        wanted = sa.select(timer, *place).where(timer <= _NOW, *map(place[0].not_in, blockers)).order_by(timer).limit(1)
        statements.append((layer, wanted.where(place[0] == sa.bindparam("namespace")) if one_namespace else wanted))
    return statements


class Pipeline:
    def __init__(self, database: Database, tuning: Tuning = DEFAULT_TUNING, extractor: Extractor | None = None) -> None:
        self.database, self.tuning = database, tuning
        self._extractor = extractor or extract_statements

    def next_task(self, namespace: str | None = None) -> Task | None:
        """The task that has been due longest."""
        asked = {"now": now(), "namespace": namespace}
        with self.database.reading() as connection:
            due = [
                (at, Task(layer, *place))
                for layer, statement in _due_tasks(namespace is not None)
                for at, *place in connection.execute(statement, asked)
            ]
        return min(due, key=lambda entry: entry[0])[1] if due else None

    def backlog(self, namespace: str) -> Backlog:
        moment, backlog = now(), Backlog([], Counter())
        waiting = sa.or_(sessions.c.l1_due.is_not(None), sessions.c.l2_due.is_not(None))
        with self.database.reading() as connection:
            for row in connection.execute(sessions.select().where(sessions.c.namespace == namespace, waiting)):
                for layer, due in zip(LAYERS, (row.l1_due, row.l2_due), strict=False):
                    if due is not None and due <= moment:
                        backlog.queued.append(Task(layer, namespace, row.id, row.name))
                    elif due is not None:
                        backlog.pending[layer] += 1
            state = read_counters(connection, namespace)
        if state and state.l3_due is not None and state.l3_due <= moment:
            backlog.queued.append(Task("l3", namespace))
        elif state and (state.facts_since_profile or state.l3_due is not None):
            backlog.pending["l3"] += 1
        return backlog

    def flush(self, namespace: str) -> None:
        """Make all deferred work due. Layers run in order, so it cascades through L3."""
        moment, here = now(), sessions.update().where(sessions.c.namespace == namespace)
        with self.database.writing() as connection:
            unread = here.where(sessions.c.l1_due.is_not(None)).values(
                ready_position=sessions.c.last_position, rounds=0
            )
            connection.execute(unread.values(l1_due=moment, l2_due=moment))
            waited = connection.execute(here.where(sessions.c.l2_due.is_not(None)).values(l2_due=moment)).rowcount
            state = read_counters(connection, namespace)
            if state and (waited or state.facts_since_profile or state.l3_due is not None):
                set_counters(connection, namespace, l3_due=moment)

    def drain(self, namespace: str) -> Counter[Action]:
        """Finish a namespace through L3 now. If the extractor fails, the work waits and the error is raised."""
        self.flush(namespace)
        return sum((self.run(task) for task in iter(lambda: self.next_task(namespace), None)), Counter())

    def run(self, task: Task) -> Counter[Action]:
        if task.session is None:
            with self.database.writing() as connection:
                build_profile(connection, task.namespace)
        elif task.layer == "l2":
            self._build_scenes(task.namespace, task.session)
        else:
            return self._extract(task.namespace, task.session)
        return Counter()

    def postpone(self, task: Task) -> None:
        """Try a task that failed again later. Its cursor has not moved, so nothing is skipped."""
        later = after(RETRY_SECONDS)
        with self.database.writing() as connection:
            if task.session is None:
                set_counters(connection, task.namespace, l3_due=later)
            else:
                update_session(connection, task.session, **{f"{task.layer}_due": later, "l2_recheck": None})

    def _extract(self, namespace: str, session: int) -> Counter[Action]:
        size = max(_LEAST_BATCH, 2 * self.tuning.pipeline.every_n_conversations)
        with self.database.reading() as connection:
            before = connection.execute(_SESSION, {"session": session}).one()
            # A threshold or a flush has marked what is ready; otherwise the session has gone quiet, and all of it is.
            quiet = before.ready_position <= before.extracted_position
            goal = before.last_position if quiet else before.ready_position
            unread = messages.c.position.between(before.extracted_position + 1, goal)
            wanted = sa.select(messages.c.position, *MESSAGE_COLUMNS).where(messages.c.session == session, unread)
            rows = connection.execute(wanted.order_by(messages.c.position).limit(size)).all()
        # The extractor may be a slow model, so it runs outside the transaction.
        candidates = list(self._candidates([Message(row.id, row.role, mask(row.text), row.at) for row in rows]))
        with self.database.writing() as connection:
            state = connection.execute(_SESSION, {"session": session}).one()
            if state.extracted_position != before.extracted_position:
                return Counter()  # Another process has done this batch.
            consolidator = Consolidator(
                connection, namespace, "conversation", session, self.tuning.extraction.enable_dedup
            )
            actions = Counter(consolidator.take(candidate).action for candidate in candidates)
            if new_facts := actions.total() - actions["skip"]:
                self._schedule_scenes(connection, state, new_facts)
            reached = rows[-1].position if len(rows) == size else goal
            ready = max(goal, state.ready_position)
            progress = {"extracted_position": reached, "ready_position": ready, "rounds": 0 if quiet else state.rounds}
            update_session(connection, session, l1_due=self._next_extraction(state, reached, ready), **progress)
        return actions

    def _next_extraction(self, session: sa.Row[Any], reached: int, ready: int) -> int | None:
        if reached < ready:
            return now()
        return None if reached == session.last_position else after(self.tuning.pipeline.l1_idle_timeout_seconds)

    def _schedule_scenes(self, connection: sa.Connection, session: sa.Row[Any], new_facts: int) -> None:
        facts, timing = counters(connection, session.namespace).facts_since_profile + new_facts, self.tuning.pipeline
        set_counters(connection, session.namespace, facts_since_profile=facts)
        if session.l2_due is None:
            rested = 0 if session.l2_ran is None else after(timing.l2_min_interval_seconds, session.l2_ran)
            update_session(connection, session.id, l2_due=max(after(timing.l2_delay_after_l1_seconds), rested))

    def _candidates(self, conversation: list[Message]) -> Iterator[Candidate]:
        """The most important that the extractor finds, in the order in which they were said."""
        found = self._extractor(conversation) if conversation else []
        ranked = sorted(range(len(found)), key=lambda index: -found[index].importance)
        for index in sorted(ranked[: self.tuning.extraction.max_memories_per_session]):
            yield msgspec.structs.replace(found[index], text=mask(found[index].text))

    def _build_scenes(self, namespace: str, session: int) -> None:
        with self.database.writing() as connection:
            moment, placed = now(), build_scenes(connection, namespace, session, self.tuning.persona.max_scenes)
            recheck = after(self.tuning.pipeline.l2_max_interval_seconds) if placed else None
            update_session(connection, session, l2_due=None, l2_ran=moment, l2_recheck=recheck)
            facts = counters(connection, namespace).facts_since_profile
            if facts >= self.tuning.persona.trigger_every_n or (facts and not read_profile(connection, namespace)):
                set_counters(connection, namespace, l3_due=moment)
