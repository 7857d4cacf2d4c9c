"""The negative-sequence current over time, net of the supply's, and any step in it."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from benchgui.diagnosis import thresholds
from benchgui.diagnosis.circuit import Circuit
from benchgui.diagnosis.electrical import Electrical
from benchgui.domain import FloatArray
from benchgui.signals.supply import ComplexArray

_WINDOW_CYCLES = 12
_POINTS_A_WINDOW = 4
_ADMITTANCE_DOUBT = 0.45  # The circuit's leakage and resistance are only typical.
_LEAST_CONTRAST = 7.0  # Of a step over the scatter on either side; a sinusoid has 4.


@dataclass(frozen=True, eq=False)
class Unbalance:
    """Ratios of negative to positive sequence, in short windows."""

    times_s: FloatArray
    current: ComplexArray
    voltage: ComplexArray | None
    size: FloatArray
    """Of the positive-sequence current, over its mean."""
    per_voltage: complex
    """The current's ratio that a voltage ratio of one would cause."""
    rated: bool

    @classmethod
    def of(cls, electrical: Electrical, circuit: Circuit, start_s: float, rated: bool) -> "Unbalance | None":
        """None with one current."""
        envelope = electrical.envelope
        if electrical.negative_current is None:
            return None
        length = min(round(_WINDOW_CYCLES * envelope.rate_hz / electrical.supply_hz), len(envelope.times_s))
        weights = np.hanning(length + 2)[1:-1]

        def windowed(series: NDArray) -> NDArray:
            pieces = np.lib.stride_tricks.sliding_window_view(series, length)
            return pieces[:: max(1, length // _POINTS_A_WINDOW)] @ (weights / weights.sum())

        def ratio(negative: ComplexArray, positive: ComplexArray) -> ComplexArray:
            return windowed(negative * positive.conj()) / windowed(np.abs(positive) ** 2)

        voltage = None
        if electrical.voltage is not None and electrical.negative_voltage is not None:
            voltage = ratio(electrical.negative_voltage, electrical.voltage)
        size = windowed(np.abs(electrical.current))
        return cls(
            start_s + windowed(envelope.times_s),
            ratio(electrical.negative_current, electrical.current),
            voltage,
            size / size.mean(),
            complex(circuit.admittance(-1).conj() / circuit.admittance(1)),
            rated,
        )

    @property
    def net(self) -> ComplexArray:
        return self.current if self.voltage is None else self.current - self.per_voltage * self.voltage

    @property
    def most_on_a_fit_supply(self) -> float:
        return thresholds.SUPPLY_UNBALANCE_PERCENT / 100 * abs(self.per_voltage)

    def doubt(self, voltage_ratio: complex) -> float:
        """How far off the current that is put down to this much voltage unbalance may be."""
        return _ADMITTANCE_DOUBT * abs(self.per_voltage * voltage_ratio)

    def beyond_supply(self, net: complex, voltage_ratio: complex) -> float:
        """What is left of `net` for any motor: the stiffest draw twice the typical negative sequence."""
        typical = self.per_voltage * voltage_ratio
        # Without a rating, the share of the rated current that flows is a guess as well.
        least, most, turning = (-0.3, 1.2, 0.3) if self.rated else (-0.6, 3.0, 0.4)
        more = min(max((net / typical).real, least), most) if typical else 0.0
        return abs(net - more * typical) - turning * (1 + more) * abs(typical)

    def two_states(self) -> tuple[NDArray[np.bool_], NDArray[np.bool_]] | None:
        """The windows of each, if the ratio keeps to two levels: that of the lower current first."""
        net = self.net
        one = net[np.abs(net - net.mean()).argmax()]
        other = net[np.abs(net - one).argmax()]
        for _ in range(3):
            nearer = np.abs(net - one) < np.abs(net - other)
            if min(nearer.sum(), (~nearer).sum()) < _POINTS_A_WINDOW:
                return None
            one, other = _median(net[nearer]), _median(net[~nearer])
        scatter = np.median(np.abs(net - np.where(nearer, one, other)))
        if abs(one - other) < _LEAST_CONTRAST * scatter:
            return None
        higher = nearer if np.median(self.size[nearer]) > np.median(self.size[~nearer]) else ~nearer
        return ~higher, higher

    def change(self, series: NDArray, states: tuple[NDArray[np.bool_], NDArray[np.bool_]]) -> complex:
        return _median(series[states[1]]) - _median(series[states[0]])


def _median(values: NDArray) -> complex:
    return complex(np.median(values.real), np.median(values.imag))
