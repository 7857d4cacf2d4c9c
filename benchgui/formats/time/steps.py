"""Measures a time column: its step and its gaps, allowing for rounded digits."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from benchgui.domain import FloatArray
from benchgui.formats.stated_rate import rate_of_step

_CHUNK = 2**15
_MAX_BREAKS = 10_000
_NO_TIME = 1e30
_CLOCK_PERIODS_S = (60, 3600, 43_200, 86_400)
_COUNTER_PERIODS = (2**4, 2**7, 2**8, 2**15, 2**16, 2**24, 2**31, 2**32)


@dataclass(frozen=True)
class Timing:
    step: float
    """In the column's unit; NaN if the column does not rise."""
    precision: float = 0.0
    """Of the step, as a fraction of it."""
    breaks: tuple[int, ...] = ()
    """The index of each sample that does not follow on from the one before."""
    wander: float = 0.0
    """The farthest that a time lies from an even grid, in steps, if rounding does not explain it."""
    worst: int = 0
    """The index of that time."""
    even: bool = True
    """Whether samples may be taken as evenly spaced between the breaks."""
    fitted_step: float = np.nan
    """Before it was rounded."""
    likely_error: float = 0.0
    """Of the fitted step, as a fraction of it."""

    def rate_hz(self, unit_s: float) -> float:
        """The roundest rate that fits, if the column's unit is so many seconds."""
        return rate_of_step(_roundest(self.fitted_step * unit_s, self.likely_error))


def unwrapped(times: FloatArray, is_clock: bool) -> FloatArray:
    """Fill in missing times, and carry a clock past the hour or day and a counter past its overflow."""
    times = times.astype(np.float64, copy=False)
    if not np.einsum("i,i", times, times) < _NO_TIME**2:  # One quick pass, which a NaN spoils too.
        known = np.flatnonzero(np.abs(times) < _NO_TIME)
        times = np.interp(np.arange(len(times)), known, times[known]) if len(known) else np.zeros(len(times))
    if is_clock or not (times[:100] % 1).any():
        span = np.ptp(times)
        periods = _CLOCK_PERIODS_S if is_clock else _COUNTER_PERIODS
        period = next((period for period in periods if period > span), np.inf)
        wraps = np.diff(times, prepend=times[0]) < -0.9 * period
        if wraps.any():
            return times + period * np.cumsum(wraps)
    return times


def measure_steps(times: FloatArray) -> Timing:
    """`times` are finite, and at least two."""
    quantum = _quantum(times)
    step, off, worst = _fit(times, ())
    breaks: tuple[int, ...] = ()
    if not (step > 0 and off <= 0.51 * quantum + 0.1 * step):
        found = _breaks(times, quantum)
        # A stamp that is only late is made up for by a short step; lost samples never are.
        short = np.count_nonzero(times[found] - times[found - 1] < step)
        is_made_up = off <= 3 * step + quantum and 0.3 * len(found) <= short <= 0.8 * len(found)
        jitters = step > 0 and (is_made_up or (off < 0.45 * step and short > 0))
        if len(found) > min(_MAX_BREAKS, max(2, len(times) // 20)) and not jitters:
            return Timing(step if step > 0 else np.nan, worst=int(found[0]), even=False)
        if len(found) and not jitters:
            breaks = tuple(found.tolist())
            step, off, worst = _fit(times, breaks)
    if not step > 0:
        return Timing(np.nan, even=False)
    span = step * max(np.diff([0, *breaks, len(times)]))
    precision = max(off / span, 1e-13)
    wander = off / step if off > 0.51 * quantum + 0.25 * step else 0.0
    even = off <= 3 * step + quantum or off < 5e-4 * span
    # Rounding errors average out in the fit, so it is far closer than `precision` to the true step.
    error = float(np.clip(precision * min(1, 8 / np.sqrt(len(times))), 1e-12, 1e-3))
    return Timing(_roundest(step, error), precision, breaks, wander, worst, even, step, error)


def significant_digits(step: float) -> int:
    """Count the significant digits of the step or of the rate, whichever has fewer."""
    return next((d for d in range(1, 12) if any(abs(c / step - 1) < 1e-12 for c in _rounded(step, d))), 12)


def _rounded(step: float, digits: int) -> tuple[float, float]:
    return 1 / float(f"{1 / step:.{digits}g}"), float(f"{step:.{digits}g}")


def _roundest(step: float, precision: float) -> float:
    """Instruments have round rates or round steps, so take the roundest that the times allow."""
    for digits in range(1, 12):
        nearest = min(_rounded(step, digits), key=lambda candidate: abs(candidate - step))
        if abs(nearest / step - 1) <= precision:
            return nearest
    return step


def _chunks(times: FloatArray, start: int, stop: int) -> Iterator[tuple[int, FloatArray]]:
    """Pieces that fit the processor's cache: each one's first index, and its times since `start`."""
    for first in range(start, stop, _CHUNK):
        yield first, times[first : min(first + _CHUNK, stop)] - times[start]


def _fit(times: FloatArray, breaks: tuple[int, ...]) -> tuple[float, float, int]:
    """The least-squares step that all stretches share, the half-width of the misfit, and its worst index."""
    stretches = list(pairwise([0, *breaks, len(times)]))
    ramp = np.arange(min(len(times), _CHUNK), dtype=float)
    moment = sum(
        float(np.einsum("i,i", ramp[: len(time)], time) + (first - (start + stop - 1) / 2) * time.sum())
        for start, stop in stretches
        for first, time in _chunks(times, start, stop)
    )
    weight = sum(((stop - start) ** 3 - (stop - start)) / 12 for start, stop in stretches)
    step = moment / weight if weight else np.nan
    ramp *= step
    off, worst = 0.0, 0
    for start, stop in stretches:
        extremes = []
        for first, misfit in _chunks(times, start, stop):
            misfit -= ramp[: len(misfit)]
            before = step * (first - start)
            extremes += [
                (float(misfit[at]) - before, first + int(at)) for at in (misfit.argmin(), misfit.argmax())
            ]
        low, high = min(extremes), max(extremes)
        if (high[0] - low[0]) / 2 > off:
            off, worst = (high[0] - low[0]) / 2, max(low, high, key=lambda extreme: abs(extreme[0]))[1]
    return step, off, worst


def _quantum(times: FloatArray) -> float:
    """The coarsest rounding in the column, which is that of its largest values."""
    ends = times[:4096], times[-4096:]
    coarse = max(ends, key=lambda end: np.abs(end).max())
    steps, largest = np.diff(coarse), float(np.abs(coarse).max())
    usual = float(np.median(steps))
    noise = 4 * float(np.spacing(largest))
    if not largest or (usual > 0 and np.sum(np.abs(steps - usual) > 1e-6 * usual + noise) <= 1):
        return noise
    if np.mean(steps == 0) > 0.3 and steps.max() > 0:
        return max(float(np.median(steps[steps > 0])), _decimal_quantum(coarse, largest))
    quantum = _decimal_quantum(coarse, largest)
    # Where the last digit counts samples, rare odd steps are lost samples and not rounding.
    if abs(quantum - usual) <= 1e-6 * usual + noise and np.mean(np.abs(steps - usual) > usual / 2) < 0.005:
        return noise
    single = float(np.spacing(np.float32(largest)))
    return max(quantum, noise, single if np.array_equal(coarse.astype(np.float32), coarse) else 0)


def _decimal_quantum(times: FloatArray, largest: float) -> float:
    def last_digit(values: FloatArray) -> float:
        for power in np.floor(np.log10(largest)) - np.arange(13):
            scaled = values / 10.0**power
            if np.abs(scaled - np.round(scaled)).max() < 1e-3 * 0.1 ** max(0, power - np.log10(largest) + 9):
                return float(10.0**power)
        return 0.0

    top_decade = np.abs(times) >= 10.0 ** np.floor(np.log10(largest))
    if top_decade.all() or not top_decade.any():
        return last_digit(times)
    # With a fixed count of significant digits, the top decade is ten times coarser than the one below.
    next_decade = ~top_decade & (np.abs(times) >= 10.0 ** (np.floor(np.log10(largest)) - 1))
    return min(last_digit(times[top_decade]), 10 * last_digit(times[top_decade | next_decade]))


def _breaks(times: FloatArray, quantum: float) -> np.ndarray:
    steps = np.diff(times)
    some = steps[:: max(1, len(steps) // 100_003) | 1]
    if not (some > 0).any():
        return np.flatnonzero(steps) + 1
    usual = some[(some >= 0) & (some <= 1.5 * np.quantile(some[some > 0], 0.5, method="lower") + quantum)]
    steps -= usual.mean()
    return np.flatnonzero(np.abs(steps, out=steps) > max(0.5 * float(usual.mean()), 1.01 * quantum)) + 1
