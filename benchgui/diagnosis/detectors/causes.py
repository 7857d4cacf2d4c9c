"""Causes of a slow ripple other than the rotor and the load: the shaft, aliases, and other ripples."""

import itertools
from collections.abc import Sequence

import numpy as np

from benchgui.signals.estimates import Bounds
from benchgui.signals.lines import Line
from benchgui.signals.measurements import Measurements
from benchgui.signals.slip import folded_harmonics_hz

USUAL_POLE_PAIRS = (1, 2, 3, 4)

_MAX_ALIAS = 0.03  # Of the current.
_MAX_BESIDE_SHAFT = 0.015
_COMB_TEETH = 9


def pole_pair_choices(measured: Measurements) -> tuple[int, ...]:
    """Poles that were guessed from a line may be more, since it may be a multiple of the shaft's."""
    if measured.pole_pairs:
        return (measured.pole_pairs,)
    guessed = measured.slip_by_speed and measured.slip_by_speed.pole_pairs
    return tuple(pairs for pairs in USUAL_POLE_PAIRS if pairs % (guessed or 1) == 0)


def shaft_bands_hz(measured: Measurements) -> list[Bounds]:
    """One band for each number of poles that the motor may have."""
    slip = (measured.slip_by_speed or measured.slip_by_load).bounds
    speeds = Bounds(1 - slip.high, 1 - slip.value, 1 - slip.low)
    if not measured.is_steady:
        frequencies_hz = measured.phasors.track.frequencies_hz / measured.supply_hz
        speeds = Bounds(frequencies_hz.min() - 2 * slip.high, speeds.value, frequencies_hz.max())
    return [speeds.times(measured.supply_hz / pairs) for pairs in pole_pair_choices(measured)]


def is_once_a_turn(measured: Measurements, hz: float) -> bool:
    return any(
        Bounds.around(hz, measured.transform.bin_hz).overlaps(speeds) for speeds in shaft_bands_hz(measured)
    )


def turns_with_shaft(measured: Measurements, line: Line) -> bool:
    """Once a turn, or faintly at 2sf beside that as in any rotor, or from a bearing's damaged cage."""
    places_hz = [line.hz]
    if (
        measured.slip_by_speed
        and sum(side.amplitudes[line.at] for side in measured.sidebands) < _MAX_BESIDE_SHAFT
    ):
        pole_pass_hz = 2 * measured.supply_hz * measured.slip_by_speed.bounds.value
        places_hz += [line.hz - pole_pass_hz, line.hz + pole_pass_hz]
    band = Bounds.around(line.hz, measured.transform.bin_hz)
    return any(is_once_a_turn(measured, hz) for hz in places_hz) or any(
        band.overlaps(speeds.times(multiple * bearing.defect_orders()["cage"]))
        and strikes(measured, line.hz / multiple)
        for speeds in shaft_bands_hz(measured)
        for bearing in measured.motor.bearings.values()
        for multiple in (1, 2)
    )


def strikes(measured: Measurements, offset_hz: float) -> bool:
    """A defect strikes, so its pair of lines returns at twice the distance. A swing's does not."""
    lines = measured.spectrum
    if offset_hz < 8 * lines.bin_hz:
        return False
    first, second = (
        [lines.near(abs(measured.supply_hz + side * multiple * offset_hz)) for side in (-1, 1)]
        for multiple in (1, 2)
    )
    sizes = [min(line.amplitude for line in pair) for pair in (first, second)]
    return all(line.stands_out for line in first + second) and 0.2 < sizes[1] / sizes[0] < 2


def is_alias(measured: Measurements, line: Line) -> bool:
    """Of a line that lies beyond half the sample rate, or that is folded over 0 Hz."""
    supply_hz, rate_hz, bin_hz = measured.supply_hz, measured.recording.rate_hz, measured.transform.bin_hz
    lower, upper = (side.amplitudes[line.at] for side in measured.sidebands)
    if lower + upper > _MAX_ALIAS:
        return False
    # An alias has one sideband. So can a cage's line, but only the lower one.
    if measured.phasors.mains_hz and upper > 5 * lower:
        return True
    # The supply's wander smears a harmonic by its order.
    reach_hz = 2 * bin_hz + 6 * float(np.ptp(measured.phasors.track.frequencies_hz))
    offsets_hz = np.abs(folded_harmonics_hz(supply_hz, rate_hz) - supply_hz)
    return max(lower, upper) > 2 * min(lower, upper) and bool(np.any(np.abs(offsets_hz - line.hz) < reach_hz))


def is_product(measured: Measurements, line: Line, others: Sequence[Line]) -> bool:
    """Whether stronger ripples make it: as a multiple, a sum or a difference, or beside the shaft's.

    Amplitudes are shares of the current.
    """
    bin_hz, share = measured.transform.bin_hz, max(measured.torque_share.value, 0.2)
    stronger = [other for other in others if other.amplitude > line.amplitude and other.at != line.at][:4]
    for one, other in itertools.combinations(stronger, 2):
        misses_hz = abs(one.hz + other.hz - line.hz), abs(abs(one.hz - other.hz) - line.hz)
        if min(misses_hz) < bin_hz and line.amplitude < 3 * one.amplitude * other.amplitude / share:
            return True
    for other in stronger:
        tooth = _tooth(line, other, bin_hz)
        fading = min(max(2.5 * other.amplitude / share, 0.12) ** (0.8 * (tooth - 1)), 0.6)
        # A drive at the limit of its voltage gives a comb that hardly fades.
        strong_teeth = [
            each for each in others if each.amplitude > other.amplitude / 4 and _tooth(each, other, bin_hz)
        ]
        if tooth and (line.amplitude < fading * other.amplitude or len(strong_teeth) > 2):
            return True
        for speeds, count in itertools.product(shaft_bands_hz(measured), (-3, -2, -1, 1, 2, 3)):
            if Bounds.around(line.hz + count * other.hz, bin_hz).overlaps(speeds) and (
                other.hz < speeds.low / 2 and line.amplitude < min(other.amplitude / 2, _MAX_BESIDE_SHAFT)
            ):
                return True
    return False


def _tooth(line: Line, of: Line, bin_hz: float) -> int:
    """Which multiple of the other it is, from the second. Zero if it is none."""
    tooth = round(line.hz / of.hz)
    return (
        tooth
        if 1 < tooth <= _COMB_TEETH and abs(tooth * of.hz - line.hz) < bin_hz * (0.5 + 0.1 * tooth)
        else 0
    )
