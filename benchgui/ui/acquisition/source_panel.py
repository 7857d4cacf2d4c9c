"""Choosing a bench, starting it, and the controls of the source that it uses."""

from PySide6.QtCore import QTimer, Signal
from PySide6.QtWidgets import QGridLayout, QWidget

from benchgui.domain.messages import sentence
from benchgui.instruments import Availability, RecorderSettings, ReplaySettings, VirtualSettings
from benchgui.instruments.source import UNTRIED_ON_HARDWARE
from benchgui.ui.acquisition.bench import Bench
from benchgui.ui.acquisition.recorder_controls import RecorderControls
from benchgui.ui.acquisition.replay_controls import ReplayControls
from benchgui.ui.acquisition.setup import SetupDialog
from benchgui.ui.acquisition.takes import Takes
from benchgui.ui.acquisition.virtual_controls import VirtualControls
from benchgui.ui.widgets.fields import Choice, button
from benchgui.ui.widgets.notice import Notice
from benchgui.ui.widgets.text import label, tip
from benchgui.workflows.live.source_text import source_cautions, stream_text

START_KEY = "F5"
SET_UP_KEY = "Ctrl+B"
_STREAM_EVERY_MS = 1000


class SourcePanel(QWidget):
    save_wanted = Signal()
    """The user asked to save the recorder's record, or the part of a file that was played."""

    def __init__(self, bench: Bench, takes: Takes) -> None:
        super().__init__()
        self._bench, self._takes = bench, takes
        self.available = Availability(True)
        self._checked_source: object = None
        self.choice = Choice()
        self.choice.setToolTip(tip("A source, or a bench profile of this project."))
        self.start = button("", self.start_or_stop)
        self.set_up = button("Set up…", self.open_set_up, f"Device, probes, rate and motor ({SET_UP_KEY})")
        self.virtual, self.replay = VirtualControls(bench), ReplayControls(bench)
        self.recorder = RecorderControls(bench, takes)
        self._controls = {
            VirtualSettings: self.virtual,
            ReplaySettings: self.replay,
            RecorderSettings: self.recorder,
        }
        self.about, self.cautions = label(tone="muted"), Notice()
        grid = QGridLayout(self)
        grid.setContentsMargins(0, 0, 0, 0)
        grid.setSpacing(4)
        grid.addWidget(self.choice, 0, 0, 1, 2)
        grid.addWidget(self.start, 1, 0)
        grid.addWidget(self.set_up, 1, 1)
        for row, widget in enumerate((*self._controls.values(), self.about, self.cautions), 2):
            grid.addWidget(widget, row, 0, 1, 2)
        self.choice.chosen.connect(lambda: bench.change(lambda _: bench.store.profiles[self.choice.value()]))
        self.recorder.save_wanted.connect(self.save_wanted)
        self.replay.save_wanted.connect(self.save_wanted)
        self._names: list[str] = []
        for signal in (bench.changed, bench.store.changed, takes.changed):
            signal.connect(self._show)
        self._clock = QTimer(self, interval=_STREAM_EVERY_MS)
        self._clock.timeout.connect(self._show_stream)
        self._clock.start()
        self.replay.set_up_wanted.connect(self.open_set_up)
        self._show()

    def start_or_stop(self) -> None:
        if not self._bench.on:
            self.start_source()
        elif self._takes.running is None:
            self._bench.stop()

    def start_source(self) -> None:
        """Start the source. If the profile has no file or no probes yet, ask for them first."""
        profile = self._bench.profile
        if self.replay.lacks_file:
            self.replay.choose_file()
        elif profile.source.is_instrument and not profile.probes:
            self.open_set_up(then_start=True)
        else:
            self._bench.start()

    def open_set_up(self, then_start: bool = False) -> None:
        dialog = SetupDialog(self._bench, self)
        if then_start or self._bench.problem:
            dialog.accepted.connect(self._bench.start)
        dialog.open()

    def _show(self) -> None:
        bench, idle = self._bench, self._takes.running is None
        source = bench.profile.source
        if self._names != list(bench.store.profiles):
            self._names = list(bench.store.profiles)
            self.choice.set_options({name: name for name in self._names})
        self.choice.set_value(bench.profile.name)
        self._check_availability()
        self.start.setText(f"{'Disconnect' if bench.on else 'Connect'} ({START_KEY})")
        self.start.setEnabled(idle and (bench.on or self.available.available))
        self.choice.setEnabled(idle)
        self.virtual.setEnabled(idle or not self._takes.in_campaign)
        self.replay.file.setEnabled(idle)
        for kind, controls in self._controls.items():
            controls.setVisible(isinstance(source, kind))
        self._show_stream()

    def _show_stream(self) -> None:
        acquisition = self._bench.acquisition
        about = ""
        if acquisition:
            about = stream_text(acquisition)
        elif self.available.available and self.available.detail:
            about = sentence(self.available.detail)
        if self._bench.profile.source.is_instrument:
            about = f"{about}\n{UNTRIED_ON_HARDWARE}".strip()
        self.about.setText(about)
        self.about.setVisible(bool(about))
        cautions = source_cautions(acquisition) if acquisition else []
        if " ".join(map(sentence, cautions)) != self.cautions.text():
            self.cautions.say(*cautions)

    def _check_availability(self) -> None:
        """Look for the driver and its devices when an instrument is chosen."""
        bench, source = self._bench, self._bench.profile.source
        # A server's name may come from someone else's file, so contact it only when the user connects.
        wanted = source if source.is_instrument and not source.daq_server else None
        if wanted == self._checked_source:
            return
        self._checked_source, self.available = wanted, Availability(True)
        if wanted is None:
            bench.workspace.jobs.drop(self)
        else:
            bench.workspace.jobs.start(
                "", lambda _: source.availability(), self._set_availability, owner=self, key=self
            )

    def look_again(self) -> None:
        self._checked_source = None
        self._bench.changed.emit()

    def _set_availability(self, available: Availability) -> None:
        self.available = available
        self._bench.changed.emit()
