"""What no zone can see alone: when its answer is not to be trusted, and why it really could not judge."""

from msgspec.structs import replace

from benchgui.diagnosis.electrical import Electrical
from benchgui.diagnosis.lines import db
from benchgui.diagnosis.quality import Problem
from benchgui.diagnosis.result import Status, Zone, ZoneResult
from benchgui.domain import CURRENTS, VOLTAGES, Recording, Role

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
    if any(finding.spans_s for finding in zones[Zone.STATOR].findings):
        explanation, remedy = (
            "The stator's fault comes and goes, which blurs the spectrum.",
            "Repair it first.",
        )
        for zone in _READ_FROM_LINES:
            zones[zone] = ZoneResult(zone, Status.NOT_JUDGED, explanation, remedy)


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
