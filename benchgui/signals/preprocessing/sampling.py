"""Evaluating signals and spectra on a grid other than their own."""

import math
from functools import lru_cache

import numpy as np

from benchgui.domain import FloatArray
from benchgui.signals.series import windows
from benchgui.signals.spectrum import Taper, amplitude_spectrum

_SPLINE_MARGIN = 24
# From samples to a cubic B-spline's coefficients, and from four of those to a polynomial's.
_SPLINE_PREFILTER = 3**0.5 * (3**0.5 - 2) ** np.abs(np.arange(2 - _SPLINE_MARGIN, _SPLINE_MARGIN - 1))
_B_SPLINE = np.array([[1, 4, 1, 0], [-3, 0, 3, 0], [3, -6, 3, 0], [-1, 3, -3, 1]]) / 6
_FILTER_LOBES = 8
_MIN_STEP_THAT_ALIASES = 1.3


@lru_cache(maxsize=32)
def even_grid(step: float, first: int, stop: int) -> FloatArray:
    """Multiples of `step`. Every curve of a study shares the one array, so it is read-only."""
    grid = np.arange(first, stop) * step
    grid.flags.writeable = False
    return grid


def sample_at(signal: FloatArray, positions: FloatArray) -> FloatArray:
    """Cubic-spline values at rising positions, counted in samples, low-passed first if they are sparse.

    They are those of SciPy's `map_coordinates`, whose import would cost each worker process 0.2 s.
    """
    step = (positions[-1] - positions[0]) / max(1, len(positions) - 1)
    reach = math.ceil(_FILTER_LOBES * step) if step >= _MIN_STEP_THAT_ALIASES else 0
    margin = reach + _SPLINE_MARGIN
    first, stop = math.floor(positions[0]) - margin, math.ceil(positions[-1]) + margin + 1
    overhang = (max(0, -first), max(0, stop - len(signal)))
    stretch = np.pad(signal[max(0, first) : stop], overhang, mode="reflect", reflect_type="odd")
    if reach:
        taps = np.sinc(np.arange(-reach, reach + 1) / step) * np.blackman(2 * reach + 1)
        stretch = np.convolve(stretch, taps / taps.sum(), mode="same")
    parts, places = np.modf(positions - first)
    coefficients = windows(np.convolve(stretch, _SPLINE_PREFILTER, mode="same"), 4)[places.astype(int) - 1]
    return np.polynomial.polynomial.polyval(parts, _B_SPLINE @ coefficients.T, tensor=False)


def mean_power_spectrum(
    signal: FloatArray, rate_hz: float, duration_s: float, window: Taper, padding: int = 1
) -> tuple[FloatArray, FloatArray]:
    """Frequencies and squared amplitudes, averaged over pieces of one duration that cover the signal.

    Lines then have the same width, and noise the same level, in recordings of any length.
    """
    frequencies_hz, amplitudes = amplitude_spectrum(
        covering_pieces(signal, round(duration_s * rate_hz)), rate_hz, window, padding=padding
    )
    return frequencies_hz, np.mean(amplitudes**2, axis=0)


def covering_pieces(signals: FloatArray, length: int) -> FloatArray:
    """Pieces of one length along the last axis, from end to end, which overlap by about half."""
    length = min(max(length, 1), signals.shape[-1])
    spare = signals.shape[-1] - length
    steps = round(2 * spare / length)
    return windows(signals, length, spare // steps if steps else length)


def band_sums(axis: FloatArray, density: FloatArray, lows: FloatArray, highs: FloatArray) -> FloatArray:
    """The sum of the bins between each low and high edge, counting a bin that an edge cuts in part."""
    running = np.cumsum(density)
    upper_edges = axis + (axis[1] - axis[0]) / 2
    return np.maximum(np.interp(highs, upper_edges, running) - np.interp(lows, upper_edges, running), 0)
