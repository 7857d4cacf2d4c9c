"""The bars at the top of the tab: one for alarms, and one for a campaign's requests to the operator."""

from functools import partial

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QApplication, QHBoxLayout, QPushButton, QWidget

from benchgui.project import Event, Project
from benchgui.ui.acquisition.bench import Bench
from benchgui.ui.acquisition.lamp import Lamp
from benchgui.ui.acquisition.takes import Takes
from benchgui.ui.widgets import dialogs
from benchgui.ui.widgets.fields import button
from benchgui.workflows.acquisition.logbook import Logbook
from benchgui.workflows.live.messages import arming_question
from benchgui.workflows.unattended import acknowledge_alarms, latched_alarms

ACKNOWLEDGE_KEY = "Ctrl+K"
RUN_KEY = "F10"
_HEIGHT_PX = 34


class _Bar(QWidget):
    def __init__(self, action: QPushButton) -> None:
        super().__init__()
        self.lamp, self.action = Lamp(stretches=True), action
        layout = QHBoxLayout(self)
        layout.setContentsMargins(8, 6, 8, 0)
        for widget, stretch in ((self.lamp, 1), (action, 0)):
            widget.setMinimumHeight(_HEIGHT_PX)
            layout.addWidget(widget, stretch)
        self.hide()

    def _announce(self, text: str, colour: str) -> None:
        if text and text != self.lamp.text:
            QApplication.alert(self.window())
            QApplication.beep()
        self.lamp.show_state(text, colour)
        self.setVisible(bool(text))


class AlarmBar(_Bar):
    """Shows an alarm until it is acknowledged, even if a full disk kept it out of the event log."""

    _event_logged = Signal(object)

    def __init__(self, bench: Bench) -> None:
        super().__init__(button(f"Acknowledge ({ACKNOWLEDGE_KEY})", self.acknowledge))
        self._bench, self._workspace = bench, bench.workspace
        self._stored_alarms: list[Event] = []
        self._live_alarms: list[Event] = []
        self._log: Logbook | None = None
        self._saved_count = 0
        self._event_logged.connect(self._add_event, Qt.ConnectionType.QueuedConnection)
        bench.changed.connect(self._follow_log)
        bench.polled.connect(self._report_saved_events)
        self._workspace.project_changed.connect(self._reset)
        self._workspace.documents_changed.connect(lambda kind: self._load() if kind == "events" else None)
        self._load()

    @property
    def alarms(self) -> list[Event]:
        by_time = {(event.time, event.text): event for event in (*self._stored_alarms, *self._live_alarms)}
        return [by_time[key] for key in sorted(by_time)]

    def acknowledge(self) -> None:
        """Clear the alarms. If the project is read-only, they stay and the user is told why."""
        if not self.alarms or not self._workspace.may_write():
            return
        latest, log = self.alarms[-1].time, self._log

        def write(project: Project) -> None:
            if log:
                log.save()
            acknowledge_alarms(project, latest)

        self._workspace.jobs.drop(self)
        self._workspace.save(write, "events")
        self._live_alarms = []
        self._show([])

    def _follow_log(self) -> None:
        if self._bench.acquisition and self._bench.acquisition.log is not self._log:
            self._log, self._saved_count = self._bench.acquisition.log, 0
            self._log.listeners.append(self._event_logged.emit)

    def _add_event(self, event: Event) -> None:
        if event.kind == "alarm":
            self._live_alarms.append(event)
            self._show(self._stored_alarms)

    def _report_saved_events(self) -> None:
        if self._log and self._log.saved_count != self._saved_count:
            self._saved_count = self._log.saved_count
            self._workspace.documents_changed.emit("events")

    def _reset(self) -> None:
        self._live_alarms = []
        self._show([])
        self._load()

    def _load(self) -> None:
        if project := self._workspace.project:
            self._workspace.jobs.start(
                "", lambda _: latched_alarms(project), self._show, owner=self, key=self
            )

    def _show(self, stored: list[Event]) -> None:
        self._stored_alarms = stored
        if not (alarms := self.alarms):
            return self._announce("", "muted")
        first, more = alarms[0], f" (and {len(alarms) - 1} more)" * bool(alarms[1:])
        self._announce(f"ALARM {first.time.astimezone():%a %H:%M:%S}{more}: {first.text}", "alarm")


class RequestBar(_Bar):
    def __init__(self, takes: Takes) -> None:
        super().__init__(button("", self.proceed))
        self._takes = takes
        takes.bench.polled.connect(self._show)
        takes.changed.connect(self._show)

    def proceed(self) -> None:
        sequencer = self._takes.sequencer
        if sequencer and (request := sequencer.request):
            ask = partial(dialogs.confirm, QApplication.activeWindow() or self)
            if request.torque is None or ask(f"{request.text}\n\n{arming_question(request.torque)}", "&Arm"):
                sequencer.proceed(request)

    def _show(self) -> None:
        request = self._takes.sequencer.request if self._takes.sequencer else None
        self._announce(request.text if request else "", "request")
        self.action.setText(f"{'Arm and go on…' if request and request.torque else 'Go on'} ({RUN_KEY})")
