"""A diagnosis's evidence: spectra with marked lines, the unbalance over time, and a start."""

import math

import numpy as np

from benchgui.diagnosis.evidence import EvidenceSpectrum, EvidenceView, MarkedLine, StartUp, UnbalanceTrace
from benchgui.diagnosis.limits import MIN_TORQUE_SHARE
from benchgui.domain import FloatArray, Motor
from benchgui.signals.lines import Line
from benchgui.signals.measurements import Measurements
from benchgui.signals.spectrum import decibels, spectrogram
from benchgui.signals.start import Start
from benchgui.signals.unbalance import Unbalance

_SHOWN_ORDERS = 60  # Past the slot harmonics of any usual rotor.
_SHOWN_FLOOR_DB = -160.0
_START_COLUMNS = 240


def db(ratio: float) -> float:
    return 20 * math.log10(max(ratio, 1e-10))


def marked(line: Line, view: EvidenceView, label: str, judged: bool = False) -> MarkedLine:
    level_db = db(line.amplitude)
    return MarkedLine(view, label, line.hz, level_db, db(line.floor), level_db if judged else None)


def marked_sidebands(
    measured: Measurements, offset_hz: float, name: str, judged: bool = False
) -> tuple[MarkedLine, ...]:
    labels = ("f(1 − 2s)", "f(1 + 2s)") if name == "2sf" else (f"f − {name}", f"f + {name}")
    return tuple(
        marked(
            side.at(offset_hz)._replace(hz=measured.supply_hz + sign * offset_hz),
            EvidenceView.SIDEBANDS,
            label,
            judged,
        )
        for side, sign, label in zip(measured.sidebands, (-1, 1), labels, strict=True)
    )


def spectra_of(measured: Measurements) -> dict[EvidenceView, EvidenceSpectrum]:
    (lower, upper), whole = measured.sidebands, measured.spectrum
    offsets_hz, shown = lower.frequencies_hz, whole.index(_SHOWN_ORDERS * measured.supply_hz)
    views = {
        EvidenceView.SIDEBANDS: _spectrum(
            "the fundamental",
            measured.supply_hz + np.r_[-offsets_hz[:0:-1], offsets_hz],
            np.r_[lower.amplitudes[:0:-1], upper.amplitudes],
        ),
        EvidenceView.CURRENT: _spectrum(
            "the fundamental", np.arange(shown) * whole.step_hz, whole.amplitudes[:shown]
        ),
    }
    if measured.cage:
        torque = np.abs(measured.torque_ripple[0]) / max(measured.torque_share.value, MIN_TORQUE_SHARE)
        views[EvidenceView.ROTOR] = _spectrum(
            "the torque current", offsets_hz, measured.cage.lines.amplitudes
        )
        views[EvidenceView.TORQUE] = _spectrum("the mean torque", offsets_hz, torque)
    return views


def _spectrum(reference: str, frequencies_hz: FloatArray, amplitudes: FloatArray) -> EvidenceSpectrum:
    shown = np.maximum(amplitudes, 10 ** (_SHOWN_FLOOR_DB / 20), dtype=np.float32)
    levels_db = 20 / math.log(10) * np.log(shown)  # NumPy's log10 takes three times as long.
    return EvidenceSpectrum(reference, frequencies_hz, levels_db)


def unbalance_trace(unbalance: Unbalance, start_s: float) -> UnbalanceTrace:
    title = "Negative-sequence current" + ("" if unbalance.voltage is None else ", net of the supply's")
    return UnbalanceTrace(title, start_s + unbalance.times_s, 100 * np.abs(unbalance.net))


def start_up_of(start: Start, motor: Motor) -> StartUp:
    recording, supply_hz, run_up_s = start.recording, start.supply_hz, start.run_up_s
    # The window that best resolves a line sweeping through 2f in the time of the run-up.
    window_s = max(2.2 * math.sqrt(run_up_s / (2 * supply_hz)), 6 / supply_hz)
    first_s, last_s = start.on_s - 0.1 * run_up_s - window_s / 2, start.on_s + 1.3 * run_up_s + window_s / 2
    piece = recording.span(first_s, last_s)[recording.current_roles[0]]
    step = max(1, int(recording.rate_hz / (40 * supply_hz)))
    piece = piece[: len(piece) // step * step].reshape(-1, step).mean(axis=1)
    piece = np.pad(piece, (round(max(-first_s, 0) * recording.rate_hz / step), 0))  # The motor was at rest.
    centres_s, frequencies_hz, amplitudes = spectrogram(
        piece,
        recording.rate_hz / step,
        window_s,
        (last_s - first_s) / _START_COLUMNS,
        "blackman-harris",
        padding=8,
    )
    shown = frequencies_hz <= 2 * supply_hz
    slip, source = start.slip(motor)
    power_w, speeds_rpm, torques_nm = start.air_gap_power_w(motor), None, None
    if power_w is not None and motor.pole_pairs:
        speeds_rpm = 60 * supply_hz / motor.pole_pairs * (1 - slip)
        torques_nm = power_w * motor.pole_pairs / (math.tau * supply_hz)
    return StartUp(
        times_s=first_s + centres_s,
        frequencies_hz=frequencies_hz[shown],
        levels_db=decibels(amplitudes[:, shown], start.peaks_a.max()),
        trace_times_s=start.times_s,
        trace_hz=np.abs(1 - 2 * slip) * supply_hz,
        trace_source=source,
        currents_a=start.peaks_a / math.sqrt(2),
        speeds_rpm=speeds_rpm,
        torques_nm=torques_nm,
    )
