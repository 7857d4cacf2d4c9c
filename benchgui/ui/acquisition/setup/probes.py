"""The table of probes, with one row for each input of the instrument."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

from msgspec.structs import replace
from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QGridLayout, QLabel, QMenu, QPushButton, QScrollArea, QVBoxLayout, QWidget

from benchgui.domain import Role
from benchgui.domain.messages import sentence
from benchgui.instruments.daq.sensors import Sensor
from benchgui.simulation import PAPER_ROLES
from benchgui.ui.widgets.channel_table import ChannelRow, ChannelTable
from benchgui.ui.widgets.fields import Choice, button
from benchgui.ui.widgets.text import caption, label, tip
from benchgui.ui.workspace import Workspace
from benchgui.workflows.profiles import ProbePreset, ProbeSetup, probe_presets
from benchgui.workflows.profiles.probes import counts_turns, usual_probe

_COLUMN_WIDTHS_PX = {
    "Input": 0,
    "Measures": 0,
    "Name": 110,
    "Role": 0,
    "Factor": 70,
    "Unit": 50,
    "For each": 0,
    "Offset": 70,
    "": 0,
    "Pulses a turn": 0,
}
_ZERO_HELP = "Zero now: set the offset so that the input's present reading is zero. Set the factor first."


@dataclass(frozen=True)
class InputRow:
    """One input of the source."""

    name: str
    unit: str = "V"
    sensor: Sensor | None = None
    sensors: Sequence[Sensor] = ()
    """The sensors to choose from. Empty if the source has no sensor setting."""

    @property
    def usual_roles(self) -> Sequence[Role]:
        return (self.sensor and self.sensor.usual_roles) or PAPER_ROLES


class InputTable(ChannelTable[ProbeSetup]):
    sensor_chosen = Signal(str, object)
    zero_wanted = Signal(int)

    def __init__(self) -> None:
        super().__init__()
        self.inputs: tuple[InputRow, ...] = ()
        self.sensors: list[Choice] = []
        self.zeros: list[QPushButton] = []
        self._captions: list[tuple[QLabel, QLabel]] = []
        self._headings = {heading: label(heading, "muted", wrap=False) for heading in _COLUMN_WIDTHS_PX}
        for column, (heading, width_px) in enumerate(_COLUMN_WIDTHS_PX.items()):
            self.grid.addWidget(self._headings[heading], 0, column)
            self.grid.setColumnMinimumWidth(column, width_px)
            self.grid.setColumnStretch(column, width_px)
        self.grid.setHorizontalSpacing(6)
        self.grid.setAlignment(Qt.AlignmentFlag.AlignTop)

    def set_inputs(self, inputs: Sequence[InputRow], probes: Sequence[ProbeSetup] = ()) -> None:
        """Show these inputs. A known input keeps its probe; a new one gets the first free usual role."""
        names = [one.name for one in (inputs if probes else self.inputs)]
        known = dict(zip(names, probes or self.probes, strict=False))
        kept = {one.name: known[one.name] for one in inputs if one.name in known}
        for one in inputs:
            kept.setdefault(one.name, usual_probe(one.usual_roles, kept.values()))
        self.inputs = tuple(inputs)
        self._headings["Measures"].setVisible(any(one.sensors for one in inputs))
        self.set_probes([kept[one.name] for one in inputs])

    def place(self, number: int, row: ChannelRow) -> None:
        name, per, sensor = label(wrap=False), label(tone="muted", wrap=False), Choice()
        sensor.setMinimumContentsLength(13)
        sensor.chosen.connect(lambda: self._choose_sensor(number))
        zero = button("Zero", partial(self.zero_wanted.emit, number), _ZERO_HELP)
        zero.setMaximumWidth(zero.fontMetrics().horizontalAdvance("Zero") + 24)
        row.pulses.setFixedWidth(row.pulses.fontMetrics().horizontalAdvance("pulses a turn") + 16)
        row.widgets = [
            name,
            sensor,
            row.name,
            row.role,
            row.factor,
            row.unit,
            per,
            row.offset,
            zero,
            row.pulses,
        ]
        for column, widget in enumerate(row.widgets):
            self.grid.addWidget(widget, number + 1, column)
        self.sensors.append(sensor)
        self.zeros.append(zero)
        self._captions.append((name, per))

    def show_row(self, number: int, row: ChannelRow) -> None:
        one, probe = self.inputs[number], self.probes[number]
        counts = counts_turns(probe.role, one.unit)
        name, per = self._captions[number]
        name.setText(one.name)
        per.setText("" if counts else one.unit)
        row.name.setPlaceholderText(one.name)
        row.pulses.setVisible(self._has_pulses(one, probe))
        if not row.unit.placeholderText() and abs(probe.factor) == 1:
            row.unit.setPlaceholderText(Role.SPEED.unit if counts else one.unit)
        self._headings["Pulses a turn"].setVisible(any(map(self._has_pulses, self.inputs, self.probes)))
        self.sensors[number].set_options({sensor: sentence(sensor).rstrip(".") for sensor in one.sensors})
        self.sensors[number].set_value(one.sensor)
        self.sensors[number].setVisible(bool(one.sensors))

    @staticmethod
    def _has_pulses(one: InputRow, probe: ProbeSetup) -> bool:
        return probe.role is Role.TACHO or counts_turns(probe.role, one.unit)

    def with_role(self, probe: ProbeSetup, role: Role | None) -> ProbeSetup:
        same_quantity = role and probe.role and role.unit == probe.role.unit
        return replace(probe, role=role, unit=probe.unit if same_quantity else "")

    def _choose_sensor(self, number: int) -> None:
        before, sensor = self.inputs[number].sensor, self.sensors[number].value()
        if type(sensor) is not type(before) and sensor.usual_roles:
            others = self.probes[:number] + self.probes[number + 1 :]
            self.edit(number, role=usual_probe(sensor.usual_roles, others).role, factor=1.0, offset=0.0)
        self.sensor_chosen.emit(self.inputs[number].name, sensor)


class ProbesForm(QWidget):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self.table, self.preset = InputTable(), QPushButton("Take factors from a known probe")
        self.preset.setAutoDefault(False)
        self.preset.setToolTip(
            tip("Sets the factor of every channel of that kind, such as all the currents.")
        )
        content = QWidget()
        column = QVBoxLayout(content)
        column.setContentsMargins(0, 0, 0, 0)
        column.addWidget(self.table)
        self.area = QScrollArea(widgetResizable=True)
        self.area.setFrameShape(QScrollArea.Shape.NoFrame)
        self.area.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.area.setWidget(content)
        layout = QGridLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.setSpacing(4)
        layout.addWidget(label("Channels", "heading"), 0, 0)
        layout.addWidget(self.preset, 0, 1)
        layout.addWidget(self.area, 1, 0, 1, 2)
        layout.setColumnStretch(0, 1)
        workspace.jobs.start("", lambda _: probe_presets(), self._list_presets, owner=self)

    def _list_presets(self, presets: Sequence[ProbePreset]) -> None:
        menu = QMenu(self)
        for number, preset in enumerate(presets):
            if number and preset.unit != presets[number - 1].unit:
                menu.addSeparator()
            menu.addAction(caption(preset.name), partial(self._use_preset, preset))
        self.preset.setMenu(menu)

    def _use_preset(self, preset: ProbePreset) -> None:
        for number, (one, probe) in enumerate(zip(self.table.inputs, self.table.probes, strict=True)):
            if one.unit == "V" and probe.role and probe.role.unit == preset.unit:
                self.table.edit(number, factor=preset.factor, unit="")
