"""Small operations on series.

A diagnosis makes hundreds of them on a few thousand points, where NumPy's general functions spend more time
on their options than on the numbers.
"""

import cmath

import numpy as np
from numpy.typing import NDArray

from benchgui.domain import FloatArray

ComplexArray = NDArray[np.complexfloating]

_WIDE_HALF = 100  # From this half-width on, a moving mean is quicker through the FFT.


def runs(mask: NDArray[np.bool_]) -> NDArray[np.intp]:
    """The start and stop of each run of true values, a row each."""
    padded = np.zeros(len(mask) + 2, dtype=bool)
    padded[1:-1] = mask
    return (padded[1:] != padded[:-1]).nonzero()[0].reshape(-1, 2)


def variance(row: FloatArray) -> float:
    """As `row.var()`, in a third of the time."""
    centred = row - row.sum() / len(row)
    return float(centred @ centred) / len(row)


def turning(step_rad: float, count: int) -> ComplexArray:
    """exp(j·step·n) from n = 0, as a running product, which takes a fifth of the time."""
    steps = np.full(count, cmath.exp(1j * step_rad))
    steps[:1] = 1
    return steps.cumprod()


def slopes(series: NDArray) -> NDArray:
    """As `np.gradient` along the last axis, in a third of the time."""
    changes = np.empty_like(series)
    changes[..., 1:-1] = (series[..., 2:] - series[..., :-2]) * 0.5
    changes[..., 0], changes[..., -1] = series[..., 1] - series[..., 0], series[..., -1] - series[..., -2]
    return changes


def unwrapped_rad(phasor: ComplexArray) -> FloatArray:
    """The phasor's angle, without jumps of a whole turn."""
    return np.cumsum(np.angle(np.concatenate([phasor[:1], phasor[1:] * phasor[:-1].conj()])))


def smooth(series: NDArray, width: float) -> NDArray:
    """A Hann-weighted moving mean over `width` points, which follows a straight line up to the ends."""
    if np.iscomplexobj(series):
        return smooth(series.real, width) + 1j * smooth(series.imag, width)
    half = min(int(width / 2), len(series) - 1)
    weights = np.hanning(2 * half + 3)[1:-1]
    padded = np.concatenate(
        [2 * series[0] - series[half:0:-1], series, 2 * series[-1] - series[-2 : -2 - half : -1]]
    )
    if half < _WIDE_HALF:
        return np.convolve(padded, weights / weights.sum(), mode="valid")
    size = 1 << (len(padded) - 1).bit_length()
    product = np.fft.rfft(padded, size) * np.fft.rfft(weights / weights.sum(), size)
    return np.fft.irfft(product)[2 * half : len(padded)]


def windows(series: NDArray, length: int, step: int = 1) -> NDArray:
    """As `sliding_window_view` along the last axis, taking every `step`-th, in a fifth of the time."""
    series = np.ascontiguousarray(series)
    *others, count = series.shape
    shape, size = (*others, (count - length) // step + 1, length), series.itemsize
    return np.ndarray(shape, series.dtype, series, strides=(*series.strides[:-1], step * size, size))


def middle(values: FloatArray) -> float:
    """The median, or the upper of the two values that it lies between."""
    return float(np.partition(values, len(values) // 2)[len(values) // 2])
