"""From a project to the bytes of a report, on the GUI thread of whichever process calls it."""

from pathlib import Path

from benchgui.domain import Progress, part_of
from benchgui.project import Project
from benchgui.reports.contents import describe_report
from benchgui.reports.request import ReportRequest


def draw_report(project_path: Path, request: ReportRequest, file_format: str, progress: Progress) -> bytes:
    with Project.open_to_read(project_path) as project:
        document = describe_report(project, request, part_of(progress, 0, 0.8), ["benchgui.plots.export"])
    from PySide6.QtWidgets import QApplication

    from benchgui.reports.html import html_bytes
    from benchgui.reports.pdf import report_pdf

    # Only now, so that no Qt object can be collected in one of the analyses' threads.
    if QApplication.instance() is None:
        QApplication([])
    return {"pdf": report_pdf, "html": html_bytes}[file_format](document, part_of(progress, 0.8, 1))
