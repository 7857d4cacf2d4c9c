"""A recorder's record is saved once, so that it cannot end up under two labels."""

from collections.abc import Iterable

from benchgui.domain import InputError, Session
from benchgui.instruments import Stream
from benchgui.project import Project


def saved_as(stream: Stream, sample_count: int, sessions: Iterable[Session]) -> Session | None:
    """Return the session that already holds at least this many samples of the record, if any."""
    fingerprint = stream.provenance.fingerprint
    whole = (one for one in sessions if one.sample_count >= sample_count)
    return next((one for one in whole if fingerprint and one.provenance.fingerprint == fingerprint), None)


def refuse_saved_record(project: Project, stream: Stream, sample_count: int) -> None:
    if stream.provenance.fingerprint and (saved := saved_as(stream, sample_count, project.sessions())):
        raise InputError(
            f"this record is saved already, as {saved.title}; take a new one, or relabel that session"
        )
