"""One recording into a project: which samples belong to it, and how it ended."""

import threading
import time
from collections.abc import Callable
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from enum import StrEnum

import numpy as np

from benchgui.domain import Description, InputError, Session
from benchgui.domain.messages import figure
from benchgui.instruments import Block, Stream, TorqueState, TorqueStatus
from benchgui.project import Project
from benchgui.workflows.acquisition.plan import TakePlan, TriggerWatch
from benchgui.workflows.acquisition.ring import Ring
from benchgui.workflows.acquisition.writer import TakeWriter
from benchgui.workflows.profiles import Profile

_MIN_SETTLE_AFTER_RAMP_S = 0.5
_DISK_TOO_SLOW = "the disk could not keep up; lower the rate or record to a faster, local disk"


class TakeState(StrEnum):
    SETTLING = "settling"
    WAITING = "waiting"
    """Waiting for the trigger, or for a recorder's first record."""
    RECORDING = "recording"
    SAVING = "saving"
    FINISHED = "finished"


@dataclass(frozen=True)
class TakeStatus:
    state: TakeState
    recorded_s: float
    planned_s: float | None
    saved_count: int
    """The number of samples per channel that are safe on disk."""
    saved_s: float
    session: Session | None
    """None until the take has finished, and if it ended before its first sample."""
    interruption: str | None
    """Why the take ended early, or None."""


class Take:
    """Made by `Acquisition.start_take`. `status`, `stop` and `wait` may be called from any thread."""

    def __init__(
        self,
        project: Project,
        plan: TakePlan,
        description: Description,
        profile: Profile,
        settings: dict[str, str],
        ring: Ring,
        now: Callable[[], datetime],
        on_failure: Callable[[], None],
        on_end: Callable[[], object] | None = None,
    ) -> None:
        _refuse_impossible(plan, ring)
        self.plan = plan
        self.description = description
        self.elapsed_s = 0.0
        """The time since the first sample, including gaps."""
        self.ended = False
        """Whether it needs no more samples. Some may not be saved yet."""
        self._ring, self._now = ring, now
        self._on_failure, self._on_end = on_failure, on_end
        self._rate_hz = ring.stream.rate_hz
        self._watch = plan.trigger and TriggerWatch(plan.trigger, profile.calibration(ring.stream))
        self._settled_at = time.monotonic() + plan.settle_s
        self._count = 0
        self._interruption: str | None = None
        self._lock = threading.RLock()
        self._writer = TakeWriter(project, description, profile, settings, self.fail)
        self._writer.start()

    @property
    def finished(self) -> bool:
        return self._writer.finished.is_set()

    @property
    def session_id(self) -> int | None:
        """None until the first sample is saved."""
        return self._writer.session_id

    @property
    def started_at(self) -> datetime | None:
        return self._writer.started_at

    def wait_for_session_id(self) -> int | None:
        """Wait for the first saved sample. Return None if the take ends without one."""
        self._writer.begun.wait()
        return self.session_id

    def status(self) -> TakeStatus:
        writer, state = self._writer, self._state()
        return TakeStatus(
            state=state,
            recorded_s=self._count / self._rate_hz,
            planned_s=self.plan.seconds,
            saved_count=writer.saved_count,
            saved_s=writer.saved_count / self._rate_hz,
            session=writer.session if state is TakeState.FINISHED else None,
            interruption=writer.failure or self._interruption,
        )

    def _state(self) -> TakeState:
        if self.finished:
            return TakeState.FINISHED
        if self.ended:
            return TakeState.SAVING
        if self._count:
            return TakeState.RECORDING
        return TakeState.SETTLING if time.monotonic() < self._settled_at else TakeState.WAITING

    def stop(self) -> None:
        """End now and keep what was recorded. A take of a set length is then incomplete."""
        with self._lock:
            if not self._count:
                self._end("stopped before the first sample")
            elif self.plan.seconds is None:
                self._end(None)
            else:
                self._end(f"stopped after {self._count / self._rate_hz:.1f} s of {self.plan.seconds:g} s")

    def wait(self, timeout_s: float | None = None) -> bool:
        """Wait until the take has ended and saving is over. Return False on timeout."""
        return self._writer.finished.wait(timeout_s)

    def fail(self, reason: str) -> None:
        self._on_failure()
        self._end(reason)

    def follow(self, profile: Profile, remarks: tuple[str, ...]) -> None:
        """Apply a changed profile to the running take, and add `remarks` to its session."""
        with self._lock:
            if not self.ended:
                self._writer.profile = profile
                self._writer.remark(*remarks)

    def is_ready(self, torque: TorqueStatus) -> bool:
        """Whether it may begin. The settling time counts from the end of any ramp of the torque output."""
        now = time.monotonic()
        if torque.state is TorqueState.RAMPING:
            self._settled_at = now + max(self.plan.settle_s, _MIN_SETTLE_AFTER_RAMP_S)
        return now >= self._settled_at and not self.ended

    def feed(self, block: Block) -> None:
        """Call it from the acquisition thread, before the block enters the ring. It never waits for disk."""
        with self._lock:
            if self.ended:
                return
            if self._count and block.stream.rate_hz != self._rate_hz:
                return self._end("the recorder's sample rate was changed")
            self._rate_hz = block.stream.rate_hz
            if self._watch and not self._count:
                self._start_at_crossing(self._watch, block)
            else:
                self._keep(self._with_past(block, self.plan.before_s * (not self._count)))
            if block.last:
                self._end_with_source(block.stream)

    def _start_at_crossing(self, watch: TriggerWatch, block: Block) -> None:
        follows_gap = block.gap_s is not None
        crossing = watch.crossing(block.raw, self._writer.profile.calibration(block.stream), follows_gap)
        if crossing is None:
            return
        start = crossing - round(watch.trigger.pre_s * self._rate_hz)
        kept = self._with_past(replace(block, raw=block.raw[:, max(0, start) :]), -start / self._rate_hz)
        before_s = (kept.raw.shape[1] - block.raw.shape[1] + crossing) / self._rate_hz
        self._writer.remark(f"Triggered on {watch.trigger.channel} at {before_s:.4f} s.")
        self._keep(kept)

    def _with_past(self, block: Block, seconds: float) -> Block:
        """Return the block with up to `seconds` of earlier samples before it, never across a gap."""
        if seconds <= 0 or block.gap_s is not None:
            return block
        return replace(block, raw=np.concatenate([self._ring.since(None, seconds).raw, block.raw], axis=1))

    def _keep(self, block: Block) -> None:
        if self._count:
            self.elapsed_s += block.gap_s or 0.0
        else:
            self._writer.started_at = self._now() - timedelta(seconds=block.raw.shape[1] / self._rate_hz)
        wanted = None if self.plan.seconds is None else max(1, round(self.plan.seconds * self._rate_hz))
        if wanted is not None:
            block = replace(block, raw=block.raw[:, : wanted - self._count])
        if self.ended or not block.raw.size:
            return
        if not self._writer.offer(block):
            return self.fail(_DISK_TOO_SLOW)
        if self._count and not block.stream.continuous:
            self._writer.remark(
                "The recorder's record is shorter than the take, which holds several with gaps between them. "
                "Lengthen the recorder's time base for one unbroken record."
            )
        self._count += block.raw.shape[1]
        self.elapsed_s += block.raw.shape[1] / self._rate_hz
        if self._count == wanted:
            self._end(None)

    def _end_with_source(self, stream: Stream) -> None:
        if self.ended:
            return
        if not self._count:
            return self._end(f"{stream.provenance.source} ended before the take could start")
        if self.plan.seconds is not None:
            self._writer.remark(
                f"The source ended after {self._count / self._rate_hz:g} s "
                f"of the {self.plan.seconds:g} s asked for."
            )
        self._end(None)

    def _end(self, interruption: str | None) -> None:
        with self._lock:
            if not self.ended:
                self.ended, self._interruption = True, interruption
                self._writer.end(interruption)
                if self._on_end:
                    self._on_end()


def _refuse_impossible(plan: TakePlan, ring: Ring) -> None:
    if plan.trigger is None:
        return
    if not ring.stream.continuous:
        raise InputError(
            "a recorder cannot be triggered from here; use its own trigger, and fetch its memory"
        )
    if plan.trigger.pre_s > ring.capacity_s:
        raise InputError(f"at this rate the pre-trigger time can be {figure(ring.capacity_s)} s at most")
