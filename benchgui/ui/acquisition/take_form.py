"""The forms for the next take: its label, length and trigger."""

from msgspec.structs import replace
from PySide6.QtCore import QStringListModel
from PySide6.QtWidgets import QCompleter, QLineEdit

from benchgui.domain import Description, InputError
from benchgui.ui.acquisition.bench import Bench
from benchgui.ui.acquisition.notes import NoteEdit
from benchgui.ui.widgets.fields import Choice, Form, NumberEdit, row_of
from benchgui.ui.widgets.text import label, tip
from benchgui.workflows.acquisition import TakePlan, Trigger

_MODES = {"length": "For a set length", "open": "Until stopped", "trigger": "On a level trigger"}
_SLOPES = {"either": "Either sign", "rising": "Rising", "falling": "Falling"}


class SittingForm(Form):
    """The fields that single takes, campaigns and watches share."""

    def __init__(self, notes: NoteEdit) -> None:
        self.group, self.operator, self.notes = QLineEdit(), QLineEdit(), notes
        super().__init__(rows={"Group": self.group, "Operator": self.operator, "Note": self.notes})
        self.group.setToolTip(tip("The sitting. A campaign uses today's date if this is empty."))

    def description(self) -> Description:
        """Return the group and operator. `NoteEdit` saves the note itself."""
        return Description(group=self.group.text().strip(), operator=self.operator.text().strip())


class TakeForm(Form):
    def __init__(self, bench: Bench) -> None:
        self._bench = bench
        self.label, self.load = QLineEdit(), NumberEdit()
        self.mode, self.seconds = Choice(_MODES), NumberEdit(value=16)
        self.channel, self.level = Choice(), NumberEdit("level")
        self.slope, self.pre = Choice(_SLOPES), NumberEdit(value=0.5)
        self._trigger_row = row_of(self.channel, label("at", wrap=False), self.level)
        super().__init__(
            rows={
                "Label": self.label,
                "Load (%)": self.load,
                "Record": self.mode,
                "Length (s)": self.seconds,
                "Trigger on": self._trigger_row,
                "Slope": self.slope,
                "Before (s)": self.pre,
            }
        )
        self.level.setToolTip(tip("In the channel's own unit, such as amperes."))
        self.pre.setToolTip(tip("How much from before the trigger is kept. It counts towards the length."))
        self._labels = QStringListModel(self)
        self.label.setCompleter(QCompleter(self._labels, self))
        self.mode.currentIndexChanged.connect(self._show_rows)
        bench.changed.connect(self._follow_bench)
        bench.workspace.sessions_changed.connect(self._follow_bench)
        self._show_rows()
        self._follow_bench()

    def _show_rows(self) -> None:
        self.rows.setRowVisible(self.seconds, self.mode.value() != "open")
        for field in (self._trigger_row, self.slope, self.pre):
            self.rows.setRowVisible(field, self.mode.value() == "trigger")

    def _follow_bench(self) -> None:
        suggested = self._bench.profile.source.suggested()
        self.label.setPlaceholderText(suggested.label)
        self.rows.setRowVisible(self.load, suggested.load_percent is None)
        self._labels.setStringList(self._bench.workspace.label_styles.labels)
        names = [channel.title for channel in self._bench.channels] or ["ia"]
        self.channel.set_options({name: name for name in names})

    def described(self, common: Description) -> Description:
        suggested = self._bench.profile.source.suggested()
        return replace(
            common,
            name=suggested.name,
            label=self.label.text().strip() or suggested.label,
            load_percent=self.load.value() if suggested.load_percent is None else suggested.load_percent,
        )

    def plan(self) -> TakePlan:
        if self.mode.value() == "open":
            return TakePlan()
        if (seconds := self.seconds.value()) is None:
            raise InputError("Give the take's length, or choose to record until stopped.")
        if self.mode.value() == "length":
            return TakePlan(seconds=seconds)
        if (level := self.level.value()) is None:
            raise InputError("Give the level that triggers the take.")
        trigger = Trigger(
            level=level, channel=self.channel.value(), slope=self.slope.value(), pre_s=self.pre.value() or 0.0
        )
        return TakePlan(seconds=seconds, trigger=trigger)
