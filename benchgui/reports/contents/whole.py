"""The chapters in their order."""

from datetime import UTC, datetime

from benchgui.domain import InputError, Progress, Session, __version__, no_progress, part_of
from benchgui.domain.wording import count_of
from benchgui.plots.palette import LabelStyles, kept_numbers
from benchgui.project import Project
from benchgui.reports.contents import bench, repeating, studies, summary, verdicts
from benchgui.reports.document import Block, Document
from benchgui.reports.request import ReportRequest
from benchgui.workflows.diagnosing import diagnose_sessions


def describe_report(project: Project, request: ReportRequest, progress: Progress = no_progress) -> Document:
    everything = project.sessions()
    sessions = _chosen(project, everything, request.session_ids)
    styles = LabelStyles(everything, kept_numbers(project))
    results = list(diagnose_sessions(project, sessions, part_of(progress, 0, 0.55)))
    studied = studies.Studies()
    if request.studies:
        studied = studies.run(project, sessions, part_of(progress, 0.55, 0.9))
    blocks: list[Block] = [
        *summary.chapter(results, studied.validations),
        *bench.chapter(sessions),
        *summary.session_table(results),
        *verdicts.chapter(project, results, request.most_in_detail, part_of(progress, 0.9, 1)),
        *verdicts.trend_chapter(results, styles),
        *studies.chapters(studied, styles),
        *repeating.chapter(project.path.name, request, studied),
    ]
    subject = sessions[0].title if len(sessions) == 1 else project.path.stem
    scope = count_of(len(sessions))
    if len(sessions) < len(everything):
        scope = f"{len(sessions):,} of {count_of(len(everything))}"
    return Document(
        request.title.strip() or f"Motor test report: {subject}",
        f"{project.path.name} · {scope} · made on {datetime.now(UTC):%Y-%m-%d} with benchgui {__version__}",
        _stamp(sessions),
        blocks,
    )


def _chosen(project: Project, everything: list[Session], ids: tuple[int, ...]) -> list[Session]:
    if not everything:
        raise InputError(f"{project.path} has no sessions to report on")
    wanted = set(ids)
    if unknown := wanted - {session.id for session in everything}:
        raise InputError(f"{project.path} has no session {min(unknown)}")
    return [session for session in everything if not wanted or session.id in wanted]


def _stamp(sessions: list[Session]) -> str:
    simulated = {session.provenance.simulated for session in sessions}
    return (
        "" if True not in simulated else "Partly simulated data" if False in simulated else "Simulated data"
    )
