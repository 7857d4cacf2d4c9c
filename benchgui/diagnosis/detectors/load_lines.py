"""What the load's detectors share: which lines are swings, and when the load can be called steady."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from benchgui.diagnosis import limits
from benchgui.diagnosis.case import Case
from benchgui.diagnosis.detectors import causes
from benchgui.diagnosis.evidence import EvidenceView
from benchgui.diagnosis.observation import Cause, Observation, Obstacle, Rival
from benchgui.diagnosis.result import Zone
from benchgui.diagnosis.spectra import marked, marked_sidebands
from benchgui.signals.estimates import Bounds
from benchgui.signals.lines import CLEAR_SNR, Line, Lines
from benchgui.signals.series import ComplexArray

MIN_SWING_PERIODS = 3.3

_MIN_RIPPLE_PERIODS = 1.5  # Too few to judge a ripple by, but its harmonics can be told.
_MIN_SECONDS = 1.5
_MAX_SWINGS = 3
_MAX_OFF_CENTRE = 0.06  # A swing that fades to a sixth during the record has this much.
_IDLE_SHARE = 0.18
_LOADED_SHARE = 0.15  # Of the current. With less torque than this, a depth in per cent means little.


class Swing(NamedTuple):
    """Amplitudes are shares of the current."""

    line: Line
    others: float
    """The most of it that the supply or the machine can have caused."""
    rival: Rival | None = None


def torque_base(case: Case) -> float:
    """The share of the current that a depth is taken over."""
    return max(case.measured.torque_share.value, limits.MIN_TORQUE_SHARE)


def candidates(case: Case, lines: Lines, whole: Lines, low_hz: float) -> list[Line]:
    """The lines that are neither the shaft's, nor aliases, nor made by stronger ones in `whole`."""
    measured = case.measured
    least = case.lowest_limit(limits.OSCILLATION) / 200 * torque_base(case)
    peaks = lines.peaks(low_hz, lines.top_hz, least, most=16)
    ripples = whole.peaks(_MIN_RIPPLE_PERIODS * lines.bin_hz, lines.top_hz, least, most=6) if peaks else []
    # From currents alone, a pulse once a turn cannot be told from an uneven air gap.
    once_a_turn = limits.TORQUE_ONCE_A_TURN if measured.flux else math.inf
    return [
        line
        for line in peaks
        if (line.amplitude > once_a_turn or not causes.turns_with_shaft(measured, line))
        and not (measured.is_steady and causes.is_alias(measured, line))
        and not causes.is_product(measured, line, ripples)
    ]


def answers(
    case: Case, lines: Lines, spectrum: ComplexArray, swings: list[Swing], low_hz: float
) -> Iterator[Observation | Obstacle]:
    """`spectrum` gives the lines their phases, and so tells a swing that lasts from one that dies away."""
    measured, base = case.measured, torque_base(case)
    limit, plain = (each / 100 * base for each in (case.lowest_limit(limits.OSCILLATION), 2.0))
    of = "its mean" if measured.torque_share.value >= base else "a light load's torque"
    band = {"low_hz": low_hz, "high_hz": lines.top_hz, "base": of}
    steady = [
        swing
        for swing in swings
        if _stands_alone(swing.line, lines, measured.is_steady)
        and measured.transform.off_centre(spectrum, swing.line.at) < _MAX_OFF_CENTRE
    ]
    shown = [swing for swing in steady if swing.line.amplitude - swing.others > limit][:_MAX_SWINGS]
    for swing in shown:
        yield _observation(case, swing, band)
    if not shown:
        floor = 100 * lines.floor(low_hz) / base
        yield Observation(
            limit=limits.OSCILLATION,
            level=Bounds(0.0, floor, CLEAR_SNR * floor),
            allowance=floor,
            if_unclear=Obstacle(
                Zone.LOAD, Cause.TOO_NOISY, {"seconds": math.ceil(3 * measured.recording.duration_s)}
            ),
            size_per_level=1.0,
            tolerance_hz=0.0,
            figures=band,
        )
    for swing in swings:
        is_faint = swing in steady and swing.line.amplitude > min(swing.others + limit / 2, plain / 2)
        if swing not in shown and (is_faint or swing.line.amplitude > plain):
            yield Obstacle(Zone.LOAD, Cause.UNCLEAR_SWING, {"hz": swing.line.hz})
    # Where the shaft's frequency is vague, a swing may have been taken for the shaft's line.
    top = lines.highest(low_hz, lines.top_hz)
    if (
        not (measured.pole_pairs and measured.is_steady)
        and top.clear
        and top.amplitude > plain / 2
        and not shown
    ):
        yield Obstacle(Zone.LOAD, Cause.UNCLEAR_SWING, {"hz": top.hz})
    slow = lines.highest(1.5 * lines.bin_hz, low_hz)
    if (
        measured.is_steady
        and slow.amplitude > plain / 2
        and slow.hz > 1.7 * lines.bin_hz
        and abs(case.ripple.size[slow.at]) > plain / 4
    ):
        yield Obstacle(
            Zone.LOAD,
            Cause.SLOW_SWING,
            {"hz": slow.hz, "seconds": math.ceil(limits.WANTED_PERIODS / slow.hz)},
        )
    start_s, stop_s = case.quality.running_s[0] if case.quality else (0.0, 0.0)
    if measured.recording.duration_s < (stop_s - start_s) / 2:
        yield Obstacle(Zone.LOAD, Cause.UNSTEADY)
    elif measured.recording.duration_s < _MIN_SECONDS:
        yield Obstacle(Zone.LOAD, Cause.TOO_SHORT)


def _observation(case: Case, swing: Swing, band: dict[str, object]) -> Observation:
    measured, line, per_share = case.measured, swing.line, 100 / torque_base(case)
    share, rating = measured.torque_share.value, measured.rating
    ringing = limits.IDLE_RINGING if measured.torque_share.low < _IDLE_SHARE else 0.0
    low = per_share * (line.amplitude - swing.others) - ringing
    marks = marked_sidebands(measured, line.hz, "fo", judged=not measured.flux)
    if measured.flux:
        scaled = line._replace(amplitude=line.amplitude * per_share / 100, floor=line.floor * per_share / 100)
        marks += (marked(scaled, EvidenceView.TORQUE, "fo", judged=True),)
    return Observation(
        limit=limits.OSCILLATION,
        level=Bounds(low, per_share * line.amplitude, per_share * line.amplitude),
        allowance=ringing,
        rival=swing.rival,
        # Of rated torque, so that a lighter load does not make the same swing more severe.
        gravity=100 * line.amplitude * abs(rating.current_at(measured.load[0].value)) / rating.air_gap_pu,
        size_per_level=1.0,
        frequency_hz=line.hz,
        level_db=max(mark.level_db for mark in marks[:2]),
        lines=marks,
        tolerance_hz=measured.transform.bin_hz + 0.02 * line.hz,
        details={"depth_percent": 100 * line.amplitude / share} if share > _LOADED_SHARE else {},
        figures=band,
    )


def _stands_alone(line: Line, lines: Lines, is_steady: bool) -> bool:
    """A random drift of the load has peaks too, but each has like neighbours."""
    near, far = (round(bins * lines.bin_hz / lines.step_hz) for bins in (2, 8))
    below = lines.amplitudes[max(near // 2, line.at - far) : line.at - near + 1]
    above = lines.amplitudes[line.at + near : line.at + far]
    # Another line may fill most of one side.
    sides = [float(np.quantile(side, 0.2)) for side in (below, above) if len(side) > near]
    # What is left of a step or a ramp is a hump, far wider than a line.
    is_narrow = is_steady or not len(above) or above[: near // 2 + 1].min() < 0.25 * line.amplitude
    return bool(is_narrow) and line._replace(floor=max(line.floor, *sides, 0.0)).stands_out
