"""Voltages that pass for a motor's, but not for this one's.

A mistake that turns the voltages by 30° or 60° leaves a possible power factor. It would turn the
direction of a load's swing too, and so make bars of an oscillation, or hide them.
"""

import math

from benchgui.diagnosis.electrical import Electrical
from benchgui.diagnosis.load_range import load_range
from benchgui.diagnosis.rating import Rating
from benchgui.domain import LINE_VOLTAGES, Motor
from benchgui.domain.wording import figure

_LEAST_LAG_RAD = math.radians(15)  # A power factor of 0.966, above any cage motor's.
_PHASE_FOR_LINE = (0.52, 0.64)  # Around 1/√3.
_REACTIVE_OVER_TYPICAL = (0.45, 1.75)
_ANY_REACTIVE_PU = (0.2, 0.72)  # Credible whatever is typical, which the nameplate gives only roughly.


def doubt_of_voltages(electrical: Electrical, motor: Motor) -> str:
    """Why they should be left out; empty if they are credible."""
    if electrical.lag_rad is None:
        return ""
    rating = Rating.of(motor, electrical)
    power_factor = f"A power factor of {math.cos(electrical.lag_rad):.2f}"
    if electrical.lag_rad < _LEAST_LAG_RAD:
        return (
            f"{power_factor} is too high for an induction motor. Check the probes' phases and any capacitors."
        )
    lines_at_rated_hz = set(electrical.roles) & set(LINE_VOLTAGES) and abs(rating.frequency_pu - 1) < 0.03
    if lines_at_rated_hz and _PHASE_FOR_LINE[0] < rating.flux_pu < _PHASE_FOR_LINE[1]:
        return (
            "The line voltages read 1/√3 of the rated one, as phase voltages would. Check their roles, "
            "or give the rated voltage of this connection."
        )
    if rating.current_pu is not None:
        typical = rating.current_at(load_range(electrical, rating).value or 0.0).imag
        reactive = rating.current_pu * math.sin(electrical.lag_rad)
        # Shorted turns draw reactive current too, as much as they add to the negative sequence.
        reactive = max(reactive - rating.current_pu * electrical.negative_share, min(reactive, typical))
        least, most = (factor * typical for factor in _REACTIVE_OVER_TYPICAL)
        if not min(least, _ANY_REACTIVE_PU[0]) < reactive < max(most, _ANY_REACTIVE_PU[1]):
            return (
                f"{power_factor} at {figure(electrical.current_a)} A does not fit this nameplate. "
                "Check the probes' phases and factors."
            )
    return ""
