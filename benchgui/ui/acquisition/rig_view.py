"""A full-screen view that can be read from the rig: torque output, large meters, verdict and alarms."""

from functools import partial

from PySide6.QtCore import QRectF, Qt, Signal
from PySide6.QtGui import QColor, QFontMetricsF, QHideEvent, QMouseEvent, QPainter, QPaintEvent, QShowEvent
from PySide6.QtWidgets import QDialog, QGridLayout, QMenu, QSizePolicy, QVBoxLayout, QWidget

from benchgui.domain import Calibration, Motor
from benchgui.instruments import TorqueState
from benchgui.plots.theme import Theme
from benchgui.ui.acquisition.alarm_bar import AlarmBar
from benchgui.ui.acquisition.lamp import SOLID_COLOURS
from benchgui.ui.acquisition.record_bar import RecordBar
from benchgui.ui.acquisition.takes import Takes
from benchgui.ui.acquisition.views.verdict import VerdictRow
from benchgui.ui.settings import settings
from benchgui.ui.widgets.text import caption
from benchgui.workflows.live import AnalysisOutcome, History
from benchgui.workflows.live.messages import meter_figure
from benchgui.workflows.unattended.readings import figures_of, is_estimated, quantities_of, quantity_named

RIG_KEY = "F11"
_TASK = "rig"
_EVERY_S = 0.4
_METER_S = 1.0
_MAX_AGE_S = 4.0
_COLUMNS = 3
_SETTING = "rig/meters"
_DEFAULT_METERS = (
    "speed_rpm",
    "measured_load_percent",
    "torque_nm",
    "current_a",
    "voltage_v",
    "input_power_w",
)
_THEME = Theme("#101214")
# The background and text colours of each kind of card.
_PLAIN, _HAZARD, _ALARM = ("#1E2226", "ink"), ("#FFD400", "#000000"), (SOLID_COLOURS["alarm"], "#FFFFFF")
_TORQUE_CARDS = {
    TorqueState.OFF: ("Torque output off", ("#1E2226", "muted")),
    TorqueState.STOPPING: ("TORQUE GOING TO ZERO", _HAZARD),
    TorqueState.UNKNOWN: ("TORQUE UNKNOWN: HARDWARE STOP", _ALARM),
}


class Card(QWidget):
    """Draws its text as large as fits, under an optional heading."""

    clicked = Signal()

    def __init__(self, widest: str = "") -> None:
        """Any text up to the width of `widest` gets the same font size, so that a meter does not jump."""
        super().__init__()
        self.text, self.heading, self.colours, self._widest = "", "", _PLAIN, widest
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)

    def show_text(self, text: str, colours: tuple[str, str] = _PLAIN, heading: str = "") -> None:
        if (text, colours, heading) != (self.text, self.colours, self.heading):
            self.text, self.colours, self.heading = text, colours, heading
            self.setAccessibleName(f"{heading} {text}")
            self.update()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        self.clicked.emit()

    def paintEvent(self, event: QPaintEvent) -> None:
        area = QRectF(self.rect()).adjusted(14, 2, -14, -2)
        heading_px = 0.27 * area.height() * bool(self.heading)
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), QColor(self.colours[0]))
            painter.setPen(_THEME.colour("muted"))
            _draw_fitted(painter, area.adjusted(0, 0, 0, heading_px - area.height()), self.heading, "")
            painter.setPen(_THEME.colour(self.colours[1]))
            _draw_fitted(painter, area.adjusted(0, heading_px, 0, 0), self.text, self._widest)


def _draw_fitted(painter: QPainter, area: QRectF, text: str, widest: str) -> None:
    """Draw the text on one line or two, whichever allows the larger font."""
    if not text:
        return
    font = painter.font()
    font.setBold(True)
    font.setPixelSize(100)
    metrics = QFontMetricsF(font)
    width_scale = area.width() / max(map(metrics.horizontalAdvance, (text, widest)))
    height_scale = area.height() / metrics.height()
    one_line, two_lines = min(width_scale, height_scale), min(1.7 * width_scale, height_scale / 2)
    font.setPixelSize(max(1, int(98 * max(one_line, two_lines))))
    painter.setFont(font)
    painter.drawText(area, Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextWordWrap, text)


class RigView(QDialog):
    """Clicking a meter chooses what it shows. Escape leaves."""

    def __init__(
        self, takes: Takes, record_bar: RecordBar, alarm_bar: AlarmBar, verdict: VerdictRow, parent: QWidget
    ) -> None:
        super().__init__(parent, Qt.WindowType.Window)
        self._bench, self._takes = takes.bench, takes
        self._record_bar, self._alarm_bar, self._verdict = record_bar, alarm_bar, verdict
        self._outcome = AnalysisOutcome()
        self._quantity_keys = [*str(settings().value(_SETTING, "")).splitlines(), *_DEFAULT_METERS][
            : len(_DEFAULT_METERS)
        ]
        self.torque, self.verdict, self.alarm, self.state = Card(), Card(), Card(), Card()
        self.meters = [Card("00000") for _ in self._quantity_keys]
        self.setWindowTitle("benchgui at the rig")
        self.setPalette(QColor(_THEME.background))
        grid, layout = QGridLayout(), QVBoxLayout(self)
        for number, meter in enumerate(self.meters):
            grid.addWidget(meter, *divmod(number, _COLUMNS))
            meter.setToolTip("Click to choose what this meter shows")
            meter.clicked.connect(partial(self._choose, number))
        layout.addWidget(self.torque, 17)
        layout.addWidget(self.alarm, 20)
        layout.addLayout(grid, 58)
        layout.addWidget(self.verdict, 16)
        layout.addWidget(self.state, 9)
        self._bench.polled.connect(self._show)
        self._bench.changed.connect(self._watch)

    def showEvent(self, event: QShowEvent) -> None:
        self._watch()
        self._show()

    def hideEvent(self, event: QHideEvent) -> None:
        self._watch()

    def _watch(self) -> None:
        self._outcome = AnalysisOutcome()
        if (monitor := self._bench.monitor) and self.isVisible():
            monitor.watch(_TASK, partial(_latest_figures, self._bench.motor), _EVERY_S, slow=True)
        elif monitor:
            monitor.forget(_TASK)

    def _choose(self, number: int) -> None:
        menu = QMenu(self)
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        for key, quantity in quantities_of(self._bench.channels).items():
            menu.addAction(caption(quantity.heading), partial(self._show_quantity, number, key))
        menu.popup(self.meters[number].mapToGlobal(self.meters[number].rect().center()))

    def _show_quantity(self, number: int, key: str) -> None:
        self._quantity_keys[number] = key
        settings().setValue(_SETTING, "\n".join(self._quantity_keys))

    def _show(self) -> None:
        if not self.isVisible():
            return
        bench, acquisition, sequencer = self._bench, self._bench.acquisition, self._takes.sequencer
        self.torque.show_text(*_TORQUE_CARDS.get(bench.torque.state, ("TORQUE ON", _HAZARD)))
        self._outcome = bench.new_outcome(_TASK) or self._outcome
        connected = acquisition is not None and not acquisition.status().error
        fresh = connected and bench.monitor and bench.monitor.age_s(self._outcome) < _MAX_AGE_S
        figures = (self._outcome.value or {}) if fresh else {}
        for key, meter in zip(self._quantity_keys, self.meters, strict=True):
            quantity = quantity_named(key)
            value = figures[key] * quantity.factor if key in figures else None
            prefix = "≈" if value is not None and is_estimated(key, bench.channels) else ""
            meter.show_text(prefix + meter_figure(value), heading=quantity.heading)
        banner, diagnosis = self._verdict.banner, self._verdict.diagnosis
        verdict = banner.text if diagnosis is None else diagnosis.summary
        if diagnosis is not None and not diagnosis.findings:
            verdict = diagnosis.verdict.capitalize()
        self.verdict.show_text(
            verdict if connected else "Not connected", (_PLAIN[0], banner.colour if connected else "muted")
        )
        alarms, request = self._alarm_bar.alarms, sequencer.request if sequencer else None
        self.alarm.setVisible(bool(alarms or request))
        if alarms:
            self.alarm.show_text(f"ALARM: {alarms[0].text.partition('. ')[0].rstrip('.')}", _ALARM)
        elif request:
            self.alarm.show_text(request.text, (SOLID_COLOURS["request"], "#FFFFFF"))
        state = self._record_bar.state
        simulated = "Simulated · " if bench.simulated else ""
        self.state.show_text(
            simulated + state.text, (_PLAIN[0], "bad" if state.colour == "alarm" else "muted")
        )


def _latest_figures(motor: Motor, history: History, calibration: Calibration) -> dict[str, float]:
    return figures_of(history.latest(_METER_S, calibration), motor)
