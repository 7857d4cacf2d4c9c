"""Record and Stop, with the state of the take and of the torque output."""

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QHBoxLayout, QWidget

from benchgui.instruments import TorqueState
from benchgui.ui.acquisition.bench import Bench
from benchgui.ui.acquisition.lamp import Lamp
from benchgui.ui.acquisition.takes import Takes
from benchgui.ui.widgets.fields import button, row_of
from benchgui.workflows.acquisition import TakeState
from benchgui.workflows.live.messages import outcome_text, take_text, torque_text

RECORD_KEY = "F9"
STOP_KEY = "Shift+F9"
DISARM_KEY = "F12"
_HEIGHT_PX = 34
_TORQUE_COLOURS = {TorqueState.OFF: "muted", TorqueState.UNKNOWN: "alarm"}


class RecordBar(QWidget):
    """Record and Stop are two buttons, so that pressing one twice never ends a take."""

    record_wanted = Signal()

    def __init__(self, bench: Bench, takes: Takes, alarm: Lamp, buttons_width_px: int) -> None:
        super().__init__()
        self._bench, self._takes, self._alarm = bench, takes, alarm
        self.record = button("", self.record_wanted.emit)
        self.stop = button(
            "Stop", takes.stop, f"End the take, campaign or watch, and keep what was recorded ({STOP_KEY})"
        )
        self.state, self.torque = Lamp(stretches=True), Lamp()
        self.elsewhere = Lamp()
        """The lamp in the window's status bar, shown while another tab is open."""
        font = self.record.font()
        font.setBold(True)
        self.record.setFont(font)
        buttons = row_of(self.record, self.stop)
        buttons.setFixedWidth(buttons_width_px)
        self.stop.setFixedWidth(64)
        self._row = layout = QHBoxLayout(self)
        layout.setContentsMargins(8, 4, 8, 2)
        layout.setSpacing(8)
        for widget in (self.record, self.stop, self.state):
            widget.setMinimumHeight(_HEIGHT_PX)
        layout.addWidget(buttons)
        layout.addWidget(self.state, 1)
        layout.addWidget(self.torque)
        for signal in (bench.polled, bench.changed, takes.changed):
            signal.connect(self._show)
        self._show()

    def add_buttons(self, *buttons: QWidget) -> None:
        for each in buttons:
            each.setMinimumHeight(_HEIGHT_PX)
            self._row.insertWidget(self._row.indexOf(self.torque), each)

    def set_action(self, action: str) -> None:
        self.record.setText(f"{action} ({RECORD_KEY})")

    def _show(self) -> None:
        bench, takes = self._bench, self._takes
        if takes.busy:
            # Otherwise Qt passes the focus on, and a second Space would press another button.
            self.record.clearFocus()
        self.record.setEnabled(bench.workspace.writable and bench.store.ready and not takes.busy)
        self.stop.setEnabled(takes.running is not None)
        self.state.show_state(*self._state())
        torque_colour = _TORQUE_COLOURS.get(bench.torque.state, "warn")
        self.torque.show_state(torque_text(bench.torque, bench.profile.torque), torque_colour)
        self._show_in_status_bar()

    def _state(self) -> tuple[str, str, float]:
        """Return the state lamp's text, its colour, and the fraction of the take that is recorded."""
        takes, workspace = self._takes, self._bench.workspace
        progress = f" · {takes.sequencer.progress}" if takes.sequencer else ""
        if takes.take is not None:
            status = takes.take.status()
            fraction = status.recorded_s / status.planned_s if status.planned_s else 0.0
            waiting = status.state in (TakeState.SETTLING, TakeState.WAITING)
            text = take_text(status, takes.take.plan, takes.title) + progress
            return text, "warn" if waiting else "alarm", fraction
        if takes.sequencer:
            return takes.sequencer.activity.rstrip(".") + progress, "accent", 0
        if takes.outcome:
            return takes.outcome, "accent" if takes.completed else "warn", 0
        if takes.busy:
            return "Checking the take…", "muted", 0
        if takes.flagged:
            return f"Flagged: {takes.title} is saved, but does not count.", "warn", 0
        if takes.last is not None:
            return outcome_text(takes.last), "warn" if takes.last.interruption else "accent", 0
        return "Not recording" if workspace.writable else "The project is open for reading only.", "muted", 0

    def _show_in_status_bar(self) -> None:
        is_lit = {
            self.torque: self._bench.torque.state is not TorqueState.OFF,
            self._alarm: bool(self._alarm.text),
            self.state: self.stop.isEnabled(),
        }
        lamps = [lamp for lamp, lit in is_lit.items() if lit]
        if self.elsewhere.parentWidget() is not None:
            self.elsewhere.setVisible(bool(lamps) and not self.isVisible())
        if lamps:
            colour = "alarm" if any(lamp.colour == "alarm" for lamp in lamps) else "warn"
            self.elsewhere.show_state("    ".join(lamp.text for lamp in lamps)[:110], colour)
