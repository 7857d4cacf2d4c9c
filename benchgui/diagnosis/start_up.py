"""A direct start as a spectrogram, with the path that a broken bar's line takes through it."""

import math

import numpy as np

from benchgui.diagnosis.evidence import StartUp
from benchgui.domain import FloatArray, Motor, Recording, Role
from benchgui.signals.spectrum import decibels, spectrogram
from benchgui.signals.supply import complex_envelope, fundamental_hz

_LEAST_INRUSH = 2.5  # Over the running current.
_LEAST_CYCLES = 6
_COLUMNS = 240
_SHOWN_ORDERS = 2.0
_USUAL_SLIP = 0.02


def find_start_up(recording: Recording, motor: Motor) -> StartUp | None:
    """None unless the current jumps to an inrush, stays there for some cycles and then falls."""
    if not recording.current_roles:
        return None
    role = recording.current_roles[0]
    current, rate_hz = np.nan_to_num(recording[role], posinf=0, neginf=0), recording.rate_hz
    supply_hz = fundamental_hz(current, rate_hz, 10, rate_hz / 4)
    if not recording.duration_s * supply_hz > 3 * _LEAST_CYCLES:
        return None
    envelope = complex_envelope(current, rate_hz, supply_hz, cycles=1)
    size, times_s = np.abs(envelope.values), envelope.times_s
    top = int(size.argmax())
    on = int(np.argmax(size > 0.5 * size[top]))
    after = size[top:][size[top:] > 0.02 * size[top]]
    running = np.median(after[len(after) * 4 // 5 :])
    if size[top] < _LEAST_INRUSH * running or (on > 8 and np.median(size[:on]) > 0.05 * size[top]):
        return None
    end = top + int(np.argmax(size[top:] < running + 0.1 * (size[top] - running)))
    run_up_s = times_s[end] - times_s[on]
    # Noise has peaks too, but its strongest line holds little of it.
    inrush = current[round(times_s[on] * rate_hz) : round(times_s[end] * rate_hz) + 1]
    if run_up_s * supply_hz < _LEAST_CYCLES or np.mean(size[on : end + 1] ** 2) < inrush.var():
        return None

    # The window that best resolves a line sweeping through 2f in the time of the run-up.
    window_s = max(2.2 * math.sqrt(run_up_s / (2 * supply_hz)), 6 / supply_hz)
    first_s = max(0.0, times_s[on] - 0.15 * run_up_s - window_s / 2)
    last_s = min(recording.duration_s, times_s[end] + 0.4 * run_up_s + window_s / 2)
    piece = current[round(first_s * rate_hz) : round(last_s * rate_hz)]
    step = max(1, int(rate_hz / (40 * supply_hz)))
    piece = piece[: len(piece) // step * step].reshape(-1, step).mean(axis=1)
    centres_s, frequencies_hz, amplitudes = spectrogram(
        piece, rate_hz / step, window_s, (last_s - first_s) / _COLUMNS, "blackman-harris", padding=8
    )
    shown = frequencies_hz <= _SHOWN_ORDERS * supply_hz
    trace_s = times_s[on : end + 1]
    slip, source = _slip_over(recording, motor, supply_hz, trace_s, size[on : end + 1])
    levels_db = decibels(amplitudes[:, shown], size[top])
    return StartUp(
        first_s + centres_s, frequencies_hz[shown], levels_db, trace_s, abs(1 - 2 * slip) * supply_hz, source
    )


def _slip_over(
    recording: Recording, motor: Motor, supply_hz: float, times_s: FloatArray, current: FloatArray
) -> tuple[FloatArray, str]:
    if Role.SPEED in recording and motor.pole_pairs:
        speeds = np.abs(recording[Role.SPEED][(times_s * recording.rate_hz).astype(int)])
        if np.isfinite(speeds).all():
            return 1 - speeds * motor.pole_pairs / (60 * supply_hz), "speed channel"
    # Torque goes as I²·R/s, and skin effect raises R about as s^0.4. So while inertia alone holds the rotor
    # back, s^1.6 falls with the integral of I².
    spent = np.cumsum(current**2)
    final = motor.rated_slip or _USUAL_SLIP
    return (1 - (1 - final**1.6) * spent / spent[-1]) ** (1 / 1.6), "estimated from the current"
