"""The listed sessions as a table whose selection is the workspace's."""

import itertools
from collections.abc import Callable
from functools import lru_cache
from typing import Any, NamedTuple

from pyqtgraph.graphicsItems.ScatterPlotItem import renderSymbol
from PySide6.QtCore import (
    QItemSelection,
    QItemSelectionModel,
    QRect,
    QSignalBlocker,
    QSize,
    Qt,
)
from PySide6.QtGui import QGuiApplication, QIcon, QPalette, QPixmap
from PySide6.QtWidgets import QAbstractItemView, QHeaderView

from benchgui.domain import Session
from benchgui.domain.messages import duration_text, load_text, rate_text
from benchgui.domain.names import natural_order
from benchgui.plots.legend import marker_paint
from benchgui.plots.palette import Style
from benchgui.plots.theme import Theme
from benchgui.ui.widgets.tables import DISPLAY, TOOLTIP, Index, RowModel, RowTable
from benchgui.ui.widgets.text import tip
from benchgui.ui.workspace import Workspace

_ICON, _COLOUR = Qt.ItemDataRole.DecorationRole, Qt.ItemDataRole.ForegroundRole
_MAX_SESSIONS_MEASURED = 1000
_MAX_RANGES_COMPARED = 200
_SHORT_MARKS = {"simulated": "sim.", "with gaps": "gaps", "excluded": "excl.", "incomplete": "incompl."}


class _Column(NamedTuple):
    heading: str
    width_px: int
    text: Callable[[Session], str]
    order: Callable[[Session], Any] | None = None


# Name and Label leave room for State, which marks simulated sessions, in the list's default width.
_COLUMNS = (
    _Column("Name", 120, lambda s: s.title),
    _Column("Label", 124, lambda s: s.description.label),
    _Column(
        "Load",
        70,
        lambda s: load_text(s.description.load_percent),
        lambda s: (s.description.load_percent is None, s.description.load_percent or 0),
    ),
    _Column("State", 170, lambda s: ", ".join(_SHORT_MARKS.get(mark, mark) for mark in s.marks)),
    _Column("Group", 80, lambda s: s.description.group),
    _Column("Motor", 100, lambda s: s.description.motor.name),
    _Column("Length", 80, lambda s: duration_text(s.duration_s), lambda s: s.duration_s),
    _Column("Rate", 84, lambda s: rate_text(s.rate_hz), lambda s: s.rate_hz),
    _Column("Started", 130, lambda s: f"{s.started_at.astimezone():%Y-%m-%d %H:%M}", lambda s: s.started_at),
)
_LABEL_COLUMN = _COLUMNS[1]


_natural_order = lru_cache(maxsize=2**15)(natural_order)


@lru_cache(maxsize=256)
def _marker(style: Style, theme: Theme) -> QIcon:
    icon = QIcon()
    for mode, colour in ((QIcon.Mode.Normal, style.colour), (QIcon.Mode.Selected, "#FFFFFF")):
        image = renderSymbol(style.symbol, 40, *marker_paint(theme, colour, 10, hollow=False))
        icon.addPixmap(QPixmap.fromImage(image), mode)
    return icon


def summary(session: Session) -> str:
    """What was recorded, and from where."""
    roles = ", ".join(channel.role or channel.name for channel in session.calibration.channels)
    lines = [
        f"{duration_text(session.duration_s)} at {rate_text(session.rate_hz)}: {roles}",
        f"{session.started_at.astimezone():%Y-%m-%d %H:%M}, from {session.provenance.source}",
    ]
    if session.provenance.simulated:
        lines.insert(0, "Simulated data.")
    if len(session.segments) > 1:
        lines.insert(0, f"In {len(session.segments)} stretches, with gaps between them.")
    if session.running:
        lines.insert(0, "It is still being recorded.")
    elif session.interruption is not None:
        lines.insert(0, f"Incomplete: {session.interruption}.")
    flags = (f"Flagged: {flag.text}" for flag in session.description.flags)
    return "\n".join([*flags, *lines, *session.provenance.remarks])


class SessionModel(RowModel[Session]):
    """It sorts plain lists itself: Qt's proxy would call into Python for every comparison."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__([column.heading for column in _COLUMNS])
        self._workspace = workspace
        self._sorting = (-1, Qt.SortOrder.AscendingOrder)
        workspace.sessions_changed.connect(self._relist)

    def data(self, index: Index, role: int = DISPLAY) -> Any:
        if role not in (DISPLAY, _ICON, TOOLTIP, _COLOUR):
            return None
        session, column = self.rows[index.row()], _COLUMNS[index.column()]
        if role == DISPLAY:
            return column.text(session)
        if role == TOOLTIP:
            return tip(
                "\n".join(filter(None, (column.text(session), summary(session), session.description.notes)))
            )
        if role == _ICON:
            label = session.description.label if column is _LABEL_COLUMN else ""
            return _marker(self._workspace.label_styles[label], Theme.for_screen()) if label else None
        if session.description.excluded:
            return QGuiApplication.palette().color(QPalette.ColorRole.PlaceholderText)
        return None if session.complete else Theme.for_screen().colour("bad")

    def sort(self, column: int, order: Qt.SortOrder = Qt.SortOrder.AscendingOrder) -> None:
        self._sorting = (column, order)
        self._show_sorted()

    def _relist(self) -> None:
        """Keep the rows in place after an edit: the click that ends an edit often selects the next row."""
        listed = {session.uid: session for session in self._workspace.listed}
        if len(listed) == len(self.rows) and all(row.uid in listed for row in self.rows):
            self.show_rows([listed[row.uid] for row in self.rows])
        else:
            self._show_sorted()

    def _show_sorted(self) -> None:
        rows = list(self._workspace.listed)
        if self._sorting[0] >= 0:
            column = _COLUMNS[self._sorting[0]]
            key = column.order or (lambda session: _natural_order(column.text(session)))
            rows.sort(key=key, reverse=self._sorting[1] == Qt.SortOrder.DescendingOrder)
        self.show_rows(rows)


class SessionTable(RowTable):
    def __init__(self, workspace: Workspace) -> None:
        self.sessions = SessionModel(workspace)
        super().__init__(self.sessions)
        self._workspace = workspace
        self._in_step = False
        self._longest: dict[int, str] = {}
        self.setIconSize(QSize(10, 10))
        self.setSelectionMode(QAbstractItemView.SelectionMode.ExtendedSelection)
        self.setHorizontalScrollMode(QAbstractItemView.ScrollMode.ScrollPerPixel)
        self.setTextElideMode(Qt.TextElideMode.ElideMiddle)
        self._set_up_header(self.horizontalHeader())
        self.selectionModel().selectionChanged.connect(self._tell_workspace)
        self.sessions.modelReset.connect(self._show_selection)
        self.sessions.modelReset.connect(self._fit_columns)
        workspace.selection_changed.connect(self._follow_workspace)

    def selectAll(self) -> None:
        """Qt's own would first compare all rows with each scattered range that is selected now."""
        self._workspace.select(session.id for session in self.sessions.rows)

    def setSelection(self, rect: QRect, command: QItemSelectionModel.SelectionFlag) -> None:
        """Clear scattered ranges before a Shift-click, because Qt compares every row with each of them."""
        spans = QItemSelectionModel.SelectionFlag.SelectCurrent in command
        if spans and self.selectionModel().selection().count() > _MAX_RANGES_COMPARED:
            self._in_step = True
            self.clearSelection()
            self._in_step = False
        super().setSelection(rect, command)

    def _set_up_header(self, header: QHeaderView) -> None:
        # With the table's own selection, the header would visit every row each time it is painted.
        header.setSelectionModel(QItemSelectionModel(self.sessions, header))
        header.setStretchLastSection(False)
        header.setSortIndicatorClearable(True)
        header.setSortIndicator(-1, Qt.SortOrder.AscendingOrder)
        header.setSectionsMovable(True)
        self.setSortingEnabled(True)
        for number, column in enumerate(_COLUMNS):
            header.resizeSection(number, column.width_px)

    def _fit_columns(self) -> None:
        """Fit each column to its longest text when that changes. Until then, keep the user's width."""
        sessions = self._workspace.sessions[-_MAX_SESSIONS_MEASURED:]
        for number, column in enumerate(_COLUMNS[:4]):
            longest = max([f"{column.heading}  ", *map(column.text, sessions)], key=len)
            if longest != self._longest.get(number):
                self._longest[number] = longest
                room_px = 36 if column is _LABEL_COLUMN else 14
                width_px = self.fontMetrics().horizontalAdvance(longest) + room_px
                self.setColumnWidth(number, min(width_px, column.width_px))

    def _tell_workspace(self) -> None:
        if self._in_step:
            return
        self._in_step = True
        self._workspace.select(self.sessions.rows[row].id for row in self.selected_rows())
        self._in_step = False

    def _follow_workspace(self) -> None:
        if not self._in_step:
            self._show_selection()
            if 0 < len(self._workspace.selected_ids) < len(self.sessions.rows):
                self.scrollTo(self.currentIndex())

    def _show_selection(self) -> None:
        wanted = set(self._workspace.selected_ids)
        rows = [row for row, session in enumerate(self.sessions.rows) if session.id in wanted]
        selection, place, last_column = QItemSelection(), self.sessions.createIndex, len(_COLUMNS) - 1
        for _, numbered in itertools.groupby(enumerate(rows), key=lambda pair: pair[1] - pair[0]):
            run = [row for _, row in numbered]
            selection.select(place(run[0], 0), place(run[-1], last_column))
        self._in_step = True
        self.setAutoScroll(False)
        # Telling which of thousands of ranges have changed takes Qt far longer than painting them all.
        self.selectionModel().reset()
        if rows:
            self.selectionModel().setCurrentIndex(
                self.sessions.index(rows[0], 0), QItemSelectionModel.SelectionFlag.NoUpdate
            )
        with QSignalBlocker(self.selectionModel()):
            self.selectionModel().select(selection, QItemSelectionModel.SelectionFlag.Select)
        self.viewport().update()
        self.setAutoScroll(True)
        self._in_step = False
