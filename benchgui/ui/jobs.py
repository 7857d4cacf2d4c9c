"""The one job runner: slow work in worker threads, with its result, error and progress on the GUI thread."""

from collections.abc import Callable, Hashable
from concurrent.futures import Future, ThreadPoolExecutor, wait
from dataclasses import dataclass
from typing import Any, TypeVar

from PySide6.QtCore import QObject, Qt, Signal
from shiboken6 import isValid

from benchgui.domain import BenchError, Cancelled, Progress

_WORKERS = 8
_Result = TypeVar("_Result")


@dataclass(eq=False)
class Job:
    title: str
    """Shown in the status bar with a Cancel button. A job without one runs unseen."""
    work: Callable[[Progress], Any]
    on_done: Callable[[Any], object] | None
    on_refused: Callable[[BenchError], object] | None
    on_cancelled: Callable[[], object] | None
    on_unwanted: Callable[[Any], object] | None
    owner: QObject | None
    key: Hashable
    fraction: float = 0.0
    activity: str = ""
    cancelled: bool = False
    superseded: bool = False

    @property
    def is_unwanted(self) -> bool:
        return self.superseded or (self.owner is not None and not isValid(self.owner))

    def cancel(self) -> None:
        self.cancelled = True

    def report(self, fraction: float, activity: str) -> None:
        if self.cancelled:
            raise Cancelled
        self.fraction, self.activity = fraction, activity


class Jobs(QObject):
    changed = Signal()
    failed = Signal(Exception)
    """For a bug, and for a refusal that the job's starter does not show itself."""
    _ended = Signal(object, object, object)

    def __init__(self, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self.running: list[Job] = []
        self.last_write: Future[Any] | None = None
        """A job waits for this, so that it reads the project as the window shows it."""
        self._waiting: dict[Hashable, Job] = {}
        self._pool = ThreadPoolExecutor(_WORKERS, thread_name_prefix="job")
        self._ended.connect(self._deliver, Qt.ConnectionType.QueuedConnection)

    def start(
        self,
        title: str,
        work: Callable[[Progress], _Result],
        on_done: Callable[[_Result], object] | None = None,
        *,
        on_refused: Callable[[BenchError], object] | None = None,
        on_cancelled: Callable[[], object] | None = None,
        on_unwanted: Callable[[_Result], object] | None = None,
        owner: QObject | None = None,
        key: Hashable = None,
    ) -> Job:
        """Run `work(progress)`, then one of the callbacks, unless `owner` has been destroyed.

        Jobs that share a `key` run one at a time, and only the newest calls back: a stale result never
        replaces a newer one. It goes to `on_unwanted`, if it holds something that must be closed.
        """
        job = Job(title, work, on_done, on_refused, on_cancelled, on_unwanted, owner, key)
        if key is not None and self.drop(key):
            self._waiting[key] = job
        else:
            self._launch(job)
        return job

    def drop(self, key: Hashable) -> bool:
        """Cancel the jobs with this key, without their callbacks. Return whether one is still running."""
        self._waiting.pop(key, None)
        earlier = [job for job in self.running if job.key == key]
        for job in earlier:
            job.cancelled = job.superseded = True
        return bool(earlier)

    def drop_all(self) -> None:
        self._waiting.clear()
        for job in self.running:
            job.cancelled = job.superseded = True

    def cancel_visible(self) -> None:
        for job in [*self.running, *self._waiting.values()]:
            if job.title:
                job.cancel()

    @property
    def idle(self) -> bool:
        return not self.running

    def shut_down(self) -> None:
        self.drop_all()
        self._pool.shutdown(cancel_futures=True)
        self.running.clear()

    def _launch(self, job: Job) -> None:
        self._pool.submit(self._run, job, self.last_write)
        self.running.append(job)
        self.changed.emit()

    def _run(self, job: Job, last_write: Future[Any] | None) -> None:
        if last_write is not None:
            wait([last_write])
        try:
            job.report(0, "")
            self._ended.emit(job, job.work(job.report), None)
        except Exception as error:
            self._ended.emit(job, None, error)

    def _deliver(self, job: Job, result: object, error: Exception | None) -> None:
        if job not in self.running:
            return
        self.running.remove(job)
        if job.is_unwanted and error is None and job.on_unwanted:
            job.on_unwanted(result)
        if job.key in self._waiting:
            self._launch(self._waiting.pop(job.key))
        self.changed.emit()
        if error is not None and not isinstance(error, BenchError | Cancelled):
            self.failed.emit(error)
        if job.is_unwanted:
            return
        if isinstance(error, BenchError):
            (job.on_refused or self.failed.emit)(error)
        elif error is not None:
            # After a bug too, so that whoever waits for the job stops waiting.
            if job.on_cancelled:
                job.on_cancelled()
        elif job.on_done:
            job.on_done(result)
