"""Work spread over every core, with its results in order."""

import multiprocessing
import os
import threading
import time
from collections import deque
from collections.abc import Callable, Generator, Iterator, Sequence
from concurrent.futures import Executor, ThreadPoolExecutor
from contextlib import contextmanager, suppress
from itertools import islice
from typing import TypeVar

from threadpoolctl import threadpool_limits

from benchgui.domain import Cancelled, Progress, no_progress, part_of

Item = TypeVar("Item")
Result = TypeVar("Result")

_THREAD_NAME = "batch"
_SAFE_PATH = "PYTHONSAFEPATH"
_LOOK_UP_EVERY_S = 0.1
# Threads start at once, but share the interpreter for part of the work. Processes take most of a second.
_WORK_FOR_PROCESSES_S = 1.5
_LONGEST_ITEM_APART_S = 1.0  # Another process hears of no cancel until its item is done.
_ONE_THREAD_EACH = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "POLARS_MAX_THREADS"), "1")


def in_order(
    work: Callable[[Item, Progress], Result],
    items: Sequence[Item],
    progress: Progress,
    activity: str,
    most_workers: int = 32,
    portable: bool = False,
) -> Generator[Result, None, None]:
    """Few results wait at a time. `portable` work, with its items, can be sent to another process."""
    workers = min(len(items), os.cpu_count() or 1, most_workers)
    alone = workers < 2 or _is_a_worker()
    # The first item warms up, and the second shows how long the rest will take.
    first = len(items) if alone else 2 if portable and len(items) > 4 * workers else 0
    took_s = 0.0
    for done, item in enumerate(items[:first]):
        progress(done / len(items), activity)
        started_s = time.perf_counter()
        result = work(item, part_of(progress, done / len(items), (done + 1) / len(items)))
        took_s = time.perf_counter() - started_s
        yield result
    if alone:
        progress(1.0, activity)
        return
    apart = (
        portable and took_s < _LONGEST_ITEM_APART_S and took_s * (len(items) - first) >= _WORK_FOR_PROCESSES_S
    )
    with (_processes if apart else _threads)(workers) as (pool, watch):
        futures = (pool.submit(work, item, watch) for item in items[first:])
        waiting = deque(islice(futures, 2 * workers))
        for done in range(first, len(items)):
            while not waiting[0].done():
                progress(done / len(items), activity)
                with suppress(TimeoutError):
                    waiting[0].exception(_LOOK_UP_EVERY_S)
            result = waiting.popleft().result()
            waiting.extend(islice(futures, 1))
            progress((done + 1) / len(items), activity)
            yield result


def _is_a_worker() -> bool:
    return threading.current_thread().name.startswith(_THREAD_NAME) or bool(multiprocessing.parent_process())


@contextmanager
def _threads(workers: int) -> Iterator[tuple[Executor, Progress]]:
    stopped = threading.Event()

    def watch(fraction: float, activity: str) -> None:
        if stopped.is_set():
            raise Cancelled

    pool = ThreadPoolExecutor(workers, thread_name_prefix=_THREAD_NAME)
    try:
        # Linear algebra would start threads of its own in each, on cores that are all busy.
        with threadpool_limits(1):
            yield pool, watch
    finally:
        stopped.set()
        pool.shutdown(cancel_futures=True)


@contextmanager
def _processes(workers: int) -> Iterator[tuple[Executor, Progress]]:
    """Loky's, which need no `__main__` guard in the user's script."""
    from joblib.externals.loky import ProcessPoolExecutor

    # Else these, and the process that tracks them, would import a numpy.py lying among the user's data.
    unset = _SAFE_PATH not in os.environ
    os.environ.setdefault(_SAFE_PATH, "1")
    try:
        with ProcessPoolExecutor(workers, env=_ONE_THREAD_EACH) as pool:
            yield pool, no_progress
    finally:
        if unset:
            os.environ.pop(_SAFE_PATH, None)
