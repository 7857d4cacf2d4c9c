"""Oscillation of the load's torque."""

import math
from functools import partial

import numpy as np

from benchgui.diagnosis import speed, thresholds
from benchgui.diagnosis.cage import Cage, Reading, turns_with_shaft
from benchgui.diagnosis.lines import Line, Lines
from benchgui.diagnosis.load_range import Range
from benchgui.diagnosis.load_swing import load_swing
from benchgui.diagnosis.observation import Observation
from benchgui.diagnosis.result import Fault, Finding, Indicator, Severity, Status, Zone, ZoneResult
from benchgui.diagnosis.turning import is_torque_pulse
from benchgui.diagnosis.views import marked_ripple, marked_sidebands
from benchgui.domain import FloatArray
from benchgui.domain.wording import percent

_LEAST_PERIODS = 3.3
_LEAST_SECONDS = 1.5
_PLAIN_SWING = 0.02  # Of the active current: a steady load is not one that hides this much.
_LOADED_SHARE = 0.15  # Of the current. With less torque than this, a depth in per cent means little.
_COMB_TEETH = 9


def judge(seen: Observation, cage: Cage) -> ZoneResult:
    ripple = seen.ripple
    share = max(seen.active_share, thresholds.LEAST_ACTIVE_SHARE)
    threshold = thresholds.OSCILLATION if seen.has_voltage else thresholds.OSCILLATION_FROM_CURRENTS
    low_hz = max(
        _LEAST_PERIODS * ripple.bin_hz, 0 if seen.has_voltage else thresholds.SLOWEST_WITHOUT_VOLTAGE_HZ
    )
    high_hz = ripple.along.top_hz if seen.has_voltage else seen.supply_hz / 2
    spectrum, unexplained = load_swing(seen, cage)
    peaks = spectrum.peaks(low_hz, high_hz, 0.5 * thresholds.FAINT_OSCILLATION * share, most=24)
    peaks = [line for line in peaks if not _is_the_machine(seen, cage, line)]
    result = partial(ZoneResult, Zone.LOAD)

    swings = [line for line in peaks if unexplained[line.at] > 0.3 * line.amplitude]
    steady = [line for line in swings if _stands_alone(line, spectrum, unexplained)]
    depth = steady[0].amplitude / share if steady else ripple.along.floor(low_hz) / share
    indicators = (Indicator("load_oscillation", "Load oscillation", 100 * depth, "%", 100 * threshold),)
    if steady and depth >= threshold:
        finding = _finding(seen, steady[0], threshold, share)
        explanation = (
            f"The current swings at {steady[0].hz:.2f} Hz, by {percent(depth)} of the active "
            "current, in the way that a load swings it and a rotor fault does not."
        )
        remedy = "If the driven machine should run evenly, look for a belt, gear or coupling at that rate."
        return result(Status.FAULTY, explanation, remedy, (finding,), finding.lines, indicators)

    if not seen.has_voltage and cage.reading not in (None, Reading.BROKEN, Reading.MARGINAL, Reading.COVERED):
        explanation = f"The cause of a ripple at {cage.line.hz:.2f} Hz cannot be told from currents alone."
        return result(Status.NOT_JUDGED, explanation, "Record the voltages too.")
    if steady and depth >= thresholds.FAINT_OSCILLATION:
        explanation = f"A faint ripple at {steady[0].hz:.2f} Hz may be a swing of the load."
        return result(
            Status.NOT_JUDGED, explanation, "Record again, with the voltages.", indicators=indicators
        )
    slow = spectrum.highest(1.5 * ripple.bin_hz, low_hz)
    if unexplained[slow.at] > _PLAIN_SWING * share / 2 and slow.hz > 2 * ripple.bin_hz and not cage.broken:
        explanation = f"The load moves at about {slow.hz:.2g} Hz, too slowly for this record to judge."
        seconds = math.ceil(thresholds.WANTED_PERIODS / slow.hz)
        return result(Status.NOT_JUDGED, explanation, f"Record for at least {seconds} s, with the voltages.")
    strong = [
        line
        for line in peaks
        if line.amplitude - ripple.from_mixing[line.at]
        > (_PLAIN_SWING if seen.has_voltage else threshold) * share
    ]
    if odd := [line for line in strong if line in swings or not seen.has_voltage]:
        if odd[0] in swings:
            explanation = f"The load swings irregularly, most near {odd[0].hz:.2f} Hz."
            return result(Status.NOT_JUDGED, explanation, "Record for longer, at a steady load.")
        explanation = f"A ripple at {odd[0].hz:.2f} Hz could be from the load or from the supply's flicker."
        return result(Status.NOT_JUDGED, explanation, "Record the voltages too.")
    if seen.duration_s < _LEAST_SECONDS:
        explanation = f"The record is too short to show a swing of the load slower than {low_hz:.1f} Hz."
        return result(Status.NOT_JUDGED, explanation, "Record for at least 10 s.")
    if thresholds.LEAST_SNR * ripple.along.floor(low_hz) > _PLAIN_SWING * share:
        explanation = "The current is too noisy or unsteady for a swing of the load to stand out."
        return result(Status.NOT_JUDGED, explanation, "Record for longer, at a steady load.")
    explanation = f"The load does not oscillate between {low_hz:.2g} and {high_hz:.0f} Hz."
    if cage.broken:
        explanation += f" A swing at {cage.line.hz:.2f} Hz itself could hide under the rotor's."
    return result(Status.FINE, explanation, indicators=indicators)


def _stands_alone(line: Line, spectrum: Lines, unexplained: FloatArray) -> bool:
    """A random drift of the load has peaks too, but each has like neighbours."""
    near, far = (round(bins * spectrum.bin_hz / spectrum.step_hz) for bins in (2, 8))
    noise = line.floor
    for side in (
        slice(max(near // 2, line.at - far), line.at - near + 1),
        slice(line.at + near, line.at + far),
    ):
        if len(whole := spectrum.amplitudes[side]):
            # A line of the supply's may fill most of one side.
            low = float(np.quantile(whole, 0.15)) if len(whole) > far / 2 else 0.0
            noise = max(noise, float(np.median(unexplained[side])), low)
    return line._replace(floor=noise).stands_out


def _is_the_machine(seen: Observation, cage: Cage, line: Line) -> bool:
    """Once a turn, or one of the comb of lines that a broken cage makes."""
    bin_hz, cage_hz = seen.ripple.bin_hz, cage.line.hz
    if line.amplitude > thresholds.TORQUE_ONCE_A_TURN and is_torque_pulse(seen, line.hz):
        return False
    if cage.reading in (None, Reading.COVERED):
        return turns_with_shaft(seen, line.hz, seen.slip)
    if abs(line.hz - cage_hz) < 2 * bin_hz:
        # On the rotor's very frequency, a resonance is likelier than a coincidence.
        resonance = abs(line.hz - cage_hz) < 0.3 * bin_hz and line.amplitude < cage.line.amplitude
        return not seen.has_voltage or (cage.broken and resonance)
    slip = cage_hz / (2 * seen.supply_hz)
    if turns_with_shaft(seen, line.hz, Range(slip, slip, slip) if cage.broken else seen.slip):
        return True
    teeth = np.arange(-_COMB_TEETH, _COMB_TEETH + 1)
    reach_hz = bin_hz * (0.6 + 0.1 * np.abs(teeth))
    # Far along a comb the teeth are faint, and a stronger line on one of them is the load's.
    fading = np.abs(teeth).astype(float).clip(min=1) ** -1.3
    combs = [(0.0, cage.line.amplitude)]
    for pole_pairs in speed.pole_pair_choices(seen.motor):
        shaft_hz = seen.supply_hz * (1 - slip) / pole_pairs
        once_a_turn = seen.ripple.both_sides.near(shaft_hz).amplitude
        combs += [
            (shaft_hz, max(once_a_turn, cage.line.amplitude / 2)),
            (2 * shaft_hz, cage.line.amplitude / 4),
        ]
    return any(
        np.any((np.abs(centre_hz + teeth * cage_hz - line.hz) < reach_hz) & (line.amplitude < size * fading))
        for centre_hz, size in combs
    )


def _finding(seen: Observation, line: Line, threshold: float, share: float) -> Finding:
    labels = ("f − fo", "f + fo")
    if seen.has_voltage:
        ripple = marked_ripple(seen, line, "fo", threshold * share / seen.active_share, across=False)
        lines = (*marked_sidebands(seen, line.hz, labels), ripple)
    else:
        lines = marked_sidebands(seen, line.hz, labels, threshold * share)
    torque_share = seen.circuit.air_gap_share
    loaded = torque_share > _LOADED_SHARE
    # Near rated load, part of the swing is in the rotor's reactive current, which makes no torque.
    depth = line.amplitude * math.cos(2 * seen.circuit.rotor_angle_rad) / torque_share
    return Finding(
        fault=Fault.LOAD_OSCILLATION,
        severity=Severity.of(line.amplitude / share, thresholds.OSCILLATION_SEVERITY),
        level_db=max(each.level_db for each in lines[:2]),
        frequency_hz=line.hz,
        description=f"a load oscillation{f' of ±{percent(depth)}' if loaded else ''} at {line.hz:.3g} Hz",
        lines=lines,
        depth_percent=100 * depth if loaded else None,
    )
