"""The fundamental of each channel, cycle by cycle: whether it is there, and where it is steady."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from benchgui.domain import FloatArray
from benchgui.signals.lazy import lazy
from benchgui.signals.series import ComplexArray, runs, variance, windows
from benchgui.signals.supply import Envelope, complex_envelope, fundamental_hz

Span = tuple[float, float]
"""A start and a stop, in seconds."""

MIN_STRETCH_CYCLES = 24

_LOWEST_SUPPLY_HZ = 2.0
_HIGHEST_SUPPLY_HZ = 2000.0
_OFF_BELOW = 0.02  # Of the strongest current; a no-load current is still 3 % of the inrush.
_COHERENT_CYCLES = 30
_GROUP_CYCLES = 8
_MAX_GROUPS = 200
# What may change within a steady stretch: ln(current), the power angle in radians, and ln(frequency).
_STEADY_WITHIN = np.array([0.08, 0.08, 0.015])
_WIDEST_SWING = np.array([0.8, 0.8, 0.12])


def guess_supply_hz(row: FloatArray, rate_hz: float) -> float:
    """From a typical second with the motor on, so that a ramp or a pause does not mislead. NaN if none."""
    length = min(len(row), max(4096, round(rate_hz)))
    pieces = row[: len(row) // length * length].reshape(-1, length)
    spreads = pieces[:, :: 1 + length // 509].std(axis=1)
    if not np.nanmax(spreads, initial=0) > 0:
        return math.nan
    spreads = np.nan_to_num(spreads)
    running = np.flatnonzero(spreads >= _OFF_BELOW * spreads.max())
    typical = running[np.argsort(spreads[running])[(len(running) - 1) // 2]]
    for piece in (typical, spreads.argmax()):
        found_hz = fundamental_hz(
            pieces[piece], rate_hz, _LOWEST_SUPPLY_HZ, min(_HIGHEST_SUPPLY_HZ, rate_hz / 3)
        )
        if math.isfinite(found_hz) and _is_a_line(pieces[piece], rate_hz, found_hz):
            return found_hz
    return math.nan


def _is_a_line(piece: FloatArray, rate_hz: float, frequency_hz: float) -> bool:
    if len(piece) * frequency_hz / rate_hz < 8:
        piece = piece - piece.mean()  # Too few cycles to follow: ask one sine to explain nearly all of it.
        turns = np.exp(-1j * math.tau * frequency_hz / rate_hz * np.arange(len(piece)))
        return bool(2 * abs(piece @ turns) ** 2 > 0.8 * len(piece) * (piece @ piece))
    cycles = Cycles.of(complex_envelope(piece[None], rate_hz, frequency_hz, cycles=1))
    return bool(cycles.line_shares(piece[None])[0] > 0.15)


@dataclass(frozen=True, eq=False)
class Cycles:
    phasors: ComplexArray
    """Shape (channels, cycles)."""
    times_s: FloatArray
    carriers_hz: FloatArray
    """The frequency that each cycle was demodulated at."""
    step_s: float

    @classmethod
    def of(cls, envelope: Envelope) -> "Cycles":
        points = round(envelope.rate_hz / envelope.carrier_hz)
        phasors, times_s = _means(envelope.values, points), _means(envelope.times_s, points)
        return cls(phasors, times_s, _means(envelope.carriers_hz, points), points / envelope.rate_hz)

    def between(self, start_s: float, stop_s: float) -> "Cycles":
        part = slice(*np.searchsorted(self.times_s, (start_s + self.step_s / 2, stop_s - self.step_s / 2)))
        return Cycles(self.phasors[:, part], self.times_s[part], self.carriers_hz[part], self.step_s)

    def rows(self, chosen: list[int]) -> "Cycles":
        return Cycles(self.phasors[chosen], self.times_s, self.carriers_hz, self.step_s)

    @lazy
    def amplitudes(self) -> FloatArray:
        return np.sqrt(np.vecdot(self.phasors, self.phasors).real / len(self.times_s))

    @property
    def mean_hz(self) -> float:
        turn = np.vdot(self.phasors[:, :-1], self.phasors[:, 1:])
        return float(self.carriers_hz.mean() + np.angle(turn) / (math.tau * self.step_s))

    def line_shares(self, rows: FloatArray) -> FloatArray:
        """How much of each row's power is in a line that keeps its phase from cycle to cycle."""
        lagged = self.phasors[:, 2:] * self.phasors[:, :-2].conj()
        # Noise lags at random. A line lags by its distance from the carrier, which changes but slowly.
        power = np.sqrt(np.maximum((lagged[:, 2:] * lagged[:, :-2].conj()).real.mean(axis=1), 0)) / 2
        if len(self.times_s) >= _COHERENT_CYCLES:
            # A deep, fast swing spoils that, but leaves a line standing at the carrier.
            power = np.maximum(
                power, np.mean(np.abs(_means(self.phasors, _COHERENT_CYCLES)) ** 2, axis=1) / 2
            )
        variances = np.array([variance(row) for row in rows])
        coherent = (power > 0.3 * self.amplitudes**2) & (variances > 1e-12 * np.abs(rows[:, 0]) ** 2)
        return np.where(coherent, self.amplitudes**2 / 2 / np.maximum(variances, 1e-300), 0)


def _means(series: NDArray, length: int) -> NDArray:
    count = series.shape[-1] // length
    return series[..., : count * length].reshape(*series.shape[:-1], count, length) @ np.full(
        length, 1 / length
    )


@dataclass(frozen=True, eq=False)
class Course:
    """The operating point in groups of some cycles."""

    edges_s: FloatArray
    """One more than there are groups."""
    series: FloatArray
    """Rows ln(current), power angle and ln(frequency)."""
    balance: ComplexArray
    """The logarithm of each current over the first."""

    @classmethod
    def of(cls, currents: Cycles, voltages: Cycles | None, span_s: Span) -> "Course":
        length = max(min(_GROUP_CYCLES, len(currents.times_s) - 1), len(currents.times_s) // _MAX_GROUPS)
        units = currents.phasors / currents.amplitudes[:, None]
        level = np.log(np.maximum(_means(np.abs(currents.phasors[:, 1:]), length), 1e-300)).mean(axis=0)
        clock = units if voltages is None else voltages.phasors
        turns = np.angle(_means(np.sum(clock[:, 1:] * clock[:, :-1].conj(), axis=0), length))
        carriers_hz = _means(currents.carriers_hz[1:], length)
        frequency = np.log(np.maximum(carriers_hz + turns / (math.tau * currents.step_s), 1e-3))
        angle = np.zeros_like(level)
        if voltages is not None:
            power = _means(voltages.phasors[0, 1:] * units[0, 1:].conj(), length)
            angle = np.angle(power * power.sum().conj())
        cross = _means(units[:, 1:] * units[0, 1:].conj(), length)
        ratios = cross / np.maximum(cross[0].real, 1e-300)
        balance = np.log(ratios * cross.sum(axis=1, keepdims=True).conj() + 1e-300)
        edges_s = np.r_[span_s[0], currents.times_s[length::length][: len(level) - 1], span_s[1]]
        return cls(edges_s, np.stack([level, angle, frequency]), balance)

    @property
    def running(self) -> NDArray[np.bool_]:
        return self.series[0] > self.series[0].max() + math.log(_OFF_BELOW)

    def steady_stretches(self) -> list[Span]:
        """Where the motor runs at one load and speed, the longest first. Very short ones are left out."""
        pending, found = runs(self.running).tolist(), []
        while pending:
            start, stop = pending.pop()
            if stop - start > 2:
                first, last = _longest_within(self.series[:, start:stop], self._tolerances(start, stop))
                if last - first < stop - start:
                    # Each cut narrows what counts as steady, so all three parts are looked at again.
                    pending += [[start, start + first], [start + first, start + last], [start + last, stop]]
                    continue
            if stop - start > 2 or stop - start == len(self.running):
                found.append(self.span_s(start, stop))
        return sorted(found, key=lambda span_s: span_s[0] - span_s[1])

    def span_s(self, start: int, stop: int) -> Span:
        """Of a range of groups, without those beside a change, which may hold its beginning or its end."""
        first, last = start + (start > 0), stop - (stop < len(self.running))
        return float(self.edges_s[first]), float(self.edges_s[max(first, last)])

    def _tolerances(self, start: int, stop: int) -> FloatArray:
        # A swing that every part of the stretch has is a fault's signature, not a change of load.
        window = max(2, (stop - start) // 5)
        swings = np.ptp(windows(self.series[:, start:stop], window), axis=2)
        usual = np.sort(swings)[:, (swings.shape[1] - 1) // 6]
        tolerances = np.clip(2.5 * usual, _STEADY_WITHIN, _WIDEST_SWING)
        # Load changes all currents alike. A short that comes and goes changes their balance just as much.
        balance = self.balance[:, start:stop]
        shift = np.hypot(np.ptp(balance.real, axis=1), np.ptp(balance.imag, axis=1)).max()
        return np.maximum(tolerances, np.array([1.5, 1.5, 0.05]) * min(float(shift), 0.7))


def _longest_within(series: FloatArray, tolerances: FloatArray) -> tuple[int, int]:
    count = series.shape[1]
    best = (0, 0)
    for start in range(count):
        if count - start <= best[1] - best[0]:
            break
        rest = series[:, start:]
        ranges = np.maximum.accumulate(rest, axis=1) - np.minimum.accumulate(rest, axis=1)
        length = int(np.count_nonzero((ranges <= tolerances[:, None]).all(axis=0)))
        if length > best[1] - best[0]:
            best = (start, start + length)
    return best
