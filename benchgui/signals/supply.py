"""Finding the supply in a signal, following its phase, and demodulating on it."""

import math
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from numpy.typing import ArrayLike

from benchgui.domain import FloatArray, InputError
from benchgui.signals.lazy import lazy
from benchgui.signals.series import ComplexArray, slopes, smooth, turning, unwrapped_rad, variance, windows
from benchgui.signals.spectrum import amplitude_spectrum, peak_offset, spectrogram

SignalRows = FloatArray | list[FloatArray]
"""Signals along the last axis, or a list of signals that need not be copied into one array."""

_POINTS_A_CYCLE = 4
_LONGEST_SEARCH_S = 4.0
_RAMP_BEYOND = 0.035  # Of the frequency. Less than this, a fixed carrier follows.
_RAMP_WINDOW_S = 0.25
_WIDEST_RAMP = 5  # The highest frequency that is followed, over the lowest.
_BLOCK_SAMPLES = 2**17
_LONGEST_RUN = 512
_MAX_OVERREACH = 0.2  # Of a sample. So far past its middle two points, a cubic is still as good as between.
_CACHED_SAMPLES = 16384  # Pieces that fit the processor's cache go twice as fast.


def fundamental_hz(
    signal: FloatArray, rate_hz: float, low_hz: float = 0.0, high_hz: float = math.inf
) -> float:
    """The frequency of the strongest line between two limits, to a small fraction of a bin.

    NaN if there is none, as in a constant signal. Of a long signal the strongest few seconds are used.
    """
    if len(signal) < 8:
        return math.nan
    length = min(len(signal), max(4096, round(_LONGEST_SEARCH_S * rate_hz)))
    pieces = signal[: len(signal) // length * length].reshape(-1, length)
    pieces = pieces if np.isfinite(pieces).all() else np.where(np.isfinite(pieces), pieces, 0)
    piece = max(pieces, key=variance)
    frequencies_hz, amplitudes = amplitude_spectrum(piece, rate_hz)
    first = max(2, int(np.searchsorted(frequencies_hz, low_hz)))
    last = min(len(amplitudes) - 1, int(np.searchsorted(frequencies_hz, high_hz)))
    if first >= last or np.ptp(piece) == 0:
        return math.nan
    top = first + int(np.argmax(amplitudes[first:last]))
    return float((top + peak_offset(*amplitudes[top - 1 : top + 2])) * frequencies_hz[1])


@dataclass(frozen=True, eq=False)
class SupplyTrack:
    """The supply's phase over time: its fundamental is proportional to cos(phase)."""

    times_s: FloatArray
    phase_rad: FloatArray

    @lazy
    def mean_hz(self) -> float:
        turned_rad = self.phase_rad[-1] - self.phase_rad[0]
        return float(turned_rad / (self.times_s[-1] - self.times_s[0]) / math.tau)

    @lazy
    def frequencies_hz(self) -> FloatArray:
        return slopes(self.phase_rad) / slopes(self.times_s) / math.tau

    def phase_at(self, times_s: ArrayLike) -> FloatArray:
        """Beyond the tracked stretch, the phase goes on at the mean frequency."""
        speed = math.tau * self.mean_hz
        times = np.asarray(times_s, dtype=float)
        return speed * times + np.interp(times, self.times_s, self.phase_rad - speed * self.times_s)

    def time_at(self, phase_rad: ArrayLike) -> FloatArray:
        speed = math.tau * self.mean_hz
        phase = np.asarray(phase_rad, dtype=float)
        return phase / speed + np.interp(phase, self.phase_rad, self.times_s - self.phase_rad / speed)


@dataclass(frozen=True, eq=False)
class Envelope:
    """Peak phasors over time, along the last axis: a signal is Re(value · exp(j · carrier's phase))."""

    values: ComplexArray
    times_s: FloatArray
    rate_hz: float
    carrier_hz: float
    cycles: int
    ramp: SupplyTrack | None = None
    """The carrier, if its frequency changes. `carrier_hz` is then its lowest."""

    @lazy
    def carrier_rad(self) -> FloatArray:
        return self.ramp.phase_at(self.times_s) if self.ramp else math.tau * self.carrier_hz * self.times_s

    @lazy
    def carriers_hz(self) -> FloatArray:
        if self.ramp is None:
            return np.full(len(self.times_s), self.carrier_hz)
        return np.interp(self.times_s, self.ramp.times_s, self.ramp.frequencies_hz)

    def gain(self, offset_hz: ArrayLike) -> FloatArray:
        """What is left of a line at this distance from the carrier."""
        return np.sinc(np.asarray(offset_hz) / self.carrier_hz) ** self.cycles


def complex_envelope(signals: SignalRows, rate_hz: float, carrier_hz: float, cycles: int = 3) -> Envelope:
    """Demodulate at a fixed frequency, at about four points a cycle.

    The filter is `cycles` one-cycle averages in a row, so it has a null on every harmonic and on DC.
    Only points that the filter covers wholly are kept: half its length is lost at each end.
    """
    period = rate_hz / carrier_hz
    if not (period > 2 and len(_rows(signals)[0]) >= (cycles + 2) * (period + 2)):
        raise InputError(f"following the supply takes at least {cycles + 3} of its cycles")
    step = max(1, int(period / _POINTS_A_CYCLE))
    taps = _cycle_averages(period, cycles)
    values = _filter_and_thin(signals, 2 * taps * turning(-math.tau / period, len(taps)), step)
    starts = np.arange(values.shape[-1]) * step
    values *= turning(-math.tau / period * step, len(starts))
    return Envelope(values, (starts + (len(taps) - 1) / 2) / rate_hz, rate_hz / step, carrier_hz, cycles)


def follow_supply(signals: SignalRows, rate_hz: float, supply_hz: float, cycles: int = 3) -> Envelope:
    """Demodulate rows at the supply's frequency, and follow that if a drive changes it.

    The first row should be a current: unlike an inverter's voltage, it is nearly a sine.
    """
    envelope = complex_envelope(signals, rate_hz, supply_hz, cycles)
    ramp = _find_ramp(signals[0], rate_hz, supply_hz) if _leaves_carrier(envelope) else None
    if ramp is None:
        return envelope
    frequencies_hz = ramp.frequencies_hz
    lowest_hz = max(frequencies_hz.min(), frequencies_hz.max() / _WIDEST_RAMP, 12 * rate_hz / len(signals[0]))
    turns = np.exp(-1j * ramp.phase_at(np.arange(len(signals[0])) / rate_hz))
    step = max(1, int(rate_hz / lowest_hz / _POINTS_A_CYCLE))
    taps = 2 * _cycle_averages(rate_hz / lowest_hz, 3).astype(complex)
    values = np.array(
        [
            _filter_and_thin(row * turns.real, taps, step)
            + 1j * _filter_and_thin(row * turns.imag, taps, step)
            for row in signals
        ]
    )
    times_s = (np.arange(values.shape[-1]) * step + (len(taps) - 1) / 2) / rate_hz
    return Envelope(values, times_s, rate_hz / step, float(lowest_hz), 3, ramp)


def _leaves_carrier(envelope: Envelope) -> bool:
    first, length = envelope.values[0], 8 * _POINTS_A_CYCLE
    turns = first[1:] * first[:-1].conj()
    turns = turns[: len(turns) // length * length].reshape(-1, length).mean(axis=1)
    running = turns[np.abs(turns) > 1e-3 * np.abs(turns).max(initial=0)]
    offsets = np.abs(np.angle(running)) * envelope.rate_hz / math.tau / envelope.carrier_hz
    return bool(np.count_nonzero(offsets > _RAMP_BEYOND) > 1)


def _find_ramp(signal: FloatArray, rate_hz: float, supply_hz: float) -> SupplyTrack | None:
    """The ridge of the signal's spectrogram. None if that stays near `supply_hz`, or is only noise."""
    step = max(1, int(rate_hz / max(1000, 10 * supply_hz)))
    thinned = signal[: len(signal) // step * step].reshape(-1, step).mean(axis=1)
    window_s = max(_RAMP_WINDOW_S, 5 / supply_hz)
    times_s, frequencies_hz, amplitudes = spectrogram(
        thinned, rate_hz / step, window_s, window_s / 4, padding=2
    )
    tops = 2 + amplitudes[:, 2:-1].argmax(axis=1)
    peaks = np.take_along_axis(amplitudes, tops[:, None] + np.arange(-1, 2), axis=1)
    is_line = (peaks[:, 1] > 0.02 * peaks.max()) & (peaks[:, 1] ** 2 > 0.1 * np.sum(amplitudes**2, axis=1))
    if np.count_nonzero(is_line) < 8:
        return None
    ridge_hz = (tops + [peak_offset(*peak) for peak in peaks.tolist()])[is_line] * frequencies_hz[1]
    # Lost samples bend the ridge for the length of one window, which a median takes out.
    ridge_hz = np.median(windows(np.pad(ridge_hz, 4, mode="edge"), 9), axis=1)
    if np.abs(ridge_hz / supply_hz - 1).max() < _RAMP_BEYOND:
        return None
    fine_s = np.arange(0, len(signal) / rate_hz + window_s / 64, window_s / 64)
    fine_hz = smooth(np.interp(fine_s, times_s[is_line], ridge_hz), 64)
    return SupplyTrack(fine_s, math.tau * np.cumsum(fine_hz) * window_s / 64)


def track_phasor(envelope: Envelope, phasor: ComplexArray, smoothing_s: float) -> SupplyTrack:
    """The track of one phasor, such as a row or a sequence component, of an envelope."""
    drift_rad = smooth(unwrapped_rad(phasor), smoothing_s * envelope.rate_hz)
    return SupplyTrack(envelope.times_s, envelope.carrier_rad + drift_rad)


def resample_on_phase(signal: FloatArray, rate_hz: float, track: SupplyTrack) -> tuple[FloatArray, float]:
    """The signal at even steps of the supply's phase, as if the supply had stayed at its mean frequency.

    Returns it with its rate. It is in single precision, which is good to −130 dB and twice as fast.
    """
    first_rad, last_rad = track.phase_at(np.array([1, len(signal) - 3]) / rate_hz)
    count = len(signal) - 3
    step_rad = (last_rad - first_rad) / (count - 1)
    # A run of new samples lies beside a run of old ones, which is far quicker to fetch than each on its own.
    straying = np.abs(step_rad * rate_hz / math.tau / np.maximum(track.frequencies_hz, 1e-9) - 1).max()
    run = int(np.clip(2 * _MAX_OVERREACH / max(straying, 1e-9), 1, _LONGEST_RUN))
    edges = rate_hz * track.time_at(first_rad + (np.arange(0, count + run, run) - 0.5) * step_rad)
    middles = (edges[:-1] + edges[1:] - (run - 1)) / 2
    starts = np.floor(middles)
    offsets, drifts = (
        each.astype(np.float32)[:, None] for each in (middles - starts, np.diff(edges) / run - 1)
    )
    within = np.arange(run, dtype=np.float32) - (run - 1) / 2
    padded = np.full(len(signal) + run + 3, signal[-1], np.float32)
    padded[0], padded[1 : len(signal) + 1] = signal[0], signal
    runs, firsts = windows(padded, run + 3), starts.astype(np.intp).clip(0, len(signal))
    even = np.empty((len(starts), run), np.float32)
    for first in range(0, len(starts), _CACHED_SAMPLES // run):
        rows = slice(first, first + _CACHED_SAMPLES // run)
        even[rows] = _cubic(runs[firsts[rows]], offsets[rows] + drifts[rows] * within)
    return even.ravel()[:count], float(math.tau * track.mean_hz / step_rad)


def _cubic(runs: FloatArray, parts: FloatArray) -> FloatArray:
    """Interpolate through each four points of a row, at these shares of the way between the middle two."""
    rises = runs[:, 1:] - runs[:, :-1]
    bends = rises[:, 1:] - rises[:, :-1]
    curve = (bends[:, 1:] - bends[:, :-1]) * (parts + 1) + 3 * bends[:, :-1]
    return runs[:, 1:-2] + parts * (rises[:, 1:-1] + (parts - 1) * curve / 6)


@lru_cache(maxsize=8)
def _cycle_averages(period: float, cycles: int) -> FloatArray:
    """A one-cycle average convolved with itself. Its end taps make up the fraction of a sample."""
    inner = math.ceil(period) - 2
    angle = math.pi / period
    end = -math.sin(inner * angle) / math.sin(angle) / (2 * math.cos((inner + 1) * angle))
    average = np.r_[end, np.ones(inner), end]
    length = cycles * (len(average) - 1) + 1
    return np.fft.irfft(np.fft.rfft(average / average.sum(), length) ** cycles, length)


def _rows(signals: SignalRows) -> SignalRows:
    return np.atleast_2d(signals) if isinstance(signals, np.ndarray) else signals


def _filter_and_thin(signals: SignalRows, taps: ComplexArray, step: int) -> ComplexArray:
    """Every `step`-th output of a filter, as one single-precision matrix product over blocks of samples."""
    spans = -(-len(taps) // step)
    matrix = np.zeros((2, spans * step), np.float32)
    matrix[:, : len(taps)] = taps.real, taps.imag
    rows = _rows(signals)
    count = len(rows[0]) // step - spans + 1
    values = np.zeros((len(rows), count), dtype=complex)
    at_once = max(4 * spans, _BLOCK_SAMPLES // step)
    for row, output in zip(rows, values, strict=True):
        for first in range(0, count, at_once):
            part = output[first : first + at_once]
            blocks = np.asarray(row[first * step : (first + len(part) + spans - 1) * step], np.float32)
            products = matrix.reshape(-1, step) @ blocks.reshape(-1, step).T
            # Each span of the taps meets the blocks one further on.
            width, size = products.strides
            diagonals = np.ndarray(
                (2, spans, len(part)), np.float32, products, strides=(spans * width, width + size, size)
            )
            part.real, part.imag = diagonals.sum(axis=1)
    return values.reshape(*signals.shape[:-1], count) if isinstance(signals, np.ndarray) else values
