"""Which healthy session another is judged against."""

import math
from collections import defaultdict
from collections.abc import Iterable, Sequence

from benchgui.diagnosis import thresholds
from benchgui.domain import Role, Session


def baselines_for(sessions: Iterable[Session], candidates: Iterable[Session]) -> list[Session | None]:
    """The first healthy reference of the same named motor at the nearest like load, never the session."""
    # Of references that are alike, only the first is ever chosen, or the second for the first itself.
    alike = defaultdict(list)
    for each in sorted(candidates, key=_precedence):
        if each.description.is_reference and not each.description.excluded and each.description.motor.name:
            alike[_subject(each), each.description.load_percent, _roles(each)].append(each)
    shortlists: dict[tuple[str, bool], list[Session]] = defaultdict(list)
    for (subject, *_), references in alike.items():
        shortlists[subject] += references[:2]
    return [_nearest(session, shortlists[_subject(session)]) for session in sessions]


def _nearest(session: Session, references: Sequence[Session]) -> Session | None:
    def load_gap(other: Session) -> float:
        one, two = session.description.load_percent, other.description.load_percent
        if one is None or two is None:
            return thresholds.LIKE_LOAD_PERCENT if one == two else math.inf
        return abs(one - two)

    roles = _roles(session)
    fit = [
        each
        for each in references
        if each.id != session.id and load_gap(each) <= thresholds.LIKE_LOAD_PERCENT
    ]
    return min(fit, key=lambda each: (load_gap(each), _roles(each) != roles, _precedence(each)), default=None)


def _subject(session: Session) -> tuple[str, bool]:
    return session.description.motor.name, session.provenance.simulated


def _roles(session: Session) -> frozenset[Role | None]:
    return frozenset(probe.role for probe in session.calibration.corrected_probes)


def _precedence(session: Session) -> tuple[bool, float, int]:
    return not session.complete, session.started_at.timestamp(), session.id
