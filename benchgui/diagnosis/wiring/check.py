"""The wiring check: the simplest sets of mistakes under which the channels are those of a motor."""

import cmath
import math
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import product

import numpy as np

from benchgui.diagnosis.quality import Quality, check_quality
from benchgui.diagnosis.wiring.arrangements import Arrangement, arrangements
from benchgui.diagnosis.wiring.other_lines import OtherLines
from benchgui.diagnosis.wiring.repairs import (
    PhasorsByRole,
    Repair,
    of_kind,
    possible_repairs,
    rated_phase_peak_v,
)
from benchgui.domain import CURRENTS, LINE_VOLTAGES, VOLTAGES, Correction, Motor, Recording, Role
from benchgui.domain.messages import figure, listed
from benchgui.signals.cycles import Cycles

_CYCLES_USED = 200  # For the spectrum of the other lines.
# How far a motor's current lags its voltage, with room for probe errors and for an unbalanced supply.
_LAG_AS_WIRED_DEG = (-5, 100)
_LAG_CORRECTED_DEG = (10, 96)
_LAG_GENERATING_DEG = (100, 165)
_MAX_READINGS = 4
_STATE = {"dead": "dead", "clipped": "clipped", "missing": "incomplete"}


@dataclass(frozen=True)
class WiringExplanation:
    """One explanation of the signals. It has no corrections if it says that the wiring is right."""

    text: str
    corrections: tuple[Correction, ...]


@dataclass(frozen=True)
class Wiring:
    mistakes: tuple[str, ...] = ()
    """What is wrong, or why it could not be checked, in sentences."""
    readings: tuple[WiringExplanation, ...] = ()
    """The likeliest first. Where there are several, the signals cannot decide between them."""
    suspects: tuple[Role, ...] = ()
    """The channels not to trust as they are. One current is always left, as it needs no other to agree."""
    is_wrong: bool = False
    """Whether the channels that carry a signal are not those of a motor, as they are wired."""
    lag_deg: float | None = None
    """How far the current lags the voltage as they are wired, if each kind is a three-phase set."""


def check_wiring(recording: Recording, motor: Motor | None = None) -> Wiring:
    """Find probes that are reversed, swapped or wrongly scaled, and the corrections that put them right."""
    motor = motor or Motor()
    quality = check_quality(recording, motor)
    return wiring_of(quality, motor) if quality.mended else Wiring(tuple(map(str, quality.problems)))


def wiring_of(quality: Quality, motor: Motor) -> Wiring:
    """Of the channels that the quality check has left. Those that it left out are offered to be ignored."""
    if quality.mended is None or quality.supply_hz is None or quality.cycles is None:
        return Wiring()
    recording, supply_hz = quality.mended.span(*quality.span_s), quality.supply_hz
    unfit = Repair({})
    mistakes: tuple[str, ...] = ()
    for problem in quality.problems:
        if problem.kind in _STATE and problem.roles[0] not in recording:
            unfit = unfit.ignoring(problem.roles[0], f"{problem.roles[0]} is {_STATE[problem.kind]}")
            mistakes += (str(problem),)
    middle_s, reach_s = recording.duration_s / 2, _CYCLES_USED / supply_hz / 2
    piece = recording.span(middle_s - reach_s, middle_s + reach_s)
    start = Repair(_phasors(recording, quality.cycles), unfit.corrections, unfit.phrases)
    left_out = tuple(correction.roles[0] for correction in start.corrections)
    rated_peak_v = rated_phase_peak_v(motor, supply_hz)
    lines = OtherLines(piece, supply_hz)
    repairs = possible_repairs(start, rated_peak_v, lines)
    lag_deg = None
    if repairs == [start]:
        as_wired = list(_cases(start, as_wired=True))
        if not as_wired and lines.are_balanced:
            as_wired = list(_cases(start, as_wired=True, lenient=True))
        motoring = (case for case in as_wired if case.lags_within(_LAG_AS_WIRED_DEG))
        if right := [case for case in motoring if not case.is_above_rating(rated_peak_v)]:
            lags_deg = [case.lag_deg for case in right if case.lag_deg is not None]
            return Wiring(
                mistakes,
                (right[0].reading(False),) if left_out else (),
                left_out,
                lag_deg=max(lags_deg, default=None),
            )
        lag_deg = min((case.lag_deg for case in as_wired if case.lag_deg is not None), key=abs, default=None)
    readings = _readings(repairs, rated_peak_v)
    if not readings:
        mistake = f"The angles between {listed(start.phasors)} are not those of a three-phase motor"
    else:
        mistake = ". Or: ".join(reading.text.removesuffix(".") for reading in readings)
    mistake = f"The wiring looks wrong. {mistake}."
    return Wiring(
        (*mistakes, mistake), readings, left_out + _suspects(start, repairs), is_wrong=True, lag_deg=lag_deg
    )


def _phasors(recording: Recording, cycles: Cycles) -> PhasorsByRole:
    """Referred to the last channel, a voltage if there is one, so that a wandering supply drops out."""
    roles = [role for role in CURRENTS + VOLTAGES if role in recording]
    means = cycles.phasors @ np.sign(cycles.phasors[-1]).conj() / len(cycles.times_s)
    return dict(zip(roles, means.tolist(), strict=True))


@dataclass(frozen=True)
class _Case:
    repair: Repair
    currents: Arrangement
    voltages: Arrangement

    @property
    def lag_deg(self) -> float | None:
        if not self.voltages.true_roles:
            return None
        return math.degrees(cmath.phase(self.voltages.phase_a / self.currents.phase_a))

    @property
    def error_count(self) -> float:
        return self.currents.error_count + self.voltages.error_count

    def lags_within(self, limits_deg: tuple[float, float]) -> bool:
        return self.lag_deg is None or limits_deg[0] <= self.lag_deg <= limits_deg[1]

    def is_above_rating(self, rated_peak_v: float | None) -> bool:
        """By the √3 that line voltages taken for phase voltages would be. A lower voltage is a usual test."""
        if not rated_peak_v or set(self.voltages.true_roles.values()) & set(LINE_VOLTAGES):
            return False
        return 1.5 < abs(self.voltages.phase_a) / rated_peak_v < 2

    def reading(self, one_of_several: bool) -> WiringExplanation:
        """One of several also says what would be true of the bench, so that its user can choose."""
        phrases = self.repair.phrases + self.currents.phrases + self.voltages.phrases
        text = "; ".join(phrases) or "The probes are right"
        if one_of_several and self.lag_deg is not None:
            factor = math.cos(math.radians(self.lag_deg))
            state = "lightly loaded or idle" if factor < 0.45 else "under load"
            state = "driven as a generator" if self.lag_deg > _LAG_GENERATING_DEG[0] else state
            volts = abs(self.voltages.phase_a) * math.sqrt(3 / 2)
            text += (
                f". The motor is then {state} (power factor {factor:.2f}), on {figure(volts)} V "
                f"between lines in the order {'a, b, c' if self.currents.forward else 'a, c, b'}"
            )
        corrections = self.repair.corrections + self.currents.corrections + self.voltages.corrections
        return WiringExplanation(f"{text}.", corrections)


def _cases(repair: Repair, as_wired: bool = False, lenient: bool = False) -> Iterator[_Case]:
    groups = (
        arrangements(of_kind(repair.phasors, roles), as_wired, lenient) for roles in (CURRENTS, VOLTAGES)
    )
    for currents, voltages in product(*groups):
        if currents.forward == voltages.forward:
            yield _Case(repair, currents, voltages)


def _readings(repairs: list[Repair], rated_peak_v: float | None) -> tuple[WiringExplanation, ...]:
    cases = [case for repair in repairs for case in _cases(repair)]
    motoring = [
        case
        for case in cases
        if case.lags_within(_LAG_CORRECTED_DEG if case.error_count else _LAG_AS_WIRED_DEG)
        and not case.is_above_rating(rated_peak_v)
        and not (case.voltages.changes_kind and _is_off_rating(case, rated_peak_v))
    ]
    motoring.sort(key=lambda case: (case.error_count, not case.currents.forward, case.voltages.error_count))
    chosen: list[_Case] = []
    for case in motoring:
        extra = case.error_count - motoring[0].error_count
        like = [other for other in chosen if _same_operating_point(case, other)]
        # A longer story is worth telling only if it ends differently.
        as_simple = all(other.currents.forward != case.currents.forward for other in like) and extra < 0.1
        if (as_simple and case.lag_deg is not None) or (
            not like and extra < (0.25 if motoring[0].error_count <= 1 else 0.65)
        ):
            chosen.append(case)
    if motoring and motoring[0].error_count == 0:
        chosen = [case for case in chosen if case.error_count == 0]
    unchanged = [case for case in cases if not case.error_count and not case.repair.corrections][:1]
    chosen = chosen[: _MAX_READINGS - 1] if unchanged else chosen[:_MAX_READINGS]
    # Driven as a generator, or run above the voltage on its nameplate, a machine may be wired rightly.
    chosen += [case for case in unchanged if case.lags_within((_LAG_AS_WIRED_DEG[0], _LAG_GENERATING_DEG[1]))]
    return tuple(case.reading(len(chosen) > 1) for case in chosen)


def _is_off_rating(case: _Case, rated_peak_v: float | None) -> bool:
    return rated_peak_v is not None and not 0.8 < abs(case.voltages.phase_a) / rated_peak_v < 1.25


def _same_operating_point(one: _Case, other: _Case) -> bool:
    return one.repair is other.repair and abs((one.lag_deg or 0) - (other.lag_deg or 0)) < 15


def _suspects(start: Repair, repairs: list[Repair]) -> tuple[Role, ...]:
    currents = of_kind(start.phasors, CURRENTS)
    repaired = {role for repair in repairs for c in repair.corrections for role in c.roles}
    if not repaired & set(currents) and any(arrangements(currents, as_wired=True)):
        return tuple(of_kind(start.phasors, VOLTAGES))
    kept = min(currents, key=lambda role: role in repaired)
    return tuple(role for role in start.phasors if role != kept)
