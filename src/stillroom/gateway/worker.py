"""The thread that runs the pipeline and keeps the text index near the newest message."""

import logging
import threading
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager

import sqlalchemy as sa

from stillroom.memory.embeddings import Embedder
from stillroom.memory.message_index import index_some
from stillroom.memory.pipeline import Backlog, Pipeline, Task
from stillroom.memory.postings import Shelf
from stillroom.memory.vectors import open_vectors
from stillroom.store.tables.memory import namespaces

TICK_SECONDS = 0.25
INDEX_BATCH = 256
"""A search indexes whatever is left first, so this bounds its wait and changes no result."""
_AFTER_FAILURE_SECONDS = 5
_STOP_SECONDS = 10
_UNINDEXED = sa.select(namespaces.c.name).where(
    namespaces.c.next_message - namespaces.c.indexed_messages >= INDEX_BATCH
)

log = logging.getLogger(__name__)


class Worker:
    def __init__(self, pipeline: Pipeline, embedder: Embedder | None = None) -> None:
        self.pipeline, self._embedder = pipeline, embedder
        self._extracting = pipeline.tuning.extraction.enabled
        self._woken, self._stopped = threading.Event(), threading.Event()
        self._running: Task | None = None

    @contextmanager
    def started(self) -> Iterator[None]:
        thread = threading.Thread(target=self._work, name="pipeline", daemon=True)
        thread.start()
        try:
            yield
        finally:
            self._stopped.set()
            self.wake()
            thread.join(_STOP_SECONDS)  # A model may be slow, and a task that is left stays due.

    def wake(self) -> None:
        self._woken.set()

    def flush(self, namespace: str) -> None:
        if self._extracting:
            self.pipeline.flush(namespace)
            self.wake()

    def status(self, namespace: str) -> tuple[list[Task], Backlog]:
        # A task stays due in the database until it commits, so no moment between the two reads looks idle.
        task = self._running
        running = [task] if task and task.namespace == namespace else []
        return running, self.pipeline.backlog(namespace) if self._extracting else Backlog([], Counter())

    def _work(self) -> None:
        while not self._stopped.is_set():
            self._woken.clear()
            try:
                ran, indexed = self._run_task(), self._index()
                if not ran and not indexed:
                    self._woken.wait(TICK_SECONDS)
            except Exception:
                log.exception("the pipeline cannot go on; it will try again")
                self._stopped.wait(_AFTER_FAILURE_SECONDS)

    def _run_task(self) -> bool:
        self._running = task = self.pipeline.next_task() if self._extracting else None
        if task is None:
            return False
        try:
            self.pipeline.run(task)
        except Exception:
            log.exception("%s failed for service %r; it will be tried again", task.layer.upper(), task.namespace)
            self.pipeline.postpone(task)
        finally:
            self._running = None
        return True

    def _index(self) -> bool:
        database = self.pipeline.database
        with database.reading() as connection:
            namespace = connection.scalar(_UNINDEXED.limit(1))
        if namespace is not None:
            index_some(database, namespace, INDEX_BATCH)
            if self._embedder:
                open_vectors(database, Shelf(namespace, "messages"), self._embedder).embed_some()
        return namespace is not None
