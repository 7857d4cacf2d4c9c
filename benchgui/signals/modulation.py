"""Spectra of the slow changes of a phasor, on the axis of the distance from the supply line."""

import cmath
import math
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from benchgui.domain import FloatArray
from benchgui.signals.lines import Lines
from benchgui.signals.series import ComplexArray, runs, smooth, turning
from benchgui.signals.spectrum import fast_length, padded_length, padded_rfft, taper
from benchgui.signals.supply import Envelope

_WIDEST_SHARE = 0.6  # Of the supply frequency; the demodulator passes too little beyond.
_POINTS_A_BIN = 4
_STEP_SPEED = 6.0
_STEP_ROUNDS = 3
_SWINGS = 2
_MAX_STEPS = 5


class ModulationTransform:
    """Complex amplitudes of series on an envelope's times, with phases as at the middle of the record."""

    def __init__(self, envelope: Envelope) -> None:
        count = len(envelope.times_s)
        self._size = padded_length(_POINTS_A_BIN * count)
        self.step_hz, self.bin_hz = envelope.rate_hz / self._size, envelope.rate_hz / count
        self.frequencies_hz = np.arange(0, _WIDEST_SHARE * envelope.carrier_hz, self.step_hz)
        self.frequencies_hz = self.frequencies_hz[: self._size // 2]
        centring = turning(math.pi * (count - 1) / self._size, len(self.frequencies_hz))
        self._correction = 2 * centring / envelope.gain(self.frequencies_hz)
        self.weights = taper("hann", count)

    def __call__(self, series: FloatArray, degree: int = 1) -> ComplexArray:
        """Along the last axis, without a trend of this degree."""
        fit, trends = _trends(len(self.weights), degree)
        spectra = padded_rfft(self.weights * (series - series @ fit @ trends), self._size)
        return spectra[..., : len(self._correction)] * self._correction

    def off_centre(self, spectrum: ComplexArray, at: int) -> float:
        """The group delay: how far from the record's middle a line lies, as a share of its length."""
        turned_rad = cmath.phase(spectrum[at + 1] * spectrum[at - 1].conjugate())
        return abs(turned_rad) / (2 * math.tau * self.step_hz) * self.bin_hz

    def lines(self, spectrum: NDArray) -> Lines:
        return Lines(np.abs(spectrum), self.step_hz, self.bin_hz)


@lru_cache(maxsize=8)
def _trends(count: int, degree: int) -> tuple[FloatArray, FloatArray]:
    """What fits a polynomial to a series under the taper, and the polynomial's terms."""
    trends = np.polynomial.legendre.legvander(np.linspace(-1, 1, count), degree).T
    weighted = trends * taper("hann", count)
    return weighted.T @ np.linalg.inv(weighted @ trends.T), trends


def without_steps(rows: FloatArray, width: float) -> FloatArray:
    """The rows without the first one's steps, which are changes far faster than usual over `width` points.

    During a step, each row goes on with the swings that it has at other times. If steps come again and again,
    the load pulses, and the rows are left as they are.
    """
    slopes = np.diff(rows, prepend=rows[:, :1])
    slopes[0] -= np.median(smooth(slopes[0], width))
    swings = np.zeros_like(slopes)
    for _ in range(_STEP_ROUNDS):
        # With the swings taken out, smaller steps stand out, and so does the shaft's settling after each.
        kept = _between_steps(np.abs(smooth(slopes[0] - swings[0], width)), round(width))
        swings = _swings(slopes, kept, width)
    if not 0 < len(runs(kept < 0.5)) <= _MAX_STEPS:
        return rows
    return np.cumsum(kept * slopes + (1 - kept) * swings, axis=1)


def _between_steps(speeds: FloatArray, margin: int) -> FloatArray:
    """Weights that fall to zero around each step."""
    usual, kept = np.median(speeds), np.ones(len(speeds))
    for start, stop in runs(speeds > 2 * usual):
        if speeds[start:stop].max() > _STEP_SPEED * usual:
            kept[max(0, start - margin // 2) : stop + margin] = 0
    return smooth(kept, margin).clip(0, 1)


def _swings(slopes: FloatArray, weights: FloatArray, width: float) -> FloatArray:
    """Each row's least-squares fit with the strongest few sinusoids of the first, where the weights allow."""
    count, size = len(weights), fast_length(8 * len(weights))
    first_bin, smoothed = 2 * size // count, smooth(slopes[0], width / 2)
    basis, rest = np.ones((1, count)), smoothed
    for _ in range(_SWINGS):
        at = first_bin + int(np.abs(np.fft.rfft(weights * rest, size))[first_bin:].argmax())
        angle = math.tau * at / size * np.arange(count)
        basis = np.vstack([basis, np.cos(angle), np.sin(angle)])
        fit = np.linalg.pinv((basis * weights) @ basis.T, 1e-3) @ (basis * weights)
        rest = smoothed - fit @ smoothed @ basis
    return slopes @ fit.T @ basis
