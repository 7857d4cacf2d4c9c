"""The negative-sequence current over time, and how much of it the supply and the probes can explain."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from benchgui.domain import CURRENTS, FloatArray, Role
from benchgui.signals.lazy import lazy
from benchgui.signals.measurements import Measurements
from benchgui.signals.rating import LEAKAGE_PU
from benchgui.signals.series import ComplexArray, windows
from benchgui.signals.spectrum import taper
from benchgui.signals.three_phase import phase_currents, phase_voltages, sequence_components

_WINDOW_CYCLES = 12
_POINTS_A_WINDOW = 4
_ROTOR_PU = 0.03  # Half the rotor's resistance at twice the supply frequency.
_MIN_CONTRAST = 7.0  # Of a step over the scatter on either side; a sinusoid has 4.
_MIN_STEP = 0.005
_HARMONIC_CYCLES, _BLOCKS = 200, 64


@dataclass(frozen=True, eq=False)
class Unbalance:
    """Phasors in short windows, as shares of the mean positive sequence of their kind.

    Their angles are against the positive-sequence voltage, or without one against the current.
    """

    measured: Measurements
    times_s: FloatArray
    current: ComplexArray
    voltage: ComplexArray | None
    positive: FloatArray
    """The size of the positive-sequence current."""
    admittance: ComplexArray
    """The `current` that a `voltage` of one would drive through a typical motor."""

    @classmethod
    def of(cls, measured: Measurements) -> "Unbalance | None":
        """None with one current."""
        phasors, rating = measured.phasors, measured.rating
        if phasors.negative_current is None:
            return None
        length = min(round(_WINDOW_CYCLES * phasors.rate_hz / measured.supply_hz), len(phasors.times_s))

        def windowed(series: NDArray) -> NDArray:
            return windows(series, length, max(1, length // _POINTS_A_WINDOW)) @ taper("hann", length)

        reference = phasors.current if phasors.voltage is None else phasors.voltage
        back = np.sign(reference).conj()
        peak_a = math.sqrt(2) * phasors.current_a
        voltage = None
        if phasors.negative_voltage is not None:
            voltage = windowed(phasors.negative_voltage * back) / np.abs(reference).mean()
        current_pu = abs(rating.current_at(measured.load[0].value))
        if measured.flux:
            current_pu = peak_a / measured.flux.rated_peak_a
        frequency_pu = windowed(phasors.track.frequencies_hz) / rating.rated_hz
        impedance_pu = rating.stator_pu + _ROTOR_PU + 1j * LEAKAGE_PU * frequency_pu
        return cls(
            measured,
            windowed(phasors.times_s),
            windowed(phasors.negative_current * back) / peak_a,
            voltage,
            windowed(np.abs(phasors.current)) / peak_a,
            rating.flux_pu * rating.frequency_pu / current_pu / impedance_pu,
        )

    @lazy
    def by_supply(self) -> ComplexArray:
        """Zero where the voltage's unbalance is not known."""
        return self.admittance * (0.0 if self.voltage is None else self.voltage)

    @lazy
    def net(self) -> ComplexArray:
        return self.current - self.by_supply

    @property
    def gain(self) -> float:
        """The current's unbalance over the voltage's."""
        return float(np.abs(self.admittance).mean())

    @lazy
    def greater_state(self) -> NDArray[np.bool_] | None:
        """If the net unbalance keeps to two levels, the windows that have the greater one."""
        net = self.net
        one = net[np.abs(net - net.mean()).argmax()]
        other = net[np.abs(net - one).argmax()]
        if abs(one - other) < _MIN_STEP:
            return None
        for _ in range(3):
            nearer = np.abs(net - one) < np.abs(net - other)
            if min(nearer.sum(), (~nearer).sum()) < _POINTS_A_WINDOW:
                return None
            one, other = median(net[nearer]), median(net[~nearer])
        if abs(one - other) < _MIN_CONTRAST * np.median(np.abs(net - np.where(nearer, one, other))):
            return None
        return nearer if abs(one) > abs(other) else ~nearer

    def probe_mismatch(self, kind: tuple[Role, ...]) -> tuple[float, float]:
        """The least and the most false unbalance that unequal probes of one kind give, as the signals show.

        Three like channels sum to zero. Two have no such check, but a probe's gain or delay mirrors every
        line into the other sequence, and a shorted winding mirrors hardly any but the fundamental.
        """
        channels = {role: row for role, row in self.measured.phasors.channels.items() if role in kind}
        if len(channels) == 3 and len({len(role) for role in channels}) == 1:
            rows = np.array(list(channels.values()))
            leftover = abs(np.vdot(rows[0], rows.mean(axis=0))) / np.vdot(rows[0], rows[0]).real
            return float(leftover), float(leftover)
        least, most = math.inf, math.inf
        for of_every_channel in self._harmonics:
            lines = {role: of_every_channel[role] for role in channels}
            phases = phase_currents(lines) if kind == CURRENTS else phase_voltages(lines)
            assert phases is not None
            sizes = np.abs(sequence_components(phases)[:2])
            mirror, line = sorted(sizes[:, 0])
            noise = 2 * float(np.median(sizes[:, 1:]))
            if line > 3 * noise:
                least, most = min(least, max(mirror - noise, 0) / line), min(most, (mirror + noise) / line)
        return (0.0 if math.isinf(least) else float(least)), float(most)

    @lazy
    def _harmonics(self) -> list[dict[Role, ComplexArray]]:
        """For the fifth and the seventh: each channel's line, then four bins beside it for the noise."""
        measured, roles = self.measured, list(self.measured.phasors.channels)
        piece = measured.recording.span(0, _HARMONIC_CYCLES / measured.supply_hz)
        orders = [order for order in (5, 7) if order * measured.supply_hz < 0.45 * piece.rate_hz]
        count = piece.sample_count // _BLOCKS * _BLOCKS
        if not (orders and count):
            return []
        phase_rad = measured.phasors.track.phase_at(np.arange(count) / piece.rate_hz).astype(np.float32)
        angles_rad = -np.array(orders, np.float32)[:, None] * phase_rad.reshape(_BLOCKS, 1, -1)
        tapered = np.array([piece[role][:count] for role in roles]) * taper("hann", count, np.float32)
        blocks = tapered.reshape(len(roles), _BLOCKS, -1).transpose(1, 2, 0)
        sums = np.cos(angles_rad) @ blocks + 1j * (np.sin(angles_rad) @ blocks)
        lines = np.fft.fft(sums, axis=0)[[0, -7, -4, 4, 7]]
        return [dict(zip(roles, of_order, strict=True)) for of_order in lines.transpose(1, 2, 0)]


def median(values: NDArray) -> complex:
    return complex(np.median(values.real), np.median(values.imag))
