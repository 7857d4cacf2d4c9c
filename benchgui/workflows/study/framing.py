"""The rate and duration that the sessions of a study have in common."""

import numpy as np

from benchgui.domain import Session, StudyError
from benchgui.domain.messages import duration_text
from benchgui.signals.decimation import decimation_factor
from benchgui.signals.preprocessing import Frame
from benchgui.workflows.study.results import Flagged

LONGEST_S = 64.0
"""Of a longer session, only the start is studied."""
FEW = 0.1
"""Up to this share of the sessions are left out if they would hold the rest back."""

FAR_LESS = 0.25
_BRIEF_S = 0.5
_SLOW_HZ = 500.0


def usable_s(session: Session) -> float:
    return min(LONGEST_S, max((part.sample_count for part in session.segments), default=0) / session.rate_hz)


def framed(sessions: tuple[Session, ...]) -> tuple[tuple[Session, ...], tuple[Flagged, ...], Frame]:
    """The sessions kept and left out, and the lowest rate and shortest duration of those kept."""
    durations_s = [usable_s(session) for session in sessions]
    usual_s, usual_hz = np.median(durations_s), np.median([session.rate_hz for session in sessions])
    least_s = max(FAR_LESS * np.quantile(durations_s, FEW, method="lower"), min(_BRIEF_S, FAR_LESS * usual_s))
    kept, skipped = [], []
    for session, duration_s in zip(sessions, durations_s, strict=True):
        if duration_s < least_s or not duration_s:
            has, least = duration_text(duration_s), duration_text(least_s)
            reason = f"its {has} would cut the others short; at least {least} are needed"
            skipped.append(Flagged(session, reason))
        elif session.rate_hz < min(_SLOW_HZ, FAR_LESS * usual_hz):
            reason = f"its rate of {session.rate_hz:g} Hz would blur the others; {_SLOW_HZ:g} Hz is needed"
            skipped.append(Flagged(session, reason))
        else:
            kept.append(session)
    if not kept:
        raise StudyError("the chosen sessions hold no samples")
    return tuple(kept), tuple(skipped), Frame(min(map(studied_rate_hz, kept)), min(map(usable_s, kept)))


def studied_rate_hz(session: Session) -> float:
    return session.rate_hz / decimation_factor(session.rate_hz, 0)
