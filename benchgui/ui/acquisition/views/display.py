"""The live views, meters and rolling verdict, and the timer that redraws them."""

from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QHideEvent, QShowEvent
from PySide6.QtWidgets import QHBoxLayout, QPushButton, QTabBar, QVBoxLayout, QWidget

from benchgui.diagnosis import Diagnosis
from benchgui.signals.meters import Meters
from benchgui.ui.acquisition.bench import Bench
from benchgui.ui.acquisition.views.feed import LiveFeed
from benchgui.ui.acquisition.views.meters import MeterRow
from benchgui.ui.acquisition.views.model import ModelPanel
from benchgui.ui.acquisition.views.verdict import VerdictRow
from benchgui.ui.acquisition.wiring_bar import WiringBar
from benchgui.ui.views.panel import ViewPanel
from benchgui.ui.views.panels import PANELS, SignalsPanel, SpectrumPanel

FREEZE_KEY = "F6"
FRAME_MS = 31
_VIEWS = {panel.title: panel for panel in PANELS}
VIEW_TITLES = ("Overview", *_VIEWS, "Model")


class Display(QWidget):
    def __init__(self, bench: Bench) -> None:
        super().__init__()
        self._bench = bench
        self.tabs = QTabBar()
        self.tabs.setDrawBase(False)
        self.tabs.setExpanding(False)
        for number, title in enumerate(VIEW_TITLES, 1):
            self.tabs.setTabToolTip(self.tabs.addTab(title), f"Alt+{number}")
        self.freeze = QPushButton("Freeze")
        self.freeze.setCheckable(True)
        self.freeze.setToolTip(f"Hold the plots still, to zoom into them. Recording goes on. ({FREEZE_KEY})")
        self.feed = LiveFeed(bench)
        self.signals, self.spectrum = SignalsPanel(self.feed), SpectrumPanel(self.feed)
        self.panels: dict[str, ViewPanel | ModelPanel] = {"Signals": self.signals, "Spectrum": self.spectrum}
        """By title. The other panels are added when they are first shown."""
        self.wiring, self.meters, self.verdict = WiringBar(bench), MeterRow(bench), VerdictRow(bench)
        self._lay_out()
        self._clock = QTimer(self, interval=FRAME_MS, timerType=Qt.TimerType.PreciseTimer)
        self._clock.timeout.connect(self.draw)
        self.tabs.currentChanged.connect(self._show_view)
        self.freeze.toggled.connect(self._freeze)
        self.meters.measured.connect(self._set_meters)
        self.verdict.diagnosed.connect(self._mark_faults)
        bench.connected.connect(lambda: self.freeze.setChecked(False))
        self._show_view()

    def _lay_out(self) -> None:
        top = QHBoxLayout()
        top.setContentsMargins(0, 6, 8, 0)
        top.setSpacing(6)
        top.addWidget(self.tabs, 1)
        top.addWidget(self.freeze)
        self._plots = QVBoxLayout()
        self._plots.addWidget(self.signals, 9)
        self._plots.addWidget(self.spectrum, 10)
        layout = QVBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.setSpacing(0)
        layout.addLayout(top)
        layout.addWidget(self.wiring)
        layout.addLayout(self._plots, 1)
        layout.addWidget(self.meters)
        layout.addWidget(self.verdict)

    def show_view(self, title: str) -> None:
        self.tabs.setCurrentIndex(VIEW_TITLES.index(title))

    def _show_view(self) -> None:
        title = VIEW_TITLES[self.tabs.currentIndex()]
        if title != "Overview" and title not in self.panels:
            self.panels[title] = _VIEWS[title](self.feed) if title in _VIEWS else ModelPanel(self._bench)
            self._plots.addWidget(self.panels[title], 1)
        wanted = ("Signals", "Spectrum") if title == "Overview" else (title,)
        self.signals.set_brief(title == "Overview")
        for name in sorted(self.panels, key=wanted.__contains__):
            self.panels[name].setVisible(name in wanted)

    def draw(self) -> None:
        self.meters.draw()
        self.verdict.draw()
        self.feed.draw()
        for panel in self.panels.values():
            if isinstance(panel, ModelPanel) and panel.isVisible():
                panel.draw()

    def _freeze(self, frozen: bool) -> None:
        self.freeze.setText("Frozen" if frozen else "Freeze")
        if self._bench.monitor:
            self._bench.monitor.freeze(frozen)

    def _set_meters(self, meters: Meters) -> None:
        self.feed.meters = meters

    def _mark_faults(self, diagnosis: Diagnosis | None) -> None:
        if not self.freeze.isChecked():
            self.feed.diagnosis = diagnosis
            for panel in self.panels.values():
                if isinstance(panel, SpectrumPanel):
                    panel.refresh()

    def showEvent(self, event: QShowEvent) -> None:
        self._clock.start()

    def hideEvent(self, event: QHideEvent) -> None:
        self._clock.stop()
