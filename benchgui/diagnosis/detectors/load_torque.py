"""Oscillation of the load, from the air-gap torque, which shows it on the mains and on a drive alike."""

from collections.abc import Iterator

import numpy as np

from benchgui.diagnosis.case import Case
from benchgui.diagnosis.detectors import load_lines
from benchgui.diagnosis.observation import Observation, Obstacle
from benchgui.signals.lines import Line
from benchgui.signals.measurements import Measurements
from benchgui.signals.ripple import flicker_gain
from benchgui.signals.series import ComplexArray, slopes, unwrapped_rad

# Of the torque to a fault's residual: one with a flywheel, and more at the shaft's resonance.
_MAX_ANSWER = 2.0
_ANSWER_BINS = 4
_ANSWER_ERROR = 0.08
_MAX_WANDER_HZ2 = 0.005  # The mains' frequency swings by less than this over the frequency of the swing.


def detect(case: Case) -> Iterator[Observation | Obstacle]:
    measured, flux, transform = case.measured, case.measured.flux, case.measured.transform
    assert flux is not None and measured.phasors.voltage is not None
    torque, residual = measured.torque_ripple
    rest = _without_answer(torque, residual, round(_ANSWER_BINS * transform.bin_hz / transform.step_hz))
    lines, low_hz = transform.lines(rest), load_lines.MIN_SWING_PERIODS * transform.bin_hz
    swings = []
    ripples = transform.lines(np.maximum(np.abs(torque), np.abs(residual)))
    for line in load_lines.candidates(case, lines, ripples, low_hz):
        by_rotor = _ANSWER_ERROR * transform.lines(residual).near(line.hz, 2 * transform.bin_hz).amplitude
        if line.amplitude > by_rotor:
            whole = transform.lines(torque).at(line.hz).amplitude
            line = line._replace(amplitude=whole) if line.amplitude > whole / 2 > line.amplitude / 2 else line
            swings.append(
                load_lines.Swing(line, by_rotor + _by_supply(measured, line) + _by_changes(measured, line))
            )
    yield from load_lines.answers(case, lines, torque, swings, low_hz)


def _without_answer(torque: ComplexArray, residual: ComplexArray, reach: int) -> ComplexArray:
    """The torque's answer to a fault of the machine has the shape of that fault's line, so fit it."""
    window = np.ones(min(2 * reach + 1, len(torque)))
    power = np.convolve(np.abs(residual) ** 2, window, "same")
    answer = np.convolve(torque * residual.conj(), window, "same") / np.maximum(power, 1e-30)
    return torque - residual * answer / np.maximum(np.abs(answer) / _MAX_ANSWER, 1)


def _by_supply(measured: Measurements, line: Line) -> float:
    """The most torque that flicker and wander cause here. A drive's own answer to the load is neither."""
    flux, voltage = measured.flux, measured.phasors.voltage
    assert flux is not None and voltage is not None
    if not measured.may_be_mains:
        return 0.0
    size = np.abs(voltage)
    series = np.stack([size / size.mean(), flux.direct_a, slopes(unwrapped_rad(voltage))])
    flicker, direct_a, turning = np.abs(measured.transform(series)[:, line.at])
    gain, share = flicker_gain(measured, line.hz), measured.torque_share.value
    # Flicker always swings the magnetising current, which a vector drive holds still.
    flicker = min(flicker, 1.5 * direct_a / (2**0.5 * measured.phasors.current_a) / gain)
    wander_hz = min(turning * measured.phasors.rate_hz / (2 * np.pi), _MAX_WANDER_HZ2 / line.hz)
    per_hz = share / max(measured.best_slip.bounds.value * measured.supply_hz, 0.02)
    speed = line.hz / measured.supply_hz
    return float(flicker * (2.5 * share + min(0.3 + 12 * speed, 2) * gain) + 1.3 * wander_hz * per_hz)


def _by_changes(measured: Measurements, line: Line) -> float:
    """The most that is left here of the load's steps and ramps. It falls fast with frequency."""
    assert measured.flux is not None
    if measured.is_steady:
        return 0.0
    change = np.ptp(np.percentile(measured.flux.quadrature_a, (2, 98))) / (
        2**0.5 * measured.phasors.current_a
    )
    return float(5 * change / (line.hz / measured.transform.bin_hz) ** 3)
