"""The colours and type that plots are drawn in."""

from dataclasses import dataclass

from PySide6.QtGui import QColor, QFont, QFontInfo, QGuiApplication, QPalette, QPen, qGray

from benchgui.plots.spec import Colour

_ON_LIGHT = {
    "ink": "#1F2328",
    "muted": "#6B7480",
    "faint": "#AEB6C0",
    "accent": "#0072B2",
    "good": "#007A58",
    "warn": "#9A6400",
    "bad": "#C62F10",
    "baseline": "#E08A00",
}
_ON_DARK = {
    "ink": "#E4E7EB",
    "muted": "#98A1AC",
    "faint": "#565D68",
    "accent": "#56B4E9",
    "good": "#3CC99B",
    "warn": "#F0B43C",
    "bad": "#FF7F62",
    "baseline": "#E69F00",
}
# A thin line in a darker colour than this is hard to see on the dark background.
_MIN_GREY_ON_DARK = 130


@dataclass(frozen=True)
class Theme:
    background: str = "#FFFFFF"
    font_px: int = 11
    for_paper: bool = False
    """Whether it is drawn once into a file, where quality counts and speed does not."""

    @classmethod
    def for_screen(cls) -> "Theme":
        return cls(QGuiApplication.palette().color(QPalette.ColorRole.Base).name())

    @property
    def dark(self) -> bool:
        return QColor(self.background).lightness() < 128

    def colour(self, colour: Colour, opacity: float = 1.0) -> QColor:
        resolved = QColor((_ON_DARK if self.dark else _ON_LIGHT).get(colour, colour))
        if self.dark and colour.startswith("#") and qGray(resolved.rgb()) < _MIN_GREY_ON_DARK:
            resolved = resolved.lighter(130)
        resolved.setAlphaF(opacity)
        return resolved

    def pen(
        self,
        colour: Colour,
        width_px: float = 1.0,
        *,
        dashed: bool = False,
        dotted: bool = False,
        opacity: float = 1.0,
    ) -> QPen:
        pen = QPen(self.colour(colour, opacity), width_px)
        if dashed or dotted:
            pen.setDashPattern([4, 3] * dashed + [0.5, 2.5] * dotted)
        return pen

    def font(self, *, bold: bool = False) -> QFont:
        font = QGuiApplication.font()
        font.setPixelSize(self.font_px)
        font.setBold(bold)
        if self.for_paper:
            # A file needs the typeface's real name, not an alias such as "Sans Serif".
            font.setFamily(QFontInfo(font).family())
            font.setHintingPreference(QFont.HintingPreference.PreferNoHinting)
        return font
