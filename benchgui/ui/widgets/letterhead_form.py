"""The lab's name and logo, as they head a report."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QPixmap
from PySide6.QtWidgets import QLabel, QPlainTextEdit

from benchgui.domain import BenchError
from benchgui.domain.messages import sentence
from benchgui.reports.letterhead import Letterhead, read_logo, saved_letterhead
from benchgui.reports.logo import logo_image
from benchgui.ui.widgets import dialogs
from benchgui.ui.widgets.fields import Form, button, row_of

_PREVIEW_PX = 150, 36


class LetterheadForm(Form):
    def __init__(self) -> None:
        super().__init__("Your lab, remembered on this PC")
        self.lab = QPlainTextEdit(placeholderText="Name, then address")
        self.lab.setTabChangesFocus(True)
        self.lab.setFixedHeight(4 * self.fontMetrics().height())
        self.preview = QLabel()
        self.preview.setMinimumSize(*_PREVIEW_PX)
        self.choose = button("Choose…", self._choose_logo, "A PNG, JPEG or SVG file.")
        self.remove = button("Remove", lambda: self._set_logo(b""))
        self.rows.addRow("Name", self.lab)
        logo = QLabel("Logo")
        logo.setMinimumHeight(_PREVIEW_PX[1])
        self.rows.addRow(logo, row_of(self.preview, self.choose, self.remove))
        saved = saved_letterhead()
        self.lab.setPlainText(saved.lab)
        self._set_logo(saved.logo)

    def value(self) -> Letterhead:
        return Letterhead(self.lab.toPlainText().strip(), self._logo)

    def _choose_logo(self) -> None:
        if path := dialogs.choose_file(self, "Choose the logo", "Pictures (*.png *.jpg *.jpeg *.svg)"):
            try:
                self._set_logo(read_logo(path))
            except BenchError as error:
                dialogs.tell(self, sentence(error))

    def _set_logo(self, content: bytes) -> None:
        if content:
            fit = Qt.AspectRatioMode.KeepAspectRatio, Qt.TransformationMode.SmoothTransformation
            self.preview.setPixmap(QPixmap.fromImage(logo_image(content).scaled(*_PREVIEW_PX, *fit)))
        else:
            self.preview.setText("None")
        self._logo = content
        self.remove.setEnabled(bool(content))
