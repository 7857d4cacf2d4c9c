"""Noticing a short at once: a step of the negative-sequence current that the supply does not explain.

It needs no model of the motor, only the motor's own last half minute. The diagnosis finds slow ones.
"""

import math
from collections import deque
from typing import NamedTuple

import numpy as np

from benchgui.domain import FloatArray, InputError, Motor
from benchgui.signals.measurements import Measurements
from benchgui.workflows.unattended.readings import READING_S, Reading

_MEMORY_S = 30.0
_NEW_NORMAL_AFTER_S = 10.0
# Currents are in shares of the rated one. A motor's admittance to the negative sequence is near its starting
# current, 5 to 8 times the rated one.
_MAX_ADMITTANCE = 10.0
_MAX_UNSEEN_VOLTAGE_STEP = 0.01
_MAX_PROBE_MISMATCH = 0.02
_MIN_STEP = 0.02
_SEVERE_STEP = 0.2
# A short is a single-phase load, so it moves the positive sequence too. The supply's unbalance does not.
_POSITIVE_OVER_NEGATIVE_STEP = (0.2, 2.0)
_HOLD_S = 0.8
_SEVERE_HOLD_S = 0.15
# Without voltages, a fault on the mains looks the same until its protection has cleared it.
_HOLD_WITHOUT_VOLTAGE_S = 1.2
_MIN_SHARE_OF_READING = 0.2


class _Balance(NamedTuple):
    negative_a: complex
    """The negative-sequence current, with the voltage (or else the current) as the phase reference."""
    negative_voltage: complex
    """As a share of the positive sequence."""
    positive_a: float
    rated_a: float


class ShortDetector:
    """It needs two currents. With two voltages as well, it is quicker and surer."""

    def __init__(self, motor: Motor) -> None:
        self._motor = motor
        self._memory: deque[_Balance] = deque(maxlen=round(_MEMORY_S / READING_S))
        self._stepped_s = self._severe_s = 0.0

    def reset(self) -> None:
        """Forget the baseline, after an intended change to the motor or its supply."""
        self._memory.clear()
        self._stepped_s = self._severe_s = 0.0

    def check(self, reading: Reading) -> str | None:
        """Return an alarm message while the step is new, or None."""
        try:
            measured = Measurements(reading.recording, self._motor)
        except InputError:
            return None
        phasors, duration_s = measured.phasors, reading.recording.duration_s
        reference = phasors.current if phasors.voltage is None else phasors.voltage
        if phasors.negative_current is None or not reference.all():
            return None
        negative_a = phasors.negative_current * np.exp(-1j * np.angle(reference)) / math.sqrt(2)
        voltage = None if phasors.negative_voltage is None else phasors.negative_voltage / reference
        rated_a = measured.rating.current_a or phasors.current_a
        now = _Balance(
            negative_a.mean(), 0 if voltage is None else voltage.mean(), phasors.current_a, rated_a
        )
        usual = self._usual() if self._memory else now
        if self._memory:
            unexplained = _unexplained(negative_a, voltage, now, usual)
            self._stepped_s = _held_s(self._stepped_s, unexplained > _MIN_STEP, duration_s)
            self._severe_s = _held_s(self._severe_s, unexplained > _SEVERE_STEP, duration_s)
        if negative_a.std() < _MIN_STEP * rated_a and not 0 < self._stepped_s < _NEW_NORMAL_AFTER_S:
            self._memory.append(now)

        if voltage is not None and (self._stepped_s >= _HOLD_S or self._severe_s >= _SEVERE_HOLD_S):
            advice = "The supply does not explain it: look for shorted turns, a lost phase or a loose probe."
        elif self._stepped_s >= _HOLD_WITHOUT_VOLTAGE_S:
            advice = "Look at the supply, and for shorted turns, a lost phase or a loose probe."
        else:
            return None
        furthest_a = negative_a[np.abs(negative_a - usual.negative_a).argmax()]
        before, after = abs(usual.negative_a) / usual.positive_a, abs(furthest_a) / now.positive_a
        return f"The current unbalance jumped from {100 * before:.0f} to {100 * after:.0f} %. {advice}"

    def _usual(self) -> _Balance:
        columns = np.array(self._memory)
        current, voltage, positive, rated = np.median(columns.real, axis=0) + 1j * np.median(
            columns.imag, axis=0
        )
        return _Balance(current, voltage, positive.real, rated.real)


def _unexplained(
    negative_a: np.ndarray, voltage: np.ndarray | None, now: _Balance, usual: _Balance
) -> FloatArray:
    """Return the step at each moment, minus the most that supply, probes and load could explain."""
    step_a, positive_step_a = np.abs(negative_a - usual.negative_a), abs(now.positive_a - usual.positive_a)
    explained_a = _MAX_PROBE_MISMATCH * max(now.positive_a, usual.positive_a)
    if voltage is not None:
        voltage_step = np.abs(voltage - usual.negative_voltage).max()
    else:
        low, high = _POSITIVE_OVER_NEGATIVE_STEP
        voltage_step = (
            0 if low * step_a.mean() < positive_step_a < high * step_a.mean() else _MAX_UNSEEN_VOLTAGE_STEP
        )
        # A load change shifts the current's angle, which is the phase reference here.
        explained_a += min(abs(usual.negative_a), abs(now.negative_a)) * min(
            2, 2 * math.sqrt(positive_step_a / usual.positive_a)
        )
    return (step_a - explained_a) / usual.rated_a - _MAX_ADMITTANCE * voltage_step


def _held_s(before_s: float, holds: np.ndarray, duration_s: float) -> float:
    share = float(holds.mean())
    return before_s + share * duration_s if share >= _MIN_SHARE_OF_READING else 0.0
