"""Work spread over every core, with its results in order."""

import logging
import multiprocessing
import os
import threading
import time
from collections import deque
from collections.abc import Callable, Generator, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager, nullcontext, suppress
from functools import partial
from importlib import import_module
from itertools import islice
from typing import Any, TypeVar

from benchgui.domain import Cancelled, Progress, no_progress, part_of
from benchgui.domain.processes import WORKER_ENVIRONMENT, exit_with_parent, one_blas_thread

_Item = TypeVar("_Item")
_Result = TypeVar("_Result")
_Submit = Callable[[Callable[[Any, Progress], Any], Any], Future[Any]]

MIN_ITEMS_FOR_PROCESSES = 100
"""Threads start at once, but share the interpreter between NumPy's calls. Processes need a second."""
_MAX_WORKERS = 32
_LOTS_A_WORKER, _MAX_LOT = 32, 16
_THREAD_NAME = "batch"
_SAFE_PATH = "PYTHONSAFEPATH"
_LOOK_UP_EVERY_S = 0.1


def in_order(
    work: Callable[[_Item, Progress], _Result],
    items: Sequence[_Item],
    progress: Progress,
    activity: str,
    max_workers: int = _MAX_WORKERS,
    portable: bool = False,
    light: bool = False,
    imports_meanwhile: Sequence[str] = (),
) -> Generator[_Result, None, None]:
    """Yield the result of `work` for each item. Only a few are worked out ahead, to bound the memory.

    `portable` says that the work and its items can be pickled, and so may go to other processes.
    `light` work, of under about 10 ms an item, needs more items to repay the start of those. It gets no
    threads, which would mostly wait for each other: two took twice as long as one.
    `imports_meanwhile` are slow modules that are needed next. They load here while other processes work.
    """
    workers = min(len(items), os.cpu_count() or 1, max_workers)
    is_many = len(items) >= MIN_ITEMS_FOR_PROCESSES * (3 if light else 1)
    if workers < 2 or _is_in_a_batch() or (light and not is_many):
        with one_blas_thread() if light else nullcontext():
            for done, item in enumerate(items):
                progress(done / len(items), activity)
                yield work(item, part_of(progress, done / len(items), (done + 1) / len(items)))
        progress(1.0, activity)
        return
    start_pool = _processes if portable and is_many else _threads
    # Sending an item to a process costs as much as a small one's work, so they go several at a time.
    size = min(1 + len(items) // (_LOTS_A_WORKER * workers), _MAX_LOT) if start_pool is _processes else 1
    lots = [items[first : first + size] for first in range(0, len(items), size)]
    with ThreadPoolExecutor(1) as importer, start_pool(workers) as submit:
        futures = (submit(partial(_each, work), lot) for lot in lots)
        waiting = deque(islice(futures, 2 * workers))  # Loky could not drop more of them at a cancel.
        if start_pool is _processes:
            importer.map(import_module, imports_meanwhile)
        for done in range(len(lots)):
            while not waiting[0].done():
                progress(done / len(lots), activity)
                with suppress(TimeoutError):
                    waiting[0].exception(_LOOK_UP_EVERY_S)
            results = waiting.popleft().result()
            waiting.extend(islice(futures, 1))
            progress((done + 1) / len(lots), activity)
            yield from results


def _each(
    work: Callable[[_Item, Progress], _Result], lot: Sequence[_Item], progress: Progress
) -> list[_Result]:
    return [work(item, progress) for item in lot]


def _is_in_a_batch() -> bool:
    return threading.current_thread().name.startswith(_THREAD_NAME) or bool(multiprocessing.parent_process())


@contextmanager
def _threads(workers: int) -> Iterator[_Submit]:
    stopped = threading.Event()

    def watch(fraction: float, activity: str) -> None:
        if stopped.is_set():
            raise Cancelled

    pool = ThreadPoolExecutor(workers, thread_name_prefix=_THREAD_NAME)
    try:
        # Linear algebra would start threads of its own in each, on cores that are all busy.
        with one_blas_thread():
            yield lambda work, item: pool.submit(work, item, watch)
    finally:
        stopped.set()
        pool.shutdown(cancel_futures=True)


@contextmanager
def _processes(workers: int) -> Iterator[_Submit]:
    """Use loky's processes, which need no `__main__` guard in the user's script."""
    from joblib.externals.loky import ProcessPoolExecutor

    # Else these, and the process that tracks them, would import a numpy.py lying among the user's data.
    unset = _SAFE_PATH not in os.environ
    os.environ.setdefault(_SAFE_PATH, "1")
    pool = ProcessPoolExecutor(
        workers, initializer=_start_worker, initargs=[os.getpid()], env=WORKER_ENVIRONMENT
    )
    latest: deque[Future[Any]] = deque(maxlen=1)

    def submit(work: Callable[[Any, Progress], Any], item: Any) -> Future[Any]:
        latest.append(pool.submit(work, item, no_progress))
        return latest[0]

    try:
        yield submit
    finally:
        # Loky's own thread fails if the workers are killed before it has passed every item on.
        while latest and not (latest[0].running() or latest[0].done()):
            time.sleep(0.001)
        # They only read, and would hear of a cancel only after their items.
        pool.shutdown(kill_workers=True)
        if unset:
            os.environ.pop(_SAFE_PATH, None)


def _start_worker(parent_pid: int) -> None:
    exit_with_parent(parent_pid)
    # The parent has said all that there is to say about the project.
    logging.getLogger("benchgui.notices").disabled = True
