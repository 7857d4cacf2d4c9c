"""Oscillation of the load from currents alone: a ripple with the shape that only a load gives it."""

from collections.abc import Iterator

from benchgui.diagnosis import limits
from benchgui.diagnosis.case import Case
from benchgui.diagnosis.detectors import load_lines, rotor_lines
from benchgui.diagnosis.observation import Cause, Observation, Obstacle, Rival
from benchgui.diagnosis.result import Zone
from benchgui.signals.lines import Line
from benchgui.signals.ripple import flicker_gain

_RINGING = (
    0.1  # Of the flicker allowed for: what ordinary mains leave along that line at the shaft's resonance.
)
_DEEP_RIPPLE = 0.02
_FLICKER_ALONG = 3.0  # The most that flicker swings the current along the load's line, over that across it.


def detect(case: Case) -> Iterator[Observation | Obstacle]:
    measured, ripple = case.measured, case.ripple
    lines = ripple.both_sides
    low_hz = max(load_lines.MIN_SWING_PERIODS * lines.bin_hz, limits.MAINS_WANDER_HZ)
    candidates, swings = load_lines.candidates(case, lines, lines, low_hz), []
    by_bars = _may_be_bars(case, candidates)
    for line in candidates:
        may_be_bars = line in by_bars
        by_flicker = limits.UNSEEN_FLICKER * flicker_gain(measured, line.hz) if measured.may_be_mains else 0
        # Near the shaft's resonance, bars too can swing the current nearly as a load does.
        like_load = ripple.is_only_load(line) if may_be_bars else ripple.is_like_load(line)
        # A vector drive answers an uneven cage as it does a load.
        is_plain = measured.may_be_mains or (like_load and ripple.repeats_as_load(line))
        rival = Rival.BARS if may_be_bars and not is_plain else None
        if like_load and ripple.shape_is_known(line):
            along = (
                _FLICKER_ALONG * (ripple.across(line) + max(line.floor, ripple.wander[line.at]))
                + _RINGING * by_flicker
            )
            swings.append(load_lines.Swing(line, min(1.5 * by_flicker, along), rival))
        elif may_be_bars or (
            ripple.shape_is_known(line) and (measured.may_be_mains or not measured.slip_by_speed)
        ):
            if line.amplitude > (
                case.lowest_limit(limits.OSCILLATION) / 100 if may_be_bars else _DEEP_RIPPLE / 2
            ):
                yield Obstacle(Zone.LOAD, Cause.UNCLEAR_SWING, {"hz": line.hz})
        else:
            # With no shape to go by, a faint one may be a bearing's line, folded over 0 Hz.
            others = (1.5 * by_flicker or _DEEP_RIPPLE / 2) + ripple.wander[line.at] / 2
            swings.append(load_lines.Swing(line, others, rival))
    yield from load_lines.answers(case, lines, ripple.size, swings, low_hz)


def _may_be_bars(case: Case, lines: list[Line]) -> list[Line]:
    measured, ripple = case.measured, case.ripple
    likely = rotor_lines.likely_hz(measured)
    by_load = rotor_lines.pole_pass_hz(measured, measured.slip_by_load.bounds)
    if sharp := [line for line in lines if rotor_lines.is_sharply_placed(measured, line)]:
        return sharp
    return [
        line
        for line in lines
        if rotor_lines.holds(likely, line)
        or (rotor_lines.holds(by_load, line) and ripple.repeats_as_cage(line))
    ]
