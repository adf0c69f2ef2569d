"""Spreads batches of work over the machine's cores."""

import gc
import os
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from types import ModuleType
from typing import TYPE_CHECKING, TypeVar

if TYPE_CHECKING:
    from concurrent.futures import Future

Batch = TypeVar("Batch")
Done = TypeVar("Done")
Item = TypeVar("Item")

MAX_WORKERS = 8
RECURSION_LIMIT = 3_000
_BATCHES_A_WORKER = 12
_MAX_BATCH_BYTES = 400_000
# Forking starts a worker at no cost, but only Linux's system libraries survive it.
START_METHOD = "fork" if sys.platform == "linux" else "spawn"


def worker_count() -> int:
    cores = len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1
    return min(cores, MAX_WORKERS)


@contextmanager
def bulk_work() -> Iterator[None]:
    """For building millions of small objects, which the cycle collector would otherwise walk again and again."""
    was_collecting = gc.isenabled()
    gc.disable()
    sys.setrecursionlimit(max(RECURSION_LIMIT, sys.getrecursionlimit()))
    try:
        yield
    finally:
        if was_collecting:
            gc.enable()


def batched(items: Sequence[Item], size_of: Callable[[Item], int], workers: int) -> list[list[Item]]:
    """Batches large enough to be worth a message, and small enough for the workers to finish together."""
    batch_bytes = min(sum(map(size_of, items)) // (workers * _BATCHES_A_WORKER) + 1, _MAX_BATCH_BYTES)
    batches: list[list[Item]] = []
    room = 0
    for item in items:
        if room <= 0:
            batches.append([])
            room = batch_bytes
        batches[-1].append(item)
        room -= size_of(item)
    return batches


def in_parallel(
    work: Callable[[Batch], Done],
    batches: Sequence[Batch],
    workers: int,
    meanwhile: Callable[[], object] = tuple,
    setup: Callable[[], object] = tuple,
) -> Iterator[tuple[Batch, Done | None]]:
    """Each batch with its result, in order; None for those that were lost because a worker died.

    `setup` runs in each worker, and `meanwhile` here, once the workers have their work.
    """
    from concurrent.futures.process import BrokenProcessPool

    with _submitted(work, batches, workers, setup) as futures:
        meanwhile()
        futures.reverse()
        for batch in batches:
            try:
                yield batch, futures.pop().result()
            except BrokenProcessPool:
                yield batch, None


def done_meanwhile(
    work: Callable[[Batch], Done], batches: Sequence[Batch], meanwhile: Callable[[], object]
) -> list[Done]:
    """The results of the batches that workers get to before `meanwhile` ends here."""
    with _submitted(work, batches, worker_count(), tuple) as futures:
        meanwhile()
    return [future.result() for future in futures if not future.cancelled() and not future.exception()]


@contextmanager
def _submitted(
    work: Callable[[Batch], Done], batches: Sequence[Batch], workers: int, setup: Callable[[], object]
) -> Iterator[list["Future[Done]"]]:
    from concurrent.futures.process import ProcessPoolExecutor
    from multiprocessing import get_context

    pool = ProcessPoolExecutor(workers, get_context(START_METHOD), _start_worker, (setup,))
    try:
        with _without_main_module():
            futures = [pool.submit(work, batch) for batch in batches]
        yield futures
    finally:
        pool.shutdown(cancel_futures=True)


def _start_worker(setup: Callable[[], object]) -> None:
    import signal
    import threading
    from multiprocessing import parent_process

    def die_with_parent() -> None:
        if parent := parent_process():
            parent.join()
            os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the parent's to handle.
    threading.Thread(target=die_with_parent, daemon=True).start()
    gc.disable()
    setup()


@contextmanager
def _without_main_module() -> Iterator[None]:
    """A spawned worker would run the caller's script again, and needs nothing from it."""
    main, sys.modules["__main__"] = sys.modules["__main__"], ModuleType("__main__")
    try:
        yield
    finally:
        sys.modules["__main__"] = main
