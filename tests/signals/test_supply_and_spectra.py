import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchgui.domain import InputError, Recording, Role
from benchgui.signals.spectrum import WINDOWS, amplitude_spectrum, db_re_fundamental, fast_length, spectrogram
from benchgui.signals.supply import complex_envelope, fundamental_hz, resample_on_phase, track_phasor
from benchgui.signals.three_phase import (
    instantaneous_power,
    phase_currents,
    phase_voltages,
    sequence_components,
)

SHIFTS = np.arange(3)[:, None] * 2 * np.pi / 3


def times(seconds, rate_hz):
    return np.arange(round(seconds * rate_hz)) / rate_hz


@given(st.floats(10, 120), st.floats(1000, 20_000), st.floats(-3, 3))
def test_the_envelope_is_the_phasor_whatever_the_harmonics_and_offset(supply_hz, rate_hz, phase):
    angle = 2 * np.pi * supply_hz * times(1.5, rate_hz)
    signal = 3 * np.cos(angle + phase) + 0.3 * np.cos(3 * angle) + 0.5
    assert fundamental_hz(signal, rate_hz) == pytest.approx(supply_hz, abs=0.02)
    assert complex_envelope(signal, rate_hz, supply_hz).values == pytest.approx(
        3 * np.exp(1j * phase), abs=1e-3
    )


def test_the_stated_gain_is_what_a_sideband_gets():
    envelope = complex_envelope(np.cos(2 * np.pi * 70 * times(2, 8000)), 8000, 50)
    assert np.abs(envelope.values).mean() == pytest.approx(envelope.gain(20), rel=0.01)


def test_no_line_and_too_few_cycles_are_told():
    assert np.isnan(fundamental_hz(np.ones(1000), 1000))
    with pytest.raises(InputError, match="cycles"):
        complex_envelope(np.ones(100), 5000, 50)


def test_resampling_on_the_tracked_phase_sharpens_a_wandering_harmonic():
    t = times(16, 4000)
    angle = 2 * np.pi * 50 * t + 1.5 * np.sin(2 * np.pi * 0.1 * t)
    signal = np.cos(angle) + 0.01 * np.cos(13 * angle)
    envelope = complex_envelope(signal, 4000, 50)
    track = track_phasor(envelope, envelope.values, 0.25)
    assert np.abs(np.exp(1j * track.phase_at(t)) - np.exp(1j * angle)).max() < 0.05

    def thirteenth(samples, rate_hz):
        frequencies_hz, amplitudes = amplitude_spectrum(samples, rate_hz, padding=4)
        return amplitudes[frequencies_hz > 600].max()

    assert thirteenth(signal, 4000) < 0.005
    assert thirteenth(*resample_on_phase(signal, 4000, track)) == pytest.approx(0.01, rel=0.05)


@pytest.mark.parametrize("window", WINDOWS)
@pytest.mark.parametrize("averages", [1, 3])
def test_a_sinusoid_reads_its_peak_amplitude(window, averages):
    t = times(2, 1000)
    signal = 5 + 2 * np.cos(2 * np.pi * 50 * t) + 0.02 * np.cos(2 * np.pi * 200 * t)
    frequencies_hz, amplitudes = amplitude_spectrum(signal, 1000, window, averages)
    assert amplitudes.max() == pytest.approx(2, rel=1e-3)
    assert np.interp(200, frequencies_hz, db_re_fundamental(amplitudes)) == pytest.approx(-40, abs=0.05)


def test_a_spectrogram_follows_a_sweep():
    t = times(4, 1000)
    centres_s, frequencies_hz, amplitudes = spectrogram(
        np.cos(2 * np.pi * (20 * t + 10 * t**2)), 1000, 0.25, 0.1
    )
    assert frequencies_hz[amplitudes.argmax(axis=1)] == pytest.approx(20 + 20 * centres_s, abs=2.5)


@given(st.integers(1, 10**7))
def test_a_fast_length_is_little_longer(least):
    assert least <= fast_length(least) <= 1.25 * least


@pytest.mark.parametrize("roles", ["va vb vc", "vab vbc", "vbc vca", "vab vbc vca", "va vc", "vb vca"])
def test_power_is_the_same_from_any_channel_set(roles):
    angle = 2 * np.pi * 50 * times(0.2, 5000) - SHIFTS
    (va, vb, vc), (ia, _, ic) = 300 * np.cos(angle), 10 * np.cos(angle - 0.6)
    voltages = {"va": va, "vb": vb, "vc": vc, "vab": va - vb, "vbc": vb - vc, "vca": vc - va}
    p, q = instantaneous_power(
        Recording.from_arrays(5000, ia=ia, ic=ic, **{r: voltages[r] for r in roles.split()})
    )
    assert p == pytest.approx(4500 * np.cos(0.6))
    assert q == pytest.approx(4500 * np.sin(0.6))


def test_one_channel_completes_nothing():
    assert phase_currents({Role.IA: np.ones(3)}) is None
    assert phase_voltages({Role.VAB: np.ones(3)}) is None


def test_sequence_components():
    angle = 2 * np.pi * 60 * times(0.5, 6000)
    phases = 4 * np.cos(angle - SHIFTS) + 0.2 * np.cos(angle + SHIFTS + 1) + 0.1 * np.cos(angle)
    assert sequence_components(complex_envelope(phases, 6000, 60).values[:, 0]) == pytest.approx(
        (4, 0.2 * np.exp(1j), 0.1), abs=1e-6
    )
