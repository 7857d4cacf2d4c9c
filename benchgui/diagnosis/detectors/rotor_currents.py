"""Broken bars from currents alone (MCSA): the sum of the sidebands at f(1 ± 2s), on the tracked phase.

That sum, over the torque-producing current, hardly depends on load or inertia. A load or flicker makes
sidebands too, so the line must be where the speed puts it, and must not have the shape of a load's.
"""

from collections.abc import Iterator

from benchgui.diagnosis import limits
from benchgui.diagnosis.case import Case
from benchgui.diagnosis.detectors import causes, rotor_lines
from benchgui.diagnosis.detectors.rotor_lines import FIRST_BIN, NOISE_MARGIN, holds
from benchgui.diagnosis.observation import Cause, Observation, Obstacle, Rival
from benchgui.diagnosis.result import Zone
from benchgui.diagnosis.spectra import marked_sidebands
from benchgui.signals.estimates import Bounds
from benchgui.signals.lines import Line
from benchgui.signals.measurements import Measurements
from benchgui.signals.ripple import flicker_gain
from benchgui.signals.slip import MAX_SLIP, is_harmonic

# In the one-second Vrangas records, broken rotors read no higher than the sound one.
_SHORTEST_CLEARING_S = 1.5
_MAX_LOAD_ERROR = 2  # As a factor, from a wrong nameplate or probe factor.
_WHOLE_BAR = 0.016  # Real rotors read from 0.018 with one.
_LEFT_BY_A_DRIVE = 0.5  # The least share of the line that a drive's current control leaves in the current.


def detect(case: Case) -> Iterator[Observation | Obstacle]:
    measured, lines = case.measured, case.ripple.both_sides
    likely = rotor_lines.likely_hz(measured)
    limit = case.lowest_limit(limits.rotor_limit(case.motor)) / 100
    top_hz = max(min(2 * MAX_SLIP * measured.supply_hz, rotor_lines.SEARCH_FACTOR * likely.high), likely.high)
    peaks = lines.peaks(FIRST_BIN * lines.bin_hz, top_hz, limit * measured.torque_share.low / _MAX_LOAD_ERROR)
    found = [
        (line, _rival(case, line, likely, peaks))
        for line in peaks
        if min(line.amplitude, case.ripple.most_by_cage(line)) > limit * _share_at(measured, line, likely).low
        and not (line.hz < likely.value / 2 and case.ripple.is_like_wander(line))
    ]
    found = [
        (line, rival)
        for line, rival in found
        if rival in (None, Rival.ELSEWHERE) or _may_be_2sf(case, line, rival, likely)
    ]
    highest = lines.highest(max(likely.low, FIRST_BIN * lines.bin_hz), likely.high)
    line, rival = min(found, key=lambda each: each[1] is not None, default=(highest, Rival.FLICKER))
    error, most = NOISE_MARGIN * line.floor, case.ripple.most_by_cage(line)
    hidden = max(case.ripple.wander[line.at] - line.amplitude, 0) if measured.slip_by_speed else 0.0
    high = min(line.amplitude + error + hidden, most) / (1 if measured.phasors.mains_hz else _LEFT_BY_A_DRIVE)
    share = _share_at(measured, line, likely)
    level = Bounds(line.amplitude - error, line.amplitude, high).clipped(0, high).over(share)
    marks = marked_sidebands(
        measured, line.hz, "2sf" if rival is None or not found else "ripple", judged=True
    )
    obstacles = list(rotor_lines.obstacles(measured))
    if found or not obstacles:
        yield rotor_lines.observation(case, line, level, rival, marks)
    yield from obstacles
    if measured.recording.duration_s < _SHORTEST_CLEARING_S:
        yield Obstacle(Zone.ROTOR, Cause.TOO_SHORT)


def _share_at(measured: Measurements, line: Line, likely: Bounds) -> Bounds:
    """The torque-producing share of the current, if this line is 2sf. A slower line means less load."""
    is_slower = measured.slip_by_speed is None and likely.low / _MAX_LOAD_ERROR < line.hz < likely.low
    return measured.torque_share.times(line.hz / likely.value if is_slower else 1.0)


def _may_be_2sf(case: Case, line: Line, rival: Rival | None, likely: Bounds) -> bool:
    """A wrong rated current or probe factor moves the expected place, as a misread speed does."""
    measured = case.measured
    if measured.slip_by_speed is None:
        return holds(likely.times(Bounds.within_factor(1, _MAX_LOAD_ERROR)), line)
    may_be_misread = measured.slip_by_speed.is_lone and _is_a_whole_bar(measured, line)
    by_load = rotor_lines.pole_pass_hz(measured, measured.slip_by_load.bounds)
    return holds(likely, line) or (
        rival in (Rival.FLICKER, Rival.LOAD_SWING)
        and holds(by_load, line)
        and (may_be_misread or case.ripple.repeats_as_cage(line))
    )


def _is_a_whole_bar(measured: Measurements, line: Line) -> bool:
    return line.amplitude > _WHOLE_BAR * measured.torque_share.value


def _rival(case: Case, line: Line, likely: Bounds, peaks: list[Line]) -> Rival | None:
    measured, ripple, by_speed = case.measured, case.ripple, case.measured.slip_by_speed
    placed = rotor_lines.is_placed(measured, line)
    is_sure = rotor_lines.is_sharply_placed(measured, line) and _is_a_whole_bar(measured, line)
    slowest_hz = limits.MAINS_WANDER_HZ if measured.may_be_mains and not is_sure else 0.0
    if line.hz < max(slowest_hz, 3 * ripple.both_sides.bin_hz):
        return Rival.DRIFT
    if causes.is_alias(measured, line):
        return Rival.ALIAS
    if causes.is_once_a_turn(measured, line.hz) or (not placed and causes.turns_with_shaft(measured, line)):
        return Rival.SHAFT
    if _cage_confirms(measured, line.hz):
        return None
    if causes.is_product(measured, line, peaks) or _may_be_load(case, line):
        return Rival.LOAD_SWING
    by_flicker = limits.UNSEEN_FLICKER * flicker_gain(measured, line.hz) if measured.may_be_mains else 0.0
    trusted = measured.motor.rated_slip and measured.rating.is_stated and not measured.rating.conflicts
    if placed or (trusted and holds(likely, line) and ripple.repeats_as_cage(line)):
        return None if line.amplitude > 1.3 * by_flicker or _is_a_whole_bar(measured, line) else Rival.FLICKER
    lower, upper = (side.amplitudes[line.at] for side in measured.sidebands)
    # Flicker never makes the lower sideband much the stronger; bars with a heavy rotor do.
    if line.amplitude < (1.3 if holds(likely, line) else 2.0) * by_flicker and lower < 1.9 * upper:
        return Rival.FLICKER
    if not ripple.shape_is_known(line):
        return Rival.LOAD_SWING
    return None if trusted and not by_speed and holds(likely, line) and line.stands_out else Rival.ELSEWHERE


def _may_be_load(case: Case, line: Line) -> bool:
    measured, ripple = case.measured, case.ripple
    placed = rotor_lines.is_placed(measured, line)
    # Bars may swing the current's size alone, as a load near its rating does. Only the place tells then.
    like_load = ripple.shape_is_known(line) and (ripple.is_only_load if placed else ripple.is_like_load)(line)
    if measured.phasors.mains_hz:
        return like_load
    # A vector drive gives either cause any shape, but mostly a stronger upper sideband.
    sharp, repeats = rotor_lines.is_sharply_placed(measured, line), ripple.repeats_as_cage(line)
    if like_load or ripple.repeats_as_load(line):
        return not (sharp and repeats)
    lower, upper = (side.amplitudes[line.at] for side in measured.sidebands)
    return not (sharp or repeats or (placed and lower > 0.8 * upper))


def _cage_confirms(measured: Measurements, ripple_hz: float) -> bool:
    """An uneven cage also shows near the fifth and seventh harmonics, at places where a load does not."""
    lines, supply_hz = measured.spectrum, measured.supply_hz

    def shows(order: int, count: int) -> bool:
        below, above = (lines.near(order * supply_hz + side * count * ripple_hz) for side in (-1, 1))
        return (
            below.stands_out
            and below.amplitude > 2.5 * above.amplitude
            and not is_harmonic(below, lines, supply_hz)
        )

    return sum(shows(order, count) for order, count in ((5, 2), (5, 3), (7, 3), (7, 4))) >= 2
