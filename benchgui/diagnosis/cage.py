"""Looking for the ripple of an uneven rotor cage at 2sf, among the other ripples."""

from dataclasses import dataclass
from enum import Enum, auto

from benchgui.diagnosis import shaft_ripple, speed, thresholds
from benchgui.diagnosis.lines import Line
from benchgui.diagnosis.load_range import AIR_GAP_POWER, Range
from benchgui.diagnosis.observation import Observation

_FIRST_BIN = 2.0  # Nearer to the supply line, a ripple cannot be told from a drift.


class Reading(Enum):
    BROKEN = auto()
    LOAD_OR_BARS = auto()
    FLICKER_OR_BARS = auto()
    SHAFT_OR_BARS = auto()
    MISPLACED = auto()
    """Shaped like a rotor's, but not where the speed puts 2sf."""
    TOO_SLOW = auto()
    UNSTEADY = auto()
    """No more than a step of the current spreads."""
    MARGINAL = auto()
    COVERED = auto()
    """A swing of the load, under which the rotor's line could lie."""
    OTHER = auto()
    """Of load, supply or shaft."""


_OF_THE_ROTOR = (Reading.LOAD_OR_BARS, Reading.FLICKER_OR_BARS, Reading.MISPLACED)


@dataclass(frozen=True)
class Cage:
    """What the ripple says of the rotor. `line` is the telling one, or else the highest point near 2sf."""

    line: Line
    reading: Reading | None
    """None if no line there passes the threshold."""
    threshold: float

    @property
    def broken(self) -> bool:
        return self.reading is Reading.BROKEN

    @classmethod
    def of(cls, seen: Observation) -> "Cage":
        ripple, bars = seen.ripple, seen.motor.rotor_bars
        threshold = min(thresholds.BROKEN_BAR, thresholds.SHARE_OF_ONE_BAR / (bars or 1))
        strength = ripple.across if seen.has_voltage else ripple.both_sides
        read = _read_with_voltage if seen.has_voltage else _read_from_currents
        least, sure = (threshold * share for share in seen.active_share_limits)
        peaks = strength.peaks(*band_hz(seen, seen.possible_slip), least)
        readings = [(_weighed(read(seen, line, least), seen, line, sure), line) for line in peaks]
        # A line that only the others confirm may be a harmonic of a stronger one that is in doubt.
        strongest = max((line.amplitude for reading, line in readings if reading in _OF_THE_ROTOR), default=0)
        readings = [
            (reading, line)
            for reading, line in readings
            if reading is not Reading.BROKEN
            or line.amplitude >= strongest
            or _is_within(seen, line, seen.exact_slip)
        ]
        for wanted in Reading:
            for reading, line in readings:
                if reading is wanted is not Reading.OTHER:
                    return cls(line, reading, threshold)
        low_hz, high_hz = band_hz(seen, seen.slip)
        first, last = strength.index(low_hz), strength.index(high_hz)
        rest = strength.amplitudes[first : max(first, last) + 1].copy()
        if seen.has_voltage:
            doubt = ripple.voltage_doubt + (strength.amplitudes - ripple.not_load)
            rest -= doubt[first : first + len(rest)]
        for line in peaks:
            rest[abs(strength.frequencies_hz[first : first + len(rest)] - line.hz) < 2 * ripple.bin_hz] = -1
        at = first + int(rest.argmax())
        return cls(strength.highest(at * strength.step_hz, at * strength.step_hz), None, threshold)


def band_hz(seen: Observation, slip: Range) -> tuple[float, float]:
    """Where 2sf may lie."""
    bin_hz = seen.ripple.bin_hz
    low_hz = max(2 * seen.supply_hz * slip.low - bin_hz / 2, _FIRST_BIN * bin_hz)
    return low_hz, max(low_hz, 2 * seen.supply_hz * slip.high + bin_hz / 2)


def _weighed(reading: Reading, seen: Observation, line: Line, sure: float) -> Reading:
    if reading in (Reading.COVERED, Reading.OTHER):
        return reading
    if line.amplitude < seen.ripple.from_steps[line.at] * (0.3 if seen.has_voltage else 1):
        return Reading.UNSTEADY
    if line.amplitude < 0.5 * seen.ripple.from_mixing[line.at]:
        return Reading.LOAD_OR_BARS if _is_within(seen, line, seen.slip) else Reading.OTHER
    if line.amplitude - thresholds.NOISE_MARGIN * line.floor < sure:
        return Reading.MARGINAL if _is_within(seen, line, seen.slip) else Reading.OTHER
    unplaced = reading is Reading.BROKEN and seen.exact_slip is None
    if unplaced and not line.stands_out:
        return Reading.MARGINAL
    if unplaced and shaft_ripple.once_a_turn_with_eight_poles(seen, line.hz):
        return Reading.SHAFT_OR_BARS
    return reading


def _is_within(seen: Observation, line: Line, slip: Range | None) -> bool:
    if slip is None:
        return False
    low_hz, high_hz = band_hz(seen, slip)
    return low_hz <= line.hz <= high_hz


def _read_as_the_shaft(seen: Observation, line: Line) -> Reading:
    could_be_2sf = seen.exact_slip is None and _is_within(seen, line, seen.rough_slip)
    return Reading.SHAFT_OR_BARS if could_be_2sf else Reading.OTHER


def _read_with_voltage(seen: Observation, line: Line, least: float) -> Reading:
    ripple, exact = seen.ripple, seen.exact_slip
    on_the_spot = _is_within(seen, line, exact)
    if not on_the_spot and shaft_ripple.turns_with_shaft(seen, line.hz, seen.slip):
        return _read_as_the_shaft(seen, line)
    in_band = on_the_spot if exact else _is_within(seen, line, seen.rough_slip)
    not_load, voltage_doubt = ripple.not_load[line.at], ripple.voltage_doubt[line.at]
    if not_load - voltage_doubt < 0.6 * least:
        if voltage_doubt < line.amplitude - not_load:
            return Reading.LOAD_OR_BARS if in_band else Reading.OTHER
        could_be_a_bar = line.amplitude > thresholds.FAINTEST_BROKEN_BAR * seen.active_share
        return Reading.FLICKER_OR_BARS if on_the_spot or (in_band and could_be_a_bar) else Reading.OTHER
    if line.hz < (thresholds.LEAST_PERIODS - 0.5) * ripple.bin_hz:
        return Reading.TOO_SLOW
    if on_the_spot or speed.cage_confirms(seen.electrical, line.hz):
        return Reading.BROKEN
    # The voltage's share goes inversely with the slip, and was worked out for one that may be wrong.
    rated = exact is not None or seen.rough_slip.source == AIR_GAP_POWER
    if line.amplitude < (4 if rated else 10) * voltage_doubt and not (in_band and rated):
        return Reading.FLICKER_OR_BARS if in_band else Reading.OTHER
    if speed.shaft_confirms(seen.electrical, seen.motor, line.hz):
        return Reading.BROKEN
    if exact is None or (exact.source == speed.ENTERED_SPEED and _is_within(seen, line, seen.rough_slip)):
        return Reading.BROKEN
    return Reading.MISPLACED


def _may_be_wander(seen: Observation, line: Line) -> bool:
    """A slow ripple of the phase alone, which the supply's phase may have too."""
    faint_below_hz, faint = thresholds.FAINT_WANDER
    slow = line.hz < thresholds.WANDER_BELOW_HZ or (line.hz < faint_below_hz and line.amplitude < faint)
    return slow and seen.ripple.size[line.at] < 0.4 * line.amplitude


def _read_from_currents(seen: Observation, line: Line, least: float) -> Reading:
    ripple, exact = seen.ripple, seen.exact_slip
    on_the_spot = _is_within(seen, line, exact)
    in_band = on_the_spot or exact is None
    slowest_hz = max(thresholds.SLOWEST_WITHOUT_VOLTAGE_HZ, thresholds.LEAST_PERIODS * ripple.bin_hz)
    if line.hz < slowest_hz:
        return Reading.TOO_SLOW if in_band else Reading.OTHER
    if not on_the_spot and shaft_ripple.turns_with_shaft(seen, line.hz, seen.slip):
        return _read_as_the_shaft(seen, line)
    if ripple.only_load[line.at]:
        low_hz, high_hz = band_hz(seen, seen.slip)
        beside = low_hz - ripple.bin_hz < line.hz < high_hz + ripple.bin_hz
        return Reading.LOAD_OR_BARS if on_the_spot else Reading.COVERED if beside else Reading.OTHER
    # Bars may swing the current's size alone, as a load near its rating does. Only the place tells.
    like_load = ripple.shape_known[line.at] and ripple.not_load[line.at] < 0.15 * line.amplitude
    if like_load and not on_the_spot:
        return Reading.LOAD_OR_BARS if in_band else Reading.OTHER
    if _may_be_wander(seen, line):
        return Reading.TOO_SLOW if in_band else Reading.OTHER
    if speed.cage_confirms(seen.electrical, line.hz):
        return Reading.BROKEN
    whole_bar = line.amplitude > thresholds.FAINTEST_BROKEN_BAR * seen.active_share
    by_flicker = thresholds.UNSEEN_FLICKER * ripple.per_flicker[line.at]
    if on_the_spot or speed.shaft_confirms(seen.electrical, seen.motor, line.hz):
        return Reading.BROKEN if whole_bar or line.amplitude > 1.5 * by_flicker else Reading.FLICKER_OR_BARS
    if exact is not None:
        return Reading.MISPLACED if whole_bar and line.amplitude > 1.6 * by_flicker else Reading.OTHER
    if not ripple.shape_known[line.at]:
        return Reading.LOAD_OR_BARS
    # Flicker never makes the lower sideband much the stronger; bars with a heavy rotor do.
    one_sided = ripple.lower.amplitudes[line.at] > 1.9 * ripple.upper.amplitudes[line.at]
    if one_sided and whole_bar and seen.motor.rated_slip and _is_within(seen, line, seen.rough_slip):
        return Reading.BROKEN
    expected = seen.rough_slip.value is not None and _is_within(seen, line, seen.rough_slip)
    return (
        Reading.BROKEN
        if expected and whole_bar and line.amplitude > 1.2 * by_flicker
        else Reading.FLICKER_OR_BARS
    )
