"""Giving channels their names, roles, factors, offsets and units."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, Generic, TypeVar

from msgspec.structs import replace
from PySide6.QtCore import Signal
from PySide6.QtGui import QIntValidator
from PySide6.QtWidgets import QGridLayout, QLineEdit, QWidget

from benchgui.domain import InputError, Probe, Role
from benchgui.ui.widgets.fields import Choice, NumberEdit
from benchgui.ui.widgets.text import label, tip
from benchgui.workflows.profiles.probes import MAX_TEXT_LENGTH, ProbeSetup, refuse_repeated_names

_Probe = TypeVar("_Probe", Probe, ProbeSetup)

_ROLE_TEXTS: dict[Role | None, str] = {None: "no role", **{role: str(role) for role in Role}}
_HELP = {
    "role": "ia, ib, ic: currents\nva, vb, vc: phase-to-neutral voltages\n"
    "vab, vbc, vca: line-to-line voltages\ntacho: a train of pulses\naux: kept, not analysed",
    "name": "What plots, exports and reports call the channel.",
    "factor": "Multiplies the input: 10 for a current clamp that gives 0.1 V an ampere.",
    "offset": "Added after the factor.",
    "unit": "The unit of the factor and the offset.",
    "pulses": "The pulses that the tacho or encoder gives in one turn of the shaft.",
}


class ChannelRow:
    """The fields of one channel. `edit` is called with the fields of its probe that the user changed."""

    def __init__(self, edit: Callable[..., None]) -> None:
        self.name, self.unit = (QLineEdit(maxLength=MAX_TEXT_LENGTH) for _ in range(2))
        self.role, self.factor, self.offset = Choice(_ROLE_TEXTS), NumberEdit("1"), NumberEdit("0")
        self.role.setMaxVisibleItems(len(_ROLE_TEXTS))
        self.role.setMinimumContentsLength(9)
        self.pulses = QLineEdit(placeholderText="pulses a turn")
        self.pulses.setValidator(QIntValidator(0, 1_000_000, self.pulses))
        for key, text in _HELP.items():
            getattr(self, key).setToolTip(tip(text))
            getattr(self, key).setAccessibleName(key)
        self.role.chosen.connect(lambda: edit(role=self.role.value()))
        typed: dict[QLineEdit, Callable[[], dict[str, Any]]] = {
            self.name: lambda: {"name": self.name.text().strip()},
            self.unit: lambda: {"unit": self.unit.text().strip()},
            self.factor: lambda: {"factor": 1.0 if self.factor.value() is None else self.factor.value()},
            self.offset: lambda: {"offset": self.offset.value() or 0.0},
        }

        def take(field: QLineEdit) -> None:
            # Shown figures are rounded, so only what was typed is taken.
            if field.isModified():
                field.setModified(False)
                edit(**typed[field]())

        for field in typed:
            field.editingFinished.connect(partial(take, field))
        self.pulses.textEdited.connect(
            lambda text: edit(pulses_per_turn=self.pulses.locale().toInt(text)[0] or None)
        )
        self.widgets: list[QWidget] = [self.name, self.role, self.factor, self.unit, self.offset, self.pulses]

    def show_probe(self, probe: Probe | ProbeSetup) -> None:
        self.role.set_value(probe.role)
        self.unit.setPlaceholderText(probe.role.unit if probe.role else "")
        texts = {
            self.name: probe.name,
            self.unit: probe.unit,
            self.factor: f"{probe.factor:.10g}",
            self.offset: f"{probe.offset:.10g}" if probe.offset else "",
            self.pulses: str(probe.pulses_per_turn or ""),
        }
        for field, text in texts.items():
            # What is being typed stays.
            if field.text() != text and not (field.isModified() and field.hasFocus()):
                field.setText(text)
                field.setCursorPosition(0)


class ChannelTable(QWidget, Generic[_Probe]):
    """One row a channel. Giving a channel another's role exchanges the two, so none is repeated.

    A value that cannot be is put back, and `refused` says why.
    """

    edited = Signal()
    refused = Signal(object)

    def __init__(self) -> None:
        super().__init__()
        self.probes: tuple[_Probe, ...] = ()
        self.rows: list[ChannelRow] = []
        self._stepping: tuple[int, tuple[_Probe, ...]] | None = None
        """The row whose role was changed last, and the probes as they were before."""
        self.grid = QGridLayout(self)
        self.grid.setContentsMargins(0, 0, 0, 0)
        self.grid.setSpacing(4)

    def place(self, number: int, row: ChannelRow) -> None:
        """Lay out a new row."""
        raise NotImplementedError

    def show_row(self, number: int, row: ChannelRow) -> None:
        raise NotImplementedError

    def with_role(self, probe: _Probe, role: Role | None) -> _Probe:
        raise NotImplementedError

    def set_probes(self, probes: Sequence[_Probe]) -> None:
        if tuple(probes) != self.probes:
            self.probes, self._stepping = tuple(probes), None
        for number in range(len(self.rows), len(probes)):
            self.rows.append(ChannelRow(partial(self._edit_unless_gone, number)))
            self.place(number, self.rows[number])
        for number, row in enumerate(self.rows):
            for widget in row.widgets:
                if widget is not row.pulses or number >= len(probes):
                    widget.setVisible(number < len(probes))
            if number < len(probes):
                row.show_probe(probes[number])
                self.show_row(number, row)

    def _edit_unless_gone(self, number: int, **changes: Any) -> None:
        """A row that is hidden while it is typed in loses the focus, and so hands in its text."""
        if number < len(self.probes):
            self.edit(number, **changes)

    def edit(self, number: int, **changes: Any) -> None:
        before, stepping = self.probes, None
        if changes.keys() == {"role"}:
            # Arrow keys pass through other channels' roles, which must come back to them.
            stepping = self._stepping if self._stepping and self._stepping[0] == number else (number, before)
        probes = list(stepping[1] if stepping else before)
        try:
            if "role" in changes:
                new, old = changes.pop("role"), probes[number].role
                if new and not new.repeatable:
                    probes = [self.with_role(one, old) if one.role == new else one for one in probes]
                probes[number] = self.with_role(probes[number], new)
            probes[number] = replace(probes[number], **changes)
            if "name" in changes:
                refuse_repeated_names(probe.name for probe in probes)
        except InputError as error:
            self.set_probes(before)
            self.refused.emit(error)
            return
        self.set_probes(probes)
        self._stepping = stepping
        if self.probes != before:
            self.edited.emit()


class SessionChannels(ChannelTable[Probe]):
    """The channels of a saved session."""

    def __init__(self) -> None:
        super().__init__()
        for column, heading in enumerate(("Name", "Role", "Factor", "Unit", "Offset")):
            self.grid.addWidget(label(heading, "muted", wrap=False), 0, column)
        self._pulses = label("Pulses a turn", "muted", wrap=False)
        self.grid.addWidget(self._pulses, 0, 5)
        self.grid.setColumnStretch(0, 1)

    def place(self, number: int, row: ChannelRow) -> None:
        for column, widget in enumerate(row.widgets):
            self.grid.addWidget(widget, number + 1, column)
        for field in (row.factor, row.unit, row.offset, row.pulses):
            field.setMaximumWidth(self._pulses.sizeHint().width() + 12)

    def show_row(self, number: int, row: ChannelRow) -> None:
        role = self.probes[number].role
        row.unit.setEnabled(not (role and role.unit))
        row.pulses.setVisible(role is Role.TACHO)
        self._pulses.setVisible(any(probe.role is Role.TACHO for probe in self.probes))

    def with_role(self, probe: Probe, role: Role | None) -> Probe:
        return replace(probe, role=role, unit=(role and role.unit) or probe.unit)

    def edit(self, number: int, **changes: Any) -> None:
        if changes.get("name") == "":
            changes["name"] = self.probes[number].name
        super().edit(number, **changes)
