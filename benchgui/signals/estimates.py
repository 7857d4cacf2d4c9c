"""Figures that come with their uncertainty."""

import math
from typing import NamedTuple

from msgspec import Struct


class Estimate(Struct, frozen=True):
    value: float
    uncertainty: float
    """Plus or minus, in the value's unit."""
    source: str

    def text(self, unit: str, factor: float = 1.0) -> str:
        """Such as "1438 ± 2 rpm", with no more digits than the uncertainty supports."""
        digits = min(3, max(0, -math.floor(math.log10(max(factor * self.uncertainty / 2, 1e-9)))))
        return f"{factor * self.value:.{digits}f} ± {factor * self.uncertainty:.{digits}f} {unit}"


class Bounds(NamedTuple):
    """The likeliest value, between the least and the most that it can be."""

    low: float
    value: float
    high: float

    @classmethod
    def around(cls, value: float, uncertainty: float) -> "Bounds":
        return cls(value - uncertainty, value, value + uncertainty)

    @classmethod
    def within_factor(cls, value: float, factor: float) -> "Bounds":
        return cls(value / factor, value, value * factor)

    @property
    def width(self) -> float:
        return self.high - self.low

    def times(self, factor: "float | Bounds") -> "Bounds":
        """For figures that are not negative, as is `over`."""
        low, value, high = factor if isinstance(factor, Bounds) else (factor,) * 3
        return Bounds(self.low * low, self.value * value, self.high * high)

    def over(self, divisor: "Bounds") -> "Bounds":
        return self.times(Bounds(*(1 / max(each, 1e-9) for each in reversed(divisor))))

    def clipped(self, low: float, high: float = math.inf) -> "Bounds":
        return Bounds(*(min(max(each, low), high) for each in self))

    def covering(self, other: "Bounds") -> "Bounds":
        return Bounds(min(self.low, other.low), self.value, max(self.high, other.high))

    def overlaps(self, other: "Bounds") -> bool:
        return self.low <= other.high and other.low <= self.high

    def estimate(self, source: str) -> Estimate:
        return Estimate(self.value, max(self.high - self.value, self.value - self.low), source)
