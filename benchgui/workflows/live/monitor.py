"""Follows a running acquisition, and repeats chosen analyses on its newest samples."""

import threading
import time
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from benchgui.domain import Calibration
from benchgui.instruments.source import BLOCK_S
from benchgui.workflows.acquisition import Acquisition
from benchgui.workflows.live.history import History

Analysis = Callable[[History, Calibration], Any]

# Just over half a block, so that no frame of the display passes without new samples.
_FOLLOW_EVERY_S = 0.51 * BLOCK_S
_IDLE_S = 0.05
_SETTLE_S = 1.5
# This keeps the computer free for three quarters of the time, however slow it is.
_REST_FOR_WORK = 3


@dataclass(frozen=True)
class AnalysisOutcome:
    value: Any = None
    error: Exception | None = None
    count: int = 0
    """The samples that had been acquired when the analysis began."""


@dataclass(eq=False)
class _Task:
    analysis: Analysis
    every_s: float
    slow: bool
    due_at: float = 0.0
    seen: object = None
    outcomes: deque[AnalysisOutcome] = field(default_factory=lambda: deque(maxlen=1))


class Monitor:
    """Analyses never queue up: each run uses the newest samples, and only its latest outcome is kept."""

    def __init__(self, acquisition: Acquisition) -> None:
        self._acquisition = acquisition
        self._live = History(acquisition.stream)
        self._frozen: History | None = None
        self._cursor = self._frozen_at = 0
        self._freeze_wanted = False
        self._calibrated_for: object = None
        self._calibration = acquisition.calibration
        self._tasks: dict[str, _Task] = {}
        self._closing = threading.Event()
        loops: dict[str, Callable[[], None]] = {
            "history": self._follow,
            "quick": partial(self._analyse, False),
            "slow": partial(self._analyse, True),
        }
        for name, loop in loops.items():
            threading.Thread(target=loop, name=f"benchgui live {name}", daemon=True).start()

    def close(self) -> None:
        self._closing.set()

    @property
    def history(self) -> History:
        """The history to display. It does not change while the display is frozen."""
        return self._frozen or self._live

    @property
    def calibration(self) -> Calibration:
        profile, stream = self._acquisition.profile, self.history.stream
        if (profile, stream) != self._calibrated_for:
            self._calibrated_for, self._calibration = (profile, stream), profile.calibration(stream)
        return self._calibration

    def freeze(self, frozen: bool) -> None:
        self._freeze_wanted = frozen

    def watch(self, name: str, analysis: Analysis, every_s: float, *, slow: bool = False) -> None:
        """Repeat `analysis`. It replaces any analysis of that name, whose outcome is dropped.

        `slow` analyses have their own thread, and use the live samples even while the display is frozen.
        """
        self._tasks = self._tasks | {name: _Task(analysis, every_s, slow)}

    def forget(self, name: str) -> None:
        self._tasks = {other: task for other, task in self._tasks.items() if other != name}

    def collect(self, name: str) -> AnalysisOutcome | None:
        """Return the newest outcome of an analysis. Each outcome is returned only once."""
        task = self._tasks.get(name)
        return task.outcomes.pop() if task and task.outcomes else None

    def age_s(self, outcome: AnalysisOutcome) -> float:
        """How many seconds of samples have come in since the analysis began."""
        return (self._cursor - outcome.count) / self._live.stream.rate_hz

    def markers(self) -> list[tuple[float, str]]:
        """The operator's markers, each with its time before the newest sample of `history`."""
        history = self.history
        now = self._frozen_at if history is self._frozen else self._cursor
        markers = list(self._acquisition.markers)
        return [
            ((count - now) / history.stream.rate_hz, text)
            for count, text in markers
            if now - history.count <= count <= now
        ]

    def _follow(self) -> None:
        cursor, profile, stopped = None, self._acquisition.profile, False
        while not self._closing.wait(_FOLLOW_EVERY_S):
            before, profile = profile, self._acquisition.profile
            if profile.torque != before.torque and self._acquisition.torque.status.armed:
                self._live.mark_change(_SETTLE_S + profile.torque.ramp_s)
            elif profile.source != before.source or stopped:
                self._live.mark_change(_SETTLE_S)
            stopped = self._acquisition.motor_stopped
            fresh = self._acquisition.since(cursor)
            if fresh.raw.size:
                cursor = fresh.cursor
                history = self._live if fresh.continues else History(fresh.stream)
                history.extend(fresh.raw)
                self._live, self._cursor = history, cursor
            if self._frozen is None:
                self._frozen_at = self._cursor
            self._frozen = (self._frozen or self._live.frozen()) if self._freeze_wanted else None

    def _analyse(self, slow: bool) -> None:
        while not self._closing.wait(_IDLE_S):
            for task in self._tasks.values():
                if task.slow == slow and time.monotonic() >= task.due_at and not self._closing.is_set():
                    self._run(task)

    def _run(self, task: _Task) -> None:
        history, profile = self._live if task.slow else self.history, self._acquisition.profile
        seen = (history, history.count, profile)
        if not history.count or seen == task.seen:
            return
        task.seen, started_at, cpu_s = seen, time.monotonic(), time.thread_time()
        count = self._cursor
        try:
            value = task.analysis(history, profile.calibration(history.stream))
            task.outcomes.append(AnalysisOutcome(value, count=count))
        except Exception as error:
            task.outcomes.append(AnalysisOutcome(error=error, count=count))
        rest_s = _REST_FOR_WORK * (time.thread_time() - cpu_s)
        task.due_at = max(started_at + task.every_s, time.monotonic() + rest_s)
