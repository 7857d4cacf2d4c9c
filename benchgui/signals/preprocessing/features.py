"""Families of features chosen from the physics of the faults, and blind to what belongs to the mains."""

import math
from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike

from benchgui.domain import CURRENTS, FloatArray, Role, StudyError
from benchgui.signals.phasors import Phasors
from benchgui.signals.preprocessing.curves import Curves, Frame
from benchgui.signals.preprocessing.sampling import band_sums, covering_pieces, even_grid, mean_power_spectrum
from benchgui.signals.preprocessing.source import PreparedRecording
from benchgui.signals.series import ComplexArray, smooth, unwrapped_rad
from benchgui.signals.spectrum import fast_length, padded_rfft, taper

Features = dict[str, float]

SPECTRUM_BANDS = (3, 6, 12, 24)
"""The multiples of the supply frequency at which the bands end that `auto` averages over."""
BANDS_AN_ORDER = 24
_SPECTRAL_NAMES = [
    f"current near {band / BANDS_AN_ORDER:.3f} f (dB)"
    for band in range(1, SPECTRUM_BANDS[-1] * BANDS_AN_ORDER)
]
_BANDS_AN_OCTAVE = 6
_LOWEST_VIBRATION_HZ = 10.0
_NOTCH_BINS = 3
_USABLE_SHARE_OF_RATE = 0.45
_MIN_CYCLES = 16
_RIPPLE_BANDS_HZ = 2.0 ** np.arange(-2, 4.6, 0.5)
# Twice the slip frequency lies between these, and the shaft frequency of up to eight poles above.
_LOWEST_LINE_HZ, _HIGHEST_LINE_HZ = 0.2, 11.0
_RIPPLE_PADDING = 4
_NEARBY = 8 * _RIPPLE_PADDING
_HANN_NOISE_BINS = 1.5
_WANDER_S = 4.0
_CLEAR_LEAD_DB = 20.0
_IDLE_POWER_FACTOR = 0.2
# The most ripple, as a share of the apparent power, that the same share of flicker is taken to explain.
_FLICKER_GAIN = 5
_UNBALANCE_WINDOW_S = 0.4
_STRONGEST_SHARE = 0.15
_LOWEST_POWER = 1e-20


def spectral_features(source: PreparedRecording, frame: Frame) -> Features:
    """The currents' spectrum between the supply's harmonics, in dB re the fundamental.

    Bars, eccentricity, bearings and the load all put their lines there. The harmonics themselves are cut
    out, since they change from day to day with the mains.
    """
    supply_hz = source.supply.mean_hz
    reach = min(SPECTRUM_BANDS[-1], _USABLE_SHARE_OF_RATE * min(frame.rate_hz, source.rate_hz) / supply_hz)
    currents = np.array(list(source.channels(CURRENTS).values()), np.float32)
    pieces = covering_pieces(currents, round(frame.duration_s * source.rate_hz))
    weights, size = taper("hann", pieces.shape[-1], np.float32), fast_length(pieces.shape[-1])
    step = source.rate_hz / size / supply_hz
    orders = np.arange(min(size // 2, math.ceil((SPECTRUM_BANDS[-1] + 1) / step))) * step
    spectra = padded_rfft((pieces - (pieces @ weights)[..., None]) * weights, size)[..., : len(orders)]
    powers = np.sum(np.abs(spectra) ** 2, axis=(0, 1), dtype=float)
    powers /= powers[np.abs(orders - 1) < 0.25].sum()
    between = np.abs(orders - orders.round()) > _NOTCH_BINS / (frame.duration_s * supply_hz)
    powers = np.interp(orders, orders[between], powers[between])
    centres = np.arange(1, math.floor(reach * BANDS_AN_ORDER)) / BANDS_AN_ORDER
    levels = _db(band_sums(orders, powers, centres - 1 / BANDS_AN_ORDER, centres + 1 / BANDS_AN_ORDER))
    return dict(zip(_SPECTRAL_NAMES, levels.tolist(), strict=False))


def modulation_features(source: PreparedRecording, frame: Frame) -> Features:
    """The slow ripple in one current's amplitude and phase: what it shows of the power without a voltage."""
    phasor, rate_hz = source.current_envelope.values, source.current_envelope.rate_hz
    size, phase = np.abs(phasor), unwrapped_rad(phasor)
    ripples = {
        "amplitude": size / size.mean(),
        "phase": phase - smooth(phase, _WANDER_S * rate_hz),
    }
    return _ripple_features(ripples, rate_hz, frame, {"in amperes": 1 / size.mean()})


def power_features(source: PreparedRecording, frame: Frame) -> Features:
    """The slow ripple in p and q. A load that oscillates shows in p, and broken bars in q.

    An oscillation keeps its watts at any load, while a bar's ripple keeps its share of the mean power.
    """
    phasors = _three_phases(source, voltages=2)
    power = phasors.power
    assert power is not None and phasors.voltage is not None
    # The magnetising power follows the square of the voltage, flicker and all.
    squares = np.abs(phasors.voltage) ** 2
    ripples = {"p": power.real, "q": power.imag * squares.mean() / squares}
    apparent = abs(power.mean())
    active = max(abs(power.real.mean()), _IDLE_POWER_FACTOR * apparent)
    references = {"re mean p": float(active), "re apparent power": float(apparent)}
    flicker = _FLICKER_GAIN * apparent * np.sqrt(squares / squares.mean())
    return _ripple_features(ripples, phasors.rate_hz, frame, references, flicker)


def sequence_features(source: PreparedRecording, frame: Frame) -> Features:
    """The negative-sequence current over the positive, while that is strongest: shorts come and go.

    Its size tells how much of a winding is shorted, and its angle which one.
    """
    phasors = _three_phases(source)
    ratio = _steadied(phasors.negative_current, phasors) / _steadied(phasors.current, phasors)
    return _parts("I2/I1 (%)", 100 * ratio[_strongest(ratio)].mean())


def unbalance_features(source: PreparedRecording, frame: Frame) -> Features:
    """Negative-sequence current and voltage, both over V1, so that a model can net out the supply's share."""
    phasors = _three_phases(source, voltages=2)
    positive, negative = _steadied(phasors.voltage, phasors), _steadied(phasors.negative_voltage, phasors)
    admittance = _steadied(phasors.negative_current, phasors) / positive
    strongest = _strongest(admittance)
    supply = (negative / positive)[strongest].mean()
    return _parts("I2/V1 (mS)", 1000 * admittance[strongest].mean()) | _parts("V2/V1 (%)", 100 * supply)


def vibration_features(source: PreparedRecording, frame: Frame) -> Features:
    """The first vibration channel's level in each sixth of an octave: a defect makes resonances ring."""
    hz, powers = mean_power_spectrum(source.channel(Role.VIBRATION), source.rate_hz, frame.duration_s, "hann")
    octaves = math.log2(_USABLE_SHARE_OF_RATE * min(frame.rate_hz, source.rate_hz) / _LOWEST_VIBRATION_HZ)
    edges_hz = _LOWEST_VIBRATION_HZ * 2 ** (np.arange(max(2, octaves * _BANDS_AN_OCTAVE)) / _BANDS_AN_OCTAVE)
    levels = _db(band_sums(hz, powers, edges_hz[:-1], edges_hz[1:]) / _HANN_NOISE_BINS)
    return {
        f"vibration from {edge:.4g} Hz (dB)": level for edge, level in zip(edges_hz[:-1], levels, strict=True)
    }


FAMILIES: dict[str, Callable[[PreparedRecording, Frame], Features]] = {
    "power": power_features,
    "unbalance": unbalance_features,
    "sequence": sequence_features,
    "spectral": spectral_features,
    "modulation": modulation_features,
    "vibration": vibration_features,
}
"""In the order in which `auto` prefers them, after the registered curves, if its data cannot tell."""
LEVEL_FAMILIES = ("power", "spectral", "modulation", "vibration")
"""Their features are levels of lines and noise, so a lower one is nothing new."""


def family_features(source: PreparedRecording, family: str, frame: Frame) -> Curves:
    if family != "vibration" and (cycles := frame.duration_s * source.supply.mean_hz) < _MIN_CYCLES:
        raise StudyError(f"features need at least {_MIN_CYCLES} supply cycles, and there are {cycles:.0f}")
    with np.errstate(divide="ignore", invalid="ignore"):
        features = FAMILIES[family](source, frame)
    values = np.fromiter(features.values(), float)
    if not np.isfinite(values).all():
        raise StudyError("its signals are zero for part of the record; the motor must run throughout")
    return Curves(even_grid(1.0, 0, len(values)), values, "Feature", "Value", tuple(features))


def looks_idle(source: PreparedRecording) -> bool:
    """Whether the power factor is that of a motor without load. False if there are no voltages to tell."""
    try:
        power_factor = source.measurements.phasors.power_factor
    except StudyError:
        return False
    return power_factor is not None and abs(power_factor) < _IDLE_POWER_FACTOR


def _three_phases(source: PreparedRecording, voltages: int = 0) -> Phasors:
    source.require("this family of features", 2, voltages)
    return source.measurements.phasors


def _db(powers: ArrayLike) -> FloatArray:
    return 10 * np.log10(np.maximum(powers, _LOWEST_POWER))


def _parts(name: str, value: complex) -> Features:
    return {f"{name}, real": value.real, f"{name}, imaginary": value.imag}


def _steadied(phasor: ComplexArray | None, phasors: Phasors) -> ComplexArray:
    """Return the phasor's moving mean, without the ends, where the window is not full."""
    assert phasor is not None
    width = min(_UNBALANCE_WINDOW_S * phasors.rate_hz, len(phasor) / 2)
    half = int(width / 2)
    return smooth(phasor, width)[half : len(phasor) - half]


def _strongest(phasor: ComplexArray) -> np.ndarray:
    return np.argsort(np.abs(phasor))[-math.ceil(_STRONGEST_SHARE * len(phasor)) :]


def _ripple_features(
    ripples: dict[str, FloatArray],
    rate_hz: float,
    frame: Frame,
    references: dict[str, float],
    flicker: FloatArray | None = None,
) -> Features:
    """Of two ripples: the level in each half octave, and the strongest line wherever the slip has put it.

    Ripple is played down at frequencies where `flicker` has as much.
    """
    bin_hz = 1 / frame.duration_s
    centres = _RIPPLE_BANDS_HZ[2 * bin_hz <= _RIPPLE_BANDS_HZ]
    reach = np.maximum(0.3 * centres, 1.5 * bin_hz)
    features: Features = {}
    levels = {}
    if flicker is not None:
        explicable = mean_power_spectrum(flicker, rate_hz, frame.duration_s, "hann", _RIPPLE_PADDING)[1]
    for name, series in ripples.items():
        hz, powers = mean_power_spectrum(series, rate_hz, frame.duration_s, "hann", _RIPPLE_PADDING)
        if flicker is not None:
            powers *= powers / (powers + explicable + _LOWEST_POWER)
        sums = band_sums(hz, powers, centres - reach, centres + reach) / (_RIPPLE_PADDING * _HANN_NOISE_BINS)
        features |= {
            f"{name} near {c:.3g} Hz (dB)": level for c, level in zip(centres, _db(sums), strict=True)
        }
        searched = (hz >= max(_LOWEST_LINE_HZ, 2 * bin_hz)) & (hz <= max(_HIGHEST_LINE_HZ, 4 * bin_hz))
        levels[name] = _db(powers[searched])
    for name, other in zip(levels, reversed(levels), strict=True):
        top = np.argmax(levels[name])
        features[f"{name} line (log2 Hz)"] = math.log2(hz[searched][top])
        features[f"{name} line (dB)"] = levels[name][top]
        # Not against a chance null of the noise.
        beside_db = max(levels[other][top], np.median(levels[other][max(0, top - _NEARBY) : top + _NEARBY]))
        # From -1 to 1: once one of the two dominates, by how much tells only of the noise.
        features[f"{name} line's lead over {other}"] = math.tanh(
            (levels[name][top] - beside_db) / _CLEAR_LEAD_DB
        )
        for words, reference in references.items():
            features[f"{name} line {words} (dB)"] = levels[name][top] - _db(reference**2)
    return features
