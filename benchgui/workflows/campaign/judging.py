"""Judging a campaign's take while the rotor is still mounted."""

import math

from msgspec.structs import replace

from benchgui.domain import Description, InputError, Session
from benchgui.domain.wording import figure
from benchgui.project import Project
from benchgui.signals.three_phase import instantaneous_power
from benchgui.workflows.campaign.board import CAMPAIGN_KEY

REPLACES_KEY = "replaces"
SECONDS_KEY = "seconds asked for"

_FLAGGED = "Flagged: "
_SHORTEST_SHARE = 0.99
_LONGEST_JUDGED_S = 60.0
_MOST_JUDGED_VALUES = 2**25
_PLAIN_LOAD_STEP_PERCENT = 10
_SAME_POWER_SHARE = 0.03
_POWER_SPAN_S = 2.0


def problems_of(project: Project, session: Session) -> tuple[str, ...]:
    """What is wrong with a take as a measurement, whatever the motor's health."""
    from benchgui.diagnosis.quality import check_quality
    from benchgui.diagnosis.wiring import check_wiring

    if session.interruption:
        return (f"The take is incomplete: {session.interruption}.",)
    if len(session.segments) > 1:
        return (f"The take has gaps: it is in {len(session.segments)} pieces.",)
    asked_s = float(session.provenance.settings.get(SECONDS_KEY, 0))
    if session.duration_s < _SHORTEST_SHARE * asked_s:
        return (f"The take lasts only {figure(session.duration_s)} s of the {asked_s:g} s planned.",)
    earlier = [
        one for one in reversed(project.sessions()) if one.id < session.id and not one.description.excluded
    ]
    for one in earlier:
        if session.provenance.fingerprint and one.provenance.fingerprint == session.provenance.fingerprint:
            return (f"This is the same record as {one.title}. Take a new one on the recorder first.",)
    most_s = _MOST_JUDGED_VALUES / len(session.calibration.probes) / session.rate_hz
    recording = project.read(session.id, stop_s=min(_LONGEST_JUDGED_S, most_s))
    motor = session.description.motor
    quality = check_quality(recording, motor)
    mistakes = check_wiring(quality.usable, motor, quality.supply_hz).mistakes if quality.usable else ()
    return (*map(str, quality.problems), *mistakes) or _forgotten_load_change(project, session, earlier)


def _forgotten_load_change(project: Project, session: Session, earlier: list[Session]) -> tuple[str, ...]:
    """The commonest slip at a bench run by hand: the key is pressed before the load is set."""
    campaign, load_percent = session.provenance.settings.get(CAMPAIGN_KEY), session.description.load_percent
    last = next((one for one in earlier if one.provenance.settings.get(CAMPAIGN_KEY) == campaign), None)
    last_percent = last.description.load_percent if campaign and last else None
    if last is None or load_percent is None or last_percent is None:
        return ()
    if abs(load_percent - last_percent) < _PLAIN_LOAD_STEP_PERCENT:
        return ()
    if not math.isclose(_power_w(project, session), _power_w(project, last), rel_tol=_SAME_POWER_SHARE):
        return ()
    return (
        f"The motor draws the same power as in {last.title}, so the load seems not to have been changed.",
    )


def _power_w(project: Project, session: Session) -> float:
    """NaN without the voltages."""
    power = instantaneous_power(project.read(session.id, stop_s=_POWER_SPAN_S))
    return float(power[0].mean()) if power else math.nan


def judge(project: Project, session: Session) -> tuple[str, ...]:
    """Call it, in a worker thread, for each finished take of a campaign. Returns the problems found.

    A bad take is excluded, with the reasons in its notes, so its cell comes up again. A good one replaces
    the cell's earlier take. Nothing is deleted.
    """
    session = project.session(session.id)
    problems = problems_of(project, session)
    if problems:
        project.describe({session.id: _excluded(session, _FLAGGED + " ".join(problems))})
    else:
        accept(project, session)
    return problems


def why_flagged(session: Session) -> str:
    _, found, reasons = session.description.notes.rpartition(_FLAGGED)
    return reasons if found else session.interruption or "Its take was excluded."


def accept(project: Project, session: Session) -> None:
    """Let a take stand for its cell, flagged or not."""
    session = project.session(session.id)
    if not session.complete:
        raise InputError(f"{session.title} is incomplete, so it must be taken again")
    replaced = {
        other.id: _excluded(other, f"Replaced by session {session.id}.")
        for other in project.sessions()
        if other.uid == session.provenance.settings.get(REPLACES_KEY) and not other.description.excluded
    }
    project.describe(replaced | {session.id: replace(session.description, excluded=False)})


def _excluded(session: Session, why: str) -> Description:
    return replace(session.description, excluded=True, notes=f"{session.description.notes}\n{why}".strip())
