"""Limits that the user sets on any measurement."""

import math
from collections.abc import Mapping

from msgspec import Struct

from benchgui.domain import InputError
from benchgui.domain.messages import figure
from benchgui.signals.standard_figures import Quantity
from benchgui.workflows.unattended.readings import Reading

_MAX_UNMEASURED_S = 10.0


class Limit(Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True):
    quantity: str
    """A key such as `current_a`, a title such as `Current`, or the name of a sensor's channel."""
    low: float | None = None
    high: float | None = None
    """In the unit that is shown, so slip and efficiency are in percent."""
    hold_s: float = 1.0
    """How long the limit must be exceeded without a break."""

    def __post_init__(self) -> None:
        bounds = [bound for bound in (self.low, self.high) if bound is not None]
        if not bounds or not all(map(math.isfinite, bounds)):
            raise InputError(f"the limit on {self.quantity} needs a number as its lowest or highest value")
        if bounds[1:] and bounds[0] >= bounds[1]:
            raise InputError(f"the low limit on {self.quantity} must be below the high one")
        if not 0 <= self.hold_s < math.inf:
            raise InputError(f"the limit on {self.quantity} must hold for 0 s or more, not {self.hold_s:g}")

    def key_among(self, quantities: Mapping[str, Quantity]) -> str:
        for key, quantity in quantities.items():
            if self.quantity.strip().casefold() in (key.casefold(), quantity.title.casefold()):
                return key
        raise InputError(f"there is no measurement {self.quantity}; choose one of {', '.join(quantities)}")


class LimitCheck:
    def __init__(self, limit: Limit, quantities: Mapping[str, Quantity]) -> None:
        self.limit = limit
        self.key = limit.key_among(quantities)
        self.quantity = quantities[self.key]
        self._passed_s = self._unmeasured_s = 0.0

    def check(self, reading: Reading, motor_stopped: bool) -> str | None:
        """Return a message while the limit is exceeded or cannot be checked."""
        if self.key not in reading.figures:
            self._unmeasured_s += 0 if motor_stopped else reading.recording.duration_s
            blind = self._unmeasured_s > _MAX_UNMEASURED_S
            return (
                f"{self.quantity.title} cannot be measured, so its limit guards nothing." if blind else None
            )
        self._unmeasured_s = 0.0
        value, limit, unit = reading.figures[self.key] * self.quantity.factor, self.limit, self.quantity.unit
        if limit.high is not None and value > limit.high:
            side, bound = "above", limit.high
        elif limit.low is not None and value < limit.low:
            side, bound = "below", limit.low
        else:
            self._passed_s = 0.0
            return None
        self._passed_s += reading.recording.duration_s
        if self._passed_s < limit.hold_s:
            return None
        value_text, bound_text = (f"{figure(each, 4)} {unit}".strip() for each in (value, bound))
        return f"{self.quantity.title} is {value_text}, {side} its limit of {bound_text}."
