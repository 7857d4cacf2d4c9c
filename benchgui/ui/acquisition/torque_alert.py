"""The message that stays above every window while the torque output cannot be set to 0 V."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QVBoxLayout

from benchgui.domain.messages import sentence
from benchgui.ui.acquisition.bench import Bench
from benchgui.ui.acquisition.lamp import Lamp
from benchgui.ui.widgets.fields import button
from benchgui.ui.widgets.text import label

_ADVICE = (
    "The drive may still be getting a torque demand. benchgui keeps trying to write 0 V, "
    "and this message goes when that has worked. Plug the device in again."
)


class TorqueAlert(QDialog):
    """It has no parent, so that it stays open after the main window closes."""

    def __init__(self, bench: Bench) -> None:
        super().__init__(None, Qt.WindowType.WindowStaysOnTopHint)
        self._output = bench.output
        self.setWindowTitle("benchgui: torque output")
        self.setAttribute(Qt.WidgetAttribute.WA_QuitOnClose, False)
        self.setAttribute(Qt.WidgetAttribute.WA_ShowWithoutActivating)
        heading, self.cause = Lamp(stretches=True), label(tone="muted")
        heading.show_state("USE THE BENCH'S HARDWARE STOP", "alarm")
        heading.setMinimumSize(460, 48)
        self.give_up = button("Stop trying", self._output.give_up, "Only once the drive is switched off.")
        layout = QVBoxLayout(self)
        for widget in (heading, label(_ADVICE), self.cause):
            layout.addWidget(widget)
        layout.addWidget(self.give_up, alignment=Qt.AlignmentFlag.AlignRight)
        bench.polled.connect(self._follow)
        bench.torque_changed.connect(self._follow)
        bench.destroyed.connect(self.deleteLater)

    def _follow(self) -> None:
        if self._output.retrying and not self.isVisible():
            self.cause.setText(sentence(self._output.status.error))
            self.show()
        elif self.isVisible() and not self._output.retrying:
            self.accept()

    def reject(self) -> None:
        """Ignore Escape and the close button."""
