"""The base of the profile and campaign dialogs, with buttons to load and save a YAML file."""

from collections.abc import Callable, Container
from itertools import pairwise
from pathlib import Path
from typing import Generic, Protocol, TypeVar

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QLayout, QVBoxLayout, QWidget

from benchgui.domain import BenchError
from benchgui.formats.yaml_values import save_yaml
from benchgui.ui.acquisition.bench import Bench
from benchgui.ui.widgets import dialogs
from benchgui.ui.widgets.notice import Notice
from benchgui.ui.widgets.saving import save_in_background


class _Named(Protocol):
    @property
    def name(self) -> str: ...


_Value = TypeVar("_Value", bound=_Named)


class DocumentDialog(dialogs.Dialog, Generic[_Value]):
    """If the input is invalid, the dialog shows the error and stays open, so nothing typed is lost."""

    def __init__(self, bench: Bench, parent: QWidget, title: str, read: Callable[[Path], _Value]) -> None:
        super().__init__(parent.window(), title)
        self.bench, self.workspace, self._read = bench, bench.workspace, read
        self.body, self.problem = QVBoxLayout(), Notice("bad")
        self.body.setSpacing(14)
        self.workspace.closing.connect(self.reject)
        layout = QVBoxLayout(self)
        layout.setSpacing(10)
        layout.addLayout(self.body, 1)
        layout.addWidget(self.problem)
        layout.addWidget(self.buttons)
        self._ok = self.add_default_button("OK", self._accept_if_kept)
        self.load_button = self.add_button("Load file…", self._load)
        self.save_button = self.add_button("Save file…", self._save)

    def value(self) -> _Value:
        raise NotImplementedError

    def show_value(self, value: _Value) -> None:
        raise NotImplementedError

    def keep(self, value: _Value) -> bool:
        """Store the value. Return False to keep the dialog open."""
        raise NotImplementedError

    def may_replace(self, name: str, names: Container[str]) -> bool:
        return name not in names or dialogs.confirm(self, f"The project has {name} already.", "Replace it")

    def order_focus(self) -> None:
        """Make the Tab key follow the layout. By default, Qt puts rows added later after the buttons."""
        fields = _focusable_widgets(self.layout())
        for first, second in pairwise(fields):
            self.setTabOrder(first, second)

    def _accept_if_kept(self) -> None:
        # A field commits its text only when it loses the focus.
        self._ok.setFocus()
        try:
            if self.keep(self.value()):
                self.accept()
        except BenchError as error:
            self.problem.say(error)

    def _load(self) -> None:
        if path := dialogs.choose_file(self, f"Load a {self.windowTitle().lower()}", "YAML (*.yaml *.yml)"):
            read = self._read
            self.workspace.jobs.start(
                "", lambda _: read(path), self.show_value, on_refused=self.problem.say, owner=self
            )

    def _save(self) -> None:
        try:
            value = self.value()
        except BenchError as error:
            self.problem.say(error)
            return
        title = f"Save the {self.windowTitle().lower()}"
        if path := dialogs.choose_save_path(self, title, value.name, {"yaml": "YAML"}):
            save_in_background(self.workspace, path, lambda _: save_yaml(path, value, overwrite=True))


def _focusable_widgets(layout: QLayout | None) -> list[QWidget]:
    fields = []
    for item in filter(None, (layout.itemAt(index) for index in range(layout.count())) if layout else ()):
        widget = item.widget()
        if widget is not None and widget.focusPolicy() & Qt.FocusPolicy.TabFocus:
            fields.append(widget)
        else:
            fields += _focusable_widgets(item.layout() if widget is None else widget.layout())
    return fields
