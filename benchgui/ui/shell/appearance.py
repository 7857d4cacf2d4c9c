"""Light and dark."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QIcon, QPalette
from PySide6.QtWidgets import QApplication

from benchgui.domain.resources import resource_path
from benchgui.ui.settings import settings

THEMES = {"system": "As the &system", "light": "&Light", "dark": "&Dark"}

_Role = QPalette.ColorRole
_LIGHT_AND_DARK = {
    (_Role.Window,): ("#F3F4F6", "#272A2F"),
    (_Role.Base, _Role.ToolTipBase): ("#FFFFFF", "#1B1D21"),
    (_Role.AlternateBase,): ("#F7F8FA", "#212429"),
    (_Role.WindowText, _Role.Text, _Role.ButtonText, _Role.ToolTipText): ("#1F2328", "#E4E7EB"),
    (_Role.PlaceholderText,): ("#656D78", "#98A1AC"),
    (_Role.Highlight, _Role.Accent): ("#0B6FB8", "#2B7BB9"),
    (_Role.HighlightedText,): ("#FFFFFF", "#FFFFFF"),
    (_Role.Link,): ("#0B6FB8", "#56B4E9"),
}
# Fusion outlines a box in a darker shade of the window's colour, which cannot be seen in the dark theme.
# It also fills the current tab with that colour.
_OUTLINES = {
    "QCheckBox": ("#DADDE1", "#B4BAC2"),
    "QListWidget": ("#DADDE1", "#8A919B"),
    "QLineEdit": ("#F3F4F6", "#666D77"),
    "QPlainTextEdit": ("#F3F4F6", "#666D77"),
    "QAbstractSpinBox": ("#F3F4F6", "#666D77"),
    "QTabBar": ("#F3F4F6", "#484D56"),
}


def program_icon() -> QIcon:
    return QIcon(str(resource_path("icons/benchgui.svg")))


def chosen_theme() -> str:
    return str(settings().value("theme", "system"))


def choose_theme(theme: str) -> None:
    settings().setValue("theme", theme)
    apply_theme()


def apply_theme() -> None:
    system_is_dark = QApplication.styleHints().colorScheme() == Qt.ColorScheme.Dark
    dark = system_is_dark if chosen_theme() == "system" else chosen_theme() == "dark"
    palette = QPalette(QColor("#363A41" if dark else "#F6F7F9"))
    for roles, colours in _LIGHT_AND_DARK.items():
        for role in roles:
            palette.setColor(role, QColor(colours[dark]))
    for role in (_Role.WindowText, _Role.Text, _Role.ButtonText):
        palette.setColor(QPalette.ColorGroup.Disabled, role, QColor("#6F7680" if dark else "#9AA1AA"))
    palette.setColor(QPalette.ColorGroup.Disabled, _Role.Base, palette.color(_Role.Window))
    QApplication.setPalette(palette)
    for kind, colours in _OUTLINES.items():
        palette.setColor(_Role.Window, QColor(colours[dark]))
        QApplication.setPalette(palette, kind)  # type: ignore[arg-type]
