"""Verdicts with the evidence for them, and how their indicators move."""

from collections.abc import Iterator, Sequence
from itertools import chain, zip_longest

from benchgui.diagnosis import Diagnosis, Status, Verdict, Zone
from benchgui.domain import BenchError, Progress, Session
from benchgui.domain.messages import count_of, session_tags, unbroken
from benchgui.plots.diagnosis import current_plots, evidence_plots, start_up_plots, trend_plot
from benchgui.plots.diagnosis.messages import (
    LINE_HEADINGS,
    VERDICT_COLOURS,
    FigureText,
    line_cells,
    operating_figures,
    sources_text,
    start_texts,
    status_text,
    supply_texts,
)
from benchgui.plots.palette import LabelStyles
from benchgui.project import Project
from benchgui.reports.contents.messages import grouped, period_text, severity_rank, worst_cases
from benchgui.reports.document import (
    Callout,
    Element,
    Figures,
    Heading,
    Paragraph,
    TextTable,
    Together,
    facts,
)
from benchgui.reports.request import ReportRequest
from benchgui.workflows.diagnosing import SessionDiagnosis, diagnose_sessions, trends

_MAX_LINES = 6
_MAX_SIGNAL_SAMPLES = 2**17
_MIN_SESSIONS_FOR_A_TREND = 5
_MAX_TRENDS = 4
_PLOT_HEIGHT_MM = 63
_HOW_TO_READ = (
    "f is the supply frequency, whose own line is taken out of the sidebands' plot; "
    "s is the slip, fr the shaft's frequency and fo that of a load oscillation. "
    "Each marked line has its noise floor and, where it decides the verdict, its threshold. "
    "The baseline is the same motor when sound, at a like load."
)


def chapter(
    project: Project, results: Sequence[SessionDiagnosis], request: ReportRequest, progress: Progress
) -> Iterator[Element]:
    """The most severe findings first."""
    most, alone = request.most_in_detail, len(results) == 1
    chosen = sorted(results if len(results) <= most else _telling(results, most), key=_urgency)
    judged = diagnose_sessions(project, [each.session for each in chosen], progress, evidence=True)
    blocks = [
        block for each in judged for block in _session(project, each, alone, alone and request.fine_zones)
    ]
    if blocks:
        yield Heading("Evidence")
        yield from blocks[:-1]
        shown = (
            f"Shown here: {len(chosen):,} of the {count_of(len(results))}, one for each label and kind of "
            "fault: the worst of all, or else that at the highest load. "
        )
        has_current = any(each.session.calibration.has_current for each in chosen)
        note = Paragraph(shown * (len(chosen) < len(results)) + _HOW_TO_READ * has_current, muted=True)
        yield Together([blocks[-1], note])
    if alone:
        yield Together([Heading("Session"), _figures(results[0], alone=True)])


def _urgency(result: SessionDiagnosis) -> tuple[int, ...]:
    diagnosis = result.diagnosis
    is_suspect = bool(diagnosis.zones_that_are(Status.SUSPECT))
    return -severity_rank(diagnosis), not is_suspect, diagnosis.verdict is Verdict.INCONCLUSIVE


def _telling(results: Sequence[SessionDiagnosis], most: int) -> list[SessionDiagnosis]:
    """One for each motor, label and outcome. When that is too many, every outcome still has its turn."""
    named_in_summary = {session.id for _, session, _ in worst_cases(results).values()}

    def outcome(result: SessionDiagnosis) -> tuple[object, ...]:
        return result.diagnosis.verdict, *sorted(finding.fault for finding in result.diagnosis.findings)

    def clarity(result: SessionDiagnosis) -> tuple[float, ...]:
        loaded = result.diagnosis.operating_point.load_percent
        return (
            result.session.id in named_in_summary,
            not result.session.description.excluded,
            loaded.value if loaded else 0,
            severity_rank(result.diagnosis),
        )

    queues = []
    for (verdict, *_), alike in grouped(results, outcome).items():
        kinds = grouped(
            alike, lambda each: (each.session.description.motor.name, each.session.description.label)
        )
        best = sorted(
            (max(kind, key=clarity) for kind in kinds.values()),
            key=lambda each: (each.session.id not in named_in_summary, -severity_rank(each.diagnosis)),
        )
        queues.append(best[:1] if verdict is Verdict.INCONCLUSIVE else best)
    queues.sort(key=lambda queue: _urgency(queue[0]))
    return list(filter(None, chain(*zip_longest(*queues))))[:most]


def _session(project: Project, result: SessionDiagnosis, alone: bool, every_zone: bool) -> Iterator[Element]:
    session, diagnosis, _ = result
    if diagnosis.spectra or diagnosis.start_up or diagnosis.vibration:
        zones = diagnosis.zones_that_are(Status.FAULTY) + diagnosis.zones_that_are(Status.SUSPECT)
        if every_zone:
            zones += [zone for zone in diagnosis.zones if zone not in zones and _has_own_plot(result, zone)]
        first = Zone.ROTOR if diagnosis.spectra or diagnosis.start_up else Zone.BEARINGS
        parts = [
            list(_zone(result, zone, alone, titled=alone or number > 0))
            for number, zone in enumerate(zones or [first])
        ]
    else:
        remedy = [] if alone else [Paragraph(diagnosis.zones[Zone.ROTOR].remedy)]
        parts = [[*remedy, *_signals(project, session)]]
    parts += filter(None, [_start_up(diagnosis)])
    if not alone:
        verdict = Callout(diagnosis.summary, VERDICT_COLOURS[diagnosis.verdict])
        parts[0][:0] = Heading(session.title, 2), Paragraph(_tags(session), muted=True), verdict
        parts[-1].append(_figures(result, alone))
    yield from map(Together, filter(None, parts))


def _tags(session: Session) -> str:
    return " · ".join((f"No. {session.id}", *session_tags(session), period_text([session]), *session.marks))


def _has_own_plot(result: SessionDiagnosis, zone: Zone) -> bool:
    diagnosis = result.diagnosis
    other = {
        Zone.STATOR: diagnosis.unbalance,
        Zone.ROTOR: diagnosis.start_up,
        Zone.BEARINGS: diagnosis.vibration and diagnosis.vibration.envelope,
        Zone.VIBRATION: diagnosis.vibration,
    }.get(zone)
    return bool(diagnosis.zones[zone].lines) or other is not None


def _zone(result: SessionDiagnosis, zone: Zone, alone: bool, titled: bool) -> Iterator[Element]:
    judged = result.diagnosis.zones[zone]
    if titled:
        subject = zone.heading if alone else f"{result.session.title}, {zone.heading.lower()}"
        yield Heading(f"{subject}: {status_text(judged)}", 2)
    if not alone:  # The summary has said it.
        yield Paragraph(f"{judged.explanation} {judged.remedy}")
    lines = [line for finding in judged.findings for line in finding.lines] or list(judged.lines)
    if plots := evidence_plots(result.diagnosis, zone, result.baseline, lines[:_MAX_LINES]):
        yield Figures(plots, _PLOT_HEIGHT_MM)
    if lines:
        yield TextTable(
            [(heading, 1) for heading in LINE_HEADINGS], list(map(line_cells, lines[:_MAX_LINES]))
        )


def _signals(project: Project, session: Session) -> Iterator[Element]:
    try:
        plots = current_plots(project.read(session, 0, _MAX_SIGNAL_SAMPLES / session.rate_hz))
    except BenchError:  # The verdict gives the cause.
        return
    if plots:
        yield Figures(plots, _PLOT_HEIGHT_MM)


def _start_up(diagnosis: Diagnosis) -> list[Element]:
    """Unless the start is all the evidence that the rotor has, and so is shown with that zone."""
    if diagnosis.start_up is None or not diagnosis.zones[Zone.ROTOR].lines:
        return []
    return [Figures(start_up_plots(diagnosis.start_up, diagnosis.simulated), 70)]


def _figures(result: SessionDiagnosis, alone: bool) -> TextTable:
    def in_a_row(figures: list[FigureText]) -> str:
        return ", ".join(unbroken(f"{each.name.lower()} {each.text}") for each in figures)

    session, diagnosis, _ = result
    point = operating_figures(diagnosis)
    rows = [("Operating point", in_a_row(point if alone else point[:4]))]
    if alone:
        rows.insert(0, ("Session", f"{session.title} · {_tags(session)}"))
        rows += [("Its sources", sources_text(point)), ("Supply", in_a_row(supply_texts(diagnosis)))]
    rows += [
        ("Start", in_a_row(start_texts(diagnosis))),
        ("Baseline", (diagnosis.baseline_source or "") if alone else ""),
        ("Remarks", "\n".join(diagnosis.remarks)),
        ("Interrupted", session.interruption or ""),
        ("Notes", session.description.notes.strip()),
        ("What more would add", "\n".join(diagnosis.would_add) if alone else ""),
    ]
    return facts(*rows)


def trend_chapter(results: Sequence[SessionDiagnosis], styles: LabelStyles) -> Iterator[Element]:
    """The rotor's first indicator, and that of each zone where a fault was found, for each named motor."""
    included = (result for result in results if not result.session.description.excluded)
    figures: list[Element] = []
    for name, alike in grouped(included, lambda result: result.session.description.motor.name).items():
        for zone, of_zone in grouped(trends(alike), lambda trend: trend.zone).items():
            trend = max(of_zone, key=lambda trend: trend.shows_a_fault)
            telling = zone is Zone.ROTOR or trend.shows_a_fault
            if name and telling and len(trend.points) >= _MIN_SESSIONS_FOR_A_TREND:
                plots = [trend_plot(trend, "time", styles), trend_plot(trend, "load", styles)]
                heading = Heading(f"{name}: {zone.heading.lower()}", 2)
                figures.append(Together([heading, Figures([plot for plot in plots if plot.layers], 62)]))
    if figures:
        yield Heading("Trends")
        yield from figures[:_MAX_TRENDS]
