"""The file being replayed: pause, seek and speed."""

from functools import partial
from pathlib import Path

from PySide6.QtCore import QSignalBlocker, Qt, Signal
from PySide6.QtWidgets import QGridLayout, QSizePolicy, QSlider, QWidget

from benchgui.instruments import ReplaySettings, ReplaySource
from benchgui.ui.acquisition.bench import Bench
from benchgui.ui.widgets import dialogs
from benchgui.ui.widgets.fields import Choice, button
from benchgui.ui.widgets.text import caption, label, tip
from benchgui.workflows.live.next_file import with_file
from benchgui.workflows.live.source_text import has_roles
from benchgui.workflows.profiles import Profile

_SLIDER_STEPS = 1000
_SPEEDS = {speed: f"{speed:g} ×" for speed in (0.25, 0.5, 1.0, 2.0, 5.0, 10.0, 50.0)}


class ReplayControls(QWidget):
    save_wanted = Signal()
    set_up_wanted = Signal()

    def __init__(self, bench: Bench) -> None:
        super().__init__()
        self._bench = bench
        self._roles_checked_path = ""
        self.file = button("", self.choose_file)
        self.file.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.pause, self.speed = button("Pause", self._pause_or_play), Choice(_SPEEDS)
        self.speed.set_value(1.0)
        self.position = QSlider(Qt.Orientation.Horizontal)
        self.position.setRange(0, _SLIDER_STEPS)
        self.position.setSingleStep(_SLIDER_STEPS // 50)
        self.position.setPageStep(_SLIDER_STEPS // 10)
        self.position.setTracking(False)
        self.position.setAccessibleName("Position in the file")
        self.time = label(tone="muted", wrap=False)
        self.save = button(
            "Save what was played", self.save_wanted.emit, "As a session, with the label below."
        )
        grid = QGridLayout(self)
        grid.setContentsMargins(0, 0, 0, 0)
        grid.setSpacing(4)
        grid.addWidget(self.file, 0, 0, 1, 3)
        grid.addWidget(self.position, 1, 0, 1, 3)
        for column, widget in enumerate((self.pause, self.speed, self.time)):
            grid.addWidget(widget, 2, column)
        grid.addWidget(self.save, 3, 0, 1, 3)
        grid.setColumnStretch(2, 1)
        self.position.valueChanged.connect(self._seek)
        self.speed.chosen.connect(self._set_speed)
        bench.connected.connect(self._set_speed)
        bench.connected.connect(self._ask_for_roles)
        bench.changed.connect(self._show)
        bench.polled.connect(self._show)
        self._show()

    @property
    def _replay(self) -> ReplaySource | None:
        source = self._bench.acquisition and self._bench.acquisition.source
        return source if isinstance(source, ReplaySource) else None

    @property
    def _settings(self) -> ReplaySettings | None:
        source = self._bench.profile.source
        return source if isinstance(source, ReplaySettings) else None

    @property
    def lacks_file(self) -> bool:
        return self._settings is not None and not self._settings.path

    def _ask_for_roles(self) -> None:
        """Open the set-up if the file has no channel roles and the user has not set it up yet."""
        acquisition, source = self._bench.acquisition, self._settings
        if acquisition and source and source.path != self._roles_checked_path:
            self._roles_checked_path = source.path
            if not has_roles(acquisition) and source.choices == ReplaySettings().choices:
                self.set_up_wanted.emit()

    def choose_file(self) -> None:
        path = dialogs.choose_file(self, "Replay a recording", "All files (*)")
        bench, before = self._bench, self._bench.profile

        def play(prepared: tuple[Profile, str]) -> None:
            profile, remark = prepared
            if bench.profile.name == before.name and bench.change(lambda _: profile):
                bench.start()
                bench.workspace.message.emit(remark)

        if path:
            work = partial(with_file, before, path)
            bench.workspace.jobs.start(f"Reading {path.name}", work, play, owner=self, key=self)

    def _pause_or_play(self) -> None:
        if replay := self._replay:
            replay.paused = not (replay.paused or replay.at_end)
            if replay.at_end:
                replay.seek(0)

    def _seek(self, step: int) -> None:
        if replay := self._replay:
            replay.seek(replay.duration_s * (step / _SLIDER_STEPS))

    def _set_speed(self) -> None:
        if replay := self._replay:
            replay.speed = self.speed.value()

    def _show(self) -> None:
        source, replay = self._settings, self._replay
        if source is None:
            return
        name = self.fontMetrics().elidedText(Path(source.path).name, Qt.TextElideMode.ElideMiddle, 220)
        self.file.setText(caption(name) or "Choose a file…")
        self.file.setToolTip(tip(source.path and f"{source.path}\nClick to choose another file."))
        for widget in (self.position, self.pause, self.speed):
            widget.setEnabled(replay is not None)
        self.save.setEnabled(
            replay is not None and replay.held() is not None and self._bench.workspace.writable
        )
        self.time.setText(f"{replay.position_s:.1f} / {replay.duration_s:.1f} s" if replay else "")
        if replay:
            self.pause.setText("Play" if replay.paused or replay.at_end else "Pause")
            if not self.position.isSliderDown():
                with QSignalBlocker(self.position):
                    self.position.setValue(round(_SLIDER_STEPS * replay.position_s / replay.duration_s))
