"""The shape of the current's slow ripples, which tells their cause when no voltage is recorded.

A swing of the load moves the tip of the current's phasor to and fro along a line near the voltage, which
leads the current. An uneven cage or flicker moves it across that line too.
"""

import math
from dataclasses import dataclass

import numpy as np

from benchgui.domain import FloatArray
from benchgui.signals.estimates import Bounds
from benchgui.signals.lines import Line, Lines
from benchgui.signals.measurements import Measurements
from benchgui.signals.rating import LEAKAGE_PU
from benchgui.signals.series import ComplexArray, windows

_WANDER_BELOW_HZ = 0.25
_LOAD_LEADS_RAD = (0.1, 1.3)
_FLOOR_BINS = 21
_SECOND_ORDER = (0.38, 2.5)
_MAX_TURN_BACK_RAD = 0.45  # The line turns back from the voltage as the load grows.


@dataclass(frozen=True, eq=False)
class Ripple:
    """Amplitudes are shares of the current, against the distance from the supply line."""

    size: ComplexArray
    angle: ComplexArray
    """Without what may be the supply's wander."""
    wander: FloatArray
    """How much of the angle's ripple may be the supply's."""
    size_lines: Lines
    both_sides: Lines
    """The sum of the two sidebands."""
    lead_rad: Bounds
    """Of the load's line, ahead of the current."""
    supply_hz: float
    torque_share: float

    @classmethod
    def of(cls, measured: Measurements) -> "Ripple":
        size, angle = measured.modulation
        wander: FloatArray = np.zeros(len(size))
        if measured.phasors.voltage is None:
            wander = _wander_in(measured.transform.lines(angle))
            angle = angle * np.maximum(1 - (wander / np.maximum(np.abs(angle), 1e-30)) ** 4, 0)
        both_sides = measured.transform.lines((np.abs(size + 1j * angle) + np.abs(size - 1j * angle)) / 2)
        lag = measured.lag_rad
        lead_rad = Bounds(lag.low - _MAX_TURN_BACK_RAD, lag.value, lag.high).clipped(0)
        size_lines, share = measured.transform.lines(size), measured.torque_share.value
        return cls(size, angle, wander, size_lines, both_sides, lead_rad, measured.supply_hz, share)

    def most_by_cage(self, line: Line) -> float:
        """An uneven cage swings the magnetising current, and so the size too, which wander does not."""
        lag_rad = self.lead_rad.low + _MAX_TURN_BACK_RAD
        least = math.sin(lag_rad) - 0.7 * math.cos(lag_rad)
        return (
            (abs(self.size[line.at]) + 1.5 * self.size_lines.floor(line.hz)) / least
            if least > 0.2
            else math.inf
        )

    def repeats_as_cage(self, line: Line) -> bool:
        """An uneven cage acts on its own ripple a, and gives about a² at twice the frequency.

        Real rotors may give more, as does a load that pulses, so a line that fails this may be the cage's.
        """
        second = self._second_order(line)
        return second.low > _SECOND_ORDER[0] and second.high < _SECOND_ORDER[1]

    def repeats_as_load(self, line: Line) -> bool:
        """A smooth swing of the load gives only about a²/5 there."""
        return self.both_sides.near(2 * line.hz).clear and self._second_order(line).high < _SECOND_ORDER[0]

    def _second_order(self, line: Line) -> Bounds:
        """Over the line's square, with both as shares of the torque-producing current."""
        second = self.both_sides.near(2 * line.hz)
        return Bounds.around(second.amplitude, second.floor).times(self.torque_share / line.amplitude**2)

    def is_like_wander(self, line: Line) -> bool:
        return line.hz < 2 * _WANDER_BELOW_HZ and abs(self.size[line.at]) < 0.1 * line.amplitude

    def shape_is_known(self, line: Line) -> bool:
        return bool(self.wander[line.at] < 0.6 * line.amplitude)

    def across(self, line: Line) -> float:
        """The least of this ripple that lies across any direction that the load's line can have."""
        leads_rad = np.linspace(self.lead_rad.low, self.lead_rad.high, 24)
        return float(
            np.abs(self.angle[line.at] * np.cos(leads_rad) - self.size[line.at] * np.sin(leads_rad)).min()
        )

    def is_like_load(self, line: Line) -> bool:
        """A fast swing opens the line into an ellipse. The supply's wander hardly changes the size."""
        roundness = 0.15 + 1.2 * line.hz / self.supply_hz
        return (
            self.across(line) < roundness * line.amplitude and abs(self.size[line.at]) > 0.1 * line.amplitude
        )

    def is_only_load(self, line: Line) -> bool:
        """Whether more current comes with a better power factor, which neither bars nor flicker give."""
        size, angle = self.size[line.at], self.angle[line.at]
        lead_rad = math.atan2(2 * (size * angle.conjugate()).real, abs(size) ** 2 - abs(angle) ** 2) / 2
        return self.is_like_load(line) and _LOAD_LEADS_RAD[0] < lead_rad < _LOAD_LEADS_RAD[1]


def flicker_gain(measured: Measurements, offset_hz: float) -> float:
    """The ripple of the magnetising current, over the whole current, for a voltage modulation of one."""
    rating = measured.rating
    # The rotor shields its flux from a fast change, and then only the leakage limits the current.
    speed = offset_hz / rating.slip_hz.value
    ripple_pu = math.hypot(rating.magnetising_pu, speed * rating.air_gap_pu) / math.hypot(
        1, speed * LEAKAGE_PU
    )
    return rating.flux_pu * ripple_pu / abs(rating.current_at(min(measured.load[0].value, 1.2)))


def _wander_in(angle: Lines) -> FloatArray:
    """The angle's noise, and the skirt of its slow swings."""
    frequencies_hz = np.maximum(angle.frequencies_hz, angle.step_hz)
    slow = frequencies_hz <= max(_WANDER_BELOW_HZ, 1.5 * angle.bin_hz)
    skirt = np.max(angle.amplitudes[slow] * frequencies_hz[slow] ** 3) / frequencies_hz**3
    stride = round(angle.bin_hz / angle.step_hz)

    def floor(amplitudes: FloatArray) -> FloatArray:
        bins = amplitudes[stride::stride]
        length = min(_FLOOR_BINS, len(bins))
        ranked = np.sort(windows(bins, length, 4))[:, length // 3]
        return np.interp(
            np.arange(len(amplitudes)), (4 * np.arange(len(ranked)) + 1 + length // 2) * stride, ranked
        )

    # A frequency that drifts at random gives the angle a noise that falls as 1/f².
    drift = floor(angle.amplitudes * frequencies_hz**2) / frequencies_hz**2
    return np.maximum.reduce([skirt, 3.2 * drift, 2.5 * floor(angle.amplitudes)])
