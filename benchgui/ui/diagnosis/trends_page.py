"""How an indicator moves over time and over load."""

from collections import defaultdict
from functools import partial

from PySide6.QtWidgets import QHBoxLayout, QVBoxLayout, QWidget

from benchgui.plots.diagnosis import trend_plot
from benchgui.ui.diagnosis.pages import BatchPage
from benchgui.ui.studies.plot_grid import PlotGrid, even_cells
from benchgui.ui.widgets.fields import Choice
from benchgui.ui.widgets.text import label
from benchgui.ui.workspace import Workspace
from benchgui.workflows.diagnosing import KnownVerdicts, SessionDiagnosis, Trend, trends
from benchgui.workflows.figures import Origin

_TrendsOfMotor = dict[str, list[Trend]]


class TrendsPage(BatchPage[_TrendsOfMotor]):
    def __init__(self, workspace: Workspace, verdicts: KnownVerdicts) -> None:
        super().__init__(workspace, verdicts)
        self._of_motor: _TrendsOfMotor = {}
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

    @property
    def settled(self) -> bool:
        return super().settled and self.grid.drawn

    def digest(self, results: list[SessionDiagnosis]) -> _TrendsOfMotor:
        judged = defaultdict(list)
        for result in results:
            if result.diagnosis.indicators and not result.session.description.excluded:
                judged[result.session.description.motor.name].append(result)
        return {
            name: sorted(trends(alike), key=lambda trend: not trend.shows_a_fault)
            for name, alike in judged.items()
        }

    def show_results(self, found: _TrendsOfMotor) -> None:
        if not found:
            self.show_hint("None of the listed sessions could be judged, so there is nothing to follow.")
            return
        self._of_motor = found
        self.motor.set_options({name: name or "(unnamed)" for name in found})
        self.show_content(self._content)
        self._follow_motor()

    def _follow_motor(self) -> None:
        self._trends = {trend.key: trend for trend in self._of_motor[self.motor.value()]}
        self.indicator.set_options({key: trend.title for key, trend in self._trends.items()})
        self._draw()

    def _draw(self) -> None:
        trend, styles = self._trends[self.indicator.value()], self.workspace.label_styles
        origin = Origin.of(
            "trend", search=self.workspace.search_text, motor=self.motor.value(), key=trend.key
        )
        self.grid.reset_zoom()
        self.workspace.jobs.start(
            "",
            lambda _: [trend_plot(trend, "time", styles), trend_plot(trend, "load", styles)],
            partial(self.grid.show_plots, origin=origin),
            owner=self,
            key=self.grid,
        )
