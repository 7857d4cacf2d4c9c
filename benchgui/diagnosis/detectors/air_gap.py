"""Eccentricity: mixed from the lines at f ± fr, static and dynamic from the slot harmonics."""

import math
from collections.abc import Iterator

from msgspec.structs import replace

from benchgui.diagnosis import limits
from benchgui.diagnosis.case import Case
from benchgui.diagnosis.detectors import causes, rotor_lines
from benchgui.diagnosis.evidence import EvidenceView
from benchgui.diagnosis.observation import Cause, Observation, Obstacle, Rival
from benchgui.diagnosis.result import Zone
from benchgui.diagnosis.spectra import db, marked
from benchgui.signals.estimates import Bounds
from benchgui.signals.lines import Line
from benchgui.signals.measurements import Measurements
from benchgui.signals.rating import LEAKAGE_PU
from benchgui.signals.slip import is_harmonic

_UNEVEN_CAGE = 0.004  # Sidebands of this share of the current raise these lines too.
_SURELY_MIXED_DB = -30.0
_MIN_TURNS = 12  # In fewer, or in a speed ramp, the supply line's own skirt can reach f ± fr.
_BEYOND_BARS_DB = -20.0


def shaft_lines(case: Case) -> Iterator[Observation | Obstacle]:
    measured = case.measured
    # With the poles unknown, every place where the lines may be has to be quiet.
    choices = (measured.pole_pairs,) if measured.pole_pairs else causes.USUAL_POLE_PAIRS
    found: dict[str, Line] = {}
    for label, side in (("f + fr", 1), ("f − fr", -1)):
        # With two poles, f − fr is at s·f, among offsets and drift.
        lines = [line for pairs in choices if side / pairs != -1 and (line := _line(measured, side / pairs))]
        found |= {label: max(lines, key=lambda each: each.amplitude)} if lines else {}
    if not found:
        yield Obstacle(Zone.AIR_GAP, Cause.RATE_TOO_LOW)
        return
    line = max(found.values(), key=lambda each: each.amplitude)
    line = line._replace(amplitude=min(line.amplitude, max(_without_torque(measured), line.amplitude / 4)))
    reactive_db = db(max(math.sin(measured.lag_rad.value), 0.3))
    level_db = db(line.amplitude) - reactive_db
    unclear = Obstacle(Zone.AIR_GAP, Cause.NEEDS_BASELINE, {"level_db": level_db})
    if hidden := is_harmonic(line, measured.spectrum, measured.supply_hz):
        unclear = Obstacle(Zone.AIR_GAP, Cause.UNDER_A_HARMONIC)
    elif not line.clear and measured.is_steady:
        unclear = Obstacle(
            Zone.AIR_GAP, Cause.TOO_NOISY, {"seconds": math.ceil(4 * measured.recording.duration_s)}
        )
    if len(choices) > 1:
        unclear = Obstacle(Zone.AIR_GAP, Cause.SHAFT_UNKNOWN)
    is_line = line.clear and not hidden and bool(measured.pole_pairs)
    yield Observation(
        limit=limits.SHAFT_LINES,
        level=Bounds(
            level_db - 0.5 if is_line else -math.inf, level_db, db(line.amplitude + line.floor) - reactive_db
        ),
        allowance=0.5 if is_line else math.inf,
        rival=_rival(case, line, level_db),
        if_unclear=unclear,
        frequency_hz=line.hz,
        level_db=db(line.amplitude),
        lines=tuple(
            marked(each, EvidenceView.CURRENT, label, judged=each.at == line.at)
            for label, each in found.items()
        ),
        # Either kind alone raises these lines a little, as no motor is free of the other.
        details={"kind": "mixed"} if level_db > _SURELY_MIXED_DB else {},
    )
    if not (measured.phasors.mains_hz or measured.flux):
        yield Obstacle(Zone.AIR_GAP, Cause.HIDDEN_BY_DRIVE)


def slot_harmonics(case: Case) -> Iterator[Observation]:
    measured, bars = case.measured, case.motor.rotor_bars
    slip, pairs = measured.best_slip.bounds, measured.pole_pairs
    # The speed must be known well enough to tell the slot harmonic from its neighbours.
    if not (bars and pairs and measured.slip_by_speed) or bars * slip.width > 0.4:
        return
    sides = [
        (line, side)
        for side in (-1, 1)
        if (line := _line(measured, side * bars / pairs)) and _is_own(measured, line)
    ]
    if not sides:
        return
    slot, side = max(sides, key=lambda each: each[0].amplitude)
    supply = "+ f" if side > 0 else "− f"

    def observation(limit: limits.IndicatorLimit, kind: str, found: dict[str, Line]) -> Observation:
        line = min(found.values(), key=lambda each: each.amplitude)
        is_own = all(_is_own(measured, each) for each in found.values())
        return Observation(
            limit=limit,
            level=Bounds.around(db(line.amplitude), 0.5 if is_own else math.inf),
            allowance=0.5 if is_own else math.inf,
            rival=Rival.BARS if _cage_is_uneven(case) else None,
            frequency_hz=line.hz,
            level_db=db(line.amplitude),
            lines=tuple(
                marked(each, EvidenceView.CURRENT, f"{label} {supply}", each is line)
                for label, each in found.items()
            ),
            details={"kind": kind},
        )

    yield observation(limits.SLOT_HARMONIC, "static", {"R·fr": slot})
    below, above = (_line(measured, side * (bars + step) / pairs) for step in (-1, 1))
    if below and above:
        usual_db = max(
            limits.SLOT_NEIGHBOURS.faulty_above or 0, db(slot.amplitude) + limits.NEIGHBOURS_RE_SLOT_DB
        )
        limit = replace(limits.SLOT_NEIGHBOURS, faulty_above=usual_db)
        yield observation(limit, "dynamic", {"(R − 1)·fr": below, "(R + 1)·fr": above})


def _line(measured: Measurements, order: float) -> Line | None:
    """The highest point where f·(1 + order·(1 − s)) may be. None if that is beyond half the sample rate."""
    lines, slip = measured.spectrum, measured.best_slip.bounds
    if not measured.is_steady:
        slip = Bounds(0.0, slip.value, 2 * slip.high)
    low_hz, high_hz = sorted(
        abs(measured.supply_hz * (1 + order * (1 - each))) for each in (slip.low, slip.high)
    )
    low_hz, high_hz = low_hz - lines.bin_hz / 2, high_hz + lines.bin_hz / 2
    if high_hz > lines.top_hz:
        return None
    line = lines.highest(low_hz, high_hz)
    amplitude = line.amplitude if measured.is_steady else max(line.amplitude, lines.gathered(low_hz, high_hz))
    return line._replace(amplitude=math.hypot(amplitude, measured.held_back(low_hz, high_hz)))


def _without_torque(measured: Measurements) -> float:
    """The most of a line at f ± fr that is not the coupling's pulse, which the shaft's resonance can raise.

    The rotor's equation holds for any torque, so its residual shows only the uneven gap.
    """
    (speeds, *other_poles), transform = causes.shaft_bands_hz(measured), measured.transform
    if (
        other_poles
        or not (measured.pole_pairs and measured.flux)
        or speeds.high + transform.bin_hz > transform.frequencies_hz[-1]
    ):
        return math.inf
    lines = transform.lines(measured.torque_ripple[1])
    band_hz = speeds.low - 2 * lines.bin_hz, speeds.high + 2 * lines.bin_hz
    # The leakage lets only this share of a fast residual into the current.
    passed = 1 / math.hypot(1, LEAKAGE_PU * speeds.low / measured.rating.slip_hz.value)
    # Each of the two lines has half of it, and the circuit's figures may be off by half.
    return 0.75 * passed * max(lines.highest(*band_hz).amplitude, lines.gathered(*band_hz))


def _is_own(measured: Measurements, line: Line) -> bool:
    return line.clear and not is_harmonic(line, measured.spectrum, measured.supply_hz)


def _cage_is_uneven(case: Case) -> bool:
    lines, band = case.ripple.both_sides, rotor_lines.likely_hz(case.measured)
    return bool(lines.peaks(max(band.low, 2 * lines.bin_hz), band.high, _UNEVEN_CAGE, most=1))


def _rival(case: Case, line: Line, level_db: float) -> Rival | None:
    """An uneven gap modulates the magnetising current, and a pulsing torque the active one."""
    if level_db < case.lowest_limit(limits.SHAFT_LINES):
        return None
    if level_db < _BEYOND_BARS_DB and _cage_is_uneven(case):
        return Rival.BARS
    lines, shaft_hz = case.ripple.both_sides, abs(line.hz - case.measured.supply_hz)
    if case.measured.phasors.envelope.ramp or shaft_hz < _MIN_TURNS * lines.bin_hz:
        return Rival.DRIFT
    if (
        shaft_hz < lines.top_hz
        and case.ripple.across(ripple := lines.near(shaft_hz)) < 0.35 * ripple.amplitude
    ):
        return Rival.TORQUE_PULSE
    return None
