"""How hard the motor works, as far as current, power and nameplate tell, and the slip that follows."""

import cmath
import math
from typing import NamedTuple

import numpy as np

from benchgui.diagnosis import thresholds
from benchgui.diagnosis.electrical import Electrical
from benchgui.diagnosis.rating import Rating

AIR_GAP_POWER = "air-gap power"
SLIP = "slip"

_LOADS = np.linspace(0, 1.5, 31)
_HEAVIEST = 1.4
# Factors either way. A nameplate's slip is good to some 20 %, and a cold rotor has less than a warm one.
_NAMEPLATE_SLIP_DOUBT = 1.35
_TYPICAL_SLIP_DOUBT = 2.2


class Range(NamedTuple):
    """A value and its limits. Without a value, the limits are all that is known."""

    value: float | None
    low: float
    high: float
    source: str = ""

    def overlaps(self, other: "Range") -> bool:
        return self.low <= other.high and other.low <= self.high

    def times(self, factor: float, doubt: float = 1.0) -> "Range":
        value = None if self.value is None else self.value * factor
        return Range(value, self.low * factor / doubt, self.high * factor * doubt, self.source)


def load_range(electrical: Electrical, rating: Rating) -> Range:
    """Air-gap torque as a share of the rated one."""
    lag_rad, current_pu = electrical.lag_rad, rating.current_pu
    if lag_rad is not None and current_pu is not None:
        lost_pu = rating.lost_pu(current_pu)
        scale = rating.flux_pu / rating.air_gap_pu
        load = (current_pu * math.cos(lag_rad) - lost_pu) * scale
        # One current carries the supply's unbalance with it.
        angle_doubt = 0.01 if electrical.negative_current is not None else 0.08
        doubt = (0.6 * lost_pu + angle_doubt * current_pu) * scale + 0.03 * abs(load)
        return Range(max(load, 0.0), max(load - doubt, 0.0), max(load, 0.0) + doubt, AIR_GAP_POWER)
    if lag_rad is None and current_pu is None:
        return Range(None, 0.0, _HEAVIEST)
    currents = np.array([rating.current_at(load) for load in _LOADS])
    if lag_rad is not None:
        # The power factor flattens out towards rated load, so it sets no upper limit there.
        ratios = np.maximum.accumulate(currents.real / currents.imag)
        ratio = 1 / math.tan(min(lag_rad, math.pi / 2))
        value, low, high = np.interp(ratio * np.array([1, 0.6, 1.6]), ratios, _LOADS).tolist()
        return Range(min(value, 1.0), min(low, 0.6), min(high, _HEAVIEST), "power factor")
    assert current_pu is not None
    # Near no load the current is nearly all magnetising, and that is only a guess.
    idling = min(rating.magnetising_pu / current_pu, 1.0)
    doubt = (0.08 if rating.motor.rated_current_a else 0.18) + 0.45 * idling**2
    doubt += 0.1 * idling * (electrical.negative_current is None)  # One phase may carry more than its share.
    sizes = current_pu * np.array([1, 1 / (1 + doubt), 1 + doubt])
    value, low, high = np.interp(sizes, np.abs(currents), _LOADS).tolist()
    return Range(value if low > 0 else None, low, max(high, 0.3), "current")


def rough_slip(load: Range, rating: Rating, supply_hz: float) -> Range:
    """Slip frequency goes with torque over the square of the flux, at any supply frequency."""
    per_load = rating.slip_hz / rating.flux_pu**2 / supply_hz
    if rating.motor.rated_slip:
        return load.times(per_load, _NAMEPLATE_SLIP_DOUBT)
    if rating.power_kw is None or load.value is None:
        return Range(None, 0.0, thresholds.HIGHEST_SLIP)
    slip = load.times(per_load, _TYPICAL_SLIP_DOUBT)
    return slip._replace(source=f"{load.source} and a typical motor")


def load_at_slip(slip: Range, rating: Rating, supply_hz: float) -> Range:
    if rating.motor.rated_slip or rating.power_kw:
        doubt = _NAMEPLATE_SLIP_DOUBT if rating.motor.rated_slip else _TYPICAL_SLIP_DOUBT
        load = slip.times(supply_hz / rating.slip_hz * rating.flux_pu**2, doubt)
        return Range(min(load.value or 0.0, _HEAVIEST), min(load.low, 1.0), min(load.high, _HEAVIEST), SLIP)
    least, most = (rated / rating.frequency_pu for rated in thresholds.RATED_SLIPS)
    return Range(None, min(slip.low / most, 0.7), min(slip.high / least, 1.1))


def lag_range(electrical: Electrical, rating: Rating, load: Range) -> Range:
    """How far the current lags the voltage, in radians."""
    if electrical.lag_rad is not None:
        doubt = 0.0 if electrical.negative_current is not None else 0.08
        return Range(electrical.lag_rad, electrical.lag_rad - doubt, electrical.lag_rad + doubt)
    low, high = (cmath.phase(rating.current_at(each)) for each in (min(load.high, 1.0), load.low))
    value = (low + high) / 2 if load.value is None else cmath.phase(rating.current_at(load.value))
    doubt = 0.1 if rating.power_kw else 0.15
    return Range(value, min(low, value) - doubt, min(high + doubt, math.pi / 2))
