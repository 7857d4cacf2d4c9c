"""Slip from a speed that is given, or from the lines that the turning rotor puts in the current."""

import math
from contextlib import suppress
from typing import NamedTuple

import numpy as np

from benchgui.domain import InputError, Motor, Recording, Role
from benchgui.signals.estimates import Bounds
from benchgui.signals.lines import SEARCH_SNR, Line, Lines
from benchgui.signals.tacho import rotation_of

SPEED_CHANNEL = "speed channel"
TACHO = "tacho"
ENTERED_SPEED = "entered speed"
SHAFT_LINE = "f ± fr line"
SLOT_HARMONICS = "slot harmonics"

MAX_SLIP = 0.2
"""The highest that is searched."""

_MAX_GIVEN_SLIP = 0.3
_SPEED_ERROR = {TACHO: 0.0002, SPEED_CHANNEL: 0.0005, ENTERED_SPEED: 0.0015}  # Shares of the speed.
_FAINTEST_LINE = 10 ** (-105 / 20)  # Above the spurs of rounding.
_FAINTEST_LONE_LINE = 10 ** (-72 / 20)  # A fainter one may be a converter's spur, unless it has a partner.
_SUPPLY_HARMONICS = np.array([3, 5, 7, 11, 13, 17, 19])
_STRONG_SIDEBAND = 0.004
_RIVAL_WITHIN = math.log(1.6)


class Slip(NamedTuple):
    bounds: Bounds
    source: str
    pole_pairs: int | None = None
    """That go with it, where the source tells them."""
    is_lone: bool = False
    """Whether it rests on a single line, which may have been misread."""


def given_speed(recording: Recording, entered_rpm: float | None) -> tuple[float, str] | None:
    """The mean speed by a tacho or a speed channel, or else the entered one, with which of them it is."""
    with suppress(InputError):  # An unfit tacho leaves the other sources.
        if (rotation := rotation_of(recording)) and math.isfinite(rotation.mean_rpm):
            return abs(rotation.mean_rpm), TACHO if Role.TACHO in recording else SPEED_CHANNEL
    return None if entered_rpm is None else (entered_rpm, ENTERED_SPEED)


def slip_at_speed(speed_rpm: float, source: str, supply_hz: float, motor: Motor) -> Slip | None:
    """None if an induction motor on this supply cannot be running at that speed."""
    error = _SPEED_ERROR[source]
    pole_pairs = motor.pole_pairs or int(60 * supply_hz * (1 + error) / max(speed_rpm, 1e-9))
    slip = 1 - speed_rpm * pole_pairs / (60 * supply_hz)
    if not (-error <= slip < _MAX_GIVEN_SLIP and 0 < pole_pairs <= (motor.pole_pairs or 12)):
        return None
    return Slip(Bounds.around(slip, error + 0.02 * abs(slip)).clipped(0), source, pole_pairs)


def folded_harmonics_hz(supply_hz: float, rate_hz: float) -> np.ndarray:
    """Where the supply's usual harmonics show, if they lie beyond half the sample rate, unfiltered."""
    harmonics_hz = supply_hz * _SUPPLY_HARMONICS[supply_hz * _SUPPLY_HARMONICS > rate_hz / 2]
    return np.abs(harmonics_hz - rate_hz * np.round(harmonics_hz / rate_hz))


def is_harmonic(line: Line, lines: Lines, supply_hz: float) -> bool:
    """A harmonic of the supply, or the skirt of one."""
    harmonic_hz = supply_hz * round(line.hz / supply_hz)
    bins = abs(line.hz - harmonic_hz) / lines.bin_hz
    return bins < 1.5 or line.amplitude * bins**3 < lines.amplitudes[lines.index(harmonic_hz)]


class _Candidate(NamedTuple):
    score: float
    slip: Bounds
    source: str
    pole_pairs: int
    is_lone: bool


class LineSearch:
    """Each line that could be f·(order·(1 − s) ± 1) proposes a slip. The best supported one is taken.

    The order is 1/(pole pairs) for f ± fr, and (rotor bars)/(pole pairs) for the slot harmonics. The
    expected slip only ranks them, so that a mistyped nameplate hides none.
    """

    def __init__(
        self, lines: Lines, supply_hz: float, rate_hz: float, motor: Motor, expected: Bounds
    ) -> None:
        self._lines, self._supply_hz, self._motor, self._expected = lines, supply_hz, motor, expected
        self._folded_hz = folded_harmonics_hz(supply_hz, rate_hz).tolist()
        self._max_slip = min(max(3 * expected.high, 0.08), MAX_SLIP)

    def slip(self) -> Slip | None:
        motor = self._motor
        candidates: list[_Candidate] = []
        # Six poles or more put fr among the frequencies of flicker and loads, so they are not guessed.
        for pole_pairs in (motor.pole_pairs,) if motor.pole_pairs else (1, 2):
            orders = [1, motor.rotor_bars] if motor.rotor_bars and motor.pole_pairs else [1]
            found = {
                (turns, side): self._slips(turns / pole_pairs, side) for turns in orders for side in (-1, 1)
            }
            proposed = (slip for slips in found.values() for slip, _ in slips)
            candidates += filter(None, (self._weighed(slip, found, pole_pairs) for slip in proposed))
        if not candidates:
            return None
        best = max(candidates)
        # A broken cage repeats f ± fr at multiples of 2sf further on, at times more strongly.
        for other in sorted(candidates, key=lambda each: each.slip.value):
            if other.score > 0.5 * best.score and self._repeats(best, other):
                best = other
        slip = best.slip
        for other in candidates:
            if other.score > best.score - _RIVAL_WITHIN and not self._repeats(other, best):
                slip = slip.covering(other.slip)
        return Slip(slip, best.source, best.pole_pairs, best.is_lone)

    def _slips(self, order: float, side: int) -> list[tuple[Bounds, Line]]:
        lines, supply_hz = self._lines, self._supply_hz
        ends_hz = sorted(supply_hz * abs(order * (1 - slip) + side) for slip in (0, self._max_slip))
        found = []
        for line in lines.peaks(
            ends_hz[0] - lines.bin_hz / 2, ends_hz[1] + lines.bin_hz / 2, _FAINTEST_LINE, most=6
        ):
            if is_harmonic(line, lines, supply_hz) or self._belongs_to_a_harmonic(line):
                continue
            turning_hz = supply_hz - line.hz if order <= 1 and side < 0 else line.hz - side * supply_hz
            slip = max(1 - turning_hz / (order * supply_hz), 0.0)
            error = lines.bin_hz / 4 / supply_hz / order + 0.01 * slip
            found.append((Bounds.around(slip, error).clipped(0), line))
        return found

    def _belongs_to_a_harmonic(self, line: Line) -> bool:
        """As its alias, or as one of the like pair that any swing of load or voltage puts around it."""
        lines, order = self._lines, round(line.hz / self._supply_hz)
        if any(abs(hz - line.hz) < 2 * lines.bin_hz for hz in self._folded_hz):
            return True
        harmonic_hz = order * self._supply_hz
        if order < 3 or lines.near(harmonic_hz).amplitude < 2 * line.amplitude:
            return False
        return lines.near(2 * harmonic_hz - line.hz).amplitude > 0.4 * line.amplitude

    def _weighed(
        self, slip: Bounds, found: dict[tuple[int, int], list[tuple[Bounds, Line]]], pole_pairs: int
    ) -> _Candidate | None:
        agreeing = {
            family: match
            for family, slips in found.items()
            if (match := next((each for each in slips if each[0].overlaps(slip)), None))
        }
        # With two poles, f − fr is s·f, which lies among offsets and drift.
        telling = [line for family, (_, line) in agreeing.items() if (*family, pole_pairs) != (1, -1, 1)]
        score = sum(math.log(line.amplitude / line.floor / 2.5) for line in telling)
        score += 0.5 * (len(agreeing) - len(telling))
        lone = len(agreeing) == 1
        if not telling or (lone and telling[0].amplitude < _FAINTEST_LONE_LINE):
            return None
        expected = self._expected
        surprise = math.log(max(1, slip.low / max(expected.high, 1e-4), expected.low / max(slip.high, 1e-4)))
        score -= 3 * surprise + 3 * surprise**2
        by_shaft = any(turns == 1 for turns, _ in agreeing)
        # With many poles or a slow supply, broken bars can put their own lines where f ± fr would be.
        if score < math.log((SEARCH_SNR if surprise or not by_shaft else 4) / 2.5) or (
            by_shaft and (1 - slip.value) / pole_pairs < 2 * expected.high
        ):
            return None
        turns, side = max(agreeing)
        source = SHAFT_LINE if turns == 1 else SLOT_HARMONICS
        return _Candidate(score, agreeing[turns, side][0], source, pole_pairs, lone)

    def _repeats(self, far: _Candidate, near: _Candidate) -> bool:
        """Whether the cage has a strong line at the near slip, and would repeat f ± fr at the far one."""
        if (far.source, far.pole_pairs) != (SHAFT_LINE, near.pole_pairs) or far.slip.low <= near.slip.high:
            return False
        sideband = self._lines.at(self._supply_hz * (1 - 2 * near.slip.value))
        factors = (1 + 2 * count * near.pole_pairs for count in (1, 2))
        is_strong = sideband.amplitude > max(_STRONG_SIDEBAND, 10 * sideband.floor)
        return is_strong and any(far.slip.overlaps(near.slip.times(factor)) for factor in factors)
