"""What the rotor's detectors share: where 2sf lies, the count of bars, and when a rotor is not cleared."""

import math
from collections.abc import Iterator

from benchgui.diagnosis import limits
from benchgui.diagnosis.case import Case
from benchgui.diagnosis.evidence import MarkedLine
from benchgui.diagnosis.observation import Cause, Observation, Obstacle, Rival
from benchgui.diagnosis.result import Zone
from benchgui.signals.estimates import Bounds
from benchgui.signals.lines import Line
from benchgui.signals.measurements import Measurements
from benchgui.signals.slip import MAX_SLIP

_MAX_CREDIBLE_LOAD = 1.9
_PLACE_BINS = 0.1
_SHARP_SHARE = 0.08

FIRST_BIN = 2.0
"""Nearer to the supply line, a ripple cannot be told from a drift."""
SEARCH_FACTOR = 4
"""Times the nameplate's slip: how far up the line is looked for, so that a mistyped one hides nothing."""
NOISE_MARGIN = 1.5
"""Times the median noise: how far off a line's amplitude may be."""


def pole_pass_hz(measured: Measurements, slip: Bounds, factor: float = 1.0) -> Bounds:
    """Where 2sf lies for this slip, widened by a factor and by the record's resolution."""
    low_hz, hz, high_hz = slip.times(Bounds.within_factor(2 * measured.supply_hz, factor))
    return Bounds(low_hz - measured.transform.bin_hz / 2, hz, high_hz + measured.transform.bin_hz / 2)


def holds(band_hz: Bounds, line: Line) -> bool:
    return band_hz.low <= line.hz <= band_hz.high


def likely_hz(measured: Measurements) -> Bounds:
    """Where 2sf is, by the speed if the load agrees with that, and else wherever either puts it."""
    by_speed, by_load = measured.slip_by_speed, measured.slip_by_load.bounds
    if by_speed is None:
        return pole_pass_hz(measured, by_load)
    agreed = by_load.low <= by_speed.bounds.value <= by_load.high
    return pole_pass_hz(measured, by_speed.bounds if agreed else by_speed.bounds.covering(by_load), 1.04)


def is_placed(measured: Measurements, line: Line) -> bool:
    """Whether the line is at 2sf by the speed."""
    by_speed = measured.slip_by_speed
    return by_speed is not None and holds(pole_pass_hz(measured, by_speed.bounds, 1.02), line)


def is_sharply_placed(measured: Measurements, line: Line) -> bool:
    """At 2sf within so little that a swing of the load would seldom lie there by chance."""
    if (by_speed := measured.slip_by_speed) is None:
        return False
    place = Bounds.around(line.hz, _PLACE_BINS * measured.transform.bin_hz)
    band = by_speed.bounds.times(2 * measured.supply_hz)
    return band.width < _SHARP_SHARE * band.value and place.overlaps(band)


def observation(
    case: Case, line: Line, level: Bounds, rival: Rival | None, marks: tuple[MarkedLine, ...]
) -> Observation:
    """`level` is the asymmetry, as a share of the torque-producing current."""
    measured, bars = case.measured, case.motor.rotor_bars
    limit, share = limits.rotor_limit(case.motor), measured.torque_share
    anisotropy = limits.ROTOR_ANISOTROPY / share.value
    details: dict[str, object] = {}
    if bars and (measured.flux or measured.load[1]):
        least, usual, most = limits.BAR_READING
        spread = min(share.high / share.value, 1.2), min(share.value / share.low, 1.2)
        fewest = max(1, math.floor(bars * level.value / most / spread[0] + 0.7))
        count = max(fewest, math.floor(bars * level.value / least * spread[1] + 0.3))
        details = {"bars": bars * level.value / usual, "bars_range": (fewest, count)}
    excess = (
        4 * 100 * line.floor * level.high / max(line.amplitude + line.floor, 1e-12) / case.lowest_limit(limit)
    )
    seconds = math.ceil(1.5 * measured.recording.duration_s * excess**2)
    unclear = Obstacle(Zone.ROTOR, Cause.TOO_NOISY, {"seconds": seconds}) if excess > 1 else None
    return Observation(
        limit=limit,
        level=Bounds(level.low - limits.ROTOR_ANISOTROPY / share.high, level.value, level.high).times(100),
        allowance=100 * (anisotropy + (0 if line.clear else level.value)),
        rival=rival,
        if_unclear=unclear,
        size_per_level=bars / 100 / limits.BAR_READING[1] if bars else None,
        frequency_hz=line.hz,
        level_db=marks[0].level_db,
        lines=marks,
        details=details,
    )


def obstacles(measured: Measurements) -> Iterator[Obstacle]:
    """A rotor is cleared only under load, and over enough periods of 2sf."""
    (load, source), slip, rating = measured.load, measured.best_slip.bounds, measured.rating
    duration_s, rated_hz = measured.recording.duration_s, 2 * rating.slip_hz.value / rating.flux_pu**2
    is_known = measured.slip_by_speed is not None
    if measured.flux and rating.conflicts and load.value > _MAX_CREDIBLE_LOAD:
        # Such a power factor is likelier a probe's phase error, which can turn the cage's line out of sight.
        yield Obstacle(Zone.ROTOR, Cause.NOT_A_MOTOR)
    if slip.value > MAX_SLIP or not (is_known or measured.flux or (source and load.low > 0)):
        yield Obstacle(Zone.ROTOR, Cause.SLIP_UNKNOWN)
        return
    if not (is_known or (measured.flux and measured.motor.rated_slip and not rating.conflicts)):
        slip = slip._replace(value=math.sqrt(slip.value * slip.low))  # A typical slip may be far too high.
    ripple_hz = 2 * measured.supply_hz * slip.value
    if load.value < limits.MIN_LOAD or ripple_hz <= 0:
        needed_load = max(limits.WANTED_PERIODS / duration_s / rated_hz, 4 * limits.MIN_LOAD)
        needed_load = min(needed_load, 0.75)
        seconds = math.ceil(max(limits.WANTED_PERIODS / (rated_hz * needed_load), duration_s) - 0.01)
        yield Obstacle(
            Zone.ROTOR, Cause.NO_LOAD, {"percent": 5 * math.ceil(20 * needed_load), "seconds": seconds}
        )
    elif (periods := ripple_hz * duration_s) < limits.MIN_PERIODS:
        figures = {"periods": periods, "seconds": math.ceil(limits.WANTED_PERIODS / ripple_hz)}
        yield Obstacle(Zone.ROTOR, Cause.FEW_PERIODS, figures)
