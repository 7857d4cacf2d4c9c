"""The supply. What is wrong with it is never a finding on the motor."""

from benchgui.diagnosis import thresholds
from benchgui.diagnosis.cage import Cage
from benchgui.diagnosis.observation import Observation
from benchgui.diagnosis.result import Indicator, Status, Zone, ZoneResult
from benchgui.domain.wording import figure, listed


def judge(seen: Observation, cage: Cage) -> ZoneResult:
    figures = seen.supply
    if figures.voltage_v is None:
        explanation = "Without a voltage, only the supply's frequency is known."
        return ZoneResult(Zone.SUPPLY, Status.NOT_JUDGED, explanation, "Record two line voltages too.")
    measured = {
        "unbalance": (figures.unbalance_percent, thresholds.SUPPLY_UNBALANCE_PERCENT),
        "distortion": (figures.thd_percent, thresholds.SUPPLY_THD_PERCENT),
        "flicker": (figures.flicker_percent, thresholds.SUPPLY_FLICKER_PERCENT),
    }
    known = {name: (value, limit) for name, (value, limit) in measured.items() if value is not None}
    indicators = tuple(
        Indicator(f"supply_{name}", f"Supply {name}", value, "%", limit)
        for name, (value, limit) in known.items()
    )
    beyond = [
        f"{value:.1f} % {name} (limit {limit:g} %)"
        for name, (value, limit) in known.items()
        if round(value, 1) > limit
    ]
    if beyond:
        explanation = f"The supply is out of limits, with {listed(beyond)}, which is no fault of the motor."
        remedy = "Check the voltage probes' factors, then have the supply put right and record again."
        return ZoneResult(Zone.SUPPLY, Status.FAULTY, explanation, remedy, indicators=indicators)
    within = listed([f"{value:.2f} % {name}" for name, (value, _) in known.items()])
    explanation = f"{figure(figures.voltage_v)} V at {seen.supply_hz:.2f} Hz, with {within}."
    remedy = ""
    if (figures.unbalance_percent or 0) > thresholds.DERATE_ABOVE_UNBALANCE_PERCENT:
        remedy = "This much unbalance heats the motor: keep it below its rated load."
    return ZoneResult(Zone.SUPPLY, Status.FINE, explanation, remedy, indicators=indicators)
