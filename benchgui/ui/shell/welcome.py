"""What the window offers while no project is open."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import (
    QGridLayout,
    QHBoxLayout,
    QLabel,
    QListWidget,
    QListWidgetItem,
    QPushButton,
    QVBoxLayout,
    QWidget,
)

from benchgui.ui.settings import recent_projects
from benchgui.ui.shell.appearance import program_icon
from benchgui.ui.shell.projects import ProjectActions
from benchgui.ui.widgets.text import label, tip


def _offer(title: str, about: str) -> QPushButton:
    """Not a QCommandLinkButton, which looks like plain text and spends 70 ms finding an icon."""
    offer = QPushButton()
    offer.setAccessibleName(title)
    offer.setAutoDefault(True)
    lines = QVBoxLayout(offer)
    lines.setSpacing(2)
    lines.addWidget(label(title, "heading", wrap=False))
    lines.addWidget(label(about, wrap=False))
    offer.setMinimumSize(lines.sizeHint())
    return offer


class WelcomePage(QWidget):
    def __init__(self, projects: ProjectActions) -> None:
        super().__init__()
        offers = {
            "New project": ("To record at the bench.", projects.new),
            "Open project": ("Continue earlier work.", projects.choose_and_open),
            "Diagnose files": (
                "Or drop recordings, or a folder, on this window.",
                projects.choose_files_to_import,
            ),
            "Demo": ("120 simulated sessions to explore.", projects.open_demo),
        }
        self.buttons = {title: _offer(title, about) for title, (about, _) in offers.items()}
        choices = QVBoxLayout()
        choices.setSpacing(8)
        for title, widget in self.buttons.items():
            widget.clicked.connect(offers[title][1])
            choices.addWidget(widget)
        self.recent = QListWidget()
        self.recent.setTextElideMode(Qt.TextElideMode.ElideMiddle)
        self.recent.setSpacing(3)
        self.recent.setMinimumWidth(360)
        self.recent.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.recent.itemClicked.connect(self.recent.itemActivated)
        self.recent.itemActivated.connect(lambda item: projects.open(item.data(Qt.ItemDataRole.UserRole)))
        self._recent_box = QWidget()
        column = QVBoxLayout(self._recent_box)
        column.setContentsMargins(24, 0, 0, 0)
        column.addWidget(label("Recent projects", "heading"))
        column.addWidget(self.recent)
        beside = QHBoxLayout()
        beside.addLayout(choices)
        beside.addWidget(self._recent_box)
        grid = QGridLayout(self)
        grid.setVerticalSpacing(24)
        grid.addLayout(_banner(), 1, 1)
        grid.addLayout(beside, 2, 1)
        grid.setRowStretch(0, 2)
        grid.setRowStretch(3, 3)
        for edge in (0, 2):
            grid.setColumnStretch(edge, 1)

    def showEvent(self, event: QShowEvent) -> None:
        self.recent.clear()
        for path in recent_projects():
            item = QListWidgetItem(f"{path.stem}\n{path.parent}", self.recent)
            item.setData(Qt.ItemDataRole.UserRole, path)
            item.setToolTip(tip(str(path)))
        self._recent_box.setVisible(self.recent.count() > 0)


def _banner() -> QGridLayout:
    title = label("benchgui", "heading")
    font = title.font()
    font.setPointSizeF(font.pointSizeF() * 2.2)
    title.setFont(font)
    banner = QGridLayout()
    banner.setHorizontalSpacing(14)
    banner.setVerticalSpacing(0)
    banner.addWidget(QLabel(pixmap=program_icon().pixmap(64)), 0, 0, 2, 1)
    banner.addWidget(title, 0, 1)
    banner.addWidget(label("Record, study and diagnose induction motors.", "muted", wrap=False), 1, 1)
    banner.setColumnStretch(1, 1)
    return banner
