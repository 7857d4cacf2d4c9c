"""What a detector is given: one stretch of a recording, what is measured on it, and what is known."""

from dataclasses import dataclass, field

from benchgui.diagnosis import limits
from benchgui.diagnosis.baseline import Duty
from benchgui.diagnosis.figures import supply_figures
from benchgui.diagnosis.observation import Cause
from benchgui.diagnosis.quality import Quality
from benchgui.diagnosis.result import SupplyFigures
from benchgui.diagnosis.vibration.accelerometers import Accelerometer, accelerometers_of
from benchgui.diagnosis.wiring import Wiring
from benchgui.domain import CURRENTS, Motor, Recording
from benchgui.signals.lazy import lazy
from benchgui.signals.measurements import Measurements
from benchgui.signals.ripple import Ripple
from benchgui.signals.slip import is_harmonic
from benchgui.signals.unbalance import Unbalance, median

_NO_LAG_DEG = (-25, 10)  # As in a heater or a rectifier. A power factor of 0.985 is above any cage motor's.
_MAX_CURRENT_THD_PERCENT = 45.0  # A rectifier's is higher; ITSC's idling motor has 20.
_ALIASES = (3, 10 ** (-30 / 20))  # So many lines this strong between the low harmonics. ITSC's reach −20 dB.


@dataclass(frozen=True, eq=False)
class Case:
    recording: Recording
    motor: Motor
    speed_rpm: float | None
    """As entered."""
    is_compared: bool
    """Whether the answers may be held against a baseline."""
    quality: Quality | None = None
    """Of the whole record. None if that has no current."""
    wiring: Wiring = field(default_factory=Wiring)
    running: Measurements | None = None
    """Of this stretch. For a whole record, of its longest running stretch, if it has one."""
    start_s: float = 0.0
    """Where the stretch begins in the record."""

    @property
    def measured(self) -> Measurements:
        """For the detectors that are run only on a running stretch."""
        assert self.running is not None
        return self.running

    @lazy
    def duty(self) -> Duty | None:
        return Duty.of(self.running) if self.running else None

    @lazy
    def ripple(self) -> Ripple:
        return Ripple.of(self.measured)

    @lazy
    def unbalance(self) -> Unbalance | None:
        return Unbalance.of(self.measured)

    @lazy
    def supply(self) -> SupplyFigures:
        return supply_figures(self.measured)

    @lazy
    def accelerometers(self) -> list[Accelerometer]:
        return accelerometers_of(self.recording, self.motor, self.speed_rpm, self.running)

    def lowest_limit(self, limit: limits.IndicatorLimit) -> float:
        """So that a detector searches no higher than the decision may judge."""
        given = (limit.faulty_above, limit.floor, limits.set_by_user(limit, self.motor.limits))
        return min(each for each in given if each is not None)

    @lazy
    def conditions(self) -> list[Cause]:
        """What is true of this stretch that voids some detectors, the most serious first."""
        if self.running is None:
            return []
        found = {
            Cause.NOT_A_MOTOR: self._is_no_motor(),
            Cause.STALLED: self.running.may_be_stalled,
            Cause.INTERMITTENT: self._unbalance_switches(),
            Cause.MISWIRED: self.wiring.is_wrong,
            Cause.ALIASES: self._is_crowded(),
        }
        return [cause for cause, is_true in found.items() if is_true]

    def _is_no_motor(self) -> bool:
        measured = self.measured
        if self.wiring.lag_deg is not None and _NO_LAG_DEG[0] < self.wiring.lag_deg < _NO_LAG_DEG[1]:
            return True
        on_mains = measured.thd_percent(CURRENTS) if measured.phasors.mains_hz else ()
        return min(on_mains, default=0) > _MAX_CURRENT_THD_PERCENT

    def _unbalance_switches(self) -> bool:
        """A short that comes and goes spreads lines all over the spectrum."""
        if self.unbalance is None or (greater := self.unbalance.greater_state) is None:
            return False
        return abs(median(self.unbalance.net[greater]) - median(self.unbalance.net[~greater])) > 0.05

    def _is_crowded(self) -> bool:
        lines, supply_hz, (count, least) = self.measured.spectrum, self.measured.supply_hz, _ALIASES
        strong = lines.peaks(2 * supply_hz, 8 * supply_hz, least)
        return sum(not is_harmonic(line, lines, supply_hz) for line in strong) >= count
