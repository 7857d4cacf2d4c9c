"""The fundamental of each channel, cycle by cycle: whether it is there, unbroken and steady."""

import math
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from benchgui.diagnosis.quality.samples import runs
from benchgui.domain import FloatArray
from benchgui.signals.supply import ComplexArray, complex_envelope, fundamental_hz

_LOWEST_SUPPLY_HZ = 2.0
_HIGHEST_SUPPLY_HZ = 2000.0
_OFF_BELOW = 0.02  # Of the strongest current; a no-load current is still 3 % of the inrush.
_JUMP_CYCLES = 3  # A join spoils two points, so this is the shortest look across one.
_TREND_CYCLES = 15
_LEAST_JUMP_RAD = {"voltage": math.radians(1.5), "current": math.radians(2)}
_LEAST_GAIN_STEP = 0.04
_ALONE = 0.05  # Of a step: what the other channels and the angles may move meanwhile.
_GROUP_CYCLES = 8
_MOST_GROUPS = 200
# What may change within a steady stretch: ln(current), the power angle in radians, and ln(frequency).
_STEADY_WITHIN = np.array([0.08, 0.08, 0.015])
_WIDEST_SWING = np.array([0.8, 0.8, 0.12])


def guess_supply_hz(row: FloatArray, rate_hz: float) -> float:
    """From a typical second with the motor on, so that a ramp or a pause does not mislead. NaN if none."""
    length = min(len(row), max(4096, round(rate_hz)))
    pieces = row[: len(row) // length * length].reshape(-1, length)
    spreads = pieces[:, :: 1 + length // 509].std(axis=1)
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
    cycles = Cycles.of(piece[None], rate_hz, frequency_hz)
    return bool(cycles.line_shares(piece[None])[0] > 0.15)


@dataclass(frozen=True, eq=False)
class Cycles:
    phasors: ComplexArray
    """Shape (channels, cycles)."""
    times_s: FloatArray
    carrier_hz: float
    step_s: float

    @classmethod
    def of(cls, rows: FloatArray, rate_hz: float, supply_hz: float) -> "Cycles":
        envelope = complex_envelope(rows, rate_hz, supply_hz, cycles=1)
        points = round(envelope.rate_hz / supply_hz)
        phasors, times_s = _means(envelope.values, points), _means(envelope.times_s, points)
        return cls(phasors, times_s, supply_hz, points / envelope.rate_hz)

    def between(self, start_s: float, stop_s: float) -> "Cycles":
        first, last = np.searchsorted(self.times_s, (start_s + self.step_s / 2, stop_s - self.step_s / 2))
        return replace(self, phasors=self.phasors[:, first:last], times_s=self.times_s[first:last])

    def rows(self, chosen: list[int]) -> "Cycles":
        return replace(self, phasors=self.phasors[chosen])

    @property
    def amplitudes(self) -> FloatArray:
        return np.sqrt(np.mean(np.abs(self.phasors) ** 2, axis=1))

    @property
    def mean_hz(self) -> float:
        turn = np.sum(self.phasors[:, 1:] * self.phasors[:, :-1].conj())
        return self.carrier_hz + float(np.angle(turn)) / (math.tau * self.step_s)

    def line_shares(self, rows: FloatArray) -> FloatArray:
        """How much of each row's power is in a line that keeps its phase from cycle to cycle."""
        lagged = self.phasors[:, 2:] * self.phasors[:, :-2].conj()
        # Noise lags at random. A line lags by its distance from the carrier, which changes but slowly.
        power = np.sqrt(np.maximum((lagged[:, 2:] * lagged[:, :-2].conj()).real.mean(axis=1), 0)) / 2
        if len(self.times_s) >= 2 * _TREND_CYCLES:
            # A deep, fast swing spoils that, but leaves a line standing at the carrier.
            power = np.maximum(
                power, np.mean(np.abs(_means(self.phasors, 2 * _TREND_CYCLES)) ** 2, axis=1) / 2
            )
        variances = np.array([row @ row / len(row) - row.mean() ** 2 for row in rows])
        coherent = (power > 0.3 * self.amplitudes**2) & (variances > 1e-12 * np.abs(rows[:, 0]) ** 2)
        return np.where(coherent, self.amplitudes**2 / 2 / np.maximum(variances, 1e-300), 0)


def _means(series: NDArray, length: int) -> NDArray:
    count = series.shape[-1] // length
    return series[..., : count * length].reshape(*series.shape[:-1], count, length) @ np.full(
        length, 1 / length
    )


class Jump(NamedTuple):
    time_s: float
    angle_rad: float


def phase_jumps(cycles: Cycles, are_voltages: bool) -> list[Jump]:
    """Where every channel turns at once by one angle and keeps its size, as only lost time makes them."""
    if len(cycles.times_s) < _JUMP_CYCLES + _TREND_CYCLES:
        return []
    units = cycles.phasors / cycles.amplitudes[:, None]
    before, after = units[:, :-_JUMP_CYCLES], units[:, _JUMP_CYCLES:]
    turns = np.angle(np.sum(after * before.conj(), axis=0))
    least = _LEAST_JUMP_RAD["voltage" if are_voltages else "current"]
    if np.ptp(turns) < least:
        return []
    windows = sliding_window_view(np.pad(turns, _TREND_CYCLES // 2, mode="reflect"), _TREND_CYCLES)
    angles = np.angle(np.exp(1j * (turns - np.sort(windows)[:, _TREND_CYCLES // 2])))
    sizes = np.abs(angles)
    # Not the median: a slow swing of the load equals its running median more often than not.
    scatter = np.sort(sizes)[len(sizes) * 2 // 3]
    swing = np.sort(np.abs(turns - np.median(turns)))[len(turns) // 2] if not are_voltages else 0.0
    jumps = []
    for start, stop in runs(sizes > max(least, 8 * scatter, 2 * swing)):
        top = start + int(sizes[start:stop].argmax())
        first, last = max(0, start - 1), min(len(turns), stop + 1) - 1
        if np.abs(before[:, first]).min() < 0.2 or stop - start > 2 * _JUMP_CYCLES:
            continue
        around = np.abs(units[0, [max(0, top - _TREND_CYCLES // 2), min(top + _TREND_CYCLES, len(turns))]])
        if around.max() > 1.5 * around.min():
            continue  # The last swing of a start-up or of a load step.
        ratios = after[:, last] / before[:, first]
        misfit = np.abs(ratios - np.exp(1j * np.angle(ratios.sum()))).max()
        if misfit < 0.15 * sizes[top] + 3 * max(scatter, swing) + are_voltages * 0.01:
            middle = np.average(cycles.times_s[start:stop], weights=sizes[start:stop])
            jumps.append(Jump(float(middle) + _JUMP_CYCLES / 2 * cycles.step_s, float(angles[top])))
    return jumps


class GainStep(NamedTuple):
    row: int
    time_s: float
    factor: float


def gain_steps(cycles: Cycles) -> list[GainStep]:
    """Where one channel changes in size but not in angle, and no other changes, as only its probe can."""
    if len(cycles.phasors) < 2 or len(cycles.times_s) < _JUMP_CYCLES + _TREND_CYCLES:
        return []
    logs = np.log(np.maximum(np.abs(cycles.phasors), 1e-300))
    changes = logs[:, _JUMP_CYCLES:] - logs[:, :-_JUMP_CYCLES]
    second, largest = np.sort(np.abs(changes), axis=0)[-2:]
    steps = []
    for start, stop in runs(largest > max(_LEAST_GAIN_STEP, 8 * float(np.median(largest)))):
        top = start + int(largest[start:stop].argmax())
        row = int(np.abs(changes[:, top]).argmax())
        turns = cycles.phasors[:, top + _JUMP_CYCLES] * cycles.phasors[:, top].conj()
        turned_rad = np.abs(np.angle(turns * turns[row].conj())).max()
        if max(second[top], turned_rad) < _ALONE * min(largest[top], 0.7):
            time_s = float(cycles.times_s[start:stop].mean()) + _JUMP_CYCLES / 2 * cycles.step_s
            steps.append(GainStep(row, time_s, math.exp(changes[row, top])))
    return steps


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
    def of(cls, currents: Cycles, voltages: Cycles | None, span_s: tuple[float, float]) -> "Course":
        length = max(min(_GROUP_CYCLES, len(currents.times_s) - 1), len(currents.times_s) // _MOST_GROUPS)
        units = currents.phasors / currents.amplitudes[:, None]
        level = np.log(np.maximum(_means(np.abs(currents.phasors[:, 1:]), length), 1e-300)).mean(axis=0)
        clock = units if voltages is None else voltages.phasors
        turns = np.angle(_means(np.sum(clock[:, 1:] * clock[:, :-1].conj(), axis=0), length))
        frequency = np.log(np.maximum(currents.carrier_hz + turns / (math.tau * currents.step_s), 1e-3))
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

    def longest_steady(self) -> tuple[int, int]:
        """As a range of groups. Each cut narrows what counts as steady, so it is repeated until it holds."""
        start, stop = max(runs(self.running).tolist(), key=lambda run: run[1] - run[0])
        while stop - start > 2:
            first, last = _longest_within(self.series[:, start:stop], self._tolerances(start, stop))
            if last - first == stop - start:
                break
            start, stop = start + first, start + last
        return start, stop

    def _tolerances(self, start: int, stop: int) -> FloatArray:
        # A swing that every part of the stretch has is a fault's signature, not a change of load.
        window = max(2, (stop - start) // 5)
        swings = np.ptp(sliding_window_view(self.series[:, start:stop], window, axis=1), axis=2)
        usual = np.sort(swings)[:, (swings.shape[1] - 1) // 2]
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
