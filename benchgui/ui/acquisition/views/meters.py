"""The row of meters."""

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QGridLayout, QLabel, QSizePolicy, QWidget

from benchgui.signals.meters import Meters
from benchgui.ui.acquisition.bench import Bench
from benchgui.ui.widgets.text import label, tip
from benchgui.workflows.live.messages import meter_texts
from benchgui.workflows.live.readings import live_meters

_TASK = "meters"
_EVERY_S = 0.33
_MIN_WIDTH_CHARS = {"P": 11, "Q": 13, "THD I / V": 14}


class MeterRow(QWidget):
    measured = Signal(object)

    def __init__(self, bench: Bench) -> None:
        super().__init__()
        self._bench = bench
        self.figures: dict[str, QLabel] = {}
        grid = QGridLayout(self)
        grid.setContentsMargins(8, 4, 8, 2)
        grid.setVerticalSpacing(0)
        for column, heading in enumerate(meter_texts(Meters())):
            title, figure = label(heading, "muted", wrap=False), label(tone="heading", wrap=False)
            for row, widget in enumerate((title, figure)):
                widget.setAlignment(Qt.AlignmentFlag.AlignCenter)
                # The columns must not shift as the figures change.
                widget.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
                grid.addWidget(widget, row, column)
            grid.setColumnStretch(column, max(len(heading), _MIN_WIDTH_CHARS.get(heading, 10)))
            self.figures[heading] = figure
        bench.connected.connect(self._watch)
        self._show(Meters())

    def _watch(self) -> None:
        if self._bench.monitor:
            self._bench.monitor.watch(_TASK, live_meters, _EVERY_S)
        self._show(Meters())

    def draw(self) -> None:
        if (outcome := self._bench.new_outcome(_TASK)) is not None:
            self._show(outcome.value or Meters())

    def _show(self, meters: Meters) -> None:
        for heading, (text, detail) in meter_texts(meters).items():
            self.figures[heading].setText(text)
            self.figures[heading].setToolTip(tip(detail))
        self.measured.emit(meters)
