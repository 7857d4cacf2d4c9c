"""A session's samples as windows that are read only when they are needed."""

from functools import partial

from benchgui.diagnosis.windows import Stretch, Windows
from benchgui.domain import Session
from benchgui.project import Project
from benchgui.workflows.cache import samples_key


def session_windows(project: Project, session: Session) -> Windows:
    stretches = (
        Stretch(
            segment.start_s - session.segments[0].start_s,
            segment.sample_count / session.rate_hz,
            session.rate_hz,
            partial(project.read, session, segment=number),
        )
        for number, segment in enumerate(session.segments)
    )
    return Windows(stretches, session.description.motor, session.description.speed_rpm)


def windows_key(session: Session) -> object:
    """All that decides what is measured on a session's windows."""
    return samples_key(session), session.description.motor, session.description.speed_rpm
