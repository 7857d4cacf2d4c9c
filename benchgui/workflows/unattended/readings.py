"""The running bench, measured a short stretch at a time, with no sample left out."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime, timedelta

import numpy as np

from benchgui.domain import ELECTRICAL, Channel, Motor, Recording, Role
from benchgui.signals.calibration import calibrate
from benchgui.signals.standard_figures import QUANTITIES, Quantity, standard_figures
from benchgui.workflows.acquisition import Acquisition

READING_S = 0.4
_SLOW_READING_S = 2.0
_MIN_CYCLES = 9
_NEED_SPEED = ("speed_rpm", "slip", "output_power_w", "efficiency")
_NEED_TORQUE = ("torque_nm", "measured_load_percent", "output_power_w", "efficiency")

LIVE_QUANTITIES = {
    key: quantity
    for key, quantity in QUANTITIES.items()
    if "uncertainty" not in key and "sideband" not in key
}
"""The standard figures that can be measured in a fraction of a second."""


@dataclass(frozen=True, eq=False)
class Reading:
    time: datetime
    """The time of its last sample."""
    recording: Recording
    figures: dict[str, float]
    """By the keys of `quantities_of`. One that cannot be measured is left out."""


def quantities_of(channels: Iterable[Channel]) -> dict[str, Quantity]:
    """The standard figures, and each sensor that is not among them."""
    sensors = (Quantity(channel.title, channel.unit) for channel in channels if _is_own_quantity(channel))
    return LIVE_QUANTITIES | {quantity.heading: quantity for quantity in sensors}


def quantity_named(key: str) -> Quantity:
    """Return the standard quantity with this key, or a new one that uses the key as its title."""
    return QUANTITIES.get(key) or Quantity(key)


def figures_of(recording: Recording, motor: Motor) -> dict[str, float]:
    """A sensor gives its mean, and a vibration sensor its RMS."""
    standard = standard_figures(recording, motor)
    figures = {key: getattr(standard, key) for key in LIVE_QUANTITIES}
    for channel, signal in zip(recording.channels, recording.samples, strict=True):
        if _is_own_quantity(channel):
            value = signal.std() if channel.role is Role.VIBRATION else signal.mean()
            figures[Quantity(channel.title, channel.unit).heading] = value
    return {key: float(value) for key, value in figures.items() if value is not None and np.isfinite(value)}


def is_estimated(key: str, channels: Iterable[Channel]) -> bool:
    """Whether a figure of the shaft comes from the currents, for lack of a sensor."""
    roles = {channel.role for channel in channels}
    no_speed, no_torque = roles.isdisjoint((Role.SPEED, Role.TACHO)), Role.TORQUE not in roles
    return (no_speed and key in _NEED_SPEED) or (no_torque and key in _NEED_TORQUE)


def _is_own_quantity(channel: Channel) -> bool:
    return channel.role not in (*ELECTRICAL, Role.SPEED, Role.TACHO, Role.TORQUE)


class Readings:
    """Use it from one thread. It may fall a minute behind the source before it misses any samples."""

    def __init__(self, acquisition: Acquisition, motor: Motor) -> None:
        self._acquisition, self._motor = acquisition, motor
        self._stream = acquisition.stream
        self._cursor = acquisition.acquired_count
        self._raw = np.empty((len(self._stream.inputs), 0), np.float32)
        self._newest_at = acquisition.now()
        self._length_s = READING_S

    def next(self, timeout_s: float) -> Reading | None:
        """Return the next reading, or None if too few samples arrive before the timeout."""
        if self._missing_count() > 0:
            self._acquisition.wait_for_samples(self._cursor + self._missing_count(), timeout_s)
            self._fetch()
        if self._missing_count() > 0:
            return None
        rate_hz, origin = self._stream.rate_hz, self._stream.provenance
        raw, self._raw = np.split(self._raw, [self._raw.shape[1] + self._missing_count()], axis=1)
        calibration = self._acquisition.profile.calibration(self._stream)
        recording = calibrate(raw, rate_hz, calibration, source=origin.source, simulated=origin.simulated)
        figures = figures_of(recording, self._motor)
        self._fit_length(figures.get("supply_hz"))
        return Reading(self._newest_at - timedelta(seconds=self._raw.shape[1] / rate_hz), recording, figures)

    def _missing_count(self) -> int:
        return round(self._length_s * self._stream.rate_hz) - self._raw.shape[1]

    def _fetch(self) -> None:
        fresh = self._acquisition.since(self._cursor)
        if fresh.raw.size:
            self._raw = np.concatenate([self._raw, fresh.raw], axis=1) if fresh.continues else fresh.raw
            self._stream, self._cursor, self._newest_at = fresh.stream, fresh.cursor, self._acquisition.now()

    def _fit_length(self, supply_hz: float | None) -> None:
        """Choose the next reading's length. A low supply frequency needs a longer one.

        If no supply was found, alternate short and long, as its frequency may be very low.
        """
        if supply_hz:
            self._length_s = min(max(READING_S, _MIN_CYCLES / supply_hz), _SLOW_READING_S)
        else:
            self._length_s = _SLOW_READING_S if self._length_s == READING_S else READING_S
