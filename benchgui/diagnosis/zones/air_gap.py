"""Static, dynamic and mixed eccentricity."""

from functools import partial
from typing import NamedTuple

from benchgui.diagnosis import thresholds
from benchgui.diagnosis.cage import Cage
from benchgui.diagnosis.evidence import MarkedLine, View
from benchgui.diagnosis.lines import Line, db
from benchgui.diagnosis.observation import Observation
from benchgui.diagnosis.result import Fault, Finding, Indicator, Severity, Status, Zone, ZoneResult
from benchgui.diagnosis.turning import Shaft, is_torque_pulse

_REMEDY = "Check the alignment, the bearing seats and the shaft's run-out, and measure the air gap."


class _Sign(NamedTuple):
    """One family of lines. `level_db` is what is judged, and what a baseline keeps under `key`."""

    key: str
    title: str
    kind: str
    line: Line
    level_db: float
    threshold_db: float | None
    marks: tuple[MarkedLine, ...]

    @property
    def raised(self) -> bool:
        return self.threshold_db is not None and self.level_db > self.threshold_db and self.line.clear


def judge(seen: Observation, cage: Cage) -> ZoneResult:
    shaft = Shaft.of(seen, cage)
    if shaft is None:
        explanation = "The shaft's frequency is unknown."
        return ZoneResult(Zone.AIR_GAP, Status.NOT_JUDGED, explanation, "Give the poles or the rated speed.")
    once_a_turn = _once_a_turn(seen, shaft)
    if once_a_turn is None or (shaft.may_hide(1) and not once_a_turn.raised):
        explanation = "The lines at f ± fr cannot be told from the supply's harmonics."
        return ZoneResult(
            Zone.AIR_GAP, Status.NOT_JUDGED, explanation, "Record for longer, or at a higher load."
        )
    signs = [once_a_turn, *_slot_signs(seen, shaft)]
    result = partial(
        ZoneResult,
        Zone.AIR_GAP,
        lines=tuple(mark for sign in signs for mark in sign.marks),
        indicators=tuple(Indicator(s.key, s.title, s.level_db, "dB", s.threshold_db) for s in signs),
    )
    level = f"The lines at f ± fr are at {once_a_turn.level_db:.0f} dB re the reactive current"
    quiet = once_a_turn.level_db < thresholds.CENTRED_DB
    if cage.broken and not quiet and once_a_turn.level_db < thresholds.ECCENTRICITY_SEVERITY_DB[0]:
        explanation = f"{level}, but broken bars raise them too."
        return result(Status.NOT_JUDGED, explanation, "Record again once the rotor is repaired.")
    if once_a_turn.raised and is_torque_pulse(seen, abs(once_a_turn.line.hz - seen.supply_hz)):
        explanation = f"{level}, but shaped as by a torque that pulses once a turn."
        return result(Status.NOT_JUDGED, explanation, "Check the coupling and the load, or record uncoupled.")
    if raised := [sign for sign in signs if sign.raised and (sign is once_a_turn or not cage.broken)]:
        explanation = " ".join(
            f"{sign.title}: {sign.level_db:.0f} dB, where {sign.threshold_db:.0f} dB is the limit."
            for sign in raised
        )
        return result(Status.FAULTY, explanation, _REMEDY, (_finding(raised, once_a_turn),))
    compared = seen.baseline_value(once_a_turn.key) is not None
    if not quiet and not once_a_turn.line.clear:
        explanation = "The record is too noisy to show the lines at f ± fr."
        return result(Status.NOT_JUDGED, explanation, "Record for longer, or use a smaller input range.")
    if not quiet and not compared:
        explanation = f"{level}, as in some sound motors and some eccentric ones."
        return result(
            Status.NOT_JUDGED, explanation, "Compare with a healthy baseline of this motor at this load."
        )
    if compared:
        return result(Status.FINE, f"{level}, and no line has risen much above the baseline.")
    return result(
        Status.FINE, f"{level}, which is low. A purely static eccentricity would need a baseline to show."
    )


def _once_a_turn(seen: Observation, shaft: Shaft) -> _Sign | None:
    found = {label: line for label, order in (("f − fr", -1), ("f + fr", 1)) if (line := shaft.line(order))}
    if seen.motor.pole_pairs == 1:
        found.pop("f − fr", None)  # It is at s·f, among offsets and drift.
    if not found:
        return None
    line = max(found.values(), key=lambda each: each.amplitude)
    reference_db = db(seen.reactive_share)
    threshold_db, before_db = thresholds.ECCENTRIC_DB, seen.baseline_value("shaft_lines")
    if before_db is not None:
        threshold_db = max(before_db + thresholds.SHAFT_LINE_RISE_DB, thresholds.CENTRED_DB)
    marks = tuple(
        each.marked(View.CURRENT, label, threshold_db + reference_db) for label, each in found.items()
    )
    level_db = db(line.amplitude) - reference_db
    return _Sign("shaft_lines", "Lines at f ± fr", "mixed", line, level_db, threshold_db, marks)


def _slot_signs(seen: Observation, shaft: Shaft) -> list[_Sign]:
    bars = seen.motor.rotor_bars
    if not bars or seen.exact_slip is None:
        return []
    sides = [(line, side) for side in (-1, 1) if (line := shaft.line(side * bars)) and line.clear]
    if not sides:
        return []
    slot, side = max(sides, key=lambda each: each[0].amplitude)
    slot_db, supply = db(slot.amplitude), "+ f" if side > 0 else "− f"
    limit_db = _risen(seen, "slot_harmonic")
    mark = slot.marked(View.CURRENT, f"R·fr {supply}", limit_db)
    signs = [_Sign("slot_harmonic", "Slot harmonic", "static", slot, slot_db, limit_db, (mark,))]
    below, above = (shaft.line(side * (bars + step)) for step in (-1, 1))
    if below and above:
        re_slot_db, re_fundamental_db = thresholds.SLOT_NEIGHBOURS_DB
        limit_db = _risen(seen, "slot_neighbours")
        if limit_db is None:
            limit_db = max(slot_db + re_slot_db, re_fundamental_db)
        weaker = min(below, above, key=lambda each: each.amplitude)
        marks = (
            below.marked(View.CURRENT, f"(R − 1)·fr {supply}", limit_db),
            above.marked(View.CURRENT, f"(R + 1)·fr {supply}", limit_db),
        )
        title = "Neighbours of the slot harmonic"
        signs.append(
            _Sign("slot_neighbours", title, "dynamic", weaker, db(weaker.amplitude), limit_db, marks)
        )
    return signs


def _risen(seen: Observation, key: str) -> float | None:
    before_db = seen.baseline_value(key)
    return (
        None
        if before_db is None
        else max(before_db + thresholds.SLOT_LINE_RISE_DB, thresholds.FAINTEST_SLOT_LINE_DB)
    )


def _finding(raised: list[_Sign], once_a_turn: _Sign) -> Finding:
    """Either kind raises f ± fr, as no motor is free of the other. The slot harmonics tell which."""
    by_slots = [sign for sign in raised if sign is not once_a_turn]
    strongly_mixed = once_a_turn.raised and once_a_turn.level_db > thresholds.ECCENTRIC_DB
    telling = by_slots[0] if len(by_slots) == 1 and not strongly_mixed else raised[0]
    kind = telling.kind if len(by_slots) < 2 else "mixed"
    return Finding(
        fault=Fault.ECCENTRICITY,
        severity=Severity.of(once_a_turn.level_db, thresholds.ECCENTRICITY_SEVERITY_DB),
        level_db=db(telling.line.amplitude),
        frequency_hz=telling.line.hz,
        description=f"{kind} eccentricity",
        lines=telling.marks + tuple(mark for sign in raised if sign is not telling for mark in sign.marks),
        kind=kind,
    )
