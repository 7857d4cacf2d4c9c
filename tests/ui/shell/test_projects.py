import sqlite3
import sys
import threading
from contextlib import closing

import pytest
from PySide6.QtCore import QMimeData, QPointF, Qt, QTimer, QUrl
from PySide6.QtGui import QDropEvent
from PySide6.QtWidgets import QApplication, QMessageBox

from benchgui.domain import Description
from benchgui.project import Event, Project
from benchgui.ui.sessions.chooser import SessionChooser
from benchgui.ui.settings import recent_projects
from benchgui.ui.widgets import dialogs
from tests.making import CALIBRATION, PROVENANCE, add_session, noise
from tests.project.harming import PAGE, crash_after_adding, overwrite


def warnings(window):
    return [box.text() for box in window.findChildren(QMessageBox) if box.isVisible()]


def type_into_file_dialog(path):
    def answer():
        dialog = QApplication.activeModalWidget()
        dialog.selectFile(str(path))
        dialog.accept()

    QTimer.singleShot(0, answer)


def test_a_new_project_is_offered_as_recent_once_closed(window, tmp_path, settle):
    type_into_file_dialog(tmp_path / "5.5 kW")
    window.welcome.buttons["New project"].click()
    settle(window.workspace)
    assert window.workspace.project.path == tmp_path / "5.5 kW.bench"
    window.projects.close()
    assert window.welcome.isVisible()
    assert window.welcome.recent.item(0).text().startswith("5.5 kW\n")


def test_new_never_replaces_a_project(window, path, settle):
    before = path.read_bytes()
    type_into_file_dialog(path)
    window.projects.new()
    settle(window.workspace)
    assert "never replaced" in warnings(window)[0]
    assert path.read_bytes() == before


def test_a_dropped_project_opens(window, path, qtbot):
    data = QMimeData()
    data.setUrls([QUrl.fromLocalFile(str(path))])
    no_keys = Qt.KeyboardModifier.NoModifier
    window.dropEvent(
        QDropEvent(QPointF(), Qt.DropAction.CopyAction, data, Qt.MouseButton.LeftButton, no_keys)
    )
    qtbot.waitUntil(lambda: len(window.workspace.sessions) == 5)


def test_a_damaged_project_leaves_the_open_one_open(opened, path, tmp_path, settle):
    (tmp_path / "cut.bench").write_bytes(b"SQLite format 3\0" + bytes(50))
    opened.projects.open(tmp_path / "cut.bench")
    settle(opened.workspace)
    assert "cut.bench" in warnings(opened)[0]
    assert opened.workspace.project.path == path


def test_a_project_open_elsewhere_can_be_read_but_not_changed(window, path, settle):
    with Project.open(path) as elsewhere:
        window.projects.open(path)
        settle(window.workspace)
        assert "open in another window" in warnings(window)[0]
        assert "read-only" in window.windowTitle()
        window.workspace.delete([1])
        settle(window.workspace)
        assert len(window.workspace.sessions) == len(elsewhere.sessions()) == 5


def test_an_edit_that_cannot_be_written_is_not_shown_as_saved(opened, path, settle):
    with closing(sqlite3.connect(path)) as other:
        other.execute("CREATE TRIGGER jam BEFORE UPDATE ON sessions BEGIN SELECT RAISE(ABORT, 'jammed'); END")
    opened.workspace.describe([1], label="lost")
    settle(opened.workspace)
    assert "jammed" in warnings(opened)[0]
    assert opened.workspace.sessions[0].description.label == "HM"


def test_a_copy_is_saved_and_its_sessions_copied_elsewhere(opened, tmp_path, settle, monkeypatch):
    type_into_file_dialog(tmp_path / "copy")
    opened.projects.save_copy()
    settle(opened.workspace)
    opened.projects.open(tmp_path / "other.bench", create=True)
    settle(opened.workspace)
    monkeypatch.setattr(dialogs, "choose_file", lambda *_: tmp_path / "copy.bench")
    opened.projects.copy_from_project()
    settle(opened.workspace)
    opened.findChild(SessionChooser).action_buttons["Copy"].click()
    settle(opened.workspace)
    assert [session.title for session in opened.workspace.selected] == [f"take {n}" for n in range(8, 13)]


def test_a_guard_keeps_the_project_open(opened):
    opened.workspace.close_guards.append(lambda: False)
    assert not opened.close()
    assert opened.workspace.writable


def test_a_bug_in_a_job_is_logged_and_shown_once_as_plain_text(opened, settle, caplog):
    def work(progress):
        raise KeyError("<b>x</b>")

    for _ in range(2):
        opened.workspace.jobs.start("", work)
        settle(opened.workspace)
    opened.workspace.failures.clear()
    [box] = opened.findChildren(QMessageBox)
    assert "<b>x</b>" in box.text()
    assert box.textFormat() == Qt.TextFormat.PlainText
    assert caplog.text.count("KeyError: '<b>x</b>'") == 1


def press(window, text):
    [button] = (
        each for box in window.findChildren(QMessageBox) for each in box.buttons() if each.text() == text
    )
    button.click()


@pytest.mark.skipif(sys.platform == "win32", reason="Windows refuses to delete an open file")
def test_a_project_deleted_under_the_window_is_rescued_and_the_user_told_where(opened, path, qtbot, settle):
    path.unlink()
    opened.workspace.describe([1], label="after")
    qtbot.waitUntil(lambda: bool(warnings(opened)), timeout=30_000)
    rescued = path.with_name("lab rescued.bench")
    assert str(rescued) in warnings(opened)[0]
    assert (opened.windowTitle(), recent_projects()[0]) == ("lab rescued – benchgui", rescued)
    settle(opened.workspace)
    with Project.open_to_read(rescued) as project:
        assert (len(project.sessions()), project.session(1).description.label) == (5, "after")


def test_the_window_says_that_a_project_was_not_closed(window, path, settle):
    crash_after_adding(path, "last")
    window.projects.open(path)
    settle(window.workspace)
    [warning] = warnings(window)
    assert ("was not closed" in warning, len(window.workspace.sessions)) == (True, 6)


@pytest.mark.parametrize("harm", ["cut", "first page", "list of sessions", "documents"])
def test_a_damaged_project_is_shown_if_it_can_be_and_salvaged(window, path, tmp_path, settle, harm):
    with closing(sqlite3.connect(path)) as file:
        pages = dict(file.execute("SELECT name, rootpage FROM sqlite_master"))
    if harm == "cut":
        path.write_bytes(path.read_bytes()[:-20_000])
    else:
        page = {"first page": 1, "list of sessions": pages["sessions"], "documents": pages["documents"]}[harm]
        overwrite(path, (page - 1) * PAGE, b"?" * PAGE)
    window.projects.open(path)
    settle(window.workspace)
    [warning] = warnings(window)
    assert "lab.bench is damaged" in warning
    if harm != "first page":
        assert (len(window.workspace.sessions), window.workspace.writable) == (5, False)
    type_into_file_dialog(tmp_path / "new")
    press(window, "Salvage…")
    settle(window.workspace)
    assert (window.workspace.project.path.name, window.workspace.writable) == ("new.bench", True)
    assert len(window.workspace.sessions) == 5
    assert ("Session 5 (take 12) has lost" in warnings(window)[-1]) == (harm == "cut")


def test_damage_met_in_a_project_that_is_open_for_writing_can_be_salvaged(window, path, tmp_path, settle):
    overwrite(path, path.read_bytes().index(noise(seed=1)[0, 5000:5002].tobytes()), b"?")
    window.projects.open(path)
    settle(window.workspace)
    for _ in range(2):
        window.workspace.jobs.start("", lambda _: window.workspace.project.read(2))
    settle(window.workspace)
    type_into_file_dialog(tmp_path / "new")
    press(window, "Salvage…")
    settle(window.workspace)
    assert [session.complete for session in window.workspace.sessions] == [True, False, True, True, True]


def test_a_second_window_follows_a_recording(window, path, qtbot, settle, monkeypatch):
    workspace, changed = window.workspace, set()
    monkeypatch.setattr(dialogs, "choose_file", lambda *_: path)
    window.projects.watch.setInterval(20)
    window.projects.choose_and_follow()
    qtbot.waitUntil(lambda: len(workspace.sessions) == 5)
    with Project.open(path) as script:
        take = script.record(1000, CALIBRATION, Description(label="live"), PROVENANCE)
        for count in (10_000, 20_000):
            take.append(noise())
            qtbot.waitUntil(
                lambda count=count: (
                    workspace.selected[0].id == 6 and workspace.selected[0].sample_count == count
                )
            )
        workspace.select([2])
        workspace.documents_changed.connect(changed.add)
        take.finish()
        add_session(script)
        script.events.put(Event(kind="alarm", text="hot"))
        qtbot.waitUntil(lambda: len(workspace.sessions) == 7 and changed == {"events"})
    assert (workspace.selected_ids, workspace.sessions[5].complete, warnings(window)) == ((2,), True, [])
    assert not list(path.parent.glob("*-wal"))


@pytest.mark.parametrize("second", ["first.bench", "second.bench"])
def test_a_project_that_was_opened_but_overtaken_is_not_left_locked(window, tmp_path, settle, second):
    jobs, ended = window.workspace.jobs, threading.Event()
    jobs._ended.connect(lambda *_: ended.set(), Qt.ConnectionType.DirectConnection)
    window.projects.open(tmp_path / "first.bench", create=True)
    assert ended.wait(60)
    window.projects.open(tmp_path / second, create=True)
    settle(window.workspace)
    assert (window.workspace.project.path.name, window.workspace.project.writable) == (second, True)
    window.projects.close()
    settle(window.workspace)
    Project.open(tmp_path / "first.bench").close()
