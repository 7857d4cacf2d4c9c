"""Asking what a report is to hold, and making it in the background."""

from pathlib import Path

from PySide6.QtCore import QUrl
from PySide6.QtGui import QDesktopServices
from PySide6.QtWidgets import QCheckBox, QLineEdit, QSpinBox, QVBoxLayout, QWidget

from benchgui.domain import Session
from benchgui.domain.wording import count_of
from benchgui.reports import FORMATS, ReportRequest, write_report
from benchgui.ui.widgets import dialogs
from benchgui.ui.widgets.fields import Choice, Form
from benchgui.ui.workspace import Workspace


def make_report(workspace: Workspace, parent: QWidget | None, of_selection: bool = False) -> "ReportDialog":
    dialog = ReportDialog(workspace, parent, of_selection)
    dialog.open()
    return dialog


class ReportDialog(dialogs.Dialog):
    def __init__(self, workspace: Workspace, parent: QWidget | None, of_selection: bool) -> None:
        super().__init__(parent, "Make a report")
        self.setMinimumWidth(480)
        self._workspace = workspace
        everything, listed, selected = workspace.sessions, workspace.listed, workspace.selected
        self._sessions: dict[str, list[Session]] = {"project": [], "listed": listed, "selected": selected}
        scopes = {"project": f"The whole project ({count_of(len(everything))})"}
        if 0 < len(listed) < len(everything):
            scopes["listed"] = f"The {count_of(len(listed))} that the search lists"
        if selected:
            scopes["selected"] = (
                f"The {len(selected):,} selected sessions" if selected[1:] else f"Only {selected[0].title}"
            )
        self.scope = Choice(scopes)
        if selected and (of_selection or selected[1:]):
            self.scope.set_value("selected")
        elif "listed" in scopes:
            self.scope.set_value("listed")
        self.title = QLineEdit(placeholderText="Motor test report", maxLength=200)
        self.evidence = QSpinBox(minimum=0, maximum=500, prefix="at most ", suffix=" sessions")
        self.evidence.setValue(ReportRequest().most_in_detail)
        self.studies, self.open_after = (
            QCheckBox("Embeddings and validation"),
            QCheckBox("Open it when it is done"),
        )
        self.studies.setChecked(True)
        self.open_after.setChecked(True)
        form = Form(
            rows={
                "About": self.scope,
                "Title": self.title,
                "Evidence of": self.evidence,
                "Include": self.studies,
                "": self.open_after,
            }
        )
        layout = QVBoxLayout(self)
        layout.addWidget(form)
        layout.addWidget(self.buttons)
        self.save = self.add_default_button("Save as PDF or HTML…", self._choose_path)
        self.scope.currentIndexChanged.connect(self._follow_scope)
        workspace.closing.connect(self.reject)
        self._follow_scope()

    def _follow_scope(self) -> None:
        several = len(self._sessions[self.scope.value()] or self._workspace.sessions) > 1
        self.evidence.setEnabled(several)
        self.studies.setEnabled(several)

    def _choose_path(self) -> None:
        if (project := self._workspace.project) is None:
            return
        sessions = self._sessions[self.scope.value()]
        request = ReportRequest(
            session_ids=tuple(session.id for session in sessions),
            title=self.title.text(),
            most_in_detail=self.evidence.value()
            if self.evidence.isEnabled()
            else ReportRequest().most_in_detail,
            studies=self.studies.isChecked(),
        )
        name = f"{sessions[0].title if len(sessions) == 1 else project.path.stem} report"
        if path := dialogs.choose_save_path(self, "Save the report", name, FORMATS):
            _start(self._workspace, project.path, path, request, self.open_after.isChecked())
            self.accept()


def _start(
    workspace: Workspace, project_path: Path, path: Path, request: ReportRequest, open_after: bool
) -> None:
    def done(_: None) -> None:
        workspace.message.emit(f"Saved {path}")
        if open_after:
            QDesktopServices.openUrl(QUrl.fromLocalFile(path))

    workspace.jobs.start(
        "Making the report",
        lambda progress: write_report(project_path, path, request, overwrite=True, progress=progress),
        done,
    )
