"""Defects that show from one sample to the next, in one channel."""

import math
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from benchgui.domain import FloatArray
from benchgui.signals.series import runs, variance

SamplePlaces = NDArray[np.intp]

_PROBE_SAMPLES = 4096
_OUTLIER_MEDIANS = 12  # Of the absolute residual: eight standard deviations of Gaussian noise.
_MIN_OUTLIER = 0.08  # Of the amplitude.
_WIDEST_SPIKE = 4
_BUSY_SHARE = 0.25  # More outliers than this are a switching waveform or noise, not events.
_MIN_CLIPPED_SHARE = 0.004
_FINELY_SAMPLED = 40  # Samples a cycle; with fewer, a noisy flat top looks like any distorted crest.
_FLAT_TOP_SHARE = 0.1  # Of all samples, within 1 % of one extreme; a sine has 0.045 there.


def bridge(row: FloatArray, bad: NDArray[np.bool_]) -> None:
    """Replace the bad samples, in place, by straight lines between their neighbours."""
    ends = runs(bad) - (1, 0)
    anchors = np.unique(ends[(ends >= 0) & (ends < len(row))])
    row[bad] = np.interp(np.flatnonzero(bad), anchors, row[anchors])


def _probe(row: FloatArray) -> FloatArray:
    """Samples from all over the row, at steps that keep changing and so cannot lock to the supply."""
    return row if len(row) <= _PROBE_SAMPLES else row.take(_probe_places(len(row)))


@lru_cache(maxsize=8)
def _probe_places(length: int) -> SamplePlaces:
    return ((2 * np.sqrt(np.linspace(0.25, 1, _PROBE_SAMPLES)) - 1) * (length - 1)).astype(np.intp)


def _code_size(values: FloatArray) -> float:
    return float(np.diff(np.unique(values)).min(initial=math.inf))


def held_samples(row: FloatArray) -> NDArray[np.bool_] | None:
    """Which samples repeat the one before for a reason other than a coarse converter or clipping."""
    same = row[1:] == row[:-1]
    if np.count_nonzero(same) < 4:
        return None
    low, high = np.percentile(_probe(row), (1, 99))
    margin = 0.15 * (high - low)
    mid_range = (row[1:] > low + margin) & (row[1:] < high - margin)
    steps = np.abs(np.diff(row)[mid_range & ~same])
    repeats = same & mid_range
    if len(steps) < 8:
        return None
    # A converter that gives the same code twice gives the next code about as often.
    by_one_code = int(np.count_nonzero(steps < 1.5 * _code_size(_probe(row))))
    if np.count_nonzero(repeats) < max(4, 3 * by_one_code) or by_one_code > len(steps) / 2:
        return None
    return np.r_[False, same if np.count_nonzero(repeats) > len(steps) / 20 else repeats]


def frozen_runs(row: FloatArray, least_length: int) -> SamplePlaces:
    """Where the value does not change for at least this many samples."""
    same = row[1:] == row[:-1]
    if np.count_nonzero(same) < least_length:
        return np.empty((0, 2), dtype=np.intp)
    spans = runs(same) + 1
    return spans[spans[:, 1] - spans[:, 0] >= least_length]


class Jolts(NamedTuple):
    spikes: SamplePlaces
    """The start and stop of each excursion that comes back to the waveform."""
    steps: SamplePlaces
    """Where the waveform jumps and goes on from there."""


def find_jolts(row: FloatArray, period: float) -> Jolts:
    nothing = Jolts(np.empty((0, 2), dtype=np.intp), np.empty(0, dtype=np.intp))
    # This second difference has its null at the supply frequency.
    residual = row[1:-1] * (-2 * math.cos(math.tau / period))
    residual += row[2:]
    residual += row[:-2]
    least = _MIN_OUTLIER * math.sqrt(2 * variance(_probe(row)))
    if residual.max() - residual.min() <= least:
        return nothing
    probe = _probe(residual)
    centre = probe.mean()
    limit = max(
        _OUTLIER_MEDIANS * float(np.median(np.abs(probe - centre))), least, 6 * _code_size(_probe(row))
    )
    outliers = np.flatnonzero((residual > centre + limit) | (residual < centre - limit)) + 1
    if not 0 < len(outliers) < _BUSY_SHARE * len(row):
        return nothing
    apart = np.diff(outliers) > _WIDEST_SPIKE
    first, last = outliers[np.r_[True, apart]], outliers[np.r_[apart, True]]
    inside = (first >= 3) & (last < len(row) - 3) & (last - first <= 2 * _WIDEST_SPIKE)
    first, last = first[inside], last[inside]
    if not len(first):
        return nothing
    slope = (row[first - 1] - row[first - 2] + row[last + 2] - row[last + 1]) / 2
    shift = row[last + 1] - row[first - 1] - slope * (last - first + 2)
    bounds = np.column_stack([first - 1, last]).ravel()
    size = np.maximum.reduceat(np.abs(residual - centre), bounds)[::2]
    # The residual is larger all through a start-up, so each must also stand out from its neighbours.
    near = np.abs(residual.take(first[:, None] + np.arange(-16, 17), mode="clip") - centre)
    stands_out = size > _OUTLIER_MEDIANS / 2 * np.median(near, axis=1)
    first, last, shift, size = first[stands_out], last[stands_out], shift[stands_out], size[stands_out]
    returns = np.abs(shift) < 0.4 * size
    # The residual also stands out one sample to each side of a large spike.
    trim = (last - first >= 2).astype(np.intp)
    return Jolts(np.column_stack([first + trim, last + 1 - trim])[returns], last[~returns])


class Clipping(NamedTuple):
    level: float
    share: float
    first: int
    peak: float
    """What a sine that is cut off for this share of the time would have reached."""


def find_clipping(
    row: FloatArray, stated_level: float | None, period: float, is_current: bool
) -> Clipping | None:
    low, high = float(row.min()), float(row.max())
    amplitude = (high - low) / 2
    rails = []
    at_rail: NDArray[np.bool_] | None
    for sign, extreme in ((1, high), (-1, low)):
        if stated_level is not None and sign * extreme >= 0.998 * stated_level:
            extreme = sign * stated_level
            at_rail = sign * row >= 0.998 * stated_level
        else:
            at_rail = _piled_up(row, extreme, amplitude, is_current and period >= _FINELY_SAMPLED)
        if at_rail is None or np.count_nonzero(at_rail) < _MIN_CLIPPED_SHARE * len(row):
            continue
        entries = np.flatnonzero(at_rail[1:] & ~at_rail[:-1])
        switches = not is_current and len(entries) > 1.5 * len(row) / period
        if switches and np.median(np.abs(row[entries] - extreme)) > 0.6 * amplitude:
            continue  # An inverter's voltage reaches its own rails in one step, many times a cycle.
        rails.append((np.count_nonzero(at_rail) / len(row), abs(extreme), int(at_rail.argmax())))
    if not rails:
        return None
    share, level, first = max(rails)
    peak = level / math.cos(math.pi * min(share, 0.47))
    return Clipping(level, sum(rail[0] for rail in rails), first, peak)


def _piled_up(
    row: FloatArray, extreme: float, amplitude: float, allow_noise: bool
) -> NDArray[np.bool_] | None:
    """The samples at `extreme`, if far more of them are there than a smooth crest would put."""
    depths = np.abs(_probe(row) - extreme)
    on_top = np.count_nonzero(depths == 0)
    if on_top >= _MIN_CLIPPED_SHARE * len(depths) / 2:
        just_below = np.count_nonzero(depths <= max(3.5 * _code_size(depths), 0.005 * amplitude)) - on_top
        at_rail = row == extreme
        # Sampling in step with a clean sine meets its crest every cycle too, but never thrice in a row.
        if on_top > 2.5 * just_below and (at_rail[2:] & at_rail[1:-1] & at_rail[:-2]).any():
            return at_rail
    flat, shoulder = np.count_nonzero(depths < 0.01 * amplitude), np.count_nonzero(depths < 0.05 * amplitude)
    if allow_noise and flat > max(
        _FLAT_TOP_SHARE * len(depths), 0.88 * float(shoulder), 10.0 * float(on_top)
    ):
        return np.abs(row - extreme) < 0.01 * amplitude  # A saturated probe, with noise added after it.
    return None
