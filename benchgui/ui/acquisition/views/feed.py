"""Supplies the views with samples from the running bench."""

from functools import partial

from benchgui.diagnosis import Diagnosis
from benchgui.domain import BenchError, Calibration, Channel, Motor
from benchgui.plots.analysis.drawing import view_plots
from benchgui.plots.spec import Plot
from benchgui.signals.meters import Meters
from benchgui.ui.acquisition.bench import Bench
from benchgui.ui.views.feed import Feed, ViewRequest
from benchgui.ui.views.panel import ViewPanel
from benchgui.workflows.analysis.live import LiveSource
from benchgui.workflows.analysis.signals import settling_s
from benchgui.workflows.analysis.sources import ViewSource
from benchgui.workflows.analysis.traces import is_as_recorded
from benchgui.workflows.analysis.views import AnyView, SignalsView, Span
from benchgui.workflows.live import HISTORY_S, History
from benchgui.workflows.live.readings import triggered_lag_s

# Up to this span, single cycles are visible, so the view is triggered like an oscilloscope's.
_MAX_TRIGGERED_SPAN_S = 1.0
_MAX_FILTER_LAG_S = 10.0


class LiveFeed(Feed):
    """Unprocessed signals are redrawn on every frame. Other views are computed on the monitor's thread."""

    live = True

    def __init__(self, bench: Bench) -> None:
        super().__init__(bench.workspace, bench)
        self.meters = Meters()
        self.diagnosis: Diagnosis | None = None
        self._bench = bench
        self._requests: dict[ViewPanel, ViewRequest] = {}
        self._drawn_state: object = None
        self._bench_state: object = None
        bench.changed.connect(self._follow_bench)
        bench.connected.connect(self._follow_bench)

    @property
    def channels(self) -> tuple[Channel, ...]:
        return self._bench.channels

    @property
    def motor(self) -> Motor:
        return self._bench.motor

    @property
    def extent_s(self) -> Span:
        return -HISTORY_S, 0.0

    def sources(self, view: AnyView) -> list[ViewSource]:
        monitor = self._bench.monitor
        return [self._source(view, 0.0, self.motor, monitor.history, monitor.calibration)] if monitor else []

    def follow(self, panel: ViewPanel) -> None:
        self.forget(panel)
        if (monitor := self._bench.monitor) is not None:
            self._requests[panel] = request = panel.request()
            if not is_as_recorded(request.view):
                work = partial(self._plots, request, panel.span.value(), self.motor)
                monitor.watch(panel.title, work, panel.every_s)

    def forget(self, panel: ViewPanel) -> None:
        self._requests.pop(panel, None)
        self._drawn_state = None
        if self._bench.monitor is not None:
            self._bench.monitor.forget(panel.title)

    def draw(self) -> None:
        """Call it for every frame."""
        for panel, request in self._requests.items():
            if is_as_recorded(request.view):
                self._draw_now(panel, request.view)
            elif (outcome := self._bench.new_outcome(panel.title)) is not None:
                if outcome.error:
                    panel.say(outcome.error)
                else:
                    panel.show_plots(outcome.value, request)

    def _draw_now(self, panel: ViewPanel, view: AnyView) -> None:
        if (monitor := self._bench.monitor) is None:
            return
        history, request = monitor.history, panel.request()._replace(view=view)
        before, self._drawn_state = self._drawn_state, (history, history.count, self._bench.profile, request)
        if self._drawn_state != before:
            try:
                plots = self._plots(request, panel.span.value(), self.motor, history, monitor.calibration)
            except BenchError as error:
                panel.say(error)
            else:
                panel.show_plots(plots, request)

    def _plots(
        self, request: ViewRequest, span_s: float, motor: Motor, history: History, calibration: Calibration
    ) -> list[Plot]:
        source = self._source(request.view, span_s, motor, history, calibration)
        return view_plots(request.view, [source], request.span_s, columns=request.columns)

    def _source(
        self, view: AnyView, span_s: float, motor: Motor, history: History, calibration: Calibration
    ) -> LiveSource:
        """A filtered view lags behind the newest sample, because the filter needs later samples."""
        lag_s = min(settling_s(view), _MAX_FILTER_LAG_S) if history.stream.continuous else 0.0
        if isinstance(view, SignalsView) and span_s <= _MAX_TRIGGERED_SPAN_S:
            lag_s = triggered_lag_s(history, calibration, self.meters, lag_s)
        markers = monitor.markers() if (monitor := self._bench.monitor) else ()
        return LiveSource(history, calibration, motor, lag_s, self.diagnosis, markers)

    def _follow_bench(self) -> None:
        before, self._bench_state = self._bench_state, (self._bench.monitor, self.channels, self.motor)
        if self._bench_state != before:
            self.changed.emit()
