"""Everything measured on one steady stretch, which the zones then judge."""

import cmath
import math
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from msgspec.structs import replace

from benchgui.diagnosis import speed
from benchgui.diagnosis.circuit import Circuit
from benchgui.diagnosis.electrical import Electrical
from benchgui.diagnosis.load_range import (
    AIR_GAP_POWER,
    Range,
    lag_range,
    load_at_slip,
    load_range,
    rough_slip,
)
from benchgui.diagnosis.rating import Rating
from benchgui.diagnosis.result import Diagnosis, SupplyFigures
from benchgui.diagnosis.ripple import Ripple
from benchgui.diagnosis.supply_figures import supply_figures
from benchgui.diagnosis.unbalance import Unbalance
from benchgui.domain import Motor


@dataclass(frozen=True, eq=False)
class Observation:
    electrical: Electrical
    start_s: float
    """Where the stretch begins in the recording."""
    motor: Motor
    rating: Rating
    load: Range
    lag: Range
    rough_slip: Range
    """From load and nameplate."""
    exact_slip: Range | None
    """From a speed, or from lines that turn with the rotor."""
    circuit: Circuit
    ripple: Ripple
    baseline: Diagnosis | None
    remarks: tuple[str, ...]

    @classmethod
    def of(
        cls,
        electrical: Electrical,
        start_s: float,
        motor: Motor,
        speed_rpm: float | None,
        baseline: Diagnosis | None,
        known_slip: Range | None = None,
    ) -> "Observation":
        supply_hz = electrical.supply_hz
        rating = Rating.of(motor, electrical)
        remarks = []
        if rating.doubt:
            remarks.append(f"{rating.doubt}, so the load is not worked out from it. Check the probe factors.")
        load = load_range(electrical, rating)
        motor, rough, exact, speed_remarks = _slips(electrical, rating, load, speed_rpm)
        exact = known_slip or exact
        if exact and electrical.voltage is None and (motor.rated_slip or load.value is None):
            load = load_at_slip(exact, rating, supply_hz)
        lag = lag_range(electrical, rating, load)
        circuit = _circuit(electrical, rating, load, lag, exact or rough)
        ripple = Ripple.of(electrical, circuit, lag)
        return cls(
            electrical,
            start_s,
            motor,
            rating,
            load,
            lag,
            rough,
            exact,
            circuit,
            ripple,
            baseline,
            (*remarks, *speed_remarks),
        )

    @cached_property
    def unbalance(self) -> Unbalance | None:
        return Unbalance.of(self.electrical, self.circuit, self.start_s, self.rating.current_pu is not None)

    @cached_property
    def supply(self) -> SupplyFigures:
        return supply_figures(self.electrical)

    @property
    def supply_hz(self) -> float:
        return self.electrical.supply_hz

    @property
    def duration_s(self) -> float:
        return self.electrical.recording.duration_s

    @property
    def has_voltage(self) -> bool:
        return self.electrical.voltage is not None

    @property
    def slip(self) -> Range:
        return self.exact_slip or self.rough_slip

    @property
    def possible_slip(self) -> Range:
        """What it could be, were the nameplate or the speed somewhat wrong."""
        band = _widened(self.rough_slip, self.electrical, self.rating)
        return Range(None, min(band.low, self.slip.low), max(band.high, self.slip.high))

    @property
    def active_share(self) -> float:
        """The power factor, measured or guessed."""
        return max(math.cos(self.lag.value or 0.0), 0.05)

    @property
    def active_share_limits(self) -> tuple[float, float]:
        if self.has_voltage:
            return self.active_share, self.active_share
        least = 0.2 if self.load.value is None else 0.6 * self.active_share
        return max(math.cos(self.lag.high), least), math.cos(self.lag.low)

    @property
    def reactive_share(self) -> float:
        return math.sin(self.lag.value or 0.0)

    def baseline_value(self, key: str) -> float | None:
        indicator = self.baseline.indicators.get(key) if self.baseline else None
        return indicator.value if indicator else None


class _Slips(NamedTuple):
    motor: Motor
    """With its poles, if only the speed tells them."""
    rough: Range
    exact: Range | None
    remarks: tuple[str, ...] = ()


def _slips(electrical: Electrical, rating: Rating, load: Range, speed_rpm: float | None) -> _Slips:
    """A given speed counts, unless the nameplate or the signals contradict it."""
    motor, supply_hz = rating.motor, electrical.supply_hz
    rough = rough_slip(load, rating, supply_hz)
    least_slip = rough.low / 4 if rough.source == AIR_GAP_POWER else 0.0
    band = _widened(rough, electrical, rating)._replace(low=least_slip)
    if motor.rated_current_a and rating.current_pu:
        band = band._replace(high=min(band.high, 1.3 * rough.high))
    by_lines = speed.slip_from_lines(electrical, motor, band, rough)
    given = speed.given_speed(electrical.recording, speed_rpm)
    if given is None:
        return _Slips(motor, rough, by_lines)
    stated = f"The {given.source}, {given.rpm:.0f} rpm,"
    if (found := speed.slip_at_speed(given, supply_hz, motor)) is None:
        remark = (
            f"{stated} does not fit this motor on {supply_hz:.1f} Hz and is not used. "
            "Check it, its unit and the number of poles."
        )
        return _Slips(motor, rough, by_lines, (remark,))
    slip, pole_pairs = found
    motor = motor if motor.pole_pairs else replace(motor, poles=2 * pole_pairs)
    if given.source == speed.ENTERED_SPEED and (witness := _against(slip, by_lines, rough)):
        # Most often it is the nameplate's speed, entered for a motor at part load.
        remark = f"{stated} is not used: it disagrees with the {witness}. Measure it at this load."
        either = rough._replace(low=min(rough.low, slip.low), high=max(rough.high, slip.high))
        return _Slips(motor, either, by_lines, (remark,))
    return _Slips(motor, rough, slip)


def _against(entered: Range, by_lines: Range | None, rough: Range) -> str:
    """What contradicts an entered speed, if anything does."""
    if by_lines is not None:
        if entered.overlaps(rough) and not by_lines.overlaps(rough.times(1.0, 1.3)):
            return ""  # Two witnesses against a line, which may be another fault's.
        return by_lines.source if not entered.overlaps(by_lines.times(1.0, 1.05)) else ""
    return (
        rough.source if rough.source == AIR_GAP_POWER and not entered.overlaps(rough.times(1.0, 1.3)) else ""
    )


def _widened(rough: Range, electrical: Electrical, rating: Rating) -> Range:
    if electrical.voltage is not None:
        return Range(None, rough.low / 2, min(1.3 * rough.high, 0.25))
    # Amperes are trusted less than a power, since nothing checks the probe's factor.
    rated = 1.5 * rating.slip_hz / electrical.supply_hz if rating.motor.rated_slip else 0.0
    return Range(None, 0.0, min(max(rough.high, rated), 0.25))


def _circuit(electrical: Electrical, rating: Rating, load: Range, lag: Range, slip: Range) -> Circuit:
    assert lag.value is not None
    torque = (load.low + load.high) / 2 if load.value is None else load.value
    typical = rating.current_at(torque)
    current_pu = rating.current_pu or abs(typical)
    if rating.current_pu and electrical.voltage is not None:
        torque_pu = torque * rating.air_gap_pu / rating.flux_pu
    else:
        torque_pu = cmath.rect(current_pu, lag.value).real - rating.lost_pu(current_pu)
    # An idling motor's slip says nothing of its rotor's resistance, so both are kept off zero in step.
    least_pu = 0.03 * rating.air_gap_pu
    slipping = torque * rating.slip_hz / electrical.supply_hz if slip.value is None else slip.value
    if torque_pu < 2 * least_pu or slipping <= 0:
        torque_pu = max(torque_pu, least_pu)
        slipping = torque_pu / rating.air_gap_pu * rating.slip_hz / electrical.supply_hz
    return Circuit.fit(rating, current_pu, lag.value, slipping, torque_pu)
