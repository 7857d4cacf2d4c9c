"""Ripples that keep time with the shaft, and so need not be the rotor's or the load's."""

from collections.abc import Iterable

from benchgui.diagnosis import speed
from benchgui.diagnosis.load_range import Range
from benchgui.diagnosis.observation import Observation

_EIGHT_POLES = 4
_FEWEST_BINS = 8  # With fewer, a cage's second pair runs into f ± fr.
_LEAST_REPEAT = 0.2  # Of the first pair. A smooth swing's own square gives far less.


def turns_with_shaft(seen: Observation, hz: float, slip: Range) -> bool:
    """Once a turn, or as the first or second pair of a bearing's damaged cage."""
    choices = speed.pole_pair_choices(seen.motor)
    if _at_order(seen, hz, slip, 1.0, choices):
        return True
    bearing = seen.motor.bearing
    return bearing is not None and any(
        _at_order(seen, hz, slip, multiple * bearing.defect_orders()["cage"], choices)
        and repeats(seen, hz / multiple)
        for multiple in (1, 2)
    )


def once_a_turn_with_eight_poles(seen: Observation, hz: float) -> bool:
    """If the poles are unknown. So many are rare, and put the shaft among the swings of a load."""
    return not seen.motor.pole_pairs and _at_order(seen, hz, seen.slip, 1.0, [_EIGHT_POLES])


def repeats(seen: Observation, offset_hz: float) -> bool:
    """A defect strikes, so its pair around the supply line returns at twice the distance."""
    lines = seen.electrical.current_lines
    if offset_hz < _FEWEST_BINS * lines.bin_hz:
        return False
    first, second = (
        [lines.near(abs(seen.supply_hz + side * multiple * offset_hz)) for side in (-1, 1)]
        for multiple in (1, 2)
    )
    sizes = [min(line.amplitude for line in pair) for pair in (first, second)]
    return all(line.stands_out for line in first + second) and _LEAST_REPEAT < sizes[1] / sizes[0] < 2


def _at_order(seen: Observation, hz: float, slip: Range, order: float, pole_pairs: Iterable[int]) -> bool:
    margin_hz = seen.ripple.bin_hz
    return any(
        (1 - slip.high) * fastest_hz - margin_hz < hz < (1 - slip.low) * fastest_hz + margin_hz
        for fastest_hz in (order * seen.supply_hz / pairs for pairs in pole_pairs)
    )
