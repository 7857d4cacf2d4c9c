"""Blocks cut into strips across the page, which are the units that a page break may fall between.

QTextDocument is not used: given a plot as SVG, it writes a 96 dpi JPEG into the PDF, without its text.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache, partial

from PySide6.QtCore import QLineF, QPointF, QRectF
from PySide6.QtGui import QFont, QFontMetricsF, QPainter, QTextLayout, QTextOption

from benchgui.plots.export import Page, paint_plot
from benchgui.plots.spec import Colour, Figure, Plot
from benchgui.plots.theme import Theme
from benchgui.reports.document import (
    PLOT_FONT_PT,
    TEXT_WIDTH_MM,
    Blanks,
    Callout,
    Coloured,
    Element,
    Figures,
    Heading,
    Paragraph,
    TextTable,
    Together,
)

BODY_PX, SMALL_PX = 12, 10
_HEADING_PX = {1: 17, 2: 13}
_SPACE_ABOVE_HEADING_PX = {1: 24, 2: 16}
_SPACE_PX = 7
_CELL_PADDING_PX = QPointF(4, 2.5)
_MAX_LINES = 40  # Of one cell or heading, so that a strip always fits a page.
_MAX_ROWS_KEPT_WHOLE = 12
_MAX_WORD_SHARE = 0.3  # Of the page's width. A longer word, such as a path, is broken.
_ROOM_TO_SIGN_PX = 40
_RULE_COLOUR = "#D0D5DB"
_PAPER = Theme(for_paper=True)


def px(length_mm: float) -> int:
    return Page(length_mm, length_mm).size_px.width()


@cache
def _font(size_px: int, bold: bool) -> QFont:
    return replace(_PAPER, font_px=size_px).font(bold=bold)


class Text:
    """Plain text, wrapped to a width."""

    def __init__(
        self, text: str, width_px: float, size_px: int, colour: Colour = "ink", bold: bool = False
    ) -> None:
        self.colour, self.line_px = colour, 1.35 * size_px
        self.layout = QTextLayout(text.replace("\r", "").replace("\n", "\u2028"), _font(size_px, bold))
        option = QTextOption()
        option.setWrapMode(QTextOption.WrapMode.WrapAtWordBoundaryOrAnywhere)
        option.setUseDesignMetrics(True)
        self.layout.setTextOption(option)
        self.layout.beginLayout()
        while (line := self.layout.createLine()).isValid():
            line.setLineWidth(width_px)
        self.layout.endLayout()
        self.line_count = self.layout.lineCount()
        self.height_px = min(self.line_count, _MAX_LINES) * self.line_px

    @property
    def width_px(self) -> float:
        return self.layout.lineAt(0).naturalTextWidth()

    def paint(
        self, painter: QPainter, corner: QPointF | None = None, first: int = 0, most: int = _MAX_LINES
    ) -> None:
        painter.setPen(_PAPER.colour(self.colour))
        for row, number in enumerate(range(first, min(self.line_count, first + most))):
            line = self.layout.lineAt(number)
            # By the baseline, which a glyph from another typeface would otherwise move.
            top = (row + 0.76) * self.line_px - line.ascent()
            line.draw(painter, (corner or QPointF()) + QPointF(0, top))


@dataclass(frozen=True)
class Strip:
    height_px: float
    paint: Callable[[QPainter], object]
    """With the strip's top left corner at the origin."""
    space_above_px: float = 0
    """Dropped at the top of a page."""
    holds_next: bool = False
    resumes_with: "Strip | None" = None
    """What is repeated above it if it opens a page: its table's headings."""


def paint_rule(painter: QPainter, y_px: float) -> None:
    painter.setPen(_PAPER.pen(_RULE_COLOUR, 0.6))
    painter.drawLine(QLineF(0, y_px, px(TEXT_WIDTH_MM), y_px))


def strips_of(block: Element) -> list[Strip]:
    match block:
        case Heading():
            return [_heading(block)]
        case Paragraph():
            strips = list(_paragraph(block))
        case Callout():
            strips = [_callout(block)]
        case TextTable():
            strips = _table(block)
        case Figures():
            strips = [_figures(block.plots, block.height_mm)]
        case Blanks():
            strips = [_blanks(block.captions)]
        case Together():
            return _held([strip for inner in block.blocks for strip in strips_of(inner)])
    return [replace(strip, space_above_px=_SPACE_PX) for strip in strips[:1]] + strips[1:]


def _held(strips: list[Strip]) -> list[Strip]:
    return [replace(strip, holds_next=True) for strip in strips[:-1]] + strips[-1:]


def _heading(heading: Heading) -> Strip:
    chapter = heading.level == 1
    text = Text(
        heading.text, px(TEXT_WIDTH_MM), _HEADING_PX[heading.level], "accent" if chapter else "ink", True
    )

    def paint(painter: QPainter) -> None:
        text.paint(painter)
        if chapter:
            paint_rule(painter, text.height_px + 1)

    return Strip(text.height_px + 2 * chapter, paint, _SPACE_ABOVE_HEADING_PX[heading.level], holds_next=True)


def _paragraph(paragraph: Paragraph) -> Iterator[Strip]:
    style = (SMALL_PX, "muted") if paragraph.muted else (BODY_PX, "ink")
    text = Text(paragraph.text, px(TEXT_WIDTH_MM), *style)
    for number in range(text.line_count):
        ends = number in (0, text.line_count - 2) and number < text.line_count - 1
        yield Strip(
            text.line_px, partial(text.paint, first=number, most=1), holds_next=ends or paragraph.introduces
        )


def _callout(callout: Callout) -> Strip:
    text = Text(callout.text, px(TEXT_WIDTH_MM) - 24, BODY_PX, bold=True)
    height_px = text.height_px + 12

    def paint(painter: QPainter) -> None:
        painter.fillRect(QRectF(0, 0, px(TEXT_WIDTH_MM), height_px), _PAPER.colour(callout.colour, 0.1))
        painter.fillRect(QRectF(0, 0, 4, height_px), _PAPER.colour(callout.colour))
        text.paint(painter, QPointF(14, 6))

    return Strip(height_px, paint)


def _blanks(captions: Sequence[str]) -> Strip:
    width_px = px(TEXT_WIDTH_MM) / len(captions)
    texts = [Text(caption, width_px, SMALL_PX, "muted") for caption in captions]

    def paint(painter: QPainter) -> None:
        for text in texts:
            text.paint(painter, QPointF(0, _ROOM_TO_SIGN_PX + 2))
            painter.drawLine(QLineF(0, _ROOM_TO_SIGN_PX, 0.9 * width_px, _ROOM_TO_SIGN_PX))
            painter.translate(width_px, 0)

    return Strip(_ROOM_TO_SIGN_PX + 2 + texts[0].height_px, paint)


def _column_widths_px(table: TextTable) -> list[float]:
    """Each column gets its share, or room for its longest word at the cost of those that have some spare."""
    total_px = px(TEXT_WIDTH_MM)
    rows = [[cell.text for cell in row] for row in table.cells]
    least_px = []
    for column, (heading, _) in enumerate(table.columns):
        words = {(word, False) for row in rows for word in row[column].split(" ")}
        words |= {(word, True) for word in heading.split(" ")}
        longest_px = max(QFontMetricsF(_font(SMALL_PX, bold)).horizontalAdvance(word) for word, bold in words)
        least_px.append(min(longest_px + 2 * _CELL_PADDING_PX.x() + 2, _MAX_WORD_SHARE * total_px))
    spare_px = [max(0, share * total_px - least) for share, least in zip(table.shares, least_px, strict=True)]
    left_px = total_px - sum(least_px)
    if left_px <= 0:
        return [least * total_px / sum(least_px) for least in least_px]
    return [least + left_px * spare / sum(spare_px) for least, spare in zip(least_px, spare_px, strict=True)]


def _table(table: TextTable) -> list[Strip]:
    widths_px = _column_widths_px(table)
    head = _row(list(map(Coloured, table.headings)), widths_px, is_head=True) if table.headings else None
    rows = [replace(_row(cells, widths_px), resumes_with=head) for cells in table.cells]
    strips = [head, *rows] if head else rows
    if len(rows) <= _MAX_ROWS_KEPT_WHOLE:
        return _held(strips)
    return _held(strips[:4]) + strips[4:-3] + _held(strips[-3:])


def _row(cells: Sequence[Coloured], widths_px: list[float], is_head: bool = False) -> Strip:
    texts = [
        Text(text, width_px - 2 * _CELL_PADDING_PX.x(), SMALL_PX, colour, is_head)
        for (text, colour), width_px in zip(cells, widths_px, strict=True)
    ]
    height_px = max(text.height_px for text in texts) + 2 * _CELL_PADDING_PX.y()

    def paint(painter: QPainter) -> None:
        if is_head:
            painter.fillRect(QRectF(0, 0, sum(widths_px), height_px), _PAPER.colour("#EEF1F4"))
        for column, text in enumerate(texts):
            text.paint(painter, _CELL_PADDING_PX + QPointF(sum(widths_px[:column]), 0))
        paint_rule(painter, height_px)

    return Strip(height_px, paint)


def _figures(plots: Sequence[Plot | Figure], height_mm: float) -> Strip:
    page = Page(TEXT_WIDTH_MM / len(plots), height_mm, PLOT_FONT_PT)

    def paint(painter: QPainter) -> None:
        for plot in plots:
            painter.save()
            paint_plot(painter, plot, page)
            painter.restore()
            painter.translate(page.size_px.width(), 0)

    return Strip(page.size_px.height(), paint)
