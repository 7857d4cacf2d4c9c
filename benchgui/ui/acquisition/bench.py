"""The state that the tab's widgets share: the bench profile, the acquisition and the torque output."""

from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from functools import partial
from typing import Any

from msgspec.structs import replace
from PySide6.QtCore import QObject, QTimer, Signal

from benchgui.domain import BenchError, Channel, Description, DeviceError, Motor
from benchgui.instruments import TorqueOutput, TorqueState
from benchgui.ui.acquisition.profile_store import ProfileStore
from benchgui.ui.workspace import Workspace
from benchgui.workflows.acquisition import Acquisition
from benchgui.workflows.live import AnalysisOutcome, Monitor
from benchgui.workflows.profiles import Profile

_POLL_MS = 100


class Bench(QObject):
    """Starts and stops the source, and arms the torque output.

    Slow device calls run in order on one thread, so a device is closed before it is opened again.
    They are not workspace jobs: a job can be dropped, but an open instrument must always be closed.
    """

    changed = Signal()
    """The profile changed, or the source started or stopped."""
    polled = Signal()
    """Emitted ten times a second, so that widgets can refresh."""
    connected = Signal()
    torque_changed = Signal()

    def __init__(self, workspace: Workspace, parent: QObject) -> None:
        super().__init__(parent)
        self.workspace = workspace
        self.store = ProfileStore(workspace, self)
        self.profile = self.store.last_profile
        self.acquisition: Acquisition | None = None
        self.monitor: Monitor | None = None
        self.problem = ""
        """Why the source failed to start, or stopped by itself."""
        self.output = TorqueOutput()
        """Shared by all acquisitions, because it may still be ramping to 0 V when the next one starts."""
        self.torque = self.output.status
        """The output's status at the last `torque_changed`."""
        self._device_thread = ThreadPoolExecutor(1, thread_name_prefix="device")
        self._opening: Future[Acquisition] | None = None
        self._device_calls: list[tuple[Future[Any], Callable[[], object] | None]] = []
        self._timer = QTimer(self, interval=_POLL_MS)
        self._timer.timeout.connect(self._poll)
        self._timer.start()
        self.store.loaded.connect(lambda: self.use(self.store.last_profile))

    @property
    def connecting(self) -> bool:
        return self._opening is not None

    @property
    def on(self) -> bool:
        return self.connecting or self.acquisition is not None

    @property
    def motor(self) -> Motor:
        return self.acquisition.described(Description()).motor if self.acquisition else self.profile.motor

    @property
    def channels(self) -> tuple[Channel, ...]:
        return self.acquisition.calibration.channels if self.acquisition else ()

    @property
    def simulated(self) -> bool:
        return self.acquisition is not None and self.acquisition.stream.provenance.simulated

    def new_outcome(self, name: str) -> AnalysisOutcome | None:
        """Return a live analysis's outcome if there is a new one. Report any unexpected error in it."""
        outcome = self.monitor.collect(name) if self.monitor else None
        if outcome and outcome.error and not isinstance(outcome.error, BenchError):
            self.workspace.failed.emit(outcome.error)
        return outcome

    def use(self, profile: Profile) -> None:
        """Switch to `profile`.

        An edit of the current profile is applied to the running source, which is reopened if necessary.
        A profile with another name stops the source.
        """
        before, acquisition = self.profile, self.acquisition
        reopen = self.connecting or before.needs_reopening_for(profile)
        if acquisition and not reopen and profile.name == before.name:
            acquisition.adjust(profile)
            self._set_profile(profile)
            return
        if acquisition and acquisition.take and not acquisition.take.finished:
            raise DeviceError("Stop the recording before changing the source.")
        restart = self.on and profile.name == before.name
        self.stop()
        self._set_profile(profile)
        if restart:
            self.start()

    def change(self, edit: Callable[[Profile], Profile]) -> bool:
        """Edit the profile. If that is refused, tell the user, reset the controls and return False."""
        try:
            self.use(edit(self.profile))
        except BenchError as error:
            self.workspace.failed.emit(error)
            self.changed.emit()
            return False
        return True

    def change_source(self, **fields: Any) -> bool:
        return self.change(lambda profile: replace(profile, source=replace(profile.source, **fields)))

    def follow_campaign(self) -> None:
        """Copy the acquisition's profile, in which a campaign sets the virtual bench and the torque."""
        if self.acquisition and self.acquisition.profile != self.profile:
            self._set_profile(self.acquisition.profile)

    def _set_profile(self, profile: Profile) -> None:
        self.profile = profile
        self.store.keep_profile(profile)
        self.changed.emit()

    def start(self) -> None:
        if not self.on:
            self._opening = self._device_thread.submit(Acquisition, self.profile, torque=self.output)
            self.problem = ""
            self.changed.emit()

    def stop(self, problem: str = "") -> None:
        """Close the source. A running take is saved, and the torque output ramps down to 0 V."""
        if (opening := self._opening) is not None:
            self._on_device(partial(_close_if_opened, opening))
        if self.acquisition and self.monitor:
            self.output.disarm()
            self.monitor.close()
            self._on_device(self.acquisition.close)
        self.acquisition = self.monitor = self._opening = None
        self.problem = problem
        self.changed.emit()

    def arm_torque(self) -> None:
        if self.acquisition:
            self._on_device(self.acquisition.arm_torque)

    def disarm_torque(self) -> None:
        self.output.disarm()
        # Disarm on the device thread too, in case a call to arm is still queued there.
        self._on_device(self.output.disarm)

    def zero_torque(self) -> None:
        """Write 0 V at once, without a ramp. This also clears a voltage left by a crash."""
        settings = self.profile.torque
        self.output.zero_now()
        self._on_device(
            partial(self.output.write_zero, settings, self.profile.daq_server),
            lambda: self.workspace.message.emit(f"{settings.output} is at 0 V."),
        )

    def wait_for_torque(self) -> None:
        """Block until 0 V is written, or until the first attempt has failed. Call it after `stop`."""
        self.output.wait()
        self._follow_torque()

    def _on_device(self, work: Callable[[], object], then: Callable[[], object] | None = None) -> None:
        """Queue `work` on the device thread. If it succeeds, `then` runs on the GUI thread."""
        self._device_calls.append((self._device_thread.submit(work), then))

    def _poll(self) -> None:
        self._follow_torque()
        while self._device_calls and self._device_calls[0][0].done():
            future, then = self._device_calls.pop(0)
            if (error := future.exception()) is not None:
                self.workspace.failed.emit(error)
            elif then:
                then()
        if self._opening is not None and self._opening.done():
            self._finish_opening(self._opening)
        elif self.acquisition is not None and not (status := self.acquisition.status()).running:
            self.stop(status.error or "")
        self.polled.emit()

    def _finish_opening(self, opening: Future[Acquisition]) -> None:
        self._opening = None
        if (error := opening.exception()) is not None:
            self.stop(str(error))
            if not self.profile.source.is_instrument or not isinstance(error, BenchError):
                self.workspace.failed.emit(error)
            return
        self.acquisition = opening.result()
        if self.workspace.project and self.workspace.writable:
            self.acquisition.log.keep_in(self.workspace.project)
        self.monitor = Monitor(self.acquisition)
        self.changed.emit()
        self.connected.emit()

    def _follow_torque(self) -> None:
        if (status := self.output.status) != self.torque:
            self.torque = status
            self.torque_changed.emit()
            if status.error and status.state is TorqueState.OFF:
                self.workspace.failed.emit(DeviceError(status.error))


def _close_if_opened(opening: Future[Acquisition]) -> None:
    if opening.exception() is None:
        opening.result().close()
