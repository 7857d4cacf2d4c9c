import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.lib.stride_tricks import sliding_window_view

from benchgui.signals import series
from benchgui.signals.spectrum import padded_length, padded_rfft
from benchgui.signals.supply import SupplyTrack, resample_on_phase


@given(st.integers(2, 3000), st.integers(0, 99))
def test_the_quick_forms_agree_with_numpys(count, seed):
    rows = np.random.default_rng(seed).normal(5, 1, (2, count))
    row, angle_rad = rows[0], np.cumsum(np.tanh(rows[1] - 5))
    assert series.variance(row) == pytest.approx(row.var())
    assert np.allclose(series.slopes(rows), np.gradient(rows, axis=1))
    assert np.allclose(series.unwrapped_rad(np.exp(1j * angle_rad)), angle_rad)
    assert np.allclose(series.turning(row[0], count), np.exp(1j * row[0] * np.arange(count)))
    assert np.array_equal(
        series.windows(rows[:, ::-1], 2, 3), sliding_window_view(rows[:, ::-1], 2, 1)[:, ::3]
    )
    assert series.middle(row) == np.quantile(row, 0.5, method="higher")
    for size in (count, padded_length(count)):
        exact = np.fft.rfft(rows, size)[:, : size // 2]
        assert np.allclose(padded_rfft(rows, size), exact, rtol=0, atol=1e-5 * count)


@pytest.mark.parametrize("rise", [0, 0.001, 0.05, 1])
def test_resampling_makes_a_ramp_a_steady_sine(rise):
    times_s = np.arange(20_000) / 4000
    phase_rad = 2 * np.pi * 30 * (times_s + rise * times_s**2 / 10)
    track = SupplyTrack(times_s, phase_rad)
    even, rate_hz = resample_on_phase(np.cos(phase_rad), 4000, track)
    steady = np.cos(phase_rad[1] + 2 * np.pi * track.mean_hz / rate_hz * np.arange(len(even)))
    assert np.abs(even - steady)[600:-600].max() < 5e-4
