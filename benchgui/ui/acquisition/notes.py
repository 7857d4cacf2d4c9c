"""The field for a note on one take."""

from functools import partial

from msgspec.structs import replace
from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QLineEdit

from benchgui.project import Project
from benchgui.ui.acquisition.takes import Takes
from benchgui.ui.widgets.text import tip
from benchgui.ui.workspace import Workspace
from benchgui.workflows.acquisition import Take

_TYPING_PAUSE_MS = 2000


class NoteEdit(QLineEdit):
    """The note is saved with the running take. If none is running, it waits for the next one."""

    def __init__(self, workspace: Workspace, takes: Takes) -> None:
        super().__init__(placeholderText="on this take")
        self._workspace, self._takes = workspace, takes
        self._take: Take | None = None
        self._saved_text = ""
        self.setToolTip(tip("It is saved with the take that is running, or else with the next one."))
        self._typing = QTimer(self, singleShot=True, interval=_TYPING_PAUSE_MS)
        self.textEdited.connect(lambda: self._typing.start())
        self.editingFinished.connect(self._typing.stop)
        takes.bench.polled.connect(self._follow_take)
        takes.changed.connect(self._follow_take)

    def finish(self) -> None:
        """Save the note and clear the field. If the take saved no session, keep the text for the next."""
        self._save()
        if self._take and self._take.session_id:
            self.clear()
            if self._saved_text:
                self._workspace.refresh()
        self._take, self._saved_text = None, ""

    def _follow_take(self) -> None:
        """If the user is still typing when a take ends, the note stays with that take."""
        running = self._takes.take
        if self._take and self._take is not running and (running or not self._typing.isActive()):
            self.finish()
        self._take = self._take or running
        self._save()

    def _save(self) -> None:
        text = self.text().strip()
        if self._take and self._take.session_id and text != self._saved_text:
            self._saved_text = text
            self._workspace.save(partial(_write_note, self._take.session_id, text))


def _write_note(session_id: int, text: str, project: Project) -> None:
    project.describe({session_id: replace(project.session(session_id).description, notes=text)})
