"""The thread that runs the bench unattended, and measures and checks it between steps."""

import threading
from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import Self

from benchgui.domain import Description, DeviceError, InputError
from benchgui.project import Project
from benchgui.workflows.acquisition import Acquisition, Take
from benchgui.workflows.acquisition.awake import stay_awake
from benchgui.workflows.acquisition.failures import reason_of
from benchgui.workflows.acquisition.opening import OperatorRequest
from benchgui.workflows.unattended.alarms import Alarms, AlarmSettings
from benchgui.workflows.unattended.limits import LimitCheck
from benchgui.workflows.unattended.readings import Reading, Readings, quantities_of
from benchgui.workflows.unattended.saving import MeasurementWriter
from benchgui.workflows.unattended.shorts import ShortDetector

_POLL_S = 0.05


class _Stopped(Exception):
    pass


class Sequencer(ABC):
    """Any thread may call its public methods. It always disarms the torque output when it ends.

    A subclass implements `_run_steps`, and must wait only through `_tick`, so that the checks keep running.
    """

    def __init__(
        self, acquisition: Acquisition, project: Project, common: Description, alarms: AlarmSettings
    ) -> None:
        if not project.writable:
            raise InputError(f"{project.path}: the project is open for reading only")
        if acquisition.take and not acquisition.take.finished:
            raise InputError("a take is still running; stop it first")
        self.activity = "Starting"
        self.request: OperatorRequest | None = None
        """The request that it waits for, or was waiting for when it ended."""
        self.take: Take | None = None
        """The latest of its own takes."""
        self.take_count = 0
        """The number of its takes that are saved and processed."""
        self.error: str | None = None
        """The error that ended it early, if any."""
        self.completed = False
        """Whether it ran to its end. False after a stop, an error, or a campaign cell that failed."""
        self.alarms = Alarms(acquisition, project, alarms)
        self._acquisition, self._project, self._common = acquisition, project, common
        self._motor = acquisition.described(common).motor
        quantities = quantities_of(acquisition.calibration.channels)
        self._limits = [LimitCheck(limit, quantities) for limit in alarms.limits]
        self._shorts = ShortDetector(self._motor)
        self._readings = Readings(acquisition, self._motor)
        self._measurements = MeasurementWriter(project)
        self._calibration, self._was_stopped = acquisition.calibration, acquisition.motor_stopped
        self._attended = False
        self._stopping, self._finished = threading.Event(), threading.Event()

    def start(self) -> Self:
        self._acquisition.log.keep_in(self._project)
        self._acquisition.reconnects = True
        threading.Thread(target=self._run, name="benchgui sequencer", daemon=True).start()
        stay_awake(self.wait)
        return self

    def proceed(self, request: OperatorRequest) -> None:
        """Confirm that the operator has done what `request` asked, and allows any arming that it names."""
        if self.request is request:
            self.request = None

    def stop(self) -> None:
        """Disarm the torque output and stop. A running take keeps what it has recorded."""
        self._stopping.set()
        self._acquisition.torque.disarm()
        if self.take:
            self.take.stop()

    def wait(self, timeout_s: float | None = None) -> bool:
        """Wait until it has ended and saving is over. Return False on timeout."""
        return self._finished.wait(timeout_s)

    @property
    def finished(self) -> bool:
        return self._finished.is_set()

    @property
    @abstractmethod
    def progress(self) -> str:
        """Such as "12 of 120 done, 31 min left"."""

    @abstractmethod
    def _run_steps(self) -> str:
        """Do the work, set `completed` if all of it was done, and return a sentence on how it ended."""

    def _run(self) -> None:
        acquisition, outcome = self._acquisition, ""
        try:
            outcome = self._run_steps()
        except _Stopped:
            outcome = f"Stopped: {self.progress}."
        except Exception as error:
            acquisition.torque.disarm()
            self.error = reason_of(error)
            outcome = f"Failed: {self.error}."
        finally:
            self.stop()
            acquisition.reconnects = False
            for take in filter(None, (self.take, self.alarms.capture)):
                take.stop()
                take.wait()
            self._measurements.close()
            self.activity = outcome
            acquisition.note("finished", outcome)
            acquisition.log.save()
            self._finished.set()

    def _tick(self) -> Reading | None:
        """Wait briefly for the next reading, then save it and check it for alarms."""
        acquisition = self._acquisition
        reading = self._readings.next(_POLL_S)
        status = acquisition.status()
        if not status.running and status.error:
            raise DeviceError(status.error)
        if self._stopping.is_set() or not status.running:
            raise _Stopped
        stopped, was_stopped = acquisition.motor_stopped, self._was_stopped
        if stopped or self._attended or acquisition.calibration != self._calibration:
            self._shorts.reset()
        self._calibration, self._was_stopped = acquisition.calibration, stopped
        if stopped and not was_stopped and not self._attended:
            self.alarms.report("motor stopped", "The motor stopped.", self._common)
        if reading:
            self._measurements.add(reading.time, reading.figures)
            if not self._attended:
                self._guard(reading)
        return reading

    def _guard(self, reading: Reading) -> None:
        if text := self._shorts.check(reading):
            self.alarms.report("short", text, self._common)
        for number, limit in enumerate(self._limits, 1):
            if text := limit.check(reading, self._acquisition.motor_stopped):
                self.alarms.report(f"limit {number}", text, self._common)

    def _wait_until(self, done: Callable[[], object]) -> None:
        while not done():
            self._tick()

    def _ask(self, request: OperatorRequest) -> None:
        """Wait for `proceed`. The operator is at the bench meanwhile, so nothing raises an alarm."""
        self._acquisition.note("waiting", request.text)
        self.activity, self.request, self._attended = request.text, request, True
        self._wait_until(lambda: self.request is None)
        self._tick()
        self._attended = False
