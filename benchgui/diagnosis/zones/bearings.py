"""Defects of a rolling bearing, from its geometry."""

from typing import NamedTuple

import numpy as np

from benchgui.diagnosis import thresholds
from benchgui.diagnosis.cage import Cage
from benchgui.diagnosis.evidence import View
from benchgui.diagnosis.lines import Line, db
from benchgui.diagnosis.observation import Observation
from benchgui.diagnosis.result import Fault, Finding, Indicator, Severity, Status, Zone, ZoneResult
from benchgui.diagnosis.shaft_ripple import repeats
from benchgui.diagnosis.spurs import is_one_of_a_crowd
from benchgui.diagnosis.turning import Shaft

_SKID = 0.01  # Rolling elements slip, so their frequencies are known only this well.
_WIDEST_SPEED_DOUBT = 0.04
_PASSBAND = 0.85  # Of half the sample rate. An anti-alias filter takes what lies higher.
_MOST_TURNS = 8
_PLAIN_DB = -50.0  # Noise that would hide a pair this strong leaves the bearings not judged.


class _Pair(NamedTuple):
    part: str
    lines: tuple[Line, Line]
    threshold_db: float
    found: bool = False
    other_cause: str = ""
    """What else could have made a pair that would otherwise be found."""

    @property
    def doubtful(self) -> bool:
        return self.level_db > self.threshold_db and all(line.clear for line in self.lines)

    @property
    def level_db(self) -> float:
        return db(min(line.amplitude for line in self.lines))


def judge(seen: Observation, cage: Cage) -> ZoneResult:
    if seen.motor.bearing is None:
        return _not_judged("The bearing's geometry is unknown.", "Give it under bearing in the nameplate.")
    shaft = Shaft.of(seen, cage)
    if shaft is None or shaft.slowest_hz < (1 - _WIDEST_SPEED_DOUBT) * shaft.fastest_hz:
        return _not_judged(
            "The speed is not known well enough to place a bearing's lines.", "Enter the speed."
        )
    orders = seen.motor.bearing.defect_orders()
    pairs = [pair for part, order in orders.items() if (pair := _pair(seen, cage, shaft, part, order))]
    if len(pairs) < len(orders):
        return _not_judged(
            "A bearing's lines lie too near half the sample rate, or beyond.", "Sample faster."
        )
    marks = {
        pair.part: tuple(
            line.marked(View.CURRENT, f"f {sign} {pair.part}", pair.threshold_db)
            for line, sign in zip(pair.lines, "−+", strict=True)
        )
        for pair in pairs
    }
    lines = tuple(mark for both in marks.values() for mark in both)
    indicators = tuple(
        Indicator(_key(pair.part), f"Bearing, {pair.part}", pair.level_db, "dB", pair.threshold_db)
        for pair in pairs
    )
    if found := [pair for pair in pairs if pair.found]:
        worst = max(found, key=lambda pair: pair.level_db)
        strongest = max(worst.lines, key=lambda line: line.amplitude)
        finding = Finding(
            fault=Fault.BEARING,
            severity=Severity.of(worst.level_db, thresholds.BEARING_SEVERITY_DB),
            level_db=db(strongest.amplitude),
            frequency_hz=strongest.hz,
            description=f"a defect of a bearing's {worst.part}",
            lines=marks[worst.part],
            kind=worst.part,
        )
        explanation = (
            f"A pair of lines at {worst.level_db:.0f} dB lies where a defect of the {worst.part} puts them."
        )
        remedy = "Confirm it by vibration, and plan to replace the bearing."
        return ZoneResult(Zone.BEARINGS, Status.FAULTY, explanation, remedy, (finding,), lines, indicators)
    if masked := next((pair for pair in pairs if pair.other_cause), None):
        return _not_judged(
            f"A pair of lines lies where a defect of the {masked.part} puts them, "
            f"but could be from {masked.other_cause}.",
            "Record at another load, or check the bearing by vibration.",
        )
    if seen.exact_slip is None and not cage.broken and any(pair.doubtful for pair in pairs):
        return _not_judged("A pair of lines could be a bearing's or the shaft's.", "Enter the speed.")
    if db(thresholds.LEAST_SNR * max(line.floor for pair in pairs for line in pair.lines)) > _PLAIN_DB:
        explanation, remedy = "The record is too noisy to show a bearing's lines.", "Record for longer."
        return ZoneResult(Zone.BEARINGS, Status.NOT_JUDGED, explanation, remedy, lines=lines)
    explanation = "No pair of lines lies where a defect would put them. Vibration shows early defects sooner."
    return ZoneResult(Zone.BEARINGS, Status.FINE, explanation, lines=lines, indicators=indicators)


def _pair(seen: Observation, cage: Cage, shaft: Shaft, part: str, order: float) -> _Pair | None:
    spectrum, supply_hz = seen.electrical.current_lines, seen.supply_hz
    low_hz, high_hz = order * shaft.slowest_hz * (1 - _SKID), order * shaft.fastest_hz * (1 + _SKID)
    if supply_hz + high_hz > _PASSBAND * spectrum.top_hz:
        return None
    threshold_db, before_db = thresholds.BEARING_DB, seen.baseline_value(_key(part))
    if before_db is not None:
        threshold_db = max(threshold_db, before_db + thresholds.BEARING_RISE_DB)
    margin_hz = spectrum.bin_hz / 2
    pairs = []
    for upper in spectrum.peaks(supply_hz + low_hz - margin_hz, supply_hz + high_hz + margin_hz, most=4):
        offset_hz = upper.hz - supply_hz
        lower = spectrum.near(abs(supply_hz - offset_hz))
        if lower.clear:
            cause = _other_cause(seen, cage, shaft, offset_hz, min(lower.amplitude, upper.amplitude))
            pairs.append(_Pair(part, (lower, upper), threshold_db, other_cause=cause))
    own = next((pair for pair in pairs if not pair.other_cause), None)
    if own and own.level_db > threshold_db:
        return own._replace(found=True)
    if telling := next((pair for pair in pairs if pair.level_db > threshold_db), own):
        return telling
    # Nothing stands out as a pair, so the noise there is what a later record is compared with.
    middle_hz = (low_hz + high_hz) / 2
    lower, upper = (spectrum.near(abs(supply_hz + side * middle_hz)) for side in (-1, 1))
    return _Pair(part, (lower, upper), threshold_db)


def _other_cause(seen: Observation, cage: Cage, shaft: Shaft, offset_hz: float, amplitude: float) -> str:
    ripple = seen.ripple
    reach_hz = ripple.bin_hz
    # The shaft modulates each odd harmonic, and these lie at even multiples of f from the fundamental.
    turns = np.arange(-_MOST_TURNS, _MOST_TURNS + 1)[:, None, None]
    harmonics_hz = seen.supply_hz * np.arange(0, 9, 2)[:, None]
    teeth_hz = cage.line.hz * np.arange(-6, 7) if cage.reading else np.zeros(1)
    teeth_hz = np.where(harmonics_hz == 0, teeth_hz, 0.0)
    middle_hz, doubt_hz = (shaft.fastest_hz + shaft.slowest_hz) / 2, (shaft.fastest_hz - shaft.slowest_hz) / 2
    misses_hz = np.abs(np.abs(turns * middle_hz + harmonics_hz + teeth_hz) - offset_hz)
    if abs(offset_hz - seen.supply_hz * round(offset_hz / seen.supply_hz)) < 2 * reach_hz:
        return "the supply's harmonics"
    if np.any(misses_hz < np.abs(turns) * doubt_hz + reach_hz):
        return "the rotor"
    if is_one_of_a_crowd(seen.electrical, amplitude):
        return "a converter's spurs"
    if offset_hz >= ripple.along.top_hz:
        return ""
    if ripple.from_supply[ripple.along.index(offset_hz)] > amplitude:
        return "the supply's flicker"
    # The cage turns as slowly as a load swings, and as a light rotor rings.
    return "" if repeats(seen, offset_hz) else "a swing of the load"


def _key(part: str) -> str:
    return "bearing_" + part.replace(" ", "_")


def _not_judged(explanation: str, remedy: str) -> ZoneResult:
    return ZoneResult(Zone.BEARINGS, Status.NOT_JUDGED, explanation, remedy)
