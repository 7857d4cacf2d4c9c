"""Watching a motor for hours or weeks: a take at fixed intervals, and measurements and alarms throughout."""

import math
from concurrent.futures import Future, ThreadPoolExecutor
from datetime import datetime
from typing import TYPE_CHECKING

from msgspec import Struct
from msgspec.structs import replace

from benchgui.domain import Description, DeviceError, InputError
from benchgui.domain.messages import count_of, duration_text
from benchgui.instruments import Stream
from benchgui.project import Project
from benchgui.signals.standard_figures import Quantity
from benchgui.workflows.acquisition import Acquisition, TakePlan
from benchgui.workflows.unattended.alarms import AlarmSettings
from benchgui.workflows.unattended.drift import Drift
from benchgui.workflows.unattended.saving import (
    MEASUREMENT_BYTES_A_SECOND,
    has_room,
    size_text,
    spare_bytes,
    take_bytes,
)
from benchgui.workflows.unattended.sequencer import Sequencer

if TYPE_CHECKING:
    from benchgui.diagnosis import Diagnosis

WATCH_KEY = "watch"
"""The provenance setting that holds the watch's start time, in each of its takes."""
_DOCUMENT = ("watch", "last")
_DAY_S = 24 * 3600
_DIAGNOSE_EVERY_S = 60.0
_MIN_DIAGNOSED_SHARE = 0.9
_MAX_DIAGNOSED_S = 60.0


class WatchPlan(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    seconds: float = 16.0
    every_s: float = 600.0
    """From the start of one take to the start of the next."""
    count: int | None = None
    """None goes on until stopped."""
    alarms: AlarmSettings = AlarmSettings()

    def __post_init__(self) -> None:
        TakePlan(seconds=self.seconds)
        if not self.seconds <= self.every_s < math.inf:
            raise InputError(f"takes of {self.seconds:g} s cannot start every {self.every_s:g} s")
        if self.count is not None and self.count < 1:
            raise InputError(f"the count of takes must be 1 or more, not {self.count}")


def last_watch_plan(project: Project) -> WatchPlan:
    return project.documents.get(*_DOCUMENT, WatchPlan) or WatchPlan()


def keep_watch_plan(project: Project, plan: WatchPlan) -> None:
    project.documents.put(*_DOCUMENT, plan)


def space_forecast(plan: WatchPlan, project: Project, stream: Stream) -> str:
    """How much of the disk the watch needs, and whether that is free."""
    each = take_bytes(stream, plan.seconds) + MEASUREMENT_BYTES_A_SECOND * plan.every_s
    spare, daily = spare_bytes(project, stream), each * _DAY_S / plan.every_s
    needed = size_text(each * plan.count) if plan.count else f"{size_text(daily)} a day"
    if plan.count and each * plan.count <= spare:
        return f"It needs {needed} of the {size_text(spare)} to spare on the disk."
    days = spare / daily
    lasts = f"{days:,.0f} days" if days >= 2 else duration_text(days * _DAY_S)
    return (
        f"It needs {needed}. The {size_text(spare)} to spare on the disk last {lasts}; "
        "after that only measurements and alarms are kept."
    )


class Watch(Sequencer):
    """The motor is diagnosed after each take, and once a minute between them."""

    def __init__(
        self, acquisition: Acquisition, project: Project, plan: WatchPlan, common: Description | None = None
    ) -> None:
        super().__init__(acquisition, project, common or Description(), plan.alarms)
        self.plan = plan
        self.diagnosis: Diagnosis | None = None
        """The latest diagnosis, without its evidence."""
        self._began = f"{acquisition.now().astimezone():%Y-%m-%d %H:%M:%S}"
        self._due_s = self._diagnosed_s = acquisition.clock()
        self._turns = 0
        self._taking = self._short_of_space = False
        self._drift = Drift()
        self._diagnosing: tuple[datetime, Future[Diagnosis]] | None = None

    @property
    def progress(self) -> str:
        planned = "" if self.plan.count is None else f" of {self.plan.count:,}"
        return f"{count_of(self.take_count, 'take')}{planned}, {count_of(len(self.alarms.raised), 'alarm')}"

    @property
    def is_diagnosing(self) -> bool:
        return self._diagnosing is not None

    def _run_steps(self) -> str:
        acquisition = self._acquisition
        acquisition.note(
            "started", f"A watch began: {self.plan.seconds:g} s every {duration_text(self.plan.every_s)}."
        )
        with ThreadPoolExecutor(1, "benchgui diagnosis") as worker:
            while self._taking or (self._turns != self.plan.count and not acquisition.source_ended):
                if not self._taking and acquisition.clock() >= self._due_s:
                    self._take_turn()
                self._tick()
                just_taken = self._taking and self._finish_take()
                self._heed_diagnosis(wait=just_taken)
                if just_taken or self._is_diagnosis_due():
                    self._start_diagnosis(worker)
                if just_taken and self.take and self.take.session_id:
                    self.take_count += 1
                self._describe()
            while self._tick() and acquisition.source_ended:
                pass
            self._heed_diagnosis(wait=True)
        capture = self.alarms.capture
        self._wait_until(lambda: capture is None or capture.finished or acquisition.source_ended)
        self.completed = True
        return f"The watch is complete: {self.progress}."

    def _take_turn(self) -> None:
        """Start the take that is due.

        It waits for a lost device, but is skipped if the disk is nearly full.
        """
        acquisition, plan = self._acquisition, self.plan
        short = not has_room(self._project, acquisition.stream, plan.seconds)
        if short and not self._short_of_space:
            acquisition.note("disk_low", "The disk is nearly full, so only measurements and alarms are kept.")
        elif self._short_of_space and not short:
            acquisition.note("disk_free", "The disk has room for takes again.")
        self._short_of_space = short
        if not short:
            name = self._common.name or f"Watch {acquisition.now().astimezone():%Y-%m-%d %H:%M:%S}"
            description = replace(self._common, name=name, group=self._common.group or self._began[:10])
            if self.alarms.raised:
                # Its label may no longer be true, so it must not become a healthy reference.
                description = replace(description, label="", reference=None)
            try:
                self.take = acquisition.start_take(
                    self._project, TakePlan(seconds=plan.seconds), description, {WATCH_KEY: self._began}
                )
            except DeviceError:
                return
        self._taking, self._turns = not short, self._turns + 1
        self._due_s = max(self._due_s + plan.every_s, acquisition.clock() + plan.seconds)

    def _finish_take(self) -> bool:
        if not (self.take and self.take.finished):
            return False
        status, self._taking = self.take.status(), False
        if status.interruption:
            self._acquisition.log.note("take_cut", f"A take was cut short: {status.interruption}.", self.take)
        return True

    def _is_diagnosis_due(self) -> bool:
        """Never just before a take, because the take's own diagnosis would cover the same samples."""
        now_s, stream = self._acquisition.clock(), self._acquisition.stream
        between_takes = not self._taking and now_s < self._due_s
        return stream.continuous and between_takes and now_s >= self._diagnosed_s + _DIAGNOSE_EVERY_S

    def _start_diagnosis(self, worker: ThreadPoolExecutor) -> None:
        from benchgui.diagnosis import diagnose

        acquisition, seconds = self._acquisition, min(self.plan.seconds, _MAX_DIAGNOSED_S)
        if self._diagnosing or acquisition.motor_stopped or acquisition.status().error:
            return
        if acquisition.held_s >= _MIN_DIAGNOSED_SHARE * min(seconds, acquisition.capacity_s):
            self._diagnosed_s = acquisition.clock()
            speed_rpm, recording = self._common.speed_rpm, acquisition.latest(seconds)
            self._diagnosing = (
                acquisition.now(),
                worker.submit(diagnose, recording, self._motor, speed_rpm=speed_rpm),
            )

    def _heed_diagnosis(self, wait: bool) -> None:
        if self._diagnosing is None or not (wait or self._diagnosing[1].done()):
            return
        (time, future), self._diagnosing = self._diagnosing, None
        try:
            diagnosis = future.result().without_evidence()
        except InputError:  # No channel can be diagnosed, but the limits are still checked.
            return
        if self.diagnosis is None:
            self._acquisition.note("verdict", diagnosis.summary)
        self.diagnosis = diagnosis
        indicators = diagnosis.indicators.values()
        self._measurements.add(
            time, {Quantity(each.title, each.unit).heading: each.value for each in indicators}
        )
        for cause, text in self._drift.check(diagnosis).items():
            self.alarms.report(cause, text, self._common, diagnosis.duration_s, self.plan.every_s)

    def _describe(self) -> None:
        status = self._acquisition.status()
        if status.error:
            self.activity = f"Reconnecting: {status.error}"
        elif self._short_of_space:
            self.activity = "The disk is nearly full: only measurements and alarms are kept"
        elif self._taking:
            self.activity = "Recording"
        else:
            self.activity = (
                f"Next take in {duration_text(max(1, math.ceil(self._due_s - self._acquisition.clock())))}"
            )
