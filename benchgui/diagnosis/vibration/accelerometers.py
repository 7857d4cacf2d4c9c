"""A record's accelerometers, each with the shaft's turning from the best source that there is."""

from dataclasses import dataclass

import numpy as np

from benchgui.diagnosis import limits
from benchgui.diagnosis.vibration.defects import Attribution, attribute_impacts
from benchgui.domain import Channel, FloatArray, InputError, Motor, Recording, Role
from benchgui.signals.lazy import lazy
from benchgui.signals.measurements import Measurements
from benchgui.signals.tacho import Rotation, rotation_of
from benchgui.signals.vibration.analysis import ShaftVibration
from benchgui.signals.vibration.velocity import ISO_BAND_HZ, band_rms, velocity_spectrum

MIN_TURNS = 20
_MIN_SAMPLES = 1024
_ENTERED_UNCERTAINTY = 0.02
_MIN_UNCERTAINTY = 0.002
_MAX_UNCERTAINTY = 0.04
_MAX_CLIPPED_SHARE = 0.005
_MAINS_HZ = (50.0, 60.0)
_SLOW_RPM, _SLOW_LOW_HZ = 600, 2.0  # The standard's band begins lower for a slow shaft.


@dataclass(frozen=True, eq=False)
class Accelerometer:
    channel: Channel
    signal: FloatArray
    rate_hz: float
    motor: Motor
    rotation: Rotation | None
    speed_uncertainty: float
    """As a share of the speed."""
    supply_hz: float | None
    """As measured in a current."""
    tacho_problem: str = ""

    @lazy
    def is_usable(self) -> bool:
        return len(self.signal) >= _MIN_SAMPLES and bool(0 < np.ptp(self.signal) < np.inf)

    @lazy
    def is_clipped(self) -> bool:
        """Whether many samples sit at its highest or lowest value."""
        at_ends = np.count_nonzero((self.signal == self.signal.max()) | (self.signal == self.signal.min()))
        return int(at_ends) > max(4, _MAX_CLIPPED_SHARE * len(self.signal))

    @property
    def turns(self) -> float:
        return self.rotation.mean_rpm / 60 * len(self.signal) / self.rate_hz if self.rotation else 0.0

    @lazy
    def against_shaft(self) -> ShaftVibration | None:
        """None without a speed, or with too few turns."""
        if not (self.rotation and self.is_usable and self.turns >= MIN_TURNS):
            return None
        if self.rate_hz < limits.MIN_SAMPLES_A_TURN * self.rotation.mean_rpm / 60:
            return None
        # A drive's rectifier hums with the mains, whatever it feeds the motor.
        mains_hz = (self.motor.supply_hz,) if self.motor.supply_hz else _MAINS_HZ
        supplies_hz = (*mains_hz, self.supply_hz) if self.supply_hz else mains_hz
        return ShaftVibration(self.signal, self.rate_hz, self.rotation, self.speed_uncertainty, supplies_hz)

    @lazy
    def velocities(self) -> tuple[FloatArray, FloatArray]:
        """Frequencies and mm/s as they were, without order tracking."""
        return velocity_spectrum(self.signal, self.rate_hz)

    @property
    def velocity_band_hz(self) -> tuple[float, float]:
        is_slow = self.rotation is not None and self.rotation.mean_rpm <= _SLOW_RPM
        return _SLOW_LOW_HZ if is_slow else ISO_BAND_HZ[0], ISO_BAND_HZ[1]

    @property
    def overall_mm_s(self) -> float:
        return band_rms(*self.velocities, self.velocity_band_hz)

    @property
    def min_depth(self) -> float:
        """Of impacts that count."""
        return (
            limits.set_by_user(limits.IMPACTS, self.motor.limits) or limits.IMPACTS.faulty_above or 0
        ) / 100

    @lazy
    def attribution(self) -> Attribution | None:
        if self.against_shaft is None:
            return None
        return attribute_impacts(self.against_shaft, self.motor, self.min_depth, self.supply_hz is not None)


def accelerometers_of(
    recording: Recording, motor: Motor, speed_rpm: float | None, running: Measurements | None
) -> list[Accelerometer]:
    """Where a current shows when the motor runs, they are cut to that stretch."""
    if running and Role.VIBRATION in running.recording:
        recording = running.recording
    if Role.VIBRATION not in recording:
        return []
    try:
        measured, problem = rotation_of(recording), ""
    except InputError as error:
        measured, problem = None, str(error)
    rotation, uncertainty = _rotation(measured, speed_rpm, running, recording.duration_s)
    supply_hz = running.supply_hz if running else None
    return [
        Accelerometer(
            channel,
            _without_holes(signal),
            recording.rate_hz,
            motor,
            rotation,
            uncertainty,
            supply_hz,
            problem,
        )
        for channel, signal in recording.with_role(Role.VIBRATION)
    ]


def _rotation(
    measured: Rotation | None, speed_rpm: float | None, running: Measurements | None, duration_s: float
) -> tuple[Rotation | None, float]:
    """From the tacho or speed channel, else the current, else the entered speed; and its uncertainty."""
    by_current = running.speed_rpm if running else None
    # The current's speed is the tacho's too, unless the signals contradict that.
    measured_rpm = measured.mean_rpm if measured else 0.0
    if measured_rpm > 0 and (not by_current or abs(by_current.value / measured_rpm - 1) < 0.1):
        return measured, _MIN_UNCERTAINTY
    if running and by_current and by_current.uncertainty < _MAX_UNCERTAINTY * by_current.value:
        uncertainty = max(_MIN_UNCERTAINTY, 1.5 * by_current.uncertainty / by_current.value)
        if running.is_steady:
            return Rotation.steady(by_current.value, duration_s), uncertainty
        # The supply's frequency, or with a voltage the speed, gives the course. The mean is known better.
        times_s, course = running.phasors.times_s, running.speed_series_rpm
        if course is None:
            course = np.gradient(running.phasors.track.phase_at(times_s))
        turns = np.cumsum(course) / course.mean() * by_current.value / 60 / running.phasors.rate_hz
        return Rotation(times_s, turns), uncertainty
    return (Rotation.steady(speed_rpm, duration_s) if speed_rpm else None), _ENTERED_UNCERTAINTY


def _without_holes(signal: FloatArray) -> FloatArray:
    """A few missing values are set to the mean. With more, the signal is left unusable."""
    missing = ~np.isfinite(signal)
    if not missing.any() or missing.mean() > 0.01:
        return signal
    return np.where(missing, signal[~missing].mean(), signal)
