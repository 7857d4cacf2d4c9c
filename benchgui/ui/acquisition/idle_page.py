"""The page shown while no source is running. It says what to do next, or what went wrong."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QVBoxLayout, QWidget

from benchgui.ui.acquisition.bench import Bench
from benchgui.ui.acquisition.source_panel import SourcePanel
from benchgui.ui.widgets.fields import button, row_of
from benchgui.ui.widgets.notice import Notice
from benchgui.ui.widgets.text import label


class IdlePage(QWidget):
    def __init__(self, bench: Bench, source: SourcePanel) -> None:
        super().__init__()
        self._bench, self._source = bench, source
        self.start, self.set_up = button("", self._start), button("Set up…", source.open_set_up)
        self.about, self.problem = label(tone="muted"), Notice("bad")
        for action in (self.start, self.set_up):
            action.setMinimumHeight(36)
        self.start.setMinimumWidth(210)
        layout = QVBoxLayout(self)
        layout.setContentsMargins(80, 0, 80, 0)
        layout.setSpacing(14)
        layout.addStretch()
        for text in (self.about, self.problem):
            text.setAlignment(Qt.AlignmentFlag.AlignCenter)
            layout.addWidget(text)
        layout.addWidget(row_of(self.start, self.set_up), alignment=Qt.AlignmentFlag.AlignHCenter)
        layout.addStretch()
        bench.changed.connect(self._show)
        self._show()

    def _start(self) -> None:
        if self._source.available.available:
            self._source.start_source()
        else:
            self._source.look_again()

    def _show(self) -> None:
        bench, available = self._bench, self._source.available
        action, about = bench.profile.source.start_text, bench.profile.source.about
        problem = bench.problem if available.available else available.detail
        self.about.setText(about)
        self.problem.say(problem)
        self.start.setText(
            "Connecting…" if bench.connecting else action if available.available else "Look again"
        )
        self.start.setEnabled(not bench.connecting)
        self.set_up.setVisible(bool(problem))
