"""The table of sessions, with like ones in one row."""

from collections.abc import Iterator, Sequence

from benchgui.diagnosis import Diagnosis, Status, Zone
from benchgui.domain.messages import count_of, first_few, listed
from benchgui.plots.diagnosis.messages import VERDICT_COLOURS
from benchgui.reports.contents.messages import (
    findings_text,
    first_of,
    grouped,
    left_out,
    ranges_text,
    severity_rank,
)
from benchgui.reports.document import Coloured, Element, Heading, TextTable
from benchgui.workflows.diagnosing import SessionDiagnosis

_MAX_ROWS = 200
_MAX_RANGES = 12
_COLUMNS = (
    ("Sessions", 2.4),
    ("Label", 1.3),
    ("Load (%)", 1.9),
    ("Verdict", 1.3),
    ("Found", 3.3),
    ("No.", 2),
)


def chapter(results: Sequence[SessionDiagnosis]) -> Iterator[Element]:
    if len(results) == 1:
        return
    # When all are simulated, the foot of every page says so.
    unsaid = "simulated" if all(result.diagnosis.simulated for result in results) else ""
    several_motors = len({result.session.description.motor.name for result in results}) > 1

    def likeness(result: SessionDiagnosis) -> tuple[str, ...]:
        about, diagnosis = result.session.description, result.diagnosis
        marks = first_of(mark for mark in result.session.marks if mark != unsaid)
        faults = sorted(str(finding.fault) for finding in diagnosis.findings)
        suspects = diagnosis.zones_that_are(Status.SUSPECT)
        return about.motor.name * several_motors, marks, about.label, diagnosis.verdict, *faults, *suspects

    groups = list(grouped(results, likeness).items())
    if len(groups) > _MAX_ROWS:
        groups.sort(key=lambda group: -max(severity_rank(result.diagnosis) for result in group[1]))
    yield Heading("Sessions")
    yield TextTable(_COLUMNS, [_row(alike, motor, marks) for (motor, marks, *_), alike in groups[:_MAX_ROWS]])
    yield from left_out(len(groups), _MAX_ROWS, "row")


def _row(alike: list[SessionDiagnosis], motor: str, marks: str) -> tuple[str | Coloured, ...]:
    first = alike[0]
    name = count_of(len(alike)) if alike[1:] else first.session.title
    loads = sorted({load for each in alike if (load := each.session.description.load_percent) is not None})
    return (
        name + f" of {motor}" * bool(motor) + f" ({marks})" * bool(marks),
        first.session.description.label,
        first_few([f"{load:g}" for load in loads]),
        Coloured(first.diagnosis.verdict.value, VERDICT_COLOURS[first.diagnosis.verdict]),
        findings_text(alike) or Coloured(_unsound_zones_text([each.diagnosis for each in alike]), "muted"),
        first_few(ranges_text(each.session.id for each in alike).split(","), _MAX_RANGES),
    )


def _unsound_zones_text(diagnoses: list[Diagnosis]) -> str:
    """The zones that are not fine in any of them."""
    if all(len(each.zones_that_are(Status.NOT_JUDGED)) == len(each.zones) for each in diagnoses):
        return "nothing could be judged"
    texts = []
    for status in (Status.FAULTY, Status.SUSPECT, Status.NOT_JUDGED):
        shared = set.intersection(*(set(each.zones_that_are(status)) for each in diagnoses))
        if zones := [zone.heading.lower() for zone in Zone if zone in shared]:
            texts.append(f"{status.replace('_', ' ')}: {listed(zones)}")
    return "; ".join(texts)
