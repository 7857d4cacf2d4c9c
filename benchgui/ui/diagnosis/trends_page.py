"""How an indicator moves over time and over load."""

from PySide6.QtWidgets import QHBoxLayout, QVBoxLayout, QWidget

from benchgui.plots.diagnosis import trend_plot
from benchgui.ui.diagnosis.pages import BatchPage
from benchgui.ui.studies.plot_grid import PlotGrid, even_cells
from benchgui.ui.widgets.fields import Choice
from benchgui.ui.widgets.text import label
from benchgui.ui.workspace import Workspace
from benchgui.workflows.diagnosing import KnownVerdicts, SessionDiagnosis, Trend, trends


class TrendsPage(BatchPage):
    def __init__(self, workspace: Workspace, verdicts: KnownVerdicts) -> None:
        super().__init__(workspace, verdicts)
        self._results: list[SessionDiagnosis] = []
        self._trends: dict[str, Trend] = {}
        self.motor, self.indicator = Choice(), Choice()
        self.grid = PlotGrid(workspace, even_cells(2, 1))
        controls = QHBoxLayout()
        for name, choice, share in (("Motor", self.motor, 2), ("Indicator", self.indicator, 3)):
            controls.addWidget(label(name, wrap=False))
            controls.addWidget(choice, share)
        controls.addWidget(label("Click a point to select its session.", "muted", wrap=False))
        self._content = QWidget()
        layout = QVBoxLayout(self._content)
        layout.setContentsMargins(6, 6, 6, 4)
        layout.addLayout(controls)
        layout.addWidget(self.grid, 1)
        self.motor.chosen.connect(self._follow_motor)
        self.indicator.chosen.connect(self._draw)

    def show_results(self, results: list[SessionDiagnosis]) -> None:
        self._results = [result for result in results if not result.session.description.excluded]
        if not any(result.diagnosis.indicators for result in self._results):
            self.show_hint("None of the listed sessions could be judged, so there is nothing to follow.")
            return
        judged = (result.session for result in self._results if result.diagnosis.indicators)
        names = dict.fromkeys(session.description.motor.name for session in judged)
        self.motor.set_options({name: name or "(unnamed)" for name in names})
        self.show_content(self._content)
        self._follow_motor()

    def _follow_motor(self) -> None:
        name = self.motor.value()
        found = trends(result for result in self._results if result.session.description.motor.name == name)
        found.sort(key=lambda trend: not trend.shows_a_fault)
        self._trends = {trend.key: trend for trend in found}
        self.indicator.set_options({trend.key: trend.title for trend in found})
        self._draw()

    def _draw(self) -> None:
        trend, styles = self._trends[self.indicator.value()], self.workspace.label_styles
        self.grid.reset_zoom()
        self.grid.show_plots([trend_plot(trend, "time", styles), trend_plot(trend, "load", styles)])
