"""A line of text in a status colour, which follows the theme."""

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent
from PySide6.QtWidgets import QSizePolicy, QWidget

from benchgui.plots.spec import Colour
from benchgui.plots.theme import Theme
from benchgui.ui.widgets.text import tip

_MARGIN_PX = 9
SOLID_COLOURS = {"alarm": "#C42B1C", "request": "#0B5FA5"}
"""States drawn as white text on this background, in both themes."""


class Lamp(QWidget):
    """Shows one line. Text that does not fit is shortened with an ellipsis."""

    def __init__(self, *, stretches: bool = False) -> None:
        super().__init__()
        self.text, self.colour, self.fraction = "", "muted", 0.0
        width_policy = QSizePolicy.Policy.Ignored if stretches else QSizePolicy.Policy.Fixed
        self.setSizePolicy(width_policy, QSizePolicy.Policy.Preferred)

    def show_state(self, text: str, colour: Colour = "muted", fraction: float = 0.0) -> None:
        """`colour` is a theme colour or a key of `SOLID_COLOURS`. `fraction` draws a progress line."""
        if (text, colour, fraction) == (self.text, self.colour, self.fraction):
            return
        resized = len(text) != len(self.text) or colour != self.colour
        self.text, self.colour, self.fraction = text, colour, fraction
        self.setAccessibleName(text)
        self.setToolTip(tip(text))
        if resized:
            font = self.font()
            font.setBold(colour in SOLID_COLOURS)
            self.setFont(font)
            self.updateGeometry()
        self.update()

    def sizeHint(self) -> QSize:
        metrics = self.fontMetrics()
        return QSize(metrics.horizontalAdvance(self.text) + 2 * _MARGIN_PX + 6, metrics.height() + 6)

    def paintEvent(self, event: QPaintEvent) -> None:
        theme, background = Theme.for_screen(), SOLID_COLOURS.get(self.colour)
        ink = QColor("white") if background else theme.colour(self.colour)
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(QColor(background) if background else theme.colour(self.colour, 0.12))
            painter.drawRoundedRect(self.rect(), 4, 4)
            painter.fillRect(4, self.height() - 5, round(self.fraction * (self.width() - 8)), 3, ink)
            area = self.rect().adjusted(_MARGIN_PX, 0, -_MARGIN_PX, 0)
            text = self.fontMetrics().elidedText(self.text, Qt.TextElideMode.ElideRight, area.width())
            painter.setPen(ink)
            painter.drawText(area, Qt.AlignmentFlag.AlignVCenter | Qt.TextFlag.TextSingleLine, text)
