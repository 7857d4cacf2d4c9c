"""A running bench: one thread reads the source and hands each block to the take and to the ring."""

import threading
import time
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass
from dataclasses import replace as replace_fields
from datetime import UTC, datetime
from typing import Self

from msgspec.structs import replace

from benchgui.domain import Calibration, Description, DeviceError, InputError, Motor, Recording
from benchgui.domain.messages import duration_text, sentence
from benchgui.instruments import Block, SamplesLost, Source, Stream, TorqueOutput, TorqueState, TorqueStatus
from benchgui.project import Project
from benchgui.signals.calibration import calibrate
from benchgui.workflows.acquisition.awake import stay_awake
from benchgui.workflows.acquisition.failures import reason_of
from benchgui.workflows.acquisition.logbook import Logbook
from benchgui.workflows.acquisition.plan import TakePlan
from benchgui.workflows.acquisition.ring import RING_S, Fresh, Ring
from benchgui.workflows.acquisition.take import Take, TakeStatus
from benchgui.workflows.acquisition.trips import TripDetector
from benchgui.workflows.profiles import Profile

_CLOSE_TIMEOUT_S = 3.0
_RECONNECT_EVERY_S = 1.0
_MAX_MARKERS = 100


@dataclass(frozen=True)
class BenchStatus:
    running: bool
    error: str | None
    """Why the source stopped by itself, or why it is being reconnected."""
    overflows: int
    """How often the device has lost samples and carried on."""
    acquired_count: int
    take: TakeStatus | None
    """The status of the current take, or of the last one if none is running."""
    torque: TorqueStatus


class Acquisition:
    """Reads the source from construction until `close`.

    The constructor, `close` and `arm_torque` wait for the device. All other methods return at once and may be
    called from any thread.
    """

    def __init__(
        self,
        profile: Profile,
        source: Source | None = None,
        *,
        start: bool = True,
        torque: TorqueOutput | None = None,
        clock: Callable[[], float] = time.time,
    ) -> None:
        """`source` replaces the profile's source, and is closed with the acquisition.

        With `start=False` nothing is read until `start()`, so that a take can begin at the very first sample.
        Pass `torque` if the output must outlive this acquisition, and `clock` to use simulated time.
        """
        self._profile = profile
        self.source = source or self.open_source()
        try:
            profile.calibration(self.source.stream)
            self._ring = Ring(self.source.stream)
        except BaseException:
            self.source.close()
            raise
        self.clock = clock
        self.log = Logbook(self.now)
        self.torque = torque or TorqueOutput()
        self.torque.listener = self._follow_torque
        self.take: Take | None = None
        self.markers: deque[tuple[int, str]] = deque(maxlen=_MAX_MARKERS)
        """The latest markers, each with the number of samples acquired before it."""
        self.reconnects = False
        """Whether a lost device is opened again. If not, losing it ends the acquisition."""
        self.source_ended = False
        """Whether the latest block was the last of a file."""
        self._arrived = threading.Condition()
        self._captures: list[Take] = []
        self._trips = TripDetector()
        self._error: str | None = None
        self._overflows = 0
        self._closing = threading.Event()
        self._lock = threading.RLock()
        self._thread = threading.Thread(target=self._run, name="benchgui acquisition", daemon=True)
        if start:
            self.start()

    def open_source(self) -> Source:
        return self._profile.source.open(self._profile.rate_hz, self._profile.motor)

    def start(self) -> None:
        self._thread.start()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def close(self) -> None:
        """Stop any take and save it, ramp the torque output to 0 V and release the instrument."""
        with self._lock:
            self._closing.set()
        self.torque.disarm()
        for take in self._takes():
            take.stop()
            take.wait()
        self.torque.wait()
        self.log.save()
        if self._thread.ident is None:
            self.source.close()
        else:
            # A recorder in mid-transfer is not waited for; the thread closes it when the transfer ends.
            self._thread.join(_CLOSE_TIMEOUT_S)

    @property
    def profile(self) -> Profile:
        return self._profile

    @property
    def stream(self) -> Stream:
        return self._ring.stream

    @property
    def calibration(self) -> Calibration:
        return self._profile.calibration(self.stream)

    @property
    def motor_stopped(self) -> bool:
        """Whether a motor that was running has stopped, and not started again."""
        return self._trips.stopped

    @property
    def acquired_count(self) -> int:
        return self._ring.count

    @property
    def held_s(self) -> float:
        """How far back `latest` can reach."""
        return self._ring.held_s

    @property
    def capacity_s(self) -> float:
        """The largest possible `held_s` at this rate."""
        return self._ring.capacity_s

    def now(self) -> datetime:
        return datetime.fromtimestamp(self.clock(), UTC)

    def described(self, description: Description) -> Description:
        """Fill in a missing motor, and a missing load if the bench is virtual."""
        if description.load_percent is None:
            description = replace(description, load_percent=self._profile.source.suggested().load_percent)
        motors = (description.motor, self._profile.motor, self.stream.motor)
        return replace(description, motor=next((motor for motor in motors if motor != Motor()), Motor()))

    def status(self) -> BenchStatus:
        return BenchStatus(
            running=not self._closing.is_set(),
            error=self._error,
            overflows=self._overflows,
            acquired_count=self._ring.count,
            take=self.take.status() if self.take else None,
            torque=self.torque.status,
        )

    def since(self, cursor: int | None, at_most_s: float = RING_S) -> Fresh:
        """The raw samples that arrived after `cursor`: the cheap way to feed a display."""
        return self._ring.since(cursor, at_most_s)

    def wait_for_samples(self, count: int, timeout_s: float) -> None:
        """Block until `acquired_count` reaches `count`, or until the timeout."""
        with self._arrived:
            self._arrived.wait_for(lambda: self._ring.count >= count, timeout_s)

    def latest(self, seconds: float) -> Recording:
        """Up to `seconds` of the newest contiguous samples, calibrated."""
        fresh = self._ring.since(None, seconds)
        stream = fresh.stream
        return calibrate(
            fresh.raw,
            stream.rate_hz,
            self._profile.calibration(stream),
            source=stream.provenance.source,
            simulated=stream.provenance.simulated,
        )

    def adjust(self, profile: Profile) -> None:
        """Change probes, corrections, the virtual bench's state or the torque reference while running.

        Probes and corrections also apply to the whole of a take in progress.
        """
        with self._lock:
            before = self._profile
            if before.needs_reopening_for(profile):
                raise InputError("disconnect first: the source or its rate cannot change while it runs")
            profile.calibration(self.stream)
            remarks: tuple[str, ...] = ()
            if profile.torque != before.torque and self.torque.status.armed:
                self.torque.change(profile.torque)
                remarks += ("The torque reference was changed during the take.",)
            if profile.source != before.source:
                self.source.change(profile.source)
                remarks += ("The virtual bench's load or faults were changed during the take.",)
            self._profile = profile
            for take in self._takes():
                take.follow(profile, remarks)

    def arm_torque(self) -> None:
        """Start driving the profile's torque output. Call it only on the user's explicit command."""
        self._refuse_if_disconnected()
        if not self._profile.source.is_instrument:
            raise InputError(
                "the torque output drives a real machine; connect a DAQ or a recorder to watch it"
            )
        if self.motor_stopped:
            raise InputError("the motor has stopped; start it before arming the torque output")
        self.torque.arm(self._profile.torque, self._profile.daq_server)
        stay_awake(self.torque.wait_for_zero)
        if self._closing.is_set() or self._error or self.motor_stopped:
            self.torque.zero_now()

    def start_take(
        self,
        project: Project,
        plan: TakePlan,
        description: Description,
        settings: dict[str, str] | None = None,
        *,
        on_end: Callable[[], object] | None = None,
    ) -> Take:
        """Record into `project`. `settings` are added to the provenance. The default motor is the profile's.

        `on_end` is called, from any thread, as soon as the take needs no more samples.
        """
        with self._lock:
            if self.take and not self.take.finished:
                raise InputError("a take is still running; stop it first")
            self.take = self._new_take(project, plan, description, settings, on_end)
            return self.take

    def capture(
        self, project: Project, plan: TakePlan, description: Description, settings: dict[str, str]
    ) -> Take:
        """Record the samples around an alarm. It starts at once, even while a take is running."""
        with self._lock:
            take = self._new_take(project, plan, description, settings, None)
            self._captures = [*(each for each in self._captures if not each.finished), take]
            return take

    def mark(self, text: str = "") -> None:
        """Drop a marker into the event log, at this moment of the take if one is being recorded."""
        self.markers.append((self._ring.count, text or "Marker"))
        self.note("marker", text or "Marker")

    def note(self, kind: str, text: str) -> None:
        """Add an event to the log, with its place in the take if one is being recorded."""
        if (take := self.take) and take.elapsed_s and not take.ended:
            self.log.note(kind, text, take, offset_s=take.elapsed_s)
        else:
            self.log.note(kind, text)

    def _new_take(
        self,
        project: Project,
        plan: TakePlan,
        description: Description,
        settings: dict[str, str] | None,
        on_end: Callable[[], object] | None,
    ) -> Take:
        self._refuse_if_disconnected()
        if not project.writable:
            raise InputError(f"{project.path}: the project is open for reading only")
        profile, set_up = self._profile, dict(settings or {})
        if profile.name:
            set_up["profile"] = profile.name
        if self.torque.status.armed:
            set_up["torque reference"] = str(profile.torque)
        description = self.described(description)
        take = Take(
            project, plan, description, profile, set_up, self._ring, self.now, self.torque.disarm, on_end
        )
        self.log.keep_in(project)
        stay_awake(take.wait)
        return take

    def _takes(self) -> list[Take]:
        return [self.take, *self._captures] if self.take else self._captures

    def _refuse_if_disconnected(self) -> None:
        if self._closing.is_set() or self._error:
            raise DeviceError(self._error or "the source has been disconnected")

    def _run(self) -> None:
        gap_s: float | None = None
        while not self._closing.is_set():
            try:
                self._acquire(gap_s)
            except Exception as error:
                self._lose_source(error)
            finally:
                self.source.close()
            gap_s = self._reconnect()

    def _lose_source(self, error: Exception) -> None:
        self.torque.disarm()
        with self._lock:
            if self._closing.is_set():
                return
            self._error = reason_of(error)
            if not (self.reconnects and isinstance(error, DeviceError)):
                self._closing.set()
        self.note("device_lost", sentence(self._error))
        self._fail(self._error)

    def _reconnect(self) -> float | None:
        """Try to reopen the source. Return the gap in seconds, or None if it was not reopened."""
        lost_at = self.clock()
        while self.reconnects and not self._closing.wait(_RECONNECT_EVERY_S):
            try:
                self.source = self.open_source()
            except DeviceError:
                continue
            gap_s, self._error = self.clock() - lost_at, None
            self.log.note(
                "device_back", f"The device is back after {duration_text(gap_s)}.", details={"gap_s": gap_s}
            )
            return gap_s
        self._closing.set()
        return None

    def _acquire(self, gap_s: float | None) -> None:
        take: Take | None = None
        while not self._closing.is_set():
            if take and take.ended:
                take = None
                self.source.end_take()
            if take is None and (wanted := self.take) and wanted.is_ready(self.torque.status):
                take = wanted
                self.source.begin_take()
            try:
                block = self.source.read()
            except SamplesLost as error:
                self._overflows += 1
                self.note("samples_lost", sentence(error))
                self._fail(str(error))
                continue
            if block is None:
                continue
            if gap_s is not None:
                block, gap_s = replace_fields(block, gap_s=gap_s), None
            self._follow_motor(block)
            for each in [take, *self._captures] if take else self._captures:
                each.feed(block)
            self._ring.push(block)
            self.source_ended = block.last and block.stream.continuous
            with self._arrived:
                self._arrived.notify_all()

    def _follow_motor(self, block: Block) -> None:
        was_stopped = self._trips.stopped
        self._trips.feed(block, self._profile)
        if self._trips.stopped and not was_stopped:
            # No ramp: a load machine with no motor to brake would speed up backwards.
            self.torque.zero_now("the motor stopped")
            self.note("motor_stopped", "The motor stopped.")
            for take in self._takes():
                take.follow(self._profile, ("The motor stopped during the take.",))
        elif was_stopped and not self._trips.stopped:
            self.note("motor_started", "The motor started again.")

    def _follow_torque(self, status: TorqueStatus) -> None:
        if status.state is TorqueState.UNKNOWN:
            self.note("torque_unknown", sentence(status.error))
        elif status.state is TorqueState.OFF:
            self.note("disarmed", sentence(status.error or "the torque output is at 0 V"))
        else:
            self.note("armed", f"The torque output was armed: {self._profile.torque}.")
        # Only a failed output ends the take. The samples of a trip or an alarm are worth keeping.
        if status.failed:
            self._fail(status.error or "")

    def _fail(self, reason: str) -> None:
        self.torque.disarm()
        for take in self._takes():
            take.fail(reason)
