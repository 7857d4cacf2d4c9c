"""The campaign's progress: a row for each condition and speed, and a column for each load."""

from collections import defaultdict

from PySide6.QtCore import QEvent, Qt, Signal
from PySide6.QtGui import QBrush, QKeyEvent
from PySide6.QtWidgets import QAbstractItemView, QHeaderView, QSizePolicy, QTableWidget, QTableWidgetItem

from benchgui.plots.theme import Theme
from benchgui.ui.widgets.text import tip
from benchgui.workflows.campaign import Board, Cell, CellState

_MAX_ROWS_IN_VIEW = 9
_MAX_REPEATS_IN_TIP = 12
_RECORDING_KEYS = (Qt.Key.Key_Return, Qt.Key.Key_Enter, Qt.Key.Key_Space)


class CampaignGrid(QTableWidget):
    """Each square counts its finished repeats. States differ by symbol as well as by colour."""

    record_wanted = Signal()

    def __init__(self) -> None:
        self._board: Board | None = None
        super().__init__()
        self._cells: dict[tuple[int, int], list[Cell]] = {}
        self.setAccessibleName("Campaign grid")
        self.setEditTriggers(QAbstractItemView.EditTrigger.NoEditTriggers)
        self.setSelectionMode(QAbstractItemView.SelectionMode.SingleSelection)
        self.setTabKeyNavigation(False)
        self.setCornerButtonEnabled(False)
        self.setWordWrap(False)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Fixed)
        font = self.font()
        font.setPointSizeF(0.9 * font.pointSizeF())
        self.setFont(font)
        across, down = self.horizontalHeader(), self.verticalHeader()
        across.setSectionResizeMode(QHeaderView.ResizeMode.Stretch)
        across.setMinimumSectionSize(34)
        down.setMinimumSectionSize(12)
        down.setDefaultSectionSize(self.fontMetrics().height() + 6)
        down.setMaximumWidth(96)
        for header in (across, down):
            header.setHighlightSections(False)
            header.setSectionsClickable(False)
            header.setTextElideMode(Qt.TextElideMode.ElideRight)

    @property
    def cell(self) -> Cell | None:
        """The selected square's first unfinished repeat, or its last repeat if all are done."""
        cells, board = self._cells.get((self.currentRow(), self.currentColumn())), self._board
        if not cells or board is None:
            return None
        return next((cell for cell in cells if board.state(cell) is not CellState.DONE), cells[-1])

    def go_to(self, cell: Cell | None) -> None:
        place = next((place for place, cells in self._cells.items() if cell in cells), (-1, -1))
        self.setCurrentCell(*place)

    def show_board(self, board: Board) -> None:
        self._board, campaign = board, board.campaign
        rows = {cell: f"{cell.condition.label} {cell.speed_text}".strip() for cell in board.takes}
        labels = list(dict.fromkeys(rows.values()))
        self._cells = defaultdict(list)
        for cell, row in rows.items():
            self._cells[labels.index(row), campaign.loads_percent.index(cell.load_percent)].append(cell)
        self.setRowCount(len(labels))
        self.setColumnCount(len(campaign.loads_percent))
        self.setVerticalHeaderLabels(labels)
        self.setHorizontalHeaderLabels([f"{load:g}%" for load in campaign.loads_percent])
        for place, cells in self._cells.items():
            self.setItem(*place, _item(board, cells))
        rows_px = min(len(labels), _MAX_ROWS_IN_VIEW) * self.verticalHeader().defaultSectionSize()
        bar_px = self.horizontalScrollBar().sizeHint().height() * (self.columnCount() > 5)
        self.setFixedHeight(
            rows_px + self.horizontalHeader().sizeHint().height() + 2 * self.frameWidth() + bar_px
        )

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() not in _RECORDING_KEYS:
            super().keyPressEvent(event)
        elif not event.isAutoRepeat():
            self.record_wanted.emit()

    def changeEvent(self, event: QEvent) -> None:
        super().changeEvent(event)
        if event.type() == QEvent.Type.PaletteChange and self._board is not None:
            self.show_board(self._board)


def _item(board: Board, cells: list[Cell]) -> QTableWidgetItem:
    states, theme = [board.state(cell) for cell in cells], Theme.for_screen()
    done = states.count(CellState.DONE)
    if CellState.FLAGGED in states:
        text, colour = f"! {done}/{len(cells)}", "warn"
    elif done == len(cells):
        text, colour = "✓", "accent"
    else:
        text, colour = f"{done}/{len(cells)}", "ink" if done else "muted"
    item = QTableWidgetItem(text)
    item.setTextAlignment(Qt.AlignmentFlag.AlignCenter)
    item.setForeground(theme.colour(colour))
    item.setBackground(theme.colour(colour, 0.2) if colour in ("warn", "accent") else QBrush())
    lines = [f"{cell.name}: {state}" for cell, state in zip(cells, states, strict=True)]
    item.setToolTip(tip("\n".join(lines[:_MAX_REPEATS_IN_TIP])))
    return item
