"""Judging a campaign's take while the rotor is still mounted."""

import math

from msgspec.structs import replace

from benchgui.domain import Description, InputError, Session
from benchgui.domain.messages import figure
from benchgui.domain.session import Flag
from benchgui.project import Project
from benchgui.signals.three_phase import instantaneous_power
from benchgui.workflows.campaign.board import CAMPAIGN_KEY, SPEED_KEY

REPLACES_KEY = "replaces"
SECONDS_KEY = "seconds asked for"

_MIN_LENGTH_SHARE = 0.99
_MAX_JUDGED_S = 60.0
_MAX_JUDGED_VALUES = 2**25
_CLEAR_LOAD_STEP_PERCENT = 10
_SAME_POWER_SHARE = 0.03
_POWER_SPAN_S = 2.0


def flags_of(project: Project, session: Session) -> tuple[Flag, ...]:
    """Return the take's quality problems or, if it has none, how it contradicts its cell."""
    from benchgui.diagnosis import diagnose
    from benchgui.diagnosis.quality import check_quality
    from benchgui.workflows.campaign.contradictions import contradictions

    earlier = [
        one for one in reversed(project.sessions()) if one.id < session.id and not one.description.excluded
    ]
    if flag := _incompleteness(session):
        return (flag,)
    max_s = _MAX_JUDGED_VALUES / len(session.calibration.probes) / session.rate_hz
    recording = project.read(session, stop_s=min(_MAX_JUDGED_S, max_s))
    motor = session.description.motor
    flags = [Flag("quality", str(problem)) for problem in check_quality(recording, motor).problems]
    diagnosis = diagnose(recording, motor)
    flags += [Flag("wiring", mistake) for mistake in diagnosis.wiring.mistakes]
    return (
        tuple(flags)
        or contradictions(session, diagnosis)
        or _forgotten_load_change(project, session, earlier)
    )


def _incompleteness(session: Session) -> Flag | None:
    asked_s = float(session.provenance.settings.get(SECONDS_KEY, 0))
    if session.interruption:
        return Flag("incomplete", f"The take is incomplete: {session.interruption}.")
    if len(session.segments) > 1:
        return Flag("incomplete", f"The take has gaps: it is in {len(session.segments)} pieces.")
    if session.duration_s < _MIN_LENGTH_SHARE * asked_s:
        return Flag(
            "incomplete", f"The take lasts only {figure(session.duration_s)} s of the {asked_s:g} s planned."
        )
    return None


def _forgotten_load_change(project: Project, session: Session, earlier: list[Session]) -> tuple[Flag, ...]:
    """Flag a take whose power equals that of the previous take, although the load should differ.

    The operator may press Record before setting the load. This check needs no nameplate.
    """

    def series(one: Session) -> list[str | None]:
        return [one.provenance.settings.get(key) for key in (CAMPAIGN_KEY, SPEED_KEY)]

    load_percent = session.description.load_percent
    last = next((one for one in earlier if series(one) == series(session)), None)
    last_percent = last.description.load_percent if last and series(last)[0] else None
    if last is None or load_percent is None or last_percent is None:
        return ()
    if abs(load_percent - last_percent) < _CLEAR_LOAD_STEP_PERCENT:
        return ()
    if not math.isclose(_power_w(project, session), _power_w(project, last), rel_tol=_SAME_POWER_SHARE):
        return ()
    text = f"The motor draws the same power as in {last.title}, so the load seems not to have been changed."
    return (Flag("load", text),)


def _power_w(project: Project, session: Session) -> float:
    """Return the input power, or NaN if there are no voltages."""
    power = instantaneous_power(project.read(session, stop_s=_POWER_SPAN_S))
    return float(power[0].mean()) if power else math.nan


def judge_take(project: Project, session: Session) -> tuple[Flag, ...]:
    """Call it, in a worker thread, for each finished take of a campaign. Returns the flags that it gets.

    A flagged take is excluded, so its cell comes up again. A good one replaces the cell's earlier take.
    Nothing is deleted.
    """
    flags = flags_of(project, project.session(session.id))
    if flags:
        # Read again: a note may have been typed meanwhile.
        project.describe({session.id: _excluded(project.session(session.id), *flags)})
    else:
        accept(project, session)
    return flags


def why_flagged(session: Session) -> str:
    reasons = " ".join(flag.text for flag in session.description.flags)
    return reasons or session.interruption or "Its take was excluded."


def accept(project: Project, session: Session) -> None:
    """Count a take for its cell, even if it was flagged."""
    session = project.session(session.id)
    if not session.complete:
        raise InputError(f"{session.title} is incomplete, so it must be taken again")
    replaced = {
        other.id: _excluded(other, Flag("replaced", f"Replaced by session {session.id}."))
        for other in project.sessions()
        if other.uid == session.provenance.settings.get(REPLACES_KEY) and not other.description.excluded
    }
    project.describe(replaced | {session.id: replace(session.description, excluded=False)})


def _excluded(session: Session, *flags: Flag) -> Description:
    return replace(session.description, excluded=True, flags=(*session.description.flags, *flags))
