"""What no zone can see alone: when its answer is not to be trusted, and why it really could not judge."""

from msgspec.structs import replace

from benchgui.diagnosis.electrical import Electrical
from benchgui.diagnosis.lines import db
from benchgui.diagnosis.load_range import SLIP
from benchgui.diagnosis.observation import Observation
from benchgui.diagnosis.quality import Problem
from benchgui.diagnosis.result import OperatingPoint, Severity, Status, Zone, ZoneResult
from benchgui.diagnosis.speed import SHAFT_LINE, SLOT_HARMONICS
from benchgui.diagnosis.wiring import Wiring
from benchgui.domain import CURRENTS, VOLTAGES, Recording, Role
from benchgui.domain.wording import percent

_READ_FROM_LINES = (Zone.ROTOR, Zone.LOAD, Zone.AIR_GAP, Zone.BEARINGS)
_CUTS = ("gaps", "repeated", "missing", "start_up", "unsteady")


def set_aside_among_aliases(zones: dict[Zone, ZoneResult], level: float) -> None:
    explanation = f"The spectrum is crowded with lines of up to {db(level):.0f} dB that look like aliases."
    for zone in _READ_FROM_LINES:
        if any(finding.level_db < db(2 * level) for finding in zones[zone].findings):
            remedy = "Sample faster, or through an anti-alias filter."
            zones[zone] = ZoneResult(zone, Status.NOT_JUDGED, explanation, remedy)


def set_aside_after_a_step(zones: dict[Zone, ZoneResult]) -> None:
    """A fault that switches in and out spreads lines all over the spectrum."""
    if _comes_and_goes(zones):
        explanation, remedy = (
            "The stator's fault comes and goes, which blurs the spectrum.",
            "Repair it first.",
        )
        for zone in _READ_FROM_LINES:
            zones[zone] = ZoneResult(zone, Status.NOT_JUDGED, explanation, remedy)


def set_aside_when_miswired(zones: dict[Zone, ZoneResult], wiring: Wiring) -> None:
    """The machine may be generating, and then flicker swings its current as a load would a motor's."""
    findings = zones[Zone.LOAD].findings
    if findings and findings[0].severity is Severity.SLIGHT and set(wiring.suspects) & set(VOLTAGES):
        explanation = (
            f"A ripple at {findings[0].frequency_hz:.2f} Hz could be from the load or from the supply."
        )
        zones[Zone.LOAD] = ZoneResult(
            Zone.LOAD, Status.NOT_JUDGED, explanation, "Put the wiring right first."
        )


def trusted_figures(point: OperatingPoint, zones: dict[Zone, ZoneResult]) -> OperatingPoint:
    """Without a slip that was read from such a blurred spectrum, and without what follows from it."""
    if not (_comes_and_goes(zones) and point.slip and point.slip.source in (SHAFT_LINE, SLOT_HARMONICS)):
        return point
    load, torque = (
        None if each and each.source == SLIP else each for each in (point.load_percent, point.torque_nm)
    )
    return replace(point, slip=None, speed_rpm=None, load_percent=load, torque_nm=torque)


def _comes_and_goes(zones: dict[Zone, ZoneResult]) -> bool:
    return any(finding.spans_s for finding in zones[Zone.STATOR].findings)


def withhold_clean_bill(zones: dict[Zone, ZoneResult], seen: Observation, wiring: Wiring) -> None:
    """Some signals are those of a bad winding, supply or probe. Not knowing which clears no motor."""
    if zones[Zone.ROTOR].status is not Status.FINE or zones[Zone.STATOR].status is not Status.NOT_JUDGED:
        return
    unbalance = seen.unbalance
    if wiring.far_fetched:
        explanation = "The channels are not those of a sound motor, as they are wired."
        remedy = "Check the probes; if they are right, stop the motor and test its winding."
    elif unbalance and (ratio := float(abs(unbalance.net.mean()))) > unbalance.most_on_a_fit_supply:
        explanation = (
            f"The currents are {percent(ratio, 0)} unbalanced, more than in a sound motor on a fit supply."
        )
        remedy = "Check the probes, the supply and the winding before running on."
    else:
        return
    zones[Zone.ROTOR] = replace(
        zones[Zone.ROTOR], status=Status.NOT_JUDGED, explanation=explanation, remedy=remedy
    )


def name_true_causes(
    zones: dict[Zone, ZoneResult],
    recording: Recording,
    electrical: Electrical,
    problems: tuple[Problem, ...],
    mistakes: tuple[str, ...],
) -> None:
    """A zone that lacks a channel or some seconds only because they were unfit says so first."""
    lost: set[Role] = {
        role for role in CURRENTS + VOLTAGES if role in recording and role not in electrical.roles
    }
    dropped = [str(problem) for problem in problems if lost & set(problem.roles)] + list(mistakes)
    shortened = electrical.recording.duration_s < 0.9 * recording.duration_s
    cut = [str(problem) for problem in problems if shortened and problem.kind in _CUTS]
    causes = {
        Zone.ROTOR: cut + dropped,
        Zone.LOAD: cut,
        Zone.STATOR: dropped,
        Zone.SUPPLY: dropped if lost & set(VOLTAGES) else [],
    }
    for zone, texts in causes.items():
        result = zones[zone]
        if texts and result.status is Status.NOT_JUDGED:
            if zone in (Zone.ROTOR, Zone.LOAD):
                zones[zone] = replace(result, explanation=f"{texts[0]} {result.explanation}")
            else:
                zones[zone] = replace(result, explanation=texts[0], remedy="")
