"""What a power analyser shows: RMS, frequency, power, power factor, distortion and unbalance."""

import math
from dataclasses import dataclass, field

import numpy as np

from benchgui.domain import CURRENTS, VOLTAGES, FloatArray, Recording, Role
from benchgui.signals.series import ComplexArray
from benchgui.signals.spectrum import amplitude_spectrum, taper
from benchgui.signals.supply import fundamental_hz
from benchgui.signals.three_phase import (
    instantaneous_power,
    phase_currents,
    phase_voltages,
    sequence_components,
)

_MIN_CYCLES = 4
_HIGHEST_HARMONIC = 40
# Of a channel's RMS. Noise has no line this strong, and an inverter's voltage still has.
_MIN_FUNDAMENTAL_SHARE = 0.4
# The main lobe of the Blackman-Harris window, either side of a line.
_LOBE_BINS = 4


@dataclass(frozen=True)
class Meters:
    """A figure is None, or absent, where the channels or the signals do not give it."""

    rms: dict[Role, float] = field(default_factory=dict)
    frequency_hz: float | None = None
    phasors: dict[Role, complex] = field(default_factory=dict)
    """RMS phasors of the fundamental, with phase a's voltage, or else the first current, at 0°."""
    thd_percent: dict[Role, float] = field(default_factory=dict)
    active_w: float | None = None
    reactive_var: float | None = None
    """Positive when the current lags, in either phase order."""
    power_factor: float | None = None
    """Of the fundamentals' stronger sequence, as on a nameplate. Distortion does not lower it."""
    current_unbalance_percent: float | None = None
    """The weaker sequence over the stronger, so that it holds in either phase order."""
    voltage_unbalance_percent: float | None = None


def read_meters(recording: Recording) -> Meters:
    """Means are taken under a taper, so the recording need not hold a whole number of cycles."""
    if recording.sample_count < 8:
        return Meters()
    weights = taper("hann", recording.sample_count)
    known = {role: recording[role] for role in CURRENTS + VOLTAGES if role in recording}
    signals = {role: signal for role, signal in known.items() if np.isfinite(signal).all()}
    rms = {role: math.sqrt(signal**2 @ weights) for role, signal in signals.items()}
    supply_hz = _supply_hz(signals, recording.rate_hz, weights)
    if supply_hz is None:
        return Meters(rms)
    kernel = _kernel(supply_hz, recording.rate_hz, weights)
    phasors = {role: complex(signal @ kernel) for role, signal in signals.items()}
    currents, voltages = phase_currents(phasors), phase_voltages(phasors)
    reference = next(iter(phasors.values())) if voltages is None else voltages[0]
    turn = np.exp(-1j * np.angle(reference))
    active_w = reactive_var = power_factor = None
    if (power := instantaneous_power(signals)) is not None and currents is not None and voltages is not None:
        active_w = float(power[0] @ weights)
        reactive_var = float(np.sum(voltages * currents.conj()).imag)
        power_factor = _power_factor(currents, voltages)
    return Meters(
        rms=rms,
        frequency_hz=supply_hz,
        phasors={role: complex(phasor * turn) for role, phasor in phasors.items()},
        thd_percent={
            role: float(thd_percent(signal, recording.rate_hz, supply_hz))
            for role, signal in signals.items()
            if _is_mostly(phasors[role], signal) and supply_hz * recording.duration_s > 2 * _LOBE_BINS
        },
        active_w=active_w,
        reactive_var=reactive_var,
        power_factor=power_factor,
        current_unbalance_percent=_unbalance_percent(currents),
        voltage_unbalance_percent=_unbalance_percent(voltages),
    )


def _supply_hz(signals: dict[Role, FloatArray], rate_hz: float, weights: FloatArray) -> float | None:
    """From the first channel that carries a supply."""
    for signal in signals.values():
        hz = fundamental_hz(signal, rate_hz)
        enough_cycles = hz * len(signal) / rate_hz >= _MIN_CYCLES
        if enough_cycles and _is_mostly(complex(signal @ _kernel(hz, rate_hz, weights)), signal):
            return hz
    return None


def _kernel(hz: float, rate_hz: float, weights: FloatArray) -> ComplexArray:
    return math.sqrt(2) * weights * np.exp(-1j * math.tau * hz / rate_hz * np.arange(len(weights)))


def _is_mostly(phasor: complex, signal: FloatArray) -> bool:
    return bool(abs(phasor) > _MIN_FUNDAMENTAL_SHARE * signal.std() > 0)


def thd_percent(signals: FloatArray, rate_hz: float, supply_hz: float) -> FloatArray:
    """Of each row: harmonics 2 to 40, as far as the rate reaches, over the fundamental."""
    frequencies_hz, amplitudes = amplitude_spectrum(signals, rate_hz, "blackman-harris")
    orders = np.rint(frequencies_hz / supply_hz)
    on_a_line = np.abs(frequencies_hz - orders * supply_hz) <= _LOBE_BINS * rate_hz / signals.shape[-1]
    kinds = on_a_line & np.array([orders == 1, (orders >= 2) & (orders <= _HIGHEST_HARMONIC)])
    fundamental, harmonics = kinds @ (amplitudes**2).T
    return 100 * np.sqrt(harmonics / np.maximum(fundamental, 1e-300))


def _power_factor(currents: ComplexArray, voltages: ComplexArray) -> float | None:
    pairs = zip(sequence_components(voltages)[:2], sequence_components(currents)[:2], strict=True)
    power = max((voltage * current.conjugate() for voltage, current in pairs), key=abs)
    return float(power.real / abs(power)) if power else None


def _unbalance_percent(phases: ComplexArray | None) -> float | None:
    if phases is None:
        return None
    weaker, stronger = sorted(map(abs, sequence_components(phases)[:2]))
    return float(100 * weaker / stronger) if stronger else None
