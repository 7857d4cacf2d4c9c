"""Run by check.py with an installation's own Python: is everything there, and does the window work?"""

import os
import pkgutil
import sys
from importlib import import_module
from pathlib import Path

import joblib
from PySide6.QtCore import QTimer

import benchgui
from benchgui.domain.folders import log_file
from benchgui.domain.resources import manual_folder, resource_path

_PATIENCE_S = 240


def check_files(checkout_resources: Path) -> None:
    for module in pkgutil.walk_packages(benchgui.__path__, "benchgui."):
        if module.name != "benchgui.__main__":
            import_module(module.name)
    for path in checkout_resources.rglob("*.*"):
        installed = resource_path(str(path.relative_to(checkout_resources)))
        assert installed != path, "this is the checkout, not an installation"
        assert installed.read_bytes() == path.read_bytes(), f"{installed} differs from the checkout's"
    assert (manual_folder() / "images/import.png").is_file(), "the manual is missing"


def check_workers() -> None:
    assert os.getpid() not in joblib.Parallel(n_jobs=2)(joblib.delayed(os.getpid)() for _ in range(4))


def check_window(project: Path) -> None:
    from benchgui.ui.shell.application import catch_unexpected_errors, start_application
    from benchgui.ui.shell.tabs import TAB_TITLES, Tabs
    from benchgui.ui.shell.window import MainWindow

    application = start_application()
    window = MainWindow()
    catch_unexpected_errors(window)
    window.show()
    window.open_paths([project])
    tabs = window.findChild(Tabs)
    assert tabs is not None
    unseen = list(TAB_TITLES)

    def visit_next_tab() -> None:
        if unseen and tabs.page(unseen[0]) is not None:
            unseen.pop(0)
        if unseen:
            tabs.show_tab(unseen[0])
        else:
            window.close_unasked()

    timer = QTimer(interval=500)
    timer.timeout.connect(visit_next_tab)
    timer.start()
    QTimer.singleShot(1000 * _PATIENCE_S, lambda: application.exit(1))
    status = application.exec()
    sys.excepthook = sys.__excepthook__
    assert "Traceback" not in log_file().read_text(encoding="utf-8"), log_file().read_text(encoding="utf-8")
    assert status == 0, f"these tabs did not appear: {unseen}"
    assert not application.windowIcon().pixmap(32).isNull(), "the icon cannot be drawn"
    print(f"The window opened on Qt's {application.platformName()} platform.")


if __name__ == "__main__":
    check_files(Path(__file__).resolve().parent.parent / "resources")
    check_workers()
    check_window(Path(sys.argv[1]))
