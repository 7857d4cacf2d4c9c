"""Slip from a speed that is given, or from the lines that the turning rotor puts in the current."""

from typing import NamedTuple

import numpy as np

from benchgui.diagnosis import thresholds
from benchgui.diagnosis.electrical import Electrical
from benchgui.diagnosis.lines import Line, Lines
from benchgui.diagnosis.load_range import Range
from benchgui.diagnosis.spurs import is_harmonic
from benchgui.domain import Motor, Recording, Role
from benchgui.signals.spectrum import taper

SPEED_CHANNEL = "speed channel"
ENTERED_SPEED = "entered speed"
SHAFT_LINE = "f ± fr line"
SLOT_HARMONICS = "slot harmonics"

_USUAL_POLE_PAIRS = (1, 2, 3)
_USUAL_HARMONICS = (3, 5, 7, 11, 13)
_HIGHEST_RUNNING_SLIP = 0.3
_SPEED_DOUBT = {SPEED_CHANNEL: 0.0005, ENTERED_SPEED: 0.0015}  # Shares of the speed.
_STIFFEST = 20  # A sideband of the current over that of the voltage, for an idling motor.
_FEW_BINS = 30
_PLACE_DOUBT_BINS = 0.25


class GivenSpeed(NamedTuple):
    rpm: float
    source: str


class _Candidate(NamedTuple):
    """A line that could be f·(order·(1 − slip) ± 1)."""

    slip: float
    amplitude: float
    order: float


def pole_pair_choices(motor: Motor) -> tuple[int, ...]:
    return (motor.pole_pairs,) if motor.pole_pairs else _USUAL_POLE_PAIRS


def given_speed(recording: Recording, entered_rpm: float | None) -> GivenSpeed | None:
    if Role.SPEED in recording:
        speeds = recording[Role.SPEED][:: 1 + recording.sample_count // 4099]
        speeds = speeds[np.isfinite(speeds)]
        if len(speeds):
            # An encoder's glitches would pull a plain mean, and its steps a median.
            low, high = np.percentile(speeds, (1, 99))
            return GivenSpeed(abs(float(speeds.clip(low, high).mean())), SPEED_CHANNEL)
    return None if entered_rpm is None else GivenSpeed(entered_rpm, ENTERED_SPEED)


def slip_at_speed(given: GivenSpeed, supply_hz: float, motor: Motor) -> tuple[Range, int] | None:
    """With the pole pairs. None if an induction motor on this supply cannot be running at that speed."""
    speed_rpm, source = given
    doubt = _SPEED_DOUBT[source]
    pole_pairs = motor.pole_pairs or int(60 * supply_hz * (1 + doubt) / max(speed_rpm, 1e-9))
    slip = 1 - speed_rpm * pole_pairs / (60 * supply_hz)
    if not (-doubt <= slip < _HIGHEST_RUNNING_SLIP and 0 < pole_pairs <= (motor.pole_pairs or 12)):
        return None
    slip = max(slip, 0.0)
    doubt += 0.02 * slip
    return Range(slip, max(slip - doubt, 0.0), slip + doubt, source), pole_pairs


def slip_from_lines(electrical: Electrical, motor: Motor, band: Range, rough: Range) -> Range | None:
    """From f ± fr and the principal slot harmonics, searched between the two slips of `band`."""
    lines, supply_hz = electrical.current_lines, electrical.supply_hz
    # Six poles or more put fr among the frequencies of flicker and loads, so they are not guessed.
    by_shaft = [
        found
        for pole_pairs in pole_pair_choices(motor)[:2]
        for found in _slips_of(electrical, 1 / pole_pairs, band)
        if not _is_flicker(electrical, supply_hz * (1 - found.slip) / pole_pairs, found.amplitude)
        # With many poles or a slow supply, broken bars can put their own lines there.
        and (1 - found.slip) / pole_pairs > 2 * rough.high
    ]
    shaft = _likeliest(by_shaft, lines.bin_hz / supply_hz, SHAFT_LINE)
    if not (motor.rotor_bars and motor.pole_pairs):
        return shaft
    by_slots = _slips_of(electrical, motor.rotor_bars / motor.pole_pairs, band)
    if shaft is not None:
        # The count of bars is more often wrong than the count of poles.
        by_slots = [found for found in by_slots if shaft.low / 1.03 <= found.slip <= shaft.high * 1.03]
    return _likeliest(by_slots, lines.bin_hz / supply_hz, SLOT_HARMONICS) or shaft


def shaft_confirms(electrical: Electrical, motor: Motor, ripple_hz: float) -> bool:
    """Whether there is a line where f + fr would be, if this ripple were at 2sf."""
    rotor_hz = electrical.supply_hz - ripple_hz / 2
    return any(
        _has_line(electrical, electrical.supply_hz + rotor_hz / pairs) for pairs in pole_pair_choices(motor)
    )


def cage_confirms(electrical: Electrical, ripple_hz: float) -> bool:
    """An uneven cage also shows near the fifth and seventh harmonics, at places where flicker does not."""
    places = ((5, 2), (5, 3), (7, 3), (7, 4))
    return (
        sum(
            _has_line(electrical, order * electrical.supply_hz - count * ripple_hz) for order, count in places
        )
        >= 2
    )


def _has_line(electrical: Electrical, hz: float) -> bool:
    lines = electrical.current_lines
    found = lines.peaks(hz - lines.bin_hz / 2, hz + lines.bin_hz / 2, thresholds.FAINTEST_SPEED_LINE)
    supply_hz = electrical.supply_hz
    return any(
        not is_harmonic(line, lines, supply_hz) and not _is_sideband(line, lines, supply_hz) for line in found
    )


def _slips_of(electrical: Electrical, order: float, band: Range) -> list[_Candidate]:
    lines, supply_hz = electrical.current_lines, electrical.supply_hz
    found = []
    for side in (-1, 1):
        if order + side == 0:
            continue  # s·f is lost among offsets and drift.
        ends_hz = sorted(supply_hz * abs(order * (1 - slip) + side) for slip in (band.low, band.high))
        for line in lines.peaks(ends_hz[0], ends_hz[1], thresholds.FAINTEST_SPEED_LINE, most=8):
            if is_harmonic(line, lines, supply_hz) or _is_sideband(line, lines, supply_hz):
                continue
            searched_bins = (ends_hz[1] - ends_hz[0]) / lines.bin_hz
            if _is_alias(line, electrical) or not (line.stands_out or searched_bins < _FEW_BINS):
                continue
            turning_hz = supply_hz - line.hz if order < 1 and side < 0 else line.hz - side * supply_hz
            found.append(_Candidate(max(1 - turning_hz / (order * supply_hz), 0.0), line.amplitude, order))
    return found


def _likeliest(found: list[_Candidate], bin_share: float, source: str) -> Range | None:
    if not found:
        return None
    slip, strongest, order = max(found, key=lambda each: each.amplitude)
    # A broken bar repeats f ± fr at 2sf further on, at times more strongly.
    for other, amplitude, its_order in sorted(found):
        repeats = [other * (1 + 2 * count / order) for count in (1, 2)]
        misses = min(abs(slip - repeat) for repeat in repeats) * order / bin_share
        if its_order == order <= 1 and amplitude > 0.3 * strongest and misses < 1.5 and other < slip:
            slip = other
            break
    doubt = _PLACE_DOUBT_BINS * bin_share / order + 0.01 * slip
    return Range(slip, max(slip - doubt, 0.0), slip + doubt, source)


def _is_flicker(electrical: Electrical, offset_hz: float, amplitude: float) -> bool:
    """Whether the voltage ripples enough at this distance from the supply line to explain a line there."""
    envelope = electrical.envelope
    if electrical.voltage is None or offset_hz > 0.6 * electrical.supply_hz:
        return False
    size = np.abs(electrical.voltage)
    turns = np.exp(2j * np.pi * offset_hz * envelope.times_s) * taper("hann", len(size))
    return bool(abs((size / size.mean() - 1) @ turns) / envelope.gain(offset_hz) > amplitude / _STIFFEST)


def _is_alias(line: Line, electrical: Electrical) -> bool:
    """Of a harmonic that the supply usually has, beyond half the sample rate."""
    rate_hz, harmonics_hz = electrical.recording.rate_hz, electrical.supply_hz * np.array(_USUAL_HARMONICS)
    folded_hz = np.abs(harmonics_hz - rate_hz * np.round(harmonics_hz / rate_hz))[harmonics_hz > rate_hz / 2]
    return bool(np.any(np.abs(folded_hz - line.hz) < 2 * electrical.current_lines.bin_hz))


def _is_sideband(line: Line, lines: Lines, supply_hz: float) -> bool:
    """One of a like pair around a harmonic, as any swing of load or voltage makes."""
    order = round(line.hz / supply_hz)
    if order < 3 or lines.near(order * supply_hz).amplitude < 2 * line.amplitude:
        return False
    return lines.near(2 * order * supply_hz - line.hz).amplitude > 0.4 * line.amplitude
