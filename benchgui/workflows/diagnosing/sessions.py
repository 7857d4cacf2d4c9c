"""Diagnosing the sessions of a project, each against its motor's healthy references."""

from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from contextlib import closing
from functools import cache
from itertools import islice
from typing import Any, NamedTuple

from msgspec.structs import replace

from benchgui.diagnosis import Baseline, Diagnosis
from benchgui.diagnosis.baseline import motor_faults
from benchgui.diagnosis.engine import TimedWindow, attributed, decide, undiagnosed
from benchgui.diagnosis.remarks import QUESTIONED_REFERENCE
from benchgui.domain import BenchError, Progress, Session, no_progress, part_of
from benchgui.domain.table import Table
from benchgui.project import Project
from benchgui.workflows.batches import in_order
from benchgui.workflows.cache import Passing, cached, digest
from benchgui.workflows.diagnosing.baselines import baselines_for, references_for
from benchgui.workflows.diagnosing.stretches import diagnose_windows, observe_windows
from benchgui.workflows.opening import PathLike, opened_sessions
from benchgui.workflows.project_work import ProjectWork
from benchgui.workflows.session_tasks import SessionSamples, SessionTask, session_key, task_results

_Case = tuple[Session, tuple[Session, ...]]
"""A session and its references."""


def _observed(samples: SessionSamples, progress: Progress) -> list[TimedWindow]:
    return list(observe_windows(samples.windows, None, progress))


OBSERVING = SessionTask(_observed, b"observations")


class SessionDiagnosis(NamedTuple):
    session: Session
    diagnosis: Diagnosis
    baseline: Diagnosis | None
    """With evidence only: the reference at the nearest load, to draw behind it."""

    def to_dict(self) -> dict[str, Any]:
        """The keys of `benchgui diagnose PROJECT --json`."""
        about = self.session.description
        return self.diagnosis.to_dict() | {
            "id": self.session.id,
            "label": about.label,
            "load_percent": about.load_percent,
        }


def diagnose_sessions(
    project: Project | PathLike,
    sessions: Iterable[Session] | None = None,
    progress: Progress = no_progress,
    evidence: bool = False,
    *,
    where: str = "",
) -> Table[SessionDiagnosis]:
    """Give a verdict on each session of a project, against its motor's healthy references.

    Parameters
    ----------
    project : an open project, or its path.
    sessions : those to diagnose; by default all.
    evidence : whether to keep the spectra.
    where : a search, as in the session list, that narrows the sessions.

    Returns
    -------
    A row for each, with its `session` and its `diagnosis`. A session that cannot be read, or has no channel
    to judge by, is inconclusive, with the cause.
    """
    with opened_sessions(project, sessions, where) as (opened, chosen):
        return Table(each_diagnosis(opened, chosen, progress, evidence))


def diagnose_session(
    project: Project, session: Session, progress: Progress = no_progress
) -> SessionDiagnosis:
    """Diagnose one session, and keep the spectra behind its verdict."""
    return diagnose_sessions(project, [session], progress, evidence=True)[0]


def each_diagnosis(
    project: Project, sessions: Sequence[Session], progress: Progress, evidence: bool = False
) -> Iterator[SessionDiagnosis]:
    """Yield the verdicts in order, using every core. Those without evidence are cached between runs."""
    cases = list(zip(sessions, references_for(sessions, project.sessions()), strict=True))
    references = _references_of(cases)
    if evidence:
        diagnoses = _with_evidence(project, cases, progress)
    else:
        # A reference's title is in the remarks.
        keys = {each.id: digest((session_key(each), each.title)) for each in references}
        diagnoses = cached(
            cases,
            lambda case: digest(("verdict", session_key(case[0]), [keys[each.id] for each in case[1]])),
            lambda missing: _from_observations(project, missing, progress),
        )

    @cache
    def overlay(number: int) -> Diagnosis:
        reference = next(each for each in references if each.id == number)
        return _attributed(_diagnose(project, (reference, Baseline()), no_progress), reference)

    with closing(diagnoses):
        for (session, used), diagnosis in zip(cases, diagnoses, strict=True):
            (nearest,) = baselines_for([session], used) if evidence and diagnosis.baseline_source else (None,)
            yield SessionDiagnosis(
                session, _attributed(diagnosis, session), overlay(nearest.id) if nearest else None
            )
    progress(1.0, "Diagnosing")


def _references_of(cases: Iterable[_Case]) -> list[Session]:
    return list({each.id: each for _, used in cases for each in used}.values())


def _from_observations(
    project: Project, cases: list[_Case], progress: Progress
) -> Iterator[Diagnosis | Passing]:
    """The references are observed first, and only once, though they also get verdicts of their own."""
    references = _references_of(cases)
    keys = list(map(session_key, references))
    own_keys = [session_key(session) for session, _ in cases]
    others = [session for (session, _), key in zip(cases, own_keys, strict=True) if key not in keys]
    with closing(task_results(project, references + others, [OBSERVING], progress, "Diagnosing")) as observed:
        of_references = list(islice(observed, len(references)))
        baseline_of = _baselines(references, of_references)
        known = dict(zip(keys, of_references, strict=True))
        all_read = not any(isinstance(each, BenchError) for each in of_references)
        for (session, used), key in zip(cases, own_keys, strict=True):
            own = known[key] if key in known else next(observed)
            diagnosis = _decided(session, own, baseline_of(used))
            yield diagnosis if all_read and not isinstance(own, BenchError) else Passing(diagnosis)


def _with_evidence(
    project: Project, cases: list[_Case], progress: Progress
) -> Generator[Diagnosis, None, None]:
    references = _references_of(cases)
    share = len(references) / max(1, len(references) + len(cases))
    observed = task_results(
        project, references, [OBSERVING], part_of(progress, 0, share), "Diagnosing the baselines"
    )
    baseline_of = _baselines(references, observed)
    work = [(session, baseline_of(used)) for session, used in cases]
    return in_order(
        ProjectWork(_diagnose, project), work, part_of(progress, share, 1), "Diagnosing", portable=True
    )


def _baselines(
    references: list[Session], observed: Iterable[list[TimedWindow] | BenchError]
) -> Callable[[Iterable[Session]], Baseline]:
    """Return a function that gives the baseline of any of these references."""
    one_each = {
        each.id: Baseline.of([replace(_decided(each, own, Baseline()), source=each.title)])
        for each, own in zip(references, observed, strict=True)
    }
    return lambda used: Baseline.joined(one_each[each.id] for each in used)


def _decided(session: Session, observed: list[TimedWindow] | BenchError, baseline: Baseline) -> Diagnosis:
    if isinstance(observed, BenchError):
        return _refused(session, observed)
    try:
        return decide(observed, baseline)
    except BenchError as error:
        return _refused(session, error)


def _diagnose(project: Project, case: tuple[Session, Baseline], progress: Progress) -> Diagnosis:
    session, baseline = case
    try:
        return diagnose_windows(SessionSamples(project, session).windows, baseline, progress)
    except BenchError as error:
        return _refused(session, error)


def _refused(session: Session, error: BenchError) -> Diagnosis:
    return undiagnosed(session.duration_s, f"The session cannot be diagnosed: {error}.", "")


def _attributed(diagnosis: Diagnosis, session: Session) -> Diagnosis:
    questioned = (
        (QUESTIONED_REFERENCE,) if session.description.is_reference and motor_faults(diagnosis) else ()
    )
    return attributed(
        diagnosis, session.title, session.provenance.simulated, session.provenance.remarks + questioned
    )
