"""Diagnosing the sessions of a project, each against its motor's healthy baseline."""

from collections.abc import Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path
from typing import Any, NamedTuple

from benchgui.diagnosis import Diagnosis, StartUp
from benchgui.diagnosis.engine import undiagnosed
from benchgui.diagnosis.start_up import find_start_up
from benchgui.domain import BenchError, Progress, Session, no_progress, part_of
from benchgui.project import Project
from benchgui.workflows.batches import in_order
from benchgui.workflows.diagnosing.baselines import baselines_for
from benchgui.workflows.diagnosing.stretches import attributed, diagnose_segments

_Case = tuple[Session, Diagnosis | None]  # With its baseline.

_START_WITHIN_S = 120.0
_MOST_START_SAMPLES = 2**22


class SessionDiagnosis(NamedTuple):
    session: Session
    diagnosis: Diagnosis
    baseline: Diagnosis | None
    """The healthy reference that it was judged against."""


def diagnose_session(
    project: Project, session: Session, progress: Progress = no_progress
) -> SessionDiagnosis:
    """With its evidence. A session that cannot be read or has no current is inconclusive, with the cause."""
    (reference,) = baselines_for([session], project.sessions())
    baseline = _diagnose(project, reference, None, part_of(progress, 0, 0.3)) if reference else None
    return _result(session, _diagnose(project, session, baseline, part_of(progress, 0.3, 1)), baseline)


def diagnose_sessions(
    project: Project, sessions: Sequence[Session], progress: Progress = no_progress, evidence: bool = False
) -> Iterator[SessionDiagnosis]:
    """On every core, in order. Spectra are kept only if `evidence` is asked for."""
    chosen = baselines_for(sessions, project.sessions())
    references = {each.id: each for each in chosen if each}
    judge = _Judge(project, evidence)
    share = len(references) / max(1, len(references) + len(sessions))
    cases: list[_Case] = [(reference, None) for reference in references.values()]
    found = in_order(judge, cases, part_of(progress, 0, share), "Diagnosing the baselines")
    baselines = dict(zip(references, found, strict=True))
    cases = [
        (session, baselines[each.id] if each else None)
        for session, each in zip(sessions, chosen, strict=True)
    ]
    diagnoses = in_order(judge, cases, part_of(progress, share, 1), "Diagnosing", portable=True)
    with closing(diagnoses):
        for (session, baseline), diagnosis in zip(cases, diagnoses, strict=True):
            yield _result(session, diagnosis, baseline)


@dataclass(frozen=True)
class _Judge:
    project: Project
    evidence: bool

    def __call__(self, case: _Case, progress: Progress) -> Diagnosis:
        diagnosis = _diagnose(self.project, *case, progress)
        return diagnosis if self.evidence else diagnosis.without_evidence()

    def __reduce__(self) -> tuple[Any, ...]:
        return _judge_in_another_process, (self.project.path, self.evidence)


@cache
def _judge_in_another_process(path: Path, evidence: bool) -> _Judge:
    return _Judge(Project.open_to_read(path), evidence)


def start_up(project: Project, session: Session) -> StartUp | None:
    """The spectrogram of a direct start, if the session begins with one."""
    stop_s = min(_START_WITHIN_S, _MOST_START_SAMPLES / session.rate_hz)
    return find_start_up(project.read(session.id, 0, stop_s, segment=0), session.description.motor)


def _diagnose(
    project: Project, session: Session, baseline: Diagnosis | None, progress: Progress
) -> Diagnosis:
    try:
        diagnosis = diagnose_segments(
            partial(project.read_samples, session),
            session.segments,
            session.rate_hz,
            session.calibration,
            session.description,
            baseline,
            progress,
        )
    except BenchError as error:
        diagnosis = undiagnosed(session.duration_s, f"The session cannot be diagnosed: {error}.", "")
    return attributed(diagnosis, session.title, session.provenance.simulated, session.provenance.remarks)


def _result(session: Session, diagnosis: Diagnosis, baseline: Diagnosis | None) -> SessionDiagnosis:
    return SessionDiagnosis(session, diagnosis, None if diagnosis.baseline_source is None else baseline)
