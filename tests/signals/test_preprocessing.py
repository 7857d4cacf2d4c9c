from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.ndimage import map_coordinates

from benchgui.domain import InputError, Recording, StudyError
from benchgui.signals.preprocessing import Cycle, Frame, Noise, Recipe, Signature
from benchgui.signals.preprocessing.features import family_features
from benchgui.signals.preprocessing.landmarks import landmarks, overlapping
from benchgui.signals.preprocessing.sampling import sample_at
from benchgui.signals.preprocessing.source import PreparedRecording
from benchgui.signals.preprocessing.steps import preprocess, trace

FRAME = Frame(8000, 2.0)
rates = st.sampled_from([2000, 7680, 8000, 25_000])
phases = st.floats(0, 6.28)


def mains(rate_hz=8000, seconds=2.0, supply_hz=50.0, phase=1.0, more=lambda t, angle: 0):
    """10 A peak, lagging 300 V peak by 0.5 rad; `more` is added to the current's space vector."""
    t = np.arange(round(rate_hz * seconds)) / rate_hz
    angle = 2 * np.pi * supply_hz * t + phase
    turns = np.exp(-2j * np.pi / 3 * np.arange(3))[:, None]
    ia, ib, _ = ((10 * np.exp(1j * angle) + more(t, angle)) * turns).real
    va, vb, vc = (300 * np.exp(1j * (angle + 0.5)) * turns).real
    return Recording.from_arrays(rate_hz, ia=ia, ib=ib, vab=va - vb, vbc=vb - vc)


def curve(recording, frame=FRAME, **steps):
    return preprocess(PreparedRecording(recording), Recipe(**steps), frame)


def features(recording, family):
    found = family_features(
        PreparedRecording(recording), family, Frame(recording.rate_hz, recording.duration_s)
    )
    return dict(zip(found.names, found.values, strict=True))


@given(rates, phases)
def test_the_papers_curve_is_the_same_at_any_rate_and_phase(rate_hz, phase):
    result = curve(mains(rate_hz, 0.5, 50.1, phase), align=True, scale="range", length_s=0.09375)
    np.testing.assert_allclose(result.grid, np.arange(750) / 8000)
    np.testing.assert_allclose(result.values, np.sin(2 * np.pi * 50.1 * result.grid), atol=2e-3)


def test_the_derivative_is_per_second():
    result = curve(mains(), align=True, length_s=0.1, derivative=True)
    expected = 1000 * np.pi * np.cos(100 * np.pi * result.grid)
    np.testing.assert_allclose(result.values, expected, atol=3)
    assert result.y_label.endswith("(A/s)")


def test_powers_are_those_of_a_lagging_load():
    np.testing.assert_allclose(curve(mains(), signal="active_power").values, 4500 * np.cos(0.5))
    np.testing.assert_allclose(curve(mains(), signal="reactive_power").values, 4500 * np.sin(0.5))


def test_a_lower_common_rate_does_not_alias():
    recording = mains(25_000, more=lambda t, _: np.exp(2j * np.pi * 1900 * t))
    result = curve(recording, Frame(2000, 2.0))
    np.testing.assert_allclose(result.values[20:-20], mains(2000)["ia"][20:-20], atol=0.01)


def test_the_plain_signature_is_the_fft_magnitude():
    samples = 2 + np.random.default_rng(0).normal(size=16_000)
    expected = np.abs(np.fft.rfft(samples)) / 8000
    expected[0] /= 2
    result = curve(Recording.from_arrays(8000, ia=samples), signature=Signature())
    np.testing.assert_allclose(result.values, expected, atol=1e-9)


@given(rates, st.floats(2, 5), st.sampled_from([49.8, 60.0]))
def test_a_scaled_signature_reads_the_same_for_any_rate_length_and_supply(rate_hz, seconds, supply_hz):
    recording = mains(rate_hz, seconds, supply_hz, more=lambda _, angle: 0.1 * np.exp(0.9j * angle))
    signature = Signature(0.5, 0.95, decibels=True, per_supply=True, window="hann")
    result = curve(recording, signature=signature)
    assert len(result.grid) == 55
    assert result.grid[result.values.argmax()] == pytest.approx(0.9)
    assert result.values.max() == pytest.approx(-20, abs=0.2)


@given(rates, phases)
def test_the_mean_cycle_keeps_its_harmonics_while_the_mains_wanders(rate_hz, phase):
    t = np.arange(3 * rate_hz) / rate_hz
    angle = 2 * np.pi * 60 * t + 0.5 * np.sin(t) + phase
    result = curve(Recording.from_arrays(rate_hz, ia=np.sin(angle) + 0.1 * np.sin(5 * angle)), cycle=Cycle())
    radians = np.radians(result.grid)
    np.testing.assert_allclose(result.values, np.sin(radians) + 0.1 * np.sin(5 * radians), atol=2e-3)


def test_noise_has_its_snr_repeats_with_its_seed_and_differs_between_recordings():
    def added(recording, seed):
        return curve(recording, noise=Noise(20, seed)).values - recording["ia"]

    noise = added(mains(), 0)
    assert noise.std() == pytest.approx(0.1 * mains()["ia"].std(), rel=0.03)
    assert (noise == added(mains(), 0)).all()
    assert np.abs(np.corrcoef([noise, added(mains(), 1), added(mains(phase=2), 0)])[0, 1:]).max() < 0.05


def test_each_step_shows_what_went_in_and_came_out():
    recipe = Recipe(
        signal="reactive_power",
        noise=Noise(),
        align=True,
        scale="rms",
        length_s=1,
        derivative=True,
        signature=Signature(),
    )
    stages = trace(PreparedRecording(mains()), recipe, FRAME)
    assert [s.step for s in stages] == [
        "signal",
        "noise",
        "align",
        "scale",
        "length_s",
        "derivative",
        "signature",
    ]
    assert all(later.before is earlier.after for earlier, later in pairwise(stages))
    assert (stages[-1].after.values == preprocess(PreparedRecording(mains()), recipe, FRAME).values).all()


def test_a_lone_missing_value_is_bridged():
    current = mains()["ia"].copy()
    current[500] = np.nan
    np.testing.assert_allclose(
        curve(Recording.from_arrays(8000, ia=current)).values, mains()["ia"], atol=0.01
    )


WAVE = mains()["ia"]


@pytest.mark.parametrize(
    ("signals", "steps", "words"),
    [
        ({"ia": np.ones(9000)}, {}, "ia is constant"),
        ({"vab": WAVE}, {}, "no current"),
        ({"ia": WAVE}, {"signal": "speed"}, "no channel with the role speed"),
        ({"ia": WAVE, "ib": WAVE, "vab": 0 * WAVE}, {"signal": "active_power"}, "two voltages.*on ia, ib$"),
        ({"ia": np.where(WAVE > 9, np.nan, WAVE)}, {}, "missing values"),
        ({"ia": np.random.default_rng(0).normal(size=9000)}, {"align": True}, "running"),
        ({"ia": WAVE[:5]}, {"cycle": Cycle()}, "too short"),
        ({"ia": WAVE}, {"length_s": 3}, "only 2 s"),
        ({"ia": WAVE}, {"length_s": 1e-5}, "lengthen"),
        ({"ia": WAVE}, {"length_s": 0.01, "cycle": Cycle()}, "no whole supply cycle"),
        ({"ia": WAVE}, {"signature": Signature(5000)}, "widen its band"),
    ],
)
def test_what_is_needed_is_said(signals, steps, words):
    with pytest.raises(StudyError, match=words):
        curve(Recording.from_arrays(8000, **signals), **steps)


@pytest.mark.parametrize(
    "build",
    [
        lambda: Recipe(signal="colour"),
        lambda: Recipe(length_s=float("nan")),
        lambda: Recipe(cycle=Cycle(), signature=Signature()),
        lambda: Signature(5, 2),
        lambda: Cycle(10**9),
        lambda: Noise(float("nan")),
    ],
)
def test_impossible_recipes_are_refused(build):
    with pytest.raises(InputError):
        build()


def test_spectral_features_see_a_sideband_and_not_the_mains_harmonics():
    def levels(fifth, sideband):
        hiss = np.random.default_rng(0).normal(0, 0.02, 16_000)
        lines = lambda _, angle: fifth * np.exp(-5j * angle) + sideband * np.exp(0.75j * angle) + hiss  # noqa: E731
        return np.array([*features(mains(more=lines), "spectral").values()])

    assert np.abs(levels(0.1, 0) - levels(0.3, 0)).max() < 1
    assert levels(0.1, 0.1).max() == pytest.approx(-40, abs=1)


def test_power_features_read_an_oscillations_watts_and_frequency():
    def swing(t, angle):
        return 0.2 * np.cos(4 * np.pi * t) * np.exp(1j * (angle + 0.5))

    found = features(mains(seconds=4, more=swing), "power")
    assert found["p line (dB)"] == pytest.approx(20 * np.log10(1.5 * 300 * 0.2), abs=0.2)
    assert found["p line (log2 Hz)"] == pytest.approx(1, abs=0.03)
    assert found["p line's lead over q"] > 0.95


def test_sequence_features_read_a_short_that_lasts_part_of_the_record():
    def short(t, angle):
        return 2 * ((t > 1) & (t < 2.5)) * np.exp(-1j * (angle + 1))

    real, imaginary = features(mains(seconds=5, more=short), "sequence").values()
    assert complex(real, imaginary) == pytest.approx(20 * np.exp(1j), abs=0.3)


def test_copies_and_overlapping_pieces_are_found_and_coarse_lookalikes_are_not():
    random = np.random.default_rng(0)
    one, other = (np.round(3 * mains(seconds=4)["ia"] + random.normal(0, 0.3, 32_000)) for _ in range(2))
    signals = [one[:20_000], other, one[12_345:], other.copy(), one[:5], one[:5].copy()]
    assert sorted(overlapping([landmarks(signal) for signal in signals])) == [(0, 2), (1, 3), (4, 5)]


def test_a_rounded_or_scaled_copy_is_found_and_a_take_of_the_same_phase_is_not():
    random = np.random.default_rng(0)
    one, other = (mains(seconds=4)["ia"] + random.normal(0, 0.007, 32_000) for _ in range(2))
    marks = map(landmarks, [one, other, one.round(3), np.round(-1000 * other)])
    assert overlapping([None, *marks]) == {(1, 3), (2, 4)}


@pytest.mark.parametrize("run", [trace, preprocess])
def test_a_band_with_no_points_is_refused_step_by_step_too(run):
    with pytest.raises(StudyError, match="widen its band"):
        run(PreparedRecording(mains()), Recipe(signature=Signature(low=1e6)), FRAME)


@pytest.mark.parametrize("seed", range(5))
def test_values_between_samples_are_those_of_scipys_cubic_spline(seed):
    random = np.random.default_rng(seed)
    signal = random.standard_normal(500)
    positions = np.r_[40, np.sort(random.uniform(40, 460, 600)), 460]
    assert sample_at(signal, positions) == pytest.approx(map_coordinates(signal, [positions]), abs=1e-9)
