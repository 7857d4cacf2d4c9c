"""A recorder's controls: save the record in its memory, or take a new one."""

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QCheckBox

from benchgui.domain import Session
from benchgui.domain.messages import duration_text
from benchgui.instruments import Held, RecorderSettings, RecorderSource
from benchgui.ui.acquisition.bench import Bench
from benchgui.ui.acquisition.takes import Takes
from benchgui.ui.widgets import dialogs
from benchgui.ui.widgets.fields import Choice, Form, button, row_of
from benchgui.ui.widgets.text import label, tip
from benchgui.workflows.acquisition.records import saved_as

_MODES = {"arm": "Starts a new record", "fetch": "Fetches its memory"}


class RecorderControls(Form):
    save_wanted = Signal()

    def __init__(self, bench: Bench, takes: Takes) -> None:
        self._bench, self._takes = bench, takes
        self.mode, self.state = Choice(_MODES), label()
        super().__init__(rows={"A take": self.mode})
        self.save = button("Save this record", self.save_wanted.emit, "As a session, with the label below.")
        self.new = button(
            "New record", self._request_record, "To look at. It replaces the recorder's memory."
        )
        self.repeat = QCheckBox("Repeat")
        self.repeat.setToolTip(tip("Take one record after another, to watch the signals."))
        self._connected_rows = (self.state, self.save, row_of(self.new, self.repeat))
        for widget in self._connected_rows:
            self.rows.addRow(widget)
        self._cleared_to_overwrite: RecorderSource | None = None
        self.mode.chosen.connect(lambda: bench.change_source(mode=self.mode.value()))
        self.repeat.clicked.connect(self._set_repeating)
        bench.changed.connect(self._show)
        bench.polled.connect(self._show)

    @property
    def _recorder(self) -> RecorderSource | None:
        source = self._bench.acquisition and self._bench.acquisition.source
        return source if isinstance(source, RecorderSource) else None

    def _saved_as(self, held: Held) -> Session | None:
        return saved_as(held.stream, held.stretches[0][1].shape[1], self._bench.workspace.sessions)

    def _may_overwrite(self, recorder: RecorderSource) -> bool:
        """Ask before an unsaved record is lost, as it may be the only copy. Ask once per connection."""
        held = recorder.held()
        if held and self._cleared_to_overwrite is not recorder and not self._saved_as(held):
            question = "The recorder's record has not been saved. A new record will replace it."
            if not dialogs.confirm(self, question, "&Replace it"):
                return False
        self._cleared_to_overwrite = recorder
        return True

    def _request_record(self) -> None:
        if (recorder := self._recorder) and self._may_overwrite(recorder):
            recorder.request_record()

    def _set_repeating(self, repeating: bool) -> None:
        if (recorder := self._recorder) and (not repeating or self._may_overwrite(recorder)):
            recorder.repeating = repeating

    def _show(self) -> None:
        settings, recorder, workspace = self._bench.profile.source, self._recorder, self._bench.workspace
        if not isinstance(settings, RecorderSettings):
            return
        idle = self._takes.running is None
        self.mode.set_value(settings.mode)
        self.mode.setEnabled(idle)
        for widget in self._connected_rows:
            self.rows.setRowVisible(widget, recorder is not None)
        if recorder is None:
            return
        held = recorder.held()
        saved = held and self._saved_as(held)
        if held and held.started_at:
            length = duration_text(held.stretches[0][1].shape[1] / held.stream.rate_hz)
            state = f"Record of {length}, read at {held.started_at.astimezone():%H:%M:%S}: "
            state += f"saved as {saved.title}." if saved else "not saved."
        else:
            state = (
                f"Nothing to show: {recorder.problem}." if recorder.problem else "No record has been read."
            )
        self.state.setText(state)
        self.save.setEnabled(bool(held) and not saved and idle and workspace.writable)
        self.new.setEnabled(idle and not recorder.armed)
        self.new.setText("Recording…" if recorder.armed else "New record")
        self.repeat.setChecked(recorder.repeating)
