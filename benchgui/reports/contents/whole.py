"""The chapters in their order."""

from collections.abc import Iterator, Sequence
from datetime import UTC, datetime

from benchgui.domain import InputError, Progress, Session, __version__, no_progress, part_of
from benchgui.domain.messages import count_of
from benchgui.plots.palette import LabelStyles
from benchgui.project import Project
from benchgui.reports.contents import (
    bench,
    conclusion,
    events,
    figures,
    measurements,
    repeating,
    session_table,
    studies,
    summary,
    verdicts,
)
from benchgui.reports.document import Document, Element
from benchgui.reports.letterhead import saved_letterhead
from benchgui.reports.request import ReportRequest
from benchgui.workflows.diagnosing.sessions import OBSERVING, each_diagnosis
from benchgui.workflows.labels import kept_numbers
from benchgui.workflows.measuring.rows import MEASURING, session_figures
from benchgui.workflows.searching import chosen_sessions
from benchgui.workflows.session_tasks import do_in_advance


def describe_report(
    project: Project,
    request: ReportRequest,
    progress: Progress = no_progress,
    needed_next: Sequence[str] = (),
) -> Document:
    """`needed_next` are modules that may be imported while other processes analyse the sessions."""
    everything = project.sessions()
    if not everything:
        raise InputError(f"{project.path} has no sessions to report on")
    sessions = chosen_sessions(project, sorted(set(request.session_ids)), request.where)
    styles = LabelStyles(everything, kept_numbers(project))
    is_measured = request.measurements or request.load_test
    to_study = sessions if request.studies else []
    tasks = [OBSERVING, *[MEASURING] * is_measured, *studies.session_tasks(project, to_study)]
    imports = [*["benchgui.models.methods"] * request.studies, *needed_next]
    do_in_advance(project, sessions, tasks, part_of(progress, 0, 0.7), imports)
    results = list(each_diagnosis(project, sessions, part_of(progress, 0.7, 0.74)))
    measured = session_figures(project, sessions if is_measured else [], part_of(progress, 0.74, 0.75))
    studied = studies.run_studies(project, to_study, part_of(progress, 0.75, 0.9))
    # Each chapter is a generator, so one that is left out costs nothing.
    chapters: list[tuple[bool, Iterator[Element]]] = [
        (True, bench.identification(sessions, request)),
        (True, summary.chapter(results, studied.validations)),
        (True, conclusion.chapter(request)),
        (True, verdicts.chapter(project, results, request, part_of(progress, 0.9, 0.95))),
        (True, summary.undecided_chapter(results)),
        (True, figures.chapter(project, request.figures, part_of(progress, 0.95, 1))),
        (request.measurements, measurements.chapter(measured)),
        (request.load_test, measurements.load_test_chapter(measured)),
        (request.trends, verdicts.trend_chapter(results, styles)),
        (request.studies, studies.chapters(studied, styles)),
        (request.events, events.chapter(project, sessions, whole=len(sessions) == len(everything))),
        (request.bench, bench.chapter(sessions)),
        (request.settings, repeating.chapter(project.path.name, request, studied)),
        (request.session_table, session_table.chapter(results)),
    ]
    subject = sessions[0].title if len(sessions) == 1 else project.path.stem
    scope = count_of(len(sessions))
    if len(sessions) < len(everything):
        scope = f"{len(sessions):,} of {count_of(len(everything))}"
    return Document(
        request.title.strip() or f"Motor test report: {subject}",
        f"{project.path.name} · {scope} · made on {datetime.now(UTC):%Y-%m-%d} with benchgui {__version__}",
        _stamp(sessions),
        [block for included, chapter in chapters if included for block in chapter],
        request.letterhead or saved_letterhead(),
    )


def _stamp(sessions: list[Session]) -> str:
    simulated = {session.provenance.simulated for session in sessions}
    return (
        "" if True not in simulated else "Partly simulated data" if False in simulated else "Simulated data"
    )
