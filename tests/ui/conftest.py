import gc

import pytest

from benchgui.domain import BenchError
from benchgui.project import Project
from benchgui.ui.diagnosis import DiagnosisTab
from benchgui.ui.shell.window import MainWindow
from benchgui.ui.workspace import Workspace


@pytest.fixture(autouse=True)
def collect_on_the_gui_thread_only(qapp):
    """As the application does: a Qt object collected in a worker thread would crash the run."""
    gc.disable()
    yield
    gc.collect()
    gc.enable()


@pytest.fixture
def workspace(qtbot, tmp_path):
    """A workspace on an empty project. A bug among `workspace.failures` fails the test."""
    workspace = Workspace()
    workspace.adopt(Project.open(tmp_path / "test.bench", create=True))
    yield from _watched(workspace, workspace, workspace.shut_down)


@pytest.fixture
def window(qtbot, tmp_path, monkeypatch):
    """The main window, with no project open and nothing remembered."""
    monkeypatch.setenv("BENCHGUI_HOME", str(tmp_path / "home"))
    window = MainWindow()
    window.resize(1366, 738)
    window.show()
    qtbot.waitExposed(window)

    def close():
        window.workspace.close_guards.clear()
        window.close()
        window.deleteLater()

    yield from _watched(window, window.workspace, close)


def _watched(value, workspace, close):
    workspace.failures = []
    workspace.failed.connect(workspace.failures.append)
    yield value
    close()
    for failure in workspace.failures:
        if not isinstance(failure, BenchError):
            raise failure


@pytest.fixture
def settle(qtbot):
    """Wait until a workspace has no job running and no edit unwritten."""
    return lambda workspace: qtbot.waitUntil(lambda: workspace.idle, timeout=120_000)


@pytest.fixture
def open_diagnosis_tab(qtbot, workspace, settle):
    """Show the Diagnosis tab, after `fill(project)` has added its sessions."""

    def open_tab(fill):
        fill(workspace.project)
        workspace.refresh()
        settle(workspace)
        tab = DiagnosisTab(workspace)
        qtbot.addWidget(tab)
        tab.resize(1000, 660)
        tab.show()
        return tab

    return open_tab
