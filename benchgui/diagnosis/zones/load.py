"""Oscillation of the load's torque."""

import math
from dataclasses import dataclass
from functools import partial

import numpy as np

from benchgui.diagnosis import shaft_ripple, speed, thresholds
from benchgui.diagnosis.cage import Cage, Reading
from benchgui.diagnosis.lines import Line, Lines
from benchgui.diagnosis.load_range import AIR_GAP_POWER, Range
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
_ONE_SIDED = 10


@dataclass(frozen=True, eq=False)
class _Search:
    """The ripple along the load's direction, and its lines, strongest first."""

    seen: Observation
    cage: Cage
    spectrum: Lines
    unexplained: FloatArray
    band_hz: tuple[float, float]
    share: float
    """Of the current: what a depth is taken over."""
    of_the_machine: list[Line]
    peaks: list[Line]
    """The others."""

    @classmethod
    def of(cls, seen: Observation, cage: Cage) -> "_Search":
        ripple, share = seen.ripple, max(seen.active_share, thresholds.LEAST_ACTIVE_SHARE)
        low_hz, high_hz = _LEAST_PERIODS * ripple.bin_hz, ripple.along.top_hz
        if not seen.has_voltage:
            low_hz, high_hz = max(low_hz, thresholds.SLOWEST_WITHOUT_VOLTAGE_HZ), seen.supply_hz / 2
        spectrum, unexplained = load_swing(seen, cage)
        found = spectrum.peaks(low_hz, high_hz, 0.5 * thresholds.FAINT_OSCILLATION * share, most=24)
        of_the_machine = [line for line in found if _is_the_machine(seen, cage, line)]
        peaks = [line for line in found if line not in of_the_machine]
        return cls(seen, cage, spectrum, unexplained, (low_hz, high_hz), share, of_the_machine, peaks)

    def is_a_swing(self, line: Line) -> bool:
        return self.unexplained[line.at] > 0.3 * line.amplitude

    def is_steady(self, line: Line) -> bool:
        return self.is_a_swing(line) and _stands_alone(line, self.spectrum, self.unexplained)


def judge(seen: Observation, cage: Cage) -> ZoneResult:
    search = _Search.of(seen, cage)
    share, (low_hz, high_hz) = search.share, search.band_hz
    threshold = thresholds.OSCILLATION if seen.has_voltage else thresholds.OSCILLATION_FROM_CURRENTS
    if _idles(seen):
        threshold = max(threshold, thresholds.OSCILLATION_WHEN_IDLE)
    line = next(filter(search.is_steady, search.peaks), None)
    depth = (line.amplitude if line else seen.ripple.along.floor(low_hz)) / share
    indicators = (Indicator("load_oscillation", "Load oscillation", 100 * depth, "%", 100 * threshold),)
    result = partial(ZoneResult, Zone.LOAD)
    if line and depth >= threshold:
        if depth < _PLAIN_SWING and shaft_ripple.once_a_turn_with_eight_poles(seen, line.hz):
            return result(Status.NOT_JUDGED, *_may_be_the_shaft(line))
        finding = _finding(seen, line, threshold, share)
        explanation = (
            f"The current swings at {line.hz:.2f} Hz, by {percent(depth)} of the active "
            "current, in the way that a load swings it and a rotor fault does not."
        )
        remedy = "If the driven machine should run evenly, look for a belt, gear or coupling at that rate."
        return result(Status.FAULTY, explanation, remedy, (finding,), finding.lines, indicators)
    if not seen.has_voltage and cage.reading not in (None, Reading.BROKEN, Reading.MARGINAL, Reading.COVERED):
        explanation = f"The cause of a ripple at {cage.line.hz:.2f} Hz cannot be told from currents alone."
        return result(Status.NOT_JUDGED, explanation, "Record the voltages too.")
    if line and depth >= thresholds.FAINT_OSCILLATION:
        explanation = f"A faint ripple at {line.hz:.2f} Hz may be a swing of the load."
        remedy = "Record for longer, at a higher load." if seen.has_voltage else "Record the voltages too."
        return result(Status.NOT_JUDGED, explanation, remedy, indicators=indicators)
    if obstacle := _too_slow(search) or _of_unknown_cause(search) or _too_short_or_noisy(search):
        return result(Status.NOT_JUDGED, *obstacle)
    explanation = f"The load does not oscillate between {low_hz:.2g} and {high_hz:.0f} Hz."
    if cage.broken:
        explanation += f" A swing at {cage.line.hz:.2f} Hz itself could hide under the rotor's."
    return result(Status.FINE, explanation, indicators=indicators)


def _idles(seen: Observation) -> bool:
    of_current, of_rated = thresholds.IDLE_TORQUE
    known_light = seen.load.source == AIR_GAP_POWER and (seen.load.value or 0.0) < of_rated
    return known_light or seen.circuit.air_gap_share < of_current


def _may_be_the_shaft(line: Line) -> tuple[str, str]:
    explanation = f"A ripple at {line.hz:.2f} Hz could be from the load or from the turning of the shaft."
    return explanation, "Give the number of poles."


def _too_slow(search: _Search) -> tuple[str, str] | None:
    bin_hz = search.spectrum.bin_hz
    slow = search.spectrum.highest(1.5 * bin_hz, search.band_hz[0])
    plain = search.unexplained[slow.at] > _PLAIN_SWING * search.share / 2
    if not plain or slow.hz <= 2 * bin_hz or search.cage.broken:
        return None
    return (
        f"The load moves at about {slow.hz:.2g} Hz, too slowly for this record to judge.",
        f"Record for at least {math.ceil(thresholds.WANTED_PERIODS / slow.hz)} s, with the voltages.",
    )


def _of_unknown_cause(search: _Search) -> tuple[str, str] | None:
    seen = search.seen
    least = (_PLAIN_SWING if seen.has_voltage else thresholds.OSCILLATION_FROM_CURRENTS) * search.share
    for line in search.peaks:
        if line.amplitude - seen.ripple.from_mixing[line.at] <= least:
            continue
        if search.is_a_swing(line):
            explanation = f"The load swings irregularly, most near {line.hz:.2f} Hz."
            return explanation, "Record for longer, at a steady load."
        if not seen.has_voltage:
            explanation = f"A ripple at {line.hz:.2f} Hz could be from the load or from the supply's flicker."
            return explanation, "Record the voltages too."
    if not seen.motor.pole_pairs and not search.cage.broken:
        for line in search.of_the_machine:
            if line.amplitude > _PLAIN_SWING * search.share and search.is_a_swing(line):
                return _may_be_the_shaft(line)
    return None


def _too_short_or_noisy(search: _Search) -> tuple[str, str] | None:
    low_hz = search.band_hz[0]
    if search.seen.duration_s < _LEAST_SECONDS:
        explanation = f"The record is too short to show a swing of the load slower than {low_hz:.1f} Hz."
        return explanation, "Record for at least 10 s."
    if thresholds.LEAST_SNR * search.seen.ripple.along.floor(low_hz) > _PLAIN_SWING * search.share:
        explanation = "The current is too noisy or unsteady for a swing of the load to stand out."
        return explanation, "Record for longer, at a steady load."
    return None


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
    """Once a turn, a bearing's, or one of the comb of lines that a broken cage makes."""
    bin_hz, cage_hz = seen.ripple.bin_hz, cage.line.hz
    # A swing has two sidebands. A lone line above the supply's is a faster one, folded over 0 Hz.
    if seen.ripple.upper.amplitudes[line.at] > _ONE_SIDED * seen.ripple.lower.amplitudes[line.at]:
        return True
    if line.amplitude > thresholds.TORQUE_ONCE_A_TURN and is_torque_pulse(seen, line.hz):
        return False
    if cage.reading in (None, Reading.COVERED):
        return shaft_ripple.turns_with_shaft(seen, line.hz, seen.slip)
    if abs(line.hz - cage_hz) < 2 * bin_hz:
        # On the rotor's very frequency, a resonance is likelier than a coincidence.
        resonance = abs(line.hz - cage_hz) < 0.3 * bin_hz and line.amplitude < cage.line.amplitude
        return not seen.has_voltage or (cage.broken and resonance)
    slip = cage_hz / (2 * seen.supply_hz)
    if shaft_ripple.turns_with_shaft(seen, line.hz, Range(slip, slip, slip) if cage.broken else seen.slip):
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
