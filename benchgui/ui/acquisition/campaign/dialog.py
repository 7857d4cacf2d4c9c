"""Editing a campaign's conditions, loads and repeats."""

import re

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeySequence, QShortcut
from PySide6.QtWidgets import QHeaderView, QLineEdit, QTableWidget, QTableWidgetItem, QWidget

from benchgui.domain import InputError
from benchgui.ui.acquisition.bench import Bench
from benchgui.ui.acquisition.document_dialog import DocumentDialog
from benchgui.ui.widgets import dialogs
from benchgui.ui.widgets.fields import Form, NumberEdit
from benchgui.ui.widgets.text import label, tip
from benchgui.workflows.campaign import Campaign, Condition, read_campaign

_COLUMNS = ("Label", "Repeats", "Rotor to mount")
_ADVICE = (
    "Type in the last row to add a condition, and use the Delete key to remove one. "
    "Conditions that share a rotor are taken together."
)


class CampaignDialog(DocumentDialog[Campaign]):
    def __init__(self, bench: Bench, campaign: Campaign, parent: QWidget) -> None:
        super().__init__(bench, parent, "Campaign", read_campaign)
        self._store, self._opened_name = bench.store, campaign.name
        self.name, self.loads, self.seconds = QLineEdit(), QLineEdit(), NumberEdit()
        self.speeds = QLineEdit(placeholderText="none: the motor is on the mains")
        self.name.setToolTip(tip("A new name starts a new campaign, with nothing done."))
        self.table = QTableWidget(0, len(_COLUMNS))
        self.table.setHorizontalHeaderLabels(_COLUMNS)
        self.table.horizontalHeader().setSectionResizeMode(2, QHeaderView.ResizeMode.Stretch)
        self.table.verticalHeader().hide()
        self.table.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 10)
        self.table.setTabKeyNavigation(False)
        self.table.cellChanged.connect(self._add_empty_row)
        remove = QShortcut(QKeySequence.StandardKey.Delete, self.table, self._remove_row)
        remove.setContext(Qt.ShortcutContext.WidgetShortcut)
        rows = {
            "Name": self.name,
            "Loads (%)": self.loads,
            "Drive speeds (Hz)": self.speeds,
            "Length of a take (s)": self.seconds,
        }
        for widget in (Form(rows=rows), self.table, label(_ADVICE, "muted")):
            self.body.addWidget(widget)
        self.delete_button = self.add_button("Delete campaign…", self._delete)
        self.resize(620, 500)
        self.show_value(campaign)
        self.order_focus()
        self.name.setFocus()
        self.name.selectAll()

    def show_value(self, campaign: Campaign) -> None:
        self._faults = {condition.label: condition.faults for condition in campaign.conditions}
        self.name.setText(campaign.name)
        self.loads.setText("; ".join(f"{load:g}" for load in campaign.loads_percent))
        self.speeds.setText("; ".join(f"{speed:g}" for speed in campaign.speeds_hz))
        self.seconds.set_value(campaign.seconds)
        self.table.clearContents()
        self.table.setRowCount(len(campaign.conditions) + 1)
        for row, condition in enumerate(campaign.conditions):
            for column, text in enumerate((condition.label, str(condition.repeats), condition.rotor)):
                self.table.setItem(row, column, QTableWidgetItem(text))
        self.problem.say()

    def _add_empty_row(self, row: int) -> None:
        self.table.setRowCount(max(self.table.rowCount(), row + 2))

    def _remove_row(self) -> None:
        row, column = self.table.currentRow(), self.table.currentColumn()
        if 0 <= row < self.table.rowCount() - 1:
            self.table.removeRow(row)
            self.table.setCurrentCell(row, column)

    def value(self) -> Campaign:
        conditions = []
        for row in range(self.table.rowCount()):
            items = (self.table.item(row, column) for column in range(len(_COLUMNS)))
            name, repeats, rotor = (item.text().strip() if item else "" for item in items)
            if name and not re.fullmatch(r"[0-9]{0,6}", repeats):
                raise InputError(f"the repeats of {name} must be a whole number, not {repeats}")
            if name:
                conditions.append(Condition(name, int(repeats or 1), rotor, self._faults.get(name)))
        return Campaign(
            name=self.name.text().strip(),
            conditions=tuple(conditions),
            loads_percent=_parse_numbers(self.loads.text(), "load"),
            speeds_hz=_parse_numbers(self.speeds.text(), "speed"),
            seconds=self.seconds.value() or 0.0,
        )

    def keep(self, campaign: Campaign) -> bool:
        if campaign.name != self._opened_name and not self.may_replace(campaign.name, self._store.campaigns):
            return False
        self._store.keep_campaign(campaign)
        return True

    def _delete(self) -> None:
        if dialogs.confirm(self, f"Delete the campaign {self._opened_name}? Its takes stay.", "&Delete"):
            self._store.delete_campaign(self._opened_name)
            self.accept()


def _parse_numbers(text: str, noun: str) -> tuple[float, ...]:
    """Parse "0, 12.5, 40" or "0; 12,5; 40". Refuse "20,40", which may be one number or two."""
    words = [word for word in re.split(r"[;\s%]+|[Hh]z|,(?!\d)", text) if word]
    if len(words) == 1 and words[0].count(",") == 1:
        raise InputError(
            f"{words[0]} may be one {noun} or two; part {noun}s with semicolons, or use a decimal point"
        )
    try:
        return tuple(
            float(word.replace(",", ".")) for word in (words[0].split(",") if len(words) == 1 else words)
        )
    except ValueError:
        raise InputError(f"the {noun}s must be numbers such as 20; 40; 60, not {text}") from None
