"""Which healthy sessions another is judged against."""

import math
from collections import defaultdict
from collections.abc import Iterable, Sequence

from benchgui.diagnosis import limits
from benchgui.domain import Role, Session

MAX_REFERENCES = 30
"""At each stated load. They are the earliest, so that a motor that wears does not take its baseline along."""


def references_for(sessions: Iterable[Session], candidates: Iterable[Session]) -> list[tuple[Session, ...]]:
    """The healthy references of each session's named motor, never the session or a part of the same take."""
    at_a_load = defaultdict(list)
    for each in sorted(candidates, key=_precedence):
        if each.description.is_reference and not each.description.excluded and each.description.motor.name:
            at_a_load[_subject(each), each.description.load_percent].append(each)
    of_a_motor: dict[tuple[str, bool], tuple[Session, ...]] = defaultdict(tuple)
    for (subject, _), references in at_a_load.items():
        of_a_motor[subject] += tuple(references[:MAX_REFERENCES])
    families = {each.family for references in of_a_motor.values() for each in references}
    return [
        tuple(each for each in of_a_motor[_subject(session)] if each.family != session.family)
        if session.family in families
        else of_a_motor[_subject(session)]
        for session in sessions
    ]


def baselines_for(sessions: Sequence[Session], candidates: Iterable[Session]) -> list[Session | None]:
    """Of each session's references, the first at the nearest like load, to draw behind it."""
    return [_nearest(*case) for case in zip(sessions, references_for(sessions, candidates), strict=True)]


def _nearest(session: Session, references: Sequence[Session]) -> Session | None:
    def load_gap(other: Session) -> float:
        one, two = session.description.load_percent, other.description.load_percent
        if one is None or two is None:
            return limits.LIKE_LOAD_PERCENT if one == two else math.inf
        return abs(one - two)

    roles = _roles(session)
    fit = [each for each in references if load_gap(each) <= limits.LIKE_LOAD_PERCENT]
    return min(fit, key=lambda each: (load_gap(each), _roles(each) != roles, _precedence(each)), default=None)


def _subject(session: Session) -> tuple[str, bool]:
    return session.description.motor.name, session.provenance.simulated


def _roles(session: Session) -> frozenset[Role | None]:
    return frozenset(probe.role for probe in session.calibration.corrected_probes)


def _precedence(session: Session) -> tuple[bool, float, int]:
    return not session.complete, session.started_at.timestamp(), session.id
