"""Hiding the session list, to make room for the live plots."""

from PySide6.QtWidgets import QDockWidget

_MIN_WIDE_WINDOW_PX = 1800


class DockHider:
    """Hides a dock if the window is narrow. Once the user has reopened the dock, it is left alone."""

    def __init__(self, dock: QDockWidget) -> None:
        self._dock = dock
        self._hidden_by_us = self._reopened_by_user = False

    def set_hidden(self, hidden: bool) -> None:
        dock, window = self._dock, self._dock.parentWidget()
        if self._hidden_by_us and not dock.isHidden():
            self._hidden_by_us, self._reopened_by_user = False, True
        elif self._hidden_by_us and not hidden:
            self._hidden_by_us = False
            dock.show()
        elif hidden and dock.isVisible() and not (self._reopened_by_user or dock.isFloating()):
            self._hidden_by_us = window is not None and window.width() < _MIN_WIDE_WINDOW_PX
            dock.setHidden(self._hidden_by_us)
