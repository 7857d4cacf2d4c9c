"""The settings of each kind of source."""

import re
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from msgspec.structs import replace
from PySide6.QtWidgets import QCheckBox, QComboBox, QLineEdit, QScrollArea

from benchgui.domain import MAX_INPUTS, InputError, Role
from benchgui.instruments import (
    DaqSettings,
    RecorderSettings,
    ReplaySettings,
    SoundSettings,
    SourceSettings,
    VirtualSettings,
    search_recorders,
)
from benchgui.instruments.recorders.settings import RECORDER_CHANNELS
from benchgui.instruments.sound import SoundCard, list_sound_cards
from benchgui.ui.acquisition.setup.daq import DaqForm
from benchgui.ui.acquisition.setup.probes import InputRow
from benchgui.ui.acquisition.setup.source_form import SourceForm
from benchgui.ui.importing.channel_setup import ChannelSetup
from benchgui.ui.widgets import dialogs
from benchgui.ui.widgets.fields import Choice, NumberEdit, button, row_of
from benchgui.ui.widgets.text import label, tip
from benchgui.ui.workspace import Workspace


def _words(field: QLineEdit) -> tuple[str, ...]:
    return tuple(re.findall(r"[^\s,;]+", field.text()))


def _whole_number(field: NumberEdit, what: str) -> int:
    if not (value := field.value() or 0.0).is_integer():
        raise InputError(f"{what} must be a whole number")
    return int(value)


class VirtualForm(SourceForm):
    def __init__(self, workspace: Workspace, settings: VirtualSettings) -> None:
        self._settings = settings
        self.signals = QLineEdit(", ".join(settings.signals))
        self.signals.setToolTip(tip(f"Any of {', '.join(role for role in Role if role is not Role.AUX)}."))
        self.noise = NumberEdit("0", settings.noise_percent)
        self.unbalance = NumberEdit("0", settings.supply.unbalance_percent)
        self.direct_start = NumberEdit("already running", settings.direct_start_s)
        self.direct_start.setToolTip(tip("The motor starts from rest this long into each take."))
        self.tacho_pulses = NumberEdit("", settings.tacho_pulses)
        self.gear_teeth = NumberEdit("no gear", settings.gear_teeth or None)
        self.belt_order = NumberEdit("no belt", settings.belt_order or None)
        rows = {
            "Signals": self.signals,
            "Probe noise (%)": self.noise,
            "Supply unbalance (%)": self.unbalance,
            "Switched on after (s)": self.direct_start,
            "Tacho pulses per turn": self.tacho_pulses,
            "Gear teeth": self.gear_teeth,
            "Belt passes per turn": self.belt_order,
        }
        super().__init__("Simulation", rows)

    def value(self) -> VirtualSettings:
        if not _words(self.signals):
            raise InputError("name at least one signal, such as ia")
        return replace(
            self._settings,
            signals=tuple(map(Role.parse, _words(self.signals))),
            noise_percent=self.noise.value() or 0.0,
            supply=replace(self._settings.supply, unbalance_percent=self.unbalance.value() or 0.0),
            direct_start_s=self.direct_start.value(),
            tacho_pulses=_whole_number(self.tacho_pulses, "the tacho's pulses"),
            gear_teeth=_whole_number(self.gear_teeth, "the gear's teeth"),
            belt_order=self.belt_order.value() or 0.0,
        )


class ReplayForm(SourceForm):
    def __init__(self, workspace: Workspace, settings: ReplaySettings) -> None:
        super().__init__("File")
        self.file, self.channels = label(), ChannelSetup(workspace)
        area = QScrollArea()
        area.setWidgetResizable(True)
        area.setFrameShape(QScrollArea.Shape.NoFrame)
        area.setMinimumHeight(320)
        area.setWidget(self.channels)
        self.rows.addRow(button("Choose…", self._choose), self.file)
        self.rows.addRow(area)
        self._load(settings)

    def _choose(self) -> None:
        if path := dialogs.choose_file(self, "Replay a recording", "All files (*)"):
            self._load(ReplaySettings(path=str(path)))

    def _load(self, settings: ReplaySettings) -> None:
        self._path = settings.path
        self.file.setText(Path(settings.path).name)
        self.channels.setVisible(bool(settings.path))
        if settings.path:
            self.channels.load(Path(settings.path), settings.choices)

    def value(self) -> ReplaySettings:
        return ReplaySettings(path=self._path, choices=self.channels.choices)


class RecorderForm(SourceForm):
    def __init__(self, workspace: Workspace, settings: RecorderSettings) -> None:
        self._workspace, self._settings = workspace, settings
        self.address = QComboBox()
        self.address.setEditable(True)
        self.address.setEditText(settings.address)
        self.address.setToolTip(tip("A VISA address, such as TCPIP::192.168.1.20::5555::SOCKET."))
        self.search = button("Search the network", self._search, "Sends a query to every neighbour on it.")
        self.channels = {number: QCheckBox(str(number)) for number in RECORDER_CHANNELS}
        self.trigger = Choice({True: "At once", False: "The recorder's own"})
        self.trigger.set_value(settings.force_trigger)
        self.visa = Choice({"py": "Built in", "ivi": "The maker's"})
        self.visa.set_value(settings.visa)
        rows = {
            "Address": self.address,
            "": self.search,
            "Channels": row_of(*self.channels.values()),
            "Trigger": self.trigger,
            "VISA": self.visa,
        }
        super().__init__("Rigol, Keysight, Tektronix or Yokogawa", rows)
        for number, box in self.channels.items():
            box.setChecked(number in settings.channels)
            box.clicked.connect(self.inputs_changed)

    def _search(self) -> None:
        visa = self.visa.value()
        self._workspace.jobs.start(
            "Searching for recorders",
            lambda _: search_recorders(visa),
            self._show_found,
            on_refused=self.refused.emit,
            owner=self,
            key=RecorderForm,
        )

    def _show_found(self, addresses: list[str]) -> None:
        self.refused.emit("" if addresses else "nothing answered; type the address that the recorder shows")
        if addresses:
            self.address.clear()
            self.address.addItems(addresses)

    def _chosen_channels(self) -> tuple[int, ...]:
        chosen = {number for number, box in self.channels.items() if box.isChecked()}
        # Keep the profile's order if the choice is unchanged, because its probes are in that order.
        return self._settings.channels if chosen == set(self._settings.channels) else tuple(sorted(chosen))

    def inputs(self) -> Sequence[InputRow]:
        return [InputRow(f"CH{number}") for number in self._chosen_channels()]

    def value(self) -> RecorderSettings:
        if not (address := self.address.currentText().strip()):
            raise InputError("give the recorder's VISA address, such as TCPIP::192.168.1.20::5555::SOCKET")
        return replace(
            self._settings,
            address=address,
            channels=self._chosen_channels(),
            force_trigger=self.trigger.value(),
            visa=self.visa.value(),
        )


class SoundForm(SourceForm):
    def __init__(self, workspace: Workspace, settings: SoundSettings) -> None:
        self._workspace = workspace
        self.device = Choice({settings.device: settings.device})
        self.channels = QLineEdit(", ".join(map(str, settings.channels)))
        self.channels.setToolTip(tip("1 is the left channel, and 2 the right."))
        rows = {"Device": row_of(self.device, button("Refresh", self._list_cards)), "Channels": self.channels}
        super().__init__("Sound card", rows)
        advice = (
            "Switch off the system's sound enhancements, and leave the input volume alone once it is set."
        )
        self.rows.addRow(label(advice, "muted"))
        self.channels.editingFinished.connect(self.inputs_changed)
        self._show_cards([])
        self._list_cards()

    def _list_cards(self) -> None:
        self._workspace.jobs.start(
            "",
            lambda _: list_sound_cards(),
            self._show_cards,
            on_refused=self.refused.emit,
            owner=self,
            key=SoundForm,
        )

    def _show_cards(self, cards: list[SoundCard]) -> None:
        names = ["", *(card.name for card in cards), self.device.value()]
        self.device.set_options({name: name or "The system's default" for name in names})

    def inputs(self) -> Sequence[InputRow]:
        return [
            InputRow(f"in{word}", "full scale") for word in dict.fromkeys(_words(self.channels)[:MAX_INPUTS])
        ]

    def value(self) -> SoundSettings:
        words = _words(self.channels)
        if not all(word.isdecimal() for word in words):
            raise InputError("give the sound card's channels as numbers, such as 1, 2")
        return SoundSettings(device=self.device.value(), channels=tuple(map(int, words)))


SOURCE_FORMS: dict[type[SourceSettings], Callable[[Workspace, Any], SourceForm]] = {
    VirtualSettings: VirtualForm,
    ReplaySettings: ReplayForm,
    DaqSettings: DaqForm,
    RecorderSettings: RecorderForm,
    SoundSettings: SoundForm,
}
