"""Diagnosing the sessions of a project, each against its motor's healthy references."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing
from functools import cache
from typing import Any, NamedTuple

from msgspec.structs import replace

from benchgui.diagnosis import Baseline, Diagnosis
from benchgui.diagnosis.baseline import motor_faults
from benchgui.diagnosis.engine import attributed, undiagnosed
from benchgui.diagnosis.remarks import QUESTIONED_REFERENCE
from benchgui.diagnosis.windows import Windows
from benchgui.domain import BenchError, Progress, Session, no_progress, part_of
from benchgui.domain.table import Table
from benchgui.project import Project
from benchgui.workflows.batches import in_order
from benchgui.workflows.cache import cached, digest
from benchgui.workflows.diagnosing.baselines import baselines_for, references_for
from benchgui.workflows.diagnosing.stretches import diagnose_windows
from benchgui.workflows.opening import PathLike, opened_sessions
from benchgui.workflows.project_work import ProjectWork
from benchgui.workflows.stretches import session_windows, windows_key

WhileInHand = Callable[[Project, Session, Windows], None]
"""Other work on a session that keeps its results, and so need not read and check the samples again."""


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
    project: Project,
    sessions: Sequence[Session],
    progress: Progress,
    evidence: bool = False,
    also: Sequence[WhileInHand] = (),
) -> Iterator[SessionDiagnosis]:
    """Yield the verdicts in order, using every core. Those without evidence are cached between runs."""
    candidates = project.sessions()
    cases = list(zip(sessions, references_for(sessions, candidates), strict=True))
    references = {each.id: each for _, used in cases for each in used}
    # A reference's title is in the remarks.
    keys = {number: digest((windows_key(each), each.title)) for number, each in references.items()}
    share = len(references) / max(1, len(references) + len(sessions))

    def compute(missing: list[tuple[Session, tuple[Session, ...]]]) -> Iterator[Diagnosis]:
        needed = list({each.id: each for _, used in missing for each in used}.values())
        alone = _alone(project, needed, part_of(progress, 0, share))
        found = {
            each.id: replace(diagnosis, source=each.title)
            for each, diagnosis in zip(needed, alone, strict=True)
        }
        one_each = {number: Baseline.of([diagnosis]) for number, diagnosis in found.items()}
        work = [(session, Baseline.joined(one_each[each.id] for each in used)) for session, used in missing]
        return in_order(
            ProjectWork(_judge, project, evidence=evidence, also=also),
            work,
            part_of(progress, share, 1),
            "Diagnosing",
            portable=True,
        )

    if evidence:
        diagnoses = (diagnosis for diagnosis in compute(cases))
    else:
        diagnoses = cached(
            "verdict",
            cases,
            lambda case: (windows_key(case[0]), [keys[each.id] for each in case[1]]),
            compute,
            _was_read,
        )
    overlay = cache(
        lambda number: _attributed(
            _judge(project, (references[number], Baseline()), no_progress, evidence=True), references[number]
        )
    )
    with closing(diagnoses):
        for (session, used), diagnosis in zip(cases, diagnoses, strict=True):
            (nearest,) = baselines_for([session], used) if evidence and diagnosis.baseline_source else (None,)
            yield SessionDiagnosis(
                session, _attributed(diagnosis, session), overlay(nearest.id) if nearest else None
            )
    progress(1.0, "Diagnosing")


def _alone(project: Project, sessions: list[Session], progress: Progress) -> Iterator[Diagnosis]:
    def compute(missing: list[Session]) -> Iterator[Diagnosis]:
        work = [(each, Baseline()) for each in missing]
        return in_order(
            ProjectWork(_judge, project), work, progress, "Diagnosing the baselines", portable=True
        )

    return cached("verdict", sessions, lambda each: (windows_key(each), []), compute, _was_read)


def _was_read(diagnosis: Diagnosis) -> bool:
    return bool(diagnosis.levels)


def _attributed(diagnosis: Diagnosis, session: Session) -> Diagnosis:
    questioned = (
        (QUESTIONED_REFERENCE,) if session.description.is_reference and motor_faults(diagnosis) else ()
    )
    return attributed(
        diagnosis, session.title, session.provenance.simulated, session.provenance.remarks + questioned
    )


def _judge(
    project: Project,
    case: tuple[Session, Baseline],
    progress: Progress,
    evidence: bool = False,
    also: Sequence[WhileInHand] = (),
) -> Diagnosis:
    session, baseline = case
    try:
        windows = session_windows(project, session)
        diagnosis = diagnose_windows(windows, baseline, progress)
    except BenchError as error:
        return undiagnosed(session.duration_s, f"The session cannot be diagnosed: {error}.", "")
    for work in also if len(windows.all) == 1 else ():
        work(project, session, windows)
    return diagnosis if evidence else diagnosis.without_evidence()
