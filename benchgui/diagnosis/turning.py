"""Lines of the current at f ± a multiple of the shaft's frequency."""

from dataclasses import dataclass

from benchgui.diagnosis.cage import Cage
from benchgui.diagnosis.lines import Line
from benchgui.diagnosis.load_range import Range
from benchgui.diagnosis.observation import Observation

_SKIRT_BINS = 3


def best_slip(seen: Observation, cage: Cage) -> Range:
    """A broken cage's own line refines a slip that something else has placed."""
    if not cage.broken:
        return seen.slip
    slip, doubt = (hz / (2 * seen.supply_hz) for hz in (cage.line.hz, seen.ripple.bin_hz / 4))
    exact = seen.exact_slip
    if exact is not None and exact.low - 2 * doubt <= slip <= exact.high + 2 * doubt:
        return exact
    source = f"{seen.rough_slip.source}, refined by the sidebands" if seen.rough_slip.source else "sidebands"
    return Range(slip, slip - doubt, slip + doubt, source)


def is_torque_pulse(seen: Observation, shaft_hz: float) -> bool:
    """Of a ripple once a turn: an uneven gap modulates the magnetising current, and a load the active one."""
    ripple = seen.ripple
    if shaft_hz > ripple.along.top_hz:
        return False
    if not seen.has_voltage:
        return bool(ripple.only_load[ripple.along.index(shaft_hz)])
    return ripple.across.near(shaft_hz).amplitude < 0.4 * ripple.along.near(shaft_hz).amplitude


@dataclass(frozen=True)
class Shaft:
    seen: Observation
    slowest_hz: float
    fastest_hz: float

    @classmethod
    def of(cls, seen: Observation, cage: Cage) -> "Shaft | None":
        """None if the number of poles is unknown."""
        if not seen.motor.pole_pairs:
            return None
        slip, synchronous_hz = best_slip(seen, cage), seen.supply_hz / seen.motor.pole_pairs
        return cls(seen, synchronous_hz * (1 - slip.high), synchronous_hz * (1 - slip.low))

    def band_hz(self, order: float) -> tuple[float, float]:
        """Where f + order·fr may lie."""
        low_hz, high_hz = sorted(
            abs(self.seen.supply_hz + order * hz) for hz in (self.slowest_hz, self.fastest_hz)
        )
        margin_hz = self.seen.electrical.current_lines.bin_hz / 2
        return low_hz - margin_hz, high_hz + margin_hz

    def line(self, order: float) -> Line | None:
        """The highest point there, away from the supply's harmonics. None if nothing can be seen there."""
        lines = self.seen.electrical.current_lines
        low_hz, high_hz = self.band_hz(order)
        if high_hz > lines.top_hz:
            return None
        first_hz, last_hz = self._skirt_hz(order)
        parts = (low_hz, min(high_hz, first_hz)), (max(low_hz, last_hz), high_hz)
        found = [lines.highest(*part) for part in parts if part[0] < part[1]]
        return max(found, key=lambda line: line.amplitude, default=None)

    def may_hide(self, order: float) -> bool:
        """Whether the line could lie under a harmonic of the supply, where `line` does not look."""
        (low_hz, high_hz), (first_hz, last_hz) = self.band_hz(order), self._skirt_hz(order)
        return low_hz < last_hz and first_hz < high_hz

    def _skirt_hz(self, order: float) -> tuple[float, float]:
        supply_hz, reach_hz = self.seen.supply_hz, _SKIRT_BINS * self.seen.electrical.current_lines.bin_hz
        harmonic_hz = supply_hz * round(sum(self.band_hz(order)) / 2 / supply_hz)
        return harmonic_hz - reach_hz, harmonic_hz + reach_hz
