"""Bringing the motor to a load: when its power has settled, and how to trim the torque reference."""

import math
from statistics import fmean

from msgspec.structs import replace

from benchgui.domain import Motor, Role
from benchgui.instruments import TorqueSettings
from benchgui.simulation import Faults
from benchgui.workflows.unattended.readings import Reading

MAX_TRIM_PERCENT = 25.0
"""In percent of rated torque.

A larger error means a wrong sensor, factor or nameplate, so it is not trimmed.
"""
_SPAN_S = 1.6
_SETTLED_SHARE = 0.004
_TRANSDUCER_TOLERANCE_PERCENT = 0.5
_SENSORLESS_TOLERANCE_PERCENT = 1.0


class Settling:
    """Compares the mean power of two spans in a row. Without voltages it compares the current."""

    def __init__(self, motor: Motor, faults: Faults | None) -> None:
        self._motor = motor
        self._readings: list[Reading] = []
        self._span_s, self._tolerance = _SPAN_S, _SETTLED_SHARE
        if faults and faults.oscillation_percent:
            # Allow for the part of the intended oscillation that the two means do not average out.
            self._span_s = max(_SPAN_S, 2 / faults.oscillation_hz)
            self._tolerance += (
                faults.oscillation_percent / 100 / (math.pi * faults.oscillation_hz * self._span_s)
            )

    def add(self, reading: Reading) -> bool:
        """Add a reading, and return whether the motor has settled."""
        self._readings = [*self._readings, reading] if "current_a" in reading.figures else []
        count = max(2, round(self._span_s / reading.recording.duration_s))
        self._readings = self._readings[-2 * count :]
        if len(self._readings) < 2 * count:
            return False
        has_power = all("input_power_w" in each.figures for each in self._readings)
        key = "input_power_w" if has_power else "current_a"
        values = [each.figures[key] for each in self._readings]
        earlier, later = fmean(values[:count]), fmean(values[count:])
        scale = max(abs(later), 1000 * (self._motor.rated_power_kw or 0) * has_power)
        return abs(later - earlier) <= self._tolerance * scale

    def load_error_percent(self, wanted_percent: float) -> float | None:
        """Return the wanted load minus the measured one, or 0 within tolerance.

        Return None without a rated torque, or if neither a transducer nor the voltages give the torque.
        """
        rated_nm, readings = self._motor.rated_torque_nm, self._readings
        if not (rated_nm and readings and all("torque_nm" in each.figures for each in readings)):
            return None
        by_transducer = Role.TORQUE in readings[-1].recording
        if not by_transducer and "input_power_w" not in readings[-1].figures:
            return None
        error = wanted_percent - 100 * fmean(each.figures["torque_nm"] for each in readings) / rated_nm
        tolerance = _TRANSDUCER_TOLERANCE_PERCENT if by_transducer else _SENSORLESS_TOLERANCE_PERCENT
        return error if abs(error) > tolerance else 0.0


def trimmed(nominal: TorqueSettings, trim_percent: float) -> TorqueSettings:
    """Move the offset by this percentage of rated torque, within the hard limits."""
    trim_percent = min(max(trim_percent, -MAX_TRIM_PERCENT), MAX_TRIM_PERCENT)
    offset_v = round(nominal.offset_v + trim_percent / 100 * (nominal.rated_torque_v or 0), 4)
    low_v, high_v = nominal.low_limit_v + nominal.amplitude_v, nominal.high_limit_v - nominal.amplitude_v
    return replace(nominal, offset_v=min(max(offset_v, low_v), high_v))
