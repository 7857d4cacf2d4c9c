"""Controls for the virtual bench's load, faults and supply. They work while it runs."""

from collections.abc import Mapping
from typing import Any, get_args

from msgspec.structs import replace
from PySide6.QtCore import QSignalBlocker
from PySide6.QtWidgets import QCheckBox, QDialogButtonBox, QDoubleSpinBox, QToolButton, QVBoxLayout, QWidget

from benchgui.instruments import VirtualSettings
from benchgui.simulation import CONDITIONS, RANGES, Schedule, Supply, rating_of
from benchgui.simulation.settings import BearingDefect
from benchgui.ui.acquisition.bench import Bench
from benchgui.ui.widgets.dialogs import Dialog
from benchgui.ui.widgets.fields import Choice, Form, row_of
from benchgui.ui.widgets.text import label, tip
from benchgui.workflows.profiles import Profile

_LOAD_PROFILES = {
    Schedule(): "steady",
    Schedule.steps(40, period_s=20): "steps to 40 % and back, 10 s each",
    Schedule.ramps(40, period_s=40): "ramps to 40 % and back, 20 s each",
}
_SPEED_PROFILES = {
    Schedule(): "steady",
    Schedule.ramps(50, period_s=40): "ramps to 50 % and back, 20 s each",
    Schedule.ramps(50, period_s=10): "ramps to 50 % and back, 5 s each",
}
_SUPPLIES = {None: "mains", "v/f": "drive, V/f", "vector": "drive, vector control"}
_FAULT_TITLES = {
    "broken_bars": "Broken bars",
    "oscillation_percent": "Load oscillation (% of rated torque)",
    "oscillation_hz": "Oscillation frequency (Hz)",
    "static_eccentricity_percent": "Static eccentricity (% of the gap)",
    "dynamic_eccentricity_percent": "Dynamic eccentricity (% of the gap)",
    "bow_percent": "Bowed rotor (% of the gap)",
    "shorted_turns_percent": "Shorted stator turns (%)",
    "unbalance_mm_s": "Unbalance (mm/s of vibration)",
    "misalignment_mm_s": "Misalignment (mm/s of vibration)",
    "bearing_level_db": "Bearing lines in the current (dB)",
    "bearing_impact_m_s2": "Bearing impacts in the vibration (m/s²)",
}


def _spin_box(key: str, decimals: int, step: float) -> QDoubleSpinBox:
    box = QDoubleSpinBox()
    box.setDecimals(decimals)
    box.setRange(*RANGES[key])
    box.setSingleStep(step)
    box.setKeyboardTracking(False)
    return box


def _show_value(box: QDoubleSpinBox, value: float) -> None:
    if box.value() != value:
        with QSignalBlocker(box):
            box.setValue(value)


def _change_simulation(bench: Bench, **fields: Any) -> None:
    """Do nothing if the source is no longer virtual: a spin box may commit late, as it loses the focus."""
    if bench.profile.simulation:
        bench.change_source(**fields)


def _choice(options: Mapping[Any, str]) -> Choice:
    """Return a list that shows "custom" when the bench profile holds a value that is not in it."""
    choice = Choice(options)
    choice.setPlaceholderText("custom")
    return choice


class VirtualControls(Form):
    def __init__(self, bench: Bench) -> None:
        self._bench = bench
        self.condition = _choice({name: name for name in CONDITIONS})
        self.condition.setMaxVisibleItems(len(CONDITIONS))
        self.condition.setToolTip("HM: healthy. 1BB to 3BB: broken bars. SS: oscillating load at 1 or 2 Hz.")
        self.load = _spin_box("load_percent", 0, 5)
        self.faults, self.running = QToolButton(), QToolButton()
        self.faults.setText("Faults…")
        self.running.setText("Operation…")
        self.running.setToolTip(tip("Load steps and ramps, drives, speed ramps and the locked rotor."))
        self.faults.setMinimumWidth(self.running.sizeHint().width())
        rows = {"Condition": row_of(self.condition, self.faults), "Load (%)": row_of(self.load, self.running)}
        super().__init__(rows=rows)
        self.condition.chosen.connect(
            lambda: _change_simulation(bench, faults=CONDITIONS[self.condition.value()])
        )
        self.load.valueChanged.connect(lambda percent: _change_simulation(bench, load_percent=percent))
        self.faults.clicked.connect(lambda: FaultsDialog(bench, self).open())
        self.running.clicked.connect(lambda: OperationDialog(bench, self).open())
        bench.changed.connect(self._show)
        self._show()

    def _show(self) -> None:
        if settings := self._bench.profile.simulation:
            if CONDITIONS.get(self.condition.value()) != settings.faults:
                self.condition.set_value(settings.suggested().label)
            _show_value(self.load, settings.load_percent)


class _LiveDialog(Dialog):
    """Fields that change the virtual bench at once, and always show its state."""

    def __init__(
        self, bench: Bench, parent: QWidget, title: str, rows: Mapping[str, QWidget], note: str
    ) -> None:
        super().__init__(parent, title, QDialogButtonBox.StandardButton.Close)
        self._bench = bench
        layout = QVBoxLayout(self)
        layout.addWidget(Form(rows=rows))
        layout.addWidget(label(note, "muted"))
        layout.addWidget(self.buttons)
        bench.changed.connect(self._refresh)
        self._refresh()

    def _refresh(self) -> None:
        if settings := self._bench.profile.simulation:
            self._show(settings)

    def _show(self, settings: VirtualSettings) -> None:
        raise NotImplementedError

    def _change(self, part: str, **fields: Any) -> None:
        """Change fields of the settings' `faults` or `supply`."""

        def edit(profile: Profile) -> Profile:
            changed = replace(getattr(profile.source, part), **fields)
            return replace(profile, source=replace(profile.source, **{part: changed}))

        if self._bench.profile.simulation:
            self._bench.change(edit)


class FaultsDialog(_LiveDialog):
    def __init__(self, bench: Bench, parent: QWidget) -> None:
        self.figures = {key: _spin_box(key, 2 if key.endswith("hz") else 1, 1) for key in _FAULT_TITLES}
        self.bearing = Choice({None: "none", **{name: name for name in get_args(BearingDefect)}})
        rows: list[tuple[str, QWidget]] = [(title, self.figures[key]) for key, title in _FAULT_TITLES.items()]
        rows.insert(-2, ("Bearing defect", self.bearing))
        note = "Faults can be combined. Each change takes effect at once."
        super().__init__(bench, parent, "Faults of the virtual motor", dict(rows), note)
        for key, box in self.figures.items():
            box.valueChanged.connect(lambda value, key=key: self._change("faults", **{key: value}))
        self.bearing.chosen.connect(lambda: self._change("faults", bearing_defect=self.bearing.value()))

    def _show(self, settings: VirtualSettings) -> None:
        for key, box in self.figures.items():
            _show_value(box, getattr(settings.faults, key))
        self.bearing.set_value(settings.faults.bearing_defect)


class OperationDialog(_LiveDialog):
    def __init__(self, bench: Bench, parent: QWidget) -> None:
        self.load_profile, self.speed_profile = _choice(_LOAD_PROFILES), _choice(_SPEED_PROFILES)
        self.load_profile.setMinimumContentsLength(max(map(len, _LOAD_PROFILES.values())) - 6)
        self.supply = Choice(_SUPPLIES)
        self.frequency = _spin_box("frequency_hz", 1, 5)
        self.frequency.setToolTip(tip("Vector control holds the synchronous speed of this frequency."))
        self.voltage, self.inertia = _spin_box("voltage_percent", 0, 5), _spin_box("inertia_ratio", 0, 1)
        self.locked = QCheckBox("Locked (lower the voltage to about 20 %)")
        rows: dict[str, QWidget] = {
            "Load": self.load_profile,
            "Supply": self.supply,
            "Frequency (Hz)": self.frequency,
            "Speed": self.speed_profile,
            "Voltage (% of rated)": self.voltage,
            "Inertia (× the rotor's)": self.inertia,
            "Rotor": self.locked,
        }
        note = "The load changes smoothly. Any other change restarts the motor."
        super().__init__(bench, parent, "How the virtual motor runs", rows, note)
        self.load_profile.chosen.connect(
            lambda: _change_simulation(bench, load_profile=self.load_profile.value())
        )
        self.supply.chosen.connect(self._change_supply)
        self.frequency.valueChanged.connect(lambda hertz: self._change("supply", frequency_hz=hertz))
        self.speed_profile.chosen.connect(
            lambda: self._change("supply", speed_profile=self.speed_profile.value())
        )
        self.voltage.valueChanged.connect(lambda percent: self._change("supply", voltage_percent=percent))
        self.inertia.valueChanged.connect(lambda ratio: _change_simulation(bench, inertia_ratio=ratio))
        self.locked.clicked.connect(lambda checked: _change_simulation(bench, locked_rotor=checked))

    def _change_supply(self) -> None:
        control, supply = self.supply.value(), Supply()
        if control:
            supply = Supply.inverter(
                self.frequency.value(), control=control, speed_profile=self.speed_profile.value()
            )
        _change_simulation(self._bench, supply=replace(supply, voltage_percent=self.voltage.value()))

    def _show(self, settings: VirtualSettings) -> None:
        supply, on_drive = settings.supply, settings.supply.switching_hz is not None
        self.load_profile.set_value(settings.load_profile)
        self.supply.set_value(supply.control if on_drive else None)
        self.speed_profile.set_value(supply.speed_profile)
        self.speed_profile.setEnabled(on_drive)
        self.frequency.setEnabled(on_drive)
        _show_value(self.frequency, supply.frequency_hz or rating_of(self._bench.profile.motor).supply_hz)
        _show_value(self.voltage, supply.voltage_percent)
        _show_value(self.inertia, settings.inertia_ratio)
        self.locked.setChecked(settings.locked_rotor)
