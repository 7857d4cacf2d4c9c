"""Several plots, built and drawn one at a time so that the window keeps answering."""

import math
from collections.abc import Callable, Sequence
from dataclasses import replace

import pyqtgraph as pg
from PySide6.QtCore import QEvent, Qt, QTimer, Signal
from PySide6.QtGui import QHideEvent, QPalette, QResizeEvent, QShowEvent
from PySide6.QtWidgets import QGridLayout, QSizePolicy, QVBoxLayout, QWidget

from benchgui.plots.header import PlotHeader
from benchgui.plots.spec import Figure, Plot
from benchgui.plots.theme import Theme
from benchgui.ui.widgets.plot_view import PlotView
from benchgui.ui.workspace import Workspace
from benchgui.workflows.figures import Origin

_MAX_PAINTED_AT_ONCE = 6

GridPlace = tuple[int, int, int, int]
"""Row, column, and how many of each it spans."""


def even_cells(rows: int, columns: int) -> list[GridPlace]:
    return [(row, column, 1, 1) for row in range(rows) for column in range(columns)]


def filled_places(cells: Sequence[GridPlace], filled: Sequence[object]) -> list[GridPlace | None]:
    kept = {cell[1] for cell, content in zip(cells, filled, strict=True) if content}
    return [cell if cell[1] in kept else None for cell in cells]


class PlotGrid(QWidget):
    """Points that carry ids share the workspace's selection."""

    clicked = Signal(int)
    """Emitted with the plot's index."""
    hovered = Signal(object)
    """Emitted with the id of the session under the mouse, or None."""

    def __init__(self, workspace: Workspace, cells: Sequence[GridPlace], *, clickable: bool = False) -> None:
        super().__init__()
        self.views: dict[int, PlotView] = {}
        self._workspace, self._clickable = workspace, clickable
        self._waiting: dict[int, Plot | Callable[[], Plot]] = {}
        self._origins: dict[int, Origin | None] = {}
        self._holders = [_Holder() for _ in cells]
        self._cells: Sequence[GridPlace | None] = ()
        self._grid = QGridLayout(self)
        self._grid.setContentsMargins(0, 0, 0, 0)
        self._grid.setSpacing(3)
        self.arrange(cells)
        # Not at once: the plot before is painted in between.
        self._next = QTimer(self, singleShot=True, interval=1)
        self._next.timeout.connect(self._draw_next)
        workspace.selection_changed.connect(self._ring_selected)

    @property
    def drawn(self) -> bool:
        """Whether no plot that can be seen is still waiting."""
        return not (self._waiting and self.isVisible())

    def arrange(self, cells: Sequence[GridPlace | None]) -> None:
        """A cell for each plot; None leaves one out, and gives its room to the rest."""
        if cells == self._cells:
            return
        self._cells, grid = cells, self._grid
        for holder, cell in zip(self._holders, cells, strict=True):
            grid.removeWidget(holder)
            if cell:
                grid.addWidget(holder, *cell)
            holder.setVisible(cell is not None)
        for row in range(grid.rowCount()):
            grid.setRowStretch(row, 1)
        for column in range(grid.columnCount()):
            used = any(cell and cell[1] <= column < cell[1] + cell[3] for cell in cells)
            grid.setColumnStretch(column, int(used))

    def show_plots(
        self, plots: Sequence[Plot | Callable[[], Plot]], first: int = 0, origin: Origin | None = None
    ) -> None:
        """A function stands for a plot that is described only when its turn comes.

        With the page's `origin`, a plot that is added to a figure follows the data.
        """
        self._origins |= {
            number: origin and origin.of_plot(number) for number in range(first, first + len(plots))
        }
        self._waiting |= dict(enumerate(plots, first))
        self._next.start()

    def figure(self) -> Figure:
        """The plots as they are seen, row by row."""
        placed = sorted(
            (cell[:2], number) for number, cell in enumerate(self._cells) if cell and number in self.views
        )
        panels = [self.views[number].plot_as_seen() for _, number in placed]
        rows = len({row for (row, _), _ in placed})
        return Figure(tuple(panel for panel in panels if panel.layers), math.ceil(len(panels) / max(rows, 1)))

    def clear(self) -> None:
        self._waiting = dict.fromkeys(self.views, Plot())
        for view in self.views.values():
            view.hide()
        self.reset_zoom()

    def reset_zoom(self) -> None:
        for view in self.views.values():
            if view.zoomed:
                view.reset_zoom()

    def _draw_next(self) -> None:
        if not self._waiting or not self.isVisible():
            return
        number = next(iter(self._waiting))
        if number in self.views:
            view, plot = self.views[number], self._waiting.pop(number)
            if plot is not view.plot:
                view.show_plot(replace(plot() if callable(plot) else plot, origin=self._origins.get(number)))
            view.set_selected(self._workspace.selected_ids)
            view.show()
        else:
            self.views[number] = self._new_view(number)
        self._next.start()

    def _new_view(self, number: int) -> PlotView:
        view = PlotView(self._workspace)
        view.hide()
        view.picked.connect(self._workspace.select)
        view.hovered.connect(self.hovered)
        view.whole_page = self.figure
        view.clicked.connect(lambda: self.clicked.emit(number))
        if self._clickable:
            view.viewport().setCursor(Qt.CursorShape.PointingHandCursor)
        self._holders[number].room.addWidget(view)
        return view

    def _queue_again(self, numbers: Sequence[int]) -> None:
        self._waiting = {number: self.views[number].plot for number in numbers} | self._waiting
        self._next.start()

    def _ring_selected(self) -> None:
        self._queue_again([number for number, view in self.views.items() if view.view_box.has_lasso])

    def showEvent(self, event: QShowEvent) -> None:
        self._next.start()

    def hideEvent(self, event: QHideEvent) -> None:
        self._take_down()

    def resizeEvent(self, event: QResizeEvent) -> None:
        if len(self.views) > _MAX_PAINTED_AT_ONCE:
            self._take_down()

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.PaletteChange:
            self._take_down()

    def _take_down(self) -> None:
        """Hide the plots and show them again one by one; Qt would paint them all in one long step."""
        self._queue_again(list(self.views))
        for view in self.views.values():
            view.hide()


class _Holder(QWidget):
    """It keeps a plot's place, so that the plots already drawn do not move as others appear."""

    def __init__(self) -> None:
        super().__init__()
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        self.setBackgroundRole(QPalette.ColorRole.Base)
        self.setAutoFillBackground(True)
        self.room = QVBoxLayout(self)
        self.room.setContentsMargins(0, 0, 0, 0)


class SharedLegend(pg.GraphicsView):
    """One legend for plots that are too small to carry their own."""

    def __init__(self) -> None:
        super().__init__()
        self._plot = Plot()
        self._header = PlotHeader()
        self.setCentralItem(self._header)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self._header.geometryChanged.connect(self._fit)
        self.describe(self._plot)

    def describe(self, plot: Plot) -> None:
        self._plot = plot
        self.setBackground(self.palette().color(QPalette.ColorRole.Window))
        self._header.describe(plot, Theme.for_screen())
        self._fit()

    def _fit(self) -> None:
        self.setFixedHeight(round(self._header.maximumHeight()))

    def changeEvent(self, event: QEvent) -> None:
        super().changeEvent(event)
        if event.type() == QEvent.Type.PaletteChange and hasattr(self, "_header"):
            self.describe(self._plot)
