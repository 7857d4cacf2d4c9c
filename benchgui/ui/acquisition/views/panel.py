"""A live page that has no counterpart for saved sessions."""

from typing import Any, ClassVar

from PySide6.QtGui import QHideEvent, QShowEvent
from PySide6.QtWidgets import QHBoxLayout, QVBoxLayout, QWidget

from benchgui.domain.messages import sentence
from benchgui.plots.spec import Plot
from benchgui.ui.acquisition.bench import Bench
from benchgui.ui.widgets.plot_view import PlotView
from benchgui.workflows.live import Analysis


class LivePanel(QWidget):
    """A row of options over a plot. Its analysis runs only while it can be seen."""

    every_s: float
    slow: ClassVar[bool] = False

    def __init__(self, bench: Bench) -> None:
        super().__init__()
        self.bench, self._task = bench, type(self).__name__
        self.views = [PlotView(bench.workspace, live=True)]
        self.options = QHBoxLayout()
        self.options.setSpacing(6)
        layout = QVBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.setSpacing(0)
        layout.addLayout(self.options)
        layout.addWidget(self.views[0], 1)
        bench.connected.connect(self._reset)

    def analysis(self) -> Analysis | None:
        raise NotImplementedError

    def show_value(self, value: Any) -> None:
        raise NotImplementedError

    def say(self, text: object) -> None:
        for view in self.views:
            view.show_plot(Plot(placeholder=sentence(text) if text else ""))

    def watch(self) -> None:
        """Call it when an option changes."""
        if (monitor := self.bench.monitor) is None:
            return
        if self.isVisible() and (analysis := self.analysis()) is not None:
            monitor.watch(self._task, analysis, self.every_s, slow=self.slow)
        else:
            monitor.forget(self._task)

    def draw(self) -> None:
        if (outcome := self.bench.new_outcome(self._task)) is None:
            return
        if outcome.error is None:
            self.show_value(outcome.value)
        else:
            self.show_refusal(outcome.error)

    def show_refusal(self, error: Exception) -> None:
        self.say(error)

    def _reset(self) -> None:
        self.say("")
        self.watch()

    def showEvent(self, event: QShowEvent) -> None:
        self.watch()

    def hideEvent(self, event: QHideEvent) -> None:
        self.watch()
