"""Amplitude spectra and spectrograms. A sinusoid reads its peak amplitude.

They use NumPy alone: importing `scipy.signal` takes 0.8 s, as long as over twenty diagnoses.
"""

import math
from functools import lru_cache
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike

from benchgui.domain import FloatArray
from benchgui.signals.series import ComplexArray, turning, windows

Taper = Literal["hann", "blackman-harris", "flat-top", "rectangular"]

WINDOWS: dict[Taper, tuple[float, ...]] = {
    "hann": (0.5, -0.5),
    "blackman-harris": (0.35875, -0.48829, 0.14128, -0.01168),
    "flat-top": (0.21557895, -0.41663158, 0.277263158, -0.083578947, 0.006947368),
    "rectangular": (1.0,),
}
"""The coefficients of each window's cosine series."""

LOWEST_DB = -200.0
_FFT_ROWS = 32


@lru_cache(maxsize=16)
def taper(window: Taper, length: int, precision: type[np.floating] = np.float64) -> FloatArray:
    """The window's weights, symmetric and summing to one. The array is shared, so it is read-only."""
    cosine = np.cos((np.arange(length) + 0.5) * (2 * np.pi / max(length, 1)))
    weights = np.polynomial.chebyshev.chebval(cosine, WINDOWS[window])
    weights = (weights / weights.sum()).astype(precision)
    weights.flags.writeable = False
    return weights


@lru_cache(maxsize=64)
def fast_length(least: int) -> int:
    """The shortest length from `least` up that has no prime factor above five."""
    odd_parts = (3**threes * 5**fives for threes in range(4) for fives in range(5))
    return min(odd << (-(-max(least, 1) // odd) - 1).bit_length() for odd in odd_parts)


def padded_length(least: int) -> int:
    """The shortest size from `least` up at which `padded_rfft` is fast."""
    return 2 * _FFT_ROWS * fast_length(-(-least // (2 * _FFT_ROWS)))


def padded_rfft(signals: FloatArray, size: int) -> ComplexArray:
    """The transform along the last axis, below half the rate, in single precision (good to −130 dB).

    It is Bailey's four-step FFT. NumPy has vector instructions only for several transforms at once, so this
    takes half the time of one long `rfft`. Only with the "forward" scaling does it stay in single precision.
    """
    *others, count = signals.shape
    padded, half = np.zeros((*others, size), np.float32), size // _FFT_ROWS // 2
    padded[..., :count] = signals
    if size % (2 * _FFT_ROWS):
        return size * np.fft.rfft(padded, norm="forward")[..., : size // 2]
    columns = np.fft.rfft(padded.reshape(*others, _FFT_ROWS, -1), axis=-2, norm="forward")
    columns *= _twiddles(size)
    rows = np.fft.fft(columns, norm="forward").swapaxes(-1, -2)
    mirrored = rows[..., : half - 1 : -1, -2:0:-1].conj()
    return np.concatenate([rows[..., :half, :], mirrored], axis=-1).reshape(*others, -1)


@lru_cache(maxsize=4)
def _twiddles(size: int) -> ComplexArray:
    """They also undo the scaling of both steps."""
    rows = [turning(-math.tau * row / size, size // _FFT_ROWS) for row in range(_FFT_ROWS // 2 + 1)]
    return np.array(rows, np.complex64) * size


def amplitude_spectrum(
    signals: FloatArray, rate_hz: float, window: Taper = "hann", averages: int = 1, padding: int = 1
) -> tuple[FloatArray, FloatArray]:
    """Frequencies, and amplitudes along the last axis, without the mean.

    `averages` pieces that overlap by half are averaged in power. `padding` draws that many points a bin.
    """
    length = max(1, 2 * signals.shape[-1] // (averages + 1))
    frequencies_hz, pieces = _piece_spectra(signals, rate_hz, window, length, max(1, length // 2), padding)
    if averages == 1:
        return frequencies_hz, pieces[..., 0, :]
    return frequencies_hz, np.sqrt(np.mean(pieces**2, axis=-2))


def spectrogram(
    signal: FloatArray,
    rate_hz: float,
    window_s: float,
    step_s: float,
    window: Taper = "hann",
    padding: int = 1,
) -> tuple[FloatArray, FloatArray, FloatArray]:
    """Times of the windows' centres, frequencies, and amplitudes of shape (times, frequencies)."""
    length = int(np.clip(round(window_s * rate_hz), 1, len(signal)))
    step = max(1, round(step_s * rate_hz))
    frequencies_hz, amplitudes = _piece_spectra(signal, rate_hz, window, length, step, padding)
    return (np.arange(len(amplitudes)) * step + (length - 1) / 2) / rate_hz, frequencies_hz, amplitudes


def decibels(amplitudes: ArrayLike, reference: ArrayLike = 1.0) -> FloatArray:
    """20·log10 of the ratio, never below `LOWEST_DB`."""
    ratio = np.abs(np.asarray(amplitudes)) / np.maximum(np.asarray(reference), 1e-30)
    return 20 * np.log10(np.maximum(ratio, 10 ** (LOWEST_DB / 20)))


def db_re_fundamental(amplitudes: FloatArray) -> FloatArray:
    """Each spectrum along the last axis in decibels below its own strongest line."""
    return decibels(amplitudes, amplitudes.max(axis=-1, keepdims=True))


def peak_offset(before: float, top: float, after: float) -> float:
    """Where between its neighbours a peak lies, in points, from a parabola through the logarithms."""
    left, middle, right = math.log(before + 1e-300), math.log(top + 1e-300), math.log(after + 1e-300)
    return min(max(0.5 * (left - right) / min(left - 2 * middle + right, -1e-12), -0.5), 0.5)


def _piece_spectra(
    signals: FloatArray, rate_hz: float, window: Taper, length: int, step: int, padding: int
) -> tuple[FloatArray, FloatArray]:
    pieces = windows(signals, length, step)
    weights = taper(window, length)
    tapered = pieces - (pieces @ weights)[..., None]
    tapered *= 2 * weights
    size = fast_length(padding * length)
    return np.fft.rfftfreq(size, 1 / rate_hz), np.abs(np.fft.rfft(tapered, size))
