"""The settings of an NI DAQ."""

from collections.abc import Sequence
from contextlib import suppress
from functools import partial

from PySide6.QtWidgets import QLineEdit, QMenu, QPushButton, QSizePolicy, QWidget

from benchgui.domain import MAX_INPUTS, InputError
from benchgui.instruments import DaqDevice, DaqSettings, list_daq_devices
from benchgui.instruments.daq.devices import TERMINAL_MODES
from benchgui.instruments.daq.sensors import SENSOR_KINDS, Counter, Sensor, Thermocouple, sensor_kinds_for
from benchgui.instruments.daq.settings import parse_inputs
from benchgui.ui.acquisition.setup.probes import InputRow
from benchgui.ui.acquisition.setup.source_form import SourceForm
from benchgui.ui.widgets.fields import Choice, button, row_of
from benchgui.ui.widgets.text import caption, label, tip
from benchgui.ui.workspace import Workspace

_INPUTS_HELP = f"1 to {MAX_INPUTS}, such as ai0:3, cDAQ1Mod2/ai0, ctr0. Another module's carry its name."
_TERMINALS_HELP = (
    "The wiring: differential between two terminals, RSE against ground, NRSE against AI SENSE.\n"
    "A module that has only one mode or range keeps it."
)


class DaqForm(SourceForm):
    def __init__(self, workspace: Workspace, settings: DaqSettings) -> None:
        self._workspace = workspace
        self._devices: dict[str, DaqDevice] = {}
        self._settings = settings
        self._sensors: dict[str, Sensor] = {}
        self.device, self.about = Choice({settings.device: settings.device}), label(tone="muted")
        self.input_list, self.pick = QLineEdit(", ".join(settings.inputs)), QPushButton("Choose")
        self.input_list.setToolTip(tip(_INPUTS_HELP))
        self.pick.setAutoDefault(False)
        self._menu = QMenu(self.pick)
        self.pick.setMenu(self._menu)
        self.range, self.terminals = Choice({settings.range_v: ""}), Choice({settings.terminals: ""})
        self.terminals.setToolTip(tip(_TERMINALS_HELP))
        self.server = QLineEdit(settings.server, placeholderText="this computer")
        self.server.setToolTip(tip("HOST:PORT of an NI gRPC device server, for a DAQ on another computer."))
        rows = {
            "Server": self.server,
            "Device": _field_with(self.device, button("Refresh", self._list_devices)),
            "Inputs": _field_with(self.input_list, self.pick),
            "Terminals": self.terminals,
            "Range": self.range,
        }
        super().__init__("", rows)
        self.rows.addRow(self.about)
        self.device.chosen.connect(self._show_devices)
        self.input_list.editingFinished.connect(self._show_devices)
        self.server.editingFinished.connect(self._list_devices)
        self._menu.aboutToShow.connect(self._fill_menu)
        self._show_devices()
        # A server's name may come from someone else's file, so contact it only when the user asks.
        if not settings.server:
            self._list_devices()

    def _list_devices(self) -> None:
        server = self.server.text().strip()
        self._workspace.jobs.start(
            "",
            lambda _: list_daq_devices(server),
            self._set_devices,
            on_refused=self.refused.emit,
            owner=self,
            key=DaqForm,
        )

    def _set_devices(self, devices: list[DaqDevice]) -> None:
        """List the devices. The chosen one stays chosen even if it is unplugged."""
        self._devices = {device.name.lower(): device for device in devices}
        names, chosen = [device.name for device in devices if device.inputs], self.device.value()
        absent = {chosen: f"{chosen} (not found)"} if chosen and chosen not in names else {}
        self.device.set_options({name: name for name in names} | absent)
        self.refused.emit("" if names else "no NI device with analog inputs was found")
        self._show_devices()

    def _input_names(self) -> list[str]:
        with suppress(InputError):
            return list(dict.fromkeys(parse_inputs(self.input_list.text())[0]))[:MAX_INPUTS]
        return []

    def _device_of(self, name: str) -> DaqDevice | None:
        return self._devices.get((name.rpartition("/")[0] or self.device.value() or "").lower())

    def _show_devices(self) -> None:
        devices = list(dict.fromkeys(filter(None, map(self._device_of, self._input_names()))))
        ranges_v = {volts for device in devices if device.ranges_v[1:] for volts in device.ranges_v}
        ranges_v |= set(filter(None, [self.range.value()]))
        self.range.set_options({None: "Widest", **{volts: f"±{volts:g} V" for volts in sorted(ranges_v)}})
        offered = [mode for device in devices if device.terminal_modes[1:] for mode in device.terminal_modes]
        # If a device has several modes, "auto" is not offered, so that the profile records the wiring.
        modes = offered or ["auto", *(() if devices else TERMINAL_MODES)]
        modes += [self.terminals.value()] * (self.terminals.value() != "auto")
        texts = {mode: mode.upper() if "rse" in mode else mode.title() for mode in modes}
        self.terminals.set_options(texts | ({"auto": "The device's own"} if "auto" in texts else {}))
        self.about.setText(", ".join(f"{device.name}: {device.product}" for device in devices))
        self.pick.setEnabled(bool(self._devices))
        self.inputs_changed.emit()

    def _fill_menu(self) -> None:
        self._menu.clear()
        for menu in self._menu.findChildren(QMenu):
            menu.deleteLater()
        chosen = {
            (self._device_of(name), name.rpartition("/")[2].lower()): name for name in self._input_names()
        }
        for device in self._devices.values():
            if names := device.inputs + device.counters:
                menu = self._menu.addMenu(caption(f"{device.name} ({device.product})"))
                for name in names:
                    usual = name if device.name == self.device.value() else f"{device.name}/{name}"
                    action = menu.addAction(
                        caption(name), partial(self._toggle_input, chosen.get((device, name), usual))
                    )
                    action.setCheckable(True)
                    action.setChecked((device, name) in chosen)

    def _toggle_input(self, name: str) -> None:
        names = self._input_names()
        self.input_list.setText(
            ", ".join([one for one in names if one != name] + [name] * (name not in names))
        )
        self._show_devices()

    def _input_row(self, name: str) -> InputRow:
        device, own_name = self._device_of(name), name.rpartition("/")[2].lower()
        fallback_kinds = [kind for kind in SENSOR_KINDS if (kind is Counter) == own_name.startswith("ctr")]
        kinds = (device and sensor_kinds_for(device, own_name)) or fallback_kinds
        is_new = name not in self._settings.inputs or not self._settings.device
        usual = Thermocouple if is_new and device and device.slow and Thermocouple in kinds else kinds[0]
        sensor = self._chosen_sensor(name) or usual()
        variants = [variant for kind in kinds for variant in kind.variants()]
        return InputRow(name, sensor.unit, sensor, list(dict.fromkeys([*variants, sensor])))

    def _chosen_sensor(self, name: str) -> Sensor | None:
        typed = parse_inputs(self.input_list.text())[1]
        return self._sensors.get(name) or typed.get(name) or self._settings.sensor_on(name)

    def inputs(self) -> Sequence[InputRow]:
        return [self._input_row(name) for name in self._input_names()]

    def set_sensor(self, name: str, sensor: Sensor) -> None:
        self._sensors[name] = sensor
        self.inputs_changed.emit()

    def value(self) -> DaqSettings:
        inputs, _ = parse_inputs(self.input_list.text())
        # Leave out a sensor that is only the module's default.
        rows = (row for row in self.inputs() if self._chosen_sensor(row.name) or row.sensor != row.sensors[0])
        return DaqSettings(
            device=self.device.value() or "",
            inputs=inputs,
            sensors={row.name: row.sensor for row in rows if row.sensor},
            range_v=self.range.value(),
            terminals=self.terminals.value(),
            server=self.server.text().strip(),
        )


def _field_with(field: QWidget, action: QPushButton) -> QWidget:
    action.setSizePolicy(QSizePolicy.Policy.Fixed, QSizePolicy.Policy.Fixed)
    return row_of(field, action)
