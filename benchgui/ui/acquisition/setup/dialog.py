"""The dialog that edits a bench profile: its source, probes, sample rate and motor."""

from itertools import pairwise

from msgspec.structs import replace
from PySide6.QtWidgets import QHBoxLayout, QLabel, QLineEdit, QWidget

from benchgui.domain import InputError, Progress
from benchgui.instruments import SOURCE_KINDS
from benchgui.ui.acquisition.bench import Bench
from benchgui.ui.acquisition.document_dialog import DocumentDialog
from benchgui.ui.acquisition.setup.probes import ProbesForm
from benchgui.ui.acquisition.setup.source_form import SourceForm
from benchgui.ui.acquisition.setup.sources import SOURCE_FORMS
from benchgui.ui.widgets import dialogs
from benchgui.ui.widgets.fields import Choice, Form, NumberEdit
from benchgui.ui.widgets.motor_choice import MotorChoice
from benchgui.ui.widgets.text import tip
from benchgui.workflows.live.benches import STOCK_PROFILES
from benchgui.workflows.profiles import ProbeSetup, Profile, read_profile
from benchgui.workflows.profiles.overriding import with_setup
from benchgui.workflows.profiles.zeroing import ZERO_OVER_S, sample_inputs, zeroed

_MAX_VISIBLE_ROWS = 11


class SetupDialog(DocumentDialog[Profile]):
    def __init__(self, bench: Bench, parent: QWidget) -> None:
        super().__init__(bench, parent, "Bench profile", read_profile)
        self._base = bench.profile
        self.name, self.kind = QLineEdit(), Choice({kind().kind: kind.title for kind in SOURCE_KINDS})
        self.name.setToolTip(tip("A new name adds a profile to the project."))
        self.rate, self.motor = NumberEdit(), MotorChoice(bench.workspace)
        self.rate.setToolTip(
            tip("A DAQ may take the nearest rate that it has. That one is shown and stored.")
        )
        rows = {"Profile": self.name, "Source": self.kind, "Sample rate (Hz)": self.rate, "Motor": self.motor}
        self._form = Form(rows=rows)
        self.source: SourceForm | None = None
        self.probes = ProbesForm(bench.workspace)
        self._columns = QHBoxLayout()
        self._columns.setSpacing(24)
        self._columns.addWidget(self._form, 2)
        self.body.addLayout(self._columns)
        self.body.addWidget(self.probes, 1)
        self.probes.table.refused.connect(self.problem.say)
        self.probes.table.edited.connect(self.problem.say)
        self.probes.table.zero_wanted.connect(self._zero)
        self.add_button("Delete", self._delete).setEnabled(bench.workspace.writable and not bench.on)
        self.kind.chosen.connect(self._change_kind)
        self.setMinimumWidth(900)
        self.show_value(bench.profile)
        self.name.setFocus()

    def show_value(self, profile: Profile) -> None:
        self._base = profile
        self.name.setText(profile.name)
        self.kind.set_value(profile.source.kind)
        self.rate.set_value(profile.rate_hz)
        self._form.rows.setRowVisible(self.rate, profile.source.takes_rate)
        self.motor.set_value(profile.motor)
        if self.source is not None:
            self.source.hide()
            self.source.deleteLater()
        self.source = SOURCE_FORMS[type(profile.source)](self.workspace, profile.source)
        self._columns.addWidget(self.source, 3)
        self.probes.table.sensor_chosen.connect(self.source.set_sensor)
        self.source.inputs_changed.connect(self._show_probes)
        self.source.refused.connect(self.problem.say)
        self.probes.table.set_inputs([])
        self._show_probes(profile.probes)
        self.problem.say()

    def _show_probes(self, probes: tuple[ProbeSetup, ...] = ()) -> None:
        assert self.source is not None
        inputs, table = self.source.inputs(), self.probes.table
        # A half-typed list gives no inputs. Keep the table then, so that its probes are not lost.
        if inputs or not self._base.source.is_instrument:
            table.set_inputs(inputs, probes)
        self.probes.setVisible(self._base.source.is_instrument)
        self.probes.preset.setVisible(any(one.unit == "V" for one in table.inputs))
        row_px = table.rows[0].role.sizeHint().height() + table.grid.verticalSpacing() if table.rows else 0
        self.probes.area.setMinimumHeight(row_px * (1 + min(max(len(inputs), 4), _MAX_VISIBLE_ROWS)))
        self.order_focus()
        fields = [widget for row in table.rows for widget in row.widgets if not isinstance(widget, QLabel)]
        for first, second in pairwise([self.probes.preset, *fields]):
            self.setTabOrder(first, second)

    def _zero(self, row: int) -> None:
        try:
            profile = self.value()
            acquisition = self.bench.acquisition
            if acquisition and acquisition.profile.source.input_names != profile.source.input_names:
                raise InputError("the inputs have changed; press OK to connect to them, and then zero")
        except InputError as error:
            self.problem.say(error)
            return

        def measure(progress: Progress) -> float:
            now = acquisition.since(None, ZERO_OVER_S) if acquisition else sample_inputs(profile, progress)
            return zeroed(profile, now.stream, now.raw, [row]).probes[row].offset

        def set_offset(offset: float) -> None:
            if self.probes.table.inputs == inputs:
                self.probes.table.edit(row, offset=offset)

        inputs = self.probes.table.inputs
        self.workspace.jobs.start(
            "Taking a zero", measure, set_offset, on_refused=self.problem.say, owner=self, key=SetupDialog
        )

    def _change_kind(self) -> None:
        stock, name = STOCK_PROFILES[self.kind.currentText()], self.name.text()
        if stock.source.kind != self._base.source.kind:
            # A stock name belongs to one kind of source, so switch to the new kind's stock profile.
            own = self.bench.store.profiles[stock.name] if name in STOCK_PROFILES else None
            self.show_value(own or replace(stock, name=name, motor=self.motor.value()))

    def value(self) -> Profile:
        assert self.source is not None
        name, source = self.name.text().strip(), self.source.value()
        if not name:
            raise InputError("give the profile a name")
        if name in STOCK_PROFILES and STOCK_PROFILES[name].source.kind != source.kind:
            raise InputError(f"{name} is the name of another source; choose a different one")
        probes, rate_hz = self.probes.table.probes, self.rate.value() or 0.0
        return with_setup(self._base, source, probes, name=name, rate_hz=rate_hz, motor=self.motor.value())

    def keep(self, profile: Profile) -> bool:
        bench = self.bench
        taken = profile.name != bench.profile.name and profile.name not in STOCK_PROFILES
        if taken and not self.may_replace(profile.name, bench.store.profiles):
            return False
        if bench.torque.armed and profile.name == bench.profile.name:
            # Torque settings loaded from a file must never reach an armed output.
            profile = replace(profile, torque=bench.profile.torque)
        was_on = bench.on
        bench.use(profile)
        if was_on:
            bench.start()
        return True

    def _delete(self) -> None:
        store, name = self.bench.store, self.bench.profile.name
        if dialogs.confirm(self, f"Delete the profile {name}? Its sessions keep their set-up.", "Delete"):
            store.delete_profile(name)
            self.bench.use(store.last_profile)
            self.reject()
