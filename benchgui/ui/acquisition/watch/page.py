"""The strip chart of a project's continuous measurements, above its event log."""

import math
from functools import partial
from typing import NamedTuple

from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QHBoxLayout, QMenu, QPushButton, QSplitter, QVBoxLayout, QWidget

from benchgui.domain import Progress, Session
from benchgui.plots.spec import Plot, Range
from benchgui.plots.strip_chart import strip_charts
from benchgui.project import Event, Project
from benchgui.ui.acquisition.takes import Takes
from benchgui.ui.acquisition.watch.event_table import EventTable
from benchgui.ui.settings import settings
from benchgui.ui.widgets.fields import Choice
from benchgui.ui.widgets.lazy import LazyWidget
from benchgui.ui.widgets.plot_view import PlotView
from benchgui.ui.widgets.text import caption
from benchgui.workflows.unattended.readings import quantity_named

_SPANS = {
    600: "Last 10 minutes",
    3600: "Last hour",
    86400: "Last day",
    604800: "Last week",
    math.inf: "Everything",
}
_SETTING = "watch/measurements"
_DEFAULT_MEASUREMENTS = "current_a\ninput_power_w\ncurrent_unbalance_percent"
_MAX_CHARTS = 5
_MIN_SPAN_S = 60.0
_MAX_TIME_S = 2.0**32
_REFRESH_MS = 2000
_EMPTY_TEXT = "Start a watch (F9), or run a campaign. Its measurements are kept and drawn here."


class _Contents(NamedTuple):
    names: list[str]
    shown: list[str]
    plots: list[Plot]
    events: list[Event]


class WatchPage(LazyWidget):
    """It follows the newest measurements until a chart is zoomed or panned."""

    def __init__(self, takes: Takes) -> None:
        super().__init__(takes.bench.workspace)
        self._chosen = str(settings().value(_SETTING, _DEFAULT_MEASUREMENTS)).splitlines()
        self._contents = _Contents([], [], [], [])
        self._zoom: tuple[PlotView, Range] | None = None
        self.choose, self.span = QPushButton("Measurements"), Choice(_SPANS)
        self.menu = QMenu(self.choose)
        self.choose.setMenu(self.menu)
        self.span.set_value(math.inf)
        self.span.setMinimumContentsLength(14)
        self.views: list[PlotView] = []
        self.table = EventTable(self.workspace)
        self._lay_out()
        self.menu.aboutToShow.connect(self._fill_menu)
        self.span.chosen.connect(self._follow_newest)
        self.workspace.project_changed.connect(self._follow_newest)
        self.workspace.sessions_changed.connect(self.invalidate)
        self.workspace.documents_changed.connect(self.invalidate)
        self._clock = QTimer(self, interval=_REFRESH_MS)
        self._clock.timeout.connect(lambda: self.invalidate() if takes.sequencer else None)
        self._clock.start()

    def _lay_out(self) -> None:
        charts, splitter, top = QWidget(), QSplitter(Qt.Orientation.Vertical), QHBoxLayout()
        self._charts = QVBoxLayout(charts)
        layout = QVBoxLayout(self)
        for each in (self._charts, layout):
            each.setContentsMargins(0, 0, 0, 0)
            each.setSpacing(0)
        top.setContentsMargins(0, 6, 8, 4)
        top.setSpacing(6)
        top.addWidget(self.choose)
        top.addWidget(self.span)
        top.addStretch()
        splitter.addWidget(charts)
        splitter.addWidget(self.table)
        splitter.setSizes([750, 250])
        layout.addLayout(top)
        layout.addWidget(splitter, 1)

    def refresh(self) -> None:
        if project := self.workspace.project:
            zoom_s = self._zoom[1] if self._zoom else None
            read = partial(
                _read_contents, project, self._chosen, self.span.value(), zoom_s, self.workspace.sessions
            )
            self.workspace.jobs.start("", read, self._show, owner=self, key=self)

    def _show(self, contents: _Contents) -> None:
        self._contents = contents
        plots = contents.plots or [Plot(placeholder=_EMPTY_TEXT)]
        while len(self.views) < len(plots):
            self.views.append(view := PlotView(self.workspace))
            self._charts.addWidget(view, 1)
            view.moved.connect(partial(self._follow_zoom, view))
        for view, plot in zip(self.views, plots, strict=False):
            view.show_plot(plot, keep_zoom=self._zoom is not None and self._zoom[0] is view)
        for number, view in enumerate(self.views):
            view.setVisible(number < len(plots))
        self.choose.setEnabled(bool(contents.names))
        self.table.show_events(contents.events)

    def _follow_zoom(self, view: PlotView) -> None:
        start_s, stop_s = (min(max(time_s, 0.0), _MAX_TIME_S) for time_s in view.view_ranges[0])
        self._zoom = (view, (start_s, stop_s)) if view.zoomed else None
        self.invalidate()

    def _follow_newest(self) -> None:
        self._zoom = None
        self.invalidate()

    def _fill_menu(self) -> None:
        self.menu.clear()
        for name in self._contents.names:
            action = self.menu.addAction(caption(quantity_named(name).heading), partial(self._toggle, name))
            action.setCheckable(True)
            action.setChecked(name in self._contents.shown)

    def _toggle(self, name: str) -> None:
        shown = self._contents.shown
        self._chosen = (
            [each for each in shown if each != name] if name in shown else [*shown, name][-_MAX_CHARTS:]
        )
        settings().setValue(_SETTING, "\n".join(self._chosen))
        self.invalidate()


def _read_contents(
    project: Project,
    chosen: list[str],
    span_s: float,
    zoom_s: Range | None,
    sessions: list[Session],
    progress: Progress,
) -> _Contents:
    names, events, span = project.measurements.names(), project.events.all(), project.measurements.span()
    if span is None:
        return _Contents([], [], [], events)
    shown = [name for name in chosen if name in names] or names[:1]
    first_s, last_s = (time.timestamp() for time in span)
    start_s = max(first_s, last_s - span_s)
    range_s = zoom_s or (start_s - 1, max(last_s, start_s + _MIN_SPAN_S) + 1)
    return _Contents(names, shown, strip_charts(project, shown, range_s, sessions, events), events)
