"""The standard measurements, and the load test."""

from collections.abc import Iterator, Sequence

from benchgui.plots.measurements import load_curves
from benchgui.reports.contents.messages import grouped, left_out
from benchgui.reports.document import Element, Figures, Heading, Paragraph, TextTable, Together
from benchgui.workflows.measuring import Measurement, load_tests
from benchgui.workflows.measuring.sheets import Sheet, load_test_sheets, summary_sheet

_MAX_ROWS = 12
_MAX_LOAD_TESTS = 4
_CURVE_HEIGHT_MM = 52


def chapter(rows: Sequence[Measurement]) -> Iterator[Element]:
    """For a few sessions. The figures of many belong in the exported table."""
    sheet = summary_sheet(rows[:_MAX_ROWS])
    if len(rows) <= _MAX_ROWS and sheet.headings[1:]:
        yield Heading("Measurements")
        yield _table(sheet, first_share=2)


def load_test_chapter(rows: Sequence[Measurement]) -> Iterator[Element]:
    """For each motor, the test of its healthy reference, or else its first."""
    tests = load_tests(rows)
    shown = [alike[0] for alike in grouped(tests, lambda test: test.motor).values()][:_MAX_LOAD_TESTS]
    if shown:
        yield Heading("Load test")
    for test in shown:
        points, *others = load_test_sheets(test)
        yield Together([Heading(test.title, 2), _table(points)])
        if curves := [plot for plot in load_curves(test) if plot.layers]:
            yield from (
                Figures(curves[first : first + 2], _CURVE_HEIGHT_MM) for first in range(0, len(curves), 2)
            )
        yield from (Together([Heading(sheet.title, 2), _table(sheet)]) for sheet in others)
        if test.remarks:
            yield Paragraph("\n".join(test.remarks), muted=True)
    yield from left_out(len(tests), len(shown), "load test")


def _table(sheet: Sheet, first_share: float = 1) -> Element:
    columns = [(heading, 1 if number else first_share) for number, heading in enumerate(sheet.headings)]
    return Together(
        [TextTable(columns, sheet.rows), *([Paragraph(sheet.note, muted=True)] if sheet.note else [])]
    )
