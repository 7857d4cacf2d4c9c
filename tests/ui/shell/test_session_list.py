import numpy as np
from msgspec.structs import replace
from PySide6.QtCore import Qt

from benchgui.domain import Motor, Role
from benchgui.domain.session import Flag
from benchgui.project import Project
from benchgui.ui.sessions.channels import ChannelsDialog
from benchgui.ui.sessions.chooser import SessionChooser
from benchgui.ui.shell.appearance import choose_theme
from benchgui.ui.widgets import dialogs
from benchgui.ui.widgets.motor_dialog import MotorDialog
from tests.making import CALIBRATION, noise

LEFT = Qt.MouseButton.LeftButton


def click_row(qtbot, table, row, modifier=Qt.KeyboardModifier.NoModifier):
    qtbot.mouseClick(table.viewport(), LEFT, modifier, table.visualRect(table.model().index(row, 0)).center())


def click_heading(qtbot, table, column):
    header = table.horizontalHeader()
    place = header.rect().center()
    place.setX(header.sectionViewportPosition(column) + 15)
    qtbot.mouseClick(header.viewport(), LEFT, pos=place)


def retype(qtbot, field, text):
    field.selectAll()
    qtbot.keyClicks(field, text)


def on_disk(path):
    with Project.open_to_read(path) as project:
        return [session.description for session in project.sessions()]


def test_relabelling_in_bulk_is_saved_at_once_and_can_be_undone(opened, path, qtbot, settle):
    panel, before = opened.sessions, on_disk(path)
    click_row(qtbot, panel.table, 1)
    click_row(qtbot, panel.table, 3, Qt.KeyboardModifier.ShiftModifier)
    field = panel.details.fields["label"]
    assert field.placeholderText() == "various"
    retype(qtbot, field, "=1+1")
    qtbot.keyClick(field, Qt.Key.Key_Return)
    settle(opened.workspace)
    assert [about.label for about in on_disk(path)] == ["HM", "=1+1", "=1+1", "=1+1", "2BB"]
    assert [about.load_percent for about in on_disk(path)] == [0, 20, 40, 60, 80]
    qtbot.waitUntil(panel.table.hasFocus)
    qtbot.keyClick(panel.table, Qt.Key.Key_Z, Qt.KeyboardModifier.ControlModifier)
    settle(opened.workspace)
    assert on_disk(path) == before


def test_half_typed_text_goes_to_the_session_it_was_typed_for(opened, path, qtbot):
    details = opened.sessions.details
    qtbot.keyClicks(details.notes, "loose probe")
    retype(qtbot, details.fields["load_percent"], "12,5")
    opened.workspace.select([2])
    assert (details.notes.toPlainText(), details.fields["load_percent"].text()) == ("", "20")
    qtbot.keyClicks(details.notes, "closed at once")
    opened.close()
    assert [(about.notes, about.load_percent) for about in on_disk(path)[:2]] == [
        ("loose probe", 12.5),
        ("closed at once", 20),
    ]


def test_an_impossible_load_is_refused(opened, path, qtbot, settle):
    field = opened.sessions.details.fields["load_percent"]
    retype(qtbot, field, "9000")
    qtbot.keyClick(field, Qt.Key.Key_Return)
    settle(opened.workspace)
    assert "load" in str(opened.workspace.failures[0])
    assert (field.text(), on_disk(path)[0].load_percent) == ("0", 0)


def test_search_and_sort_keep_the_selection(opened, qtbot):
    panel, workspace = opened.sessions, opened.workspace
    workspace.select([2, 3])
    click_heading(qtbot, panel.table, 0)
    click_heading(qtbot, panel.table, 0)
    assert [session.title for session in panel.table.sessions.rows][:4] == [
        "take 12",
        "take 11",
        "take 10",
        "take 9",
    ]
    assert sorted(index.row() for index in panel.table.selectionModel().selectedRows()) == [2, 3]
    qtbot.keyClicks(panel.search, "hm")
    qtbot.waitUntil(lambda: len(workspace.listed) == 2)
    assert workspace.selected_ids == (3,)
    workspace.select([5])
    assert (panel.search.text(), len(workspace.listed)) == ("", 5)


def test_a_click_that_ends_a_relabelling_selects_the_row_that_it_was_aimed_at(opened, qtbot):
    table, field = opened.sessions.table, opened.sessions.details.fields["label"]
    click_heading(qtbot, table, 1)
    first, second = (session.id for session in table.sessions.rows[:2])
    click_row(qtbot, table, 0)
    field.setFocus()
    qtbot.waitUntil(field.hasFocus)
    retype(qtbot, field, "zz")
    table.setFocus()
    click_row(qtbot, table, 1)
    assert opened.workspace.selected_ids == (second,)
    assert [session.id for session in opened.workspace.sessions if session.description.label == "zz"] == [
        first
    ]


def test_a_shift_click_spans_rows_after_a_scattered_selection(opened, qtbot, monkeypatch):
    monkeypatch.setattr("benchgui.ui.sessions.table._MAX_RANGES_COMPARED", 1)
    opened.workspace.select([1, 3, 5])
    click_row(qtbot, opened.sessions.table, 3, Qt.KeyboardModifier.ShiftModifier)
    assert opened.workspace.selected_ids == (1, 2, 3, 4)


def test_a_search_set_by_the_program_does_not_come_back(opened, qtbot):
    opened.workspace.search("hm")
    opened.workspace.select([2])
    assert (opened.sessions.search.text(), len(opened.workspace.listed)) == ("", 5)


def test_a_box_is_half_ticked_only_while_the_selection_differs(opened):
    box, states = opened.sessions.details.reference, []
    for selection in ([1, 2], [1], [1, 2], [2]):
        opened.workspace.select(selection)
        states.append(box.checkState().name)
    assert states == ["PartiallyChecked", "Checked", "PartiallyChecked", "Unchecked"]


def test_undoing_a_deletion_brings_the_samples_back(opened, path, qtbot, settle):
    table, workspace = opened.sessions.table, opened.workspace
    click_row(qtbot, table, 1)
    table.setFocus()
    qtbot.waitUntil(table.hasFocus)
    qtbot.keyClick(table, Qt.Key.Key_Delete)
    settle(workspace)
    assert len(on_disk(path)) == 4
    qtbot.keyClick(table, Qt.Key.Key_Z, Qt.KeyboardModifier.ControlModifier)
    settle(workspace)
    assert workspace.selected_ids == (2,)
    np.testing.assert_array_equal(workspace.project.read_raw(2), noise(seed=1))


def test_deleted_sessions_outlive_the_window_until_erased(opened, path, settle, monkeypatch):
    workspace = opened.workspace
    workspace.delete([1, 2])
    opened.projects.close()
    settle(workspace)
    opened.projects.open(path)
    settle(workspace)

    def choose(row, action):
        opened.projects.show_deleted()
        settle(workspace)
        [chooser] = [dialog for dialog in opened.findChildren(SessionChooser) if dialog.isVisible()]
        chooser.list.clearSelection()
        chooser.list.selectRow(row)
        chooser.action_buttons[action].click()
        settle(workspace)

    choose(1, "Restore")
    monkeypatch.setattr(dialogs, "confirm", lambda *_: True)
    choose(0, "Erase…")
    assert [session.id for session in workspace.sessions] == [2, 3, 4, 5]
    assert workspace.project.deleted_sessions() == []


def test_a_nameplate_is_checked_and_joins_the_project(opened, path, qtbot, settle):
    opened.sessions.details.motor.edit_button.click()
    dialog = opened.findChild(MotorDialog)
    qtbot.keyClicks(dialog.name, "M1")
    qtbot.keyClicks(dialog.figures["rated_power_kw"], "5,5")
    qtbot.keyClicks(dialog.figures["poles"], "3")
    qtbot.keyClick(dialog, Qt.Key.Key_Return)
    assert dialog.problem.text() == "Poles must be even, not 3."
    retype(qtbot, dialog.figures["poles"], "4")
    qtbot.keyClick(dialog, Qt.Key.Key_Return)
    settle(opened.workspace)
    motor = Motor(name="M1", rated_power_kw=5.5, poles=4)
    assert [about.motor for about in on_disk(path)[:2]] == [motor, Motor()]
    assert opened.workspace.motors == {"M1": motor}


def test_channels_are_corrected_in_all_selected_sessions_with_undo(opened, qtbot, settle):
    workspace = opened.workspace
    workspace.recalibrate(
        {2: replace(CALIBRATION, probes=(CALIBRATION.probes[0].scaled(3), CALIBRATION.probes[1]))}
    )
    workspace.select([1, 2])
    opened.sessions.channels_action.trigger()
    dialog = opened.findChild(ChannelsDialog)
    first, second = dialog.table.rows
    qtbot.keyClick(first.role, Qt.Key.Key_Down)
    qtbot.keyClick(second.role, Qt.Key.Key_End)
    for field, text in [
        (second.name, "Oil"),
        (second.unit, "bar"),
        (second.factor, "2"),
        (second.offset, "0,5"),
    ]:
        field.selectAll()
        qtbot.keyClicks(field, text)
        qtbot.keyClick(field, Qt.Key.Key_Return)
    settle(workspace)
    recordings = [workspace.project.read(number) for number in (1, 2, 3)]
    assert [each.roles[0] for each in recordings] == [Role.IB, Role.IB, Role.IA]
    assert recordings[1].channels[1].unit == "bar"
    np.testing.assert_allclose(recordings[1]["Oil"], 2 * noise(seed=1)[1] + 0.5)
    np.testing.assert_allclose(recordings[1]["ib"], 30 * noise(seed=1)[0])
    workspace.undo_stack.undo()
    assert (second.offset.text(), dialog.isVisible()) == ("", True)


def test_a_flag_is_shown_and_an_automatic_name_follows_the_label(opened, qtbot):
    opened.workspace.describe([1], name="HM 0 % #1", flags=(Flag("load", "The load is <b>75 %</b>."),))
    details = opened.sessions.details
    assert details.flags.text() == "The load is <b>75 %</b>."
    details.fields["label"].selectAll()
    qtbot.keyClicks(details.fields["label"], "2BB")
    qtbot.keyClick(details.fields["label"], Qt.Key.Key_Return)
    assert details.fields["name"].text() == "2BB 0 % #1"
    opened.workspace.undo_stack.undo()
    assert details.fields["name"].text() == "HM 0 % #1"


def test_relabelling_one_session_recolours_no_others(opened):
    workspace = opened.workspace
    before = {label: workspace.label_styles[label] for label in workspace.label_styles.labels}
    workspace.describe([1], label="new")
    assert {label: workspace.label_styles[label] for label in before} == before
    assert workspace.label_styles["new"] not in before.values()


def test_labels_keep_their_colours_when_the_project_is_opened_again(opened, path, settle):
    workspace = opened.workspace
    workspace.describe([1], label="new")
    before = dict(workspace.label_styles.numbers)
    opened.projects.close()
    settle(workspace)
    opened.projects.open(path)
    settle(workspace)
    assert workspace.label_styles.numbers == before


def test_the_markers_follow_the_theme(opened):
    def marker():
        icon = opened.sessions.table.model().index(0, 1).data(Qt.ItemDataRole.DecorationRole)
        return icon.pixmap(10).toImage().pixelColor(5, 6)

    try:
        choose_theme("light")
        on_light = marker()
        choose_theme("dark")
        assert marker().lightness() > on_light.lightness()
    finally:
        choose_theme("system")


def test_enter_on_a_session_shows_it_in_the_analysis_tab(opened, qtbot, settle):
    qtbot.keyClick(opened.sessions.table, Qt.Key.Key_Return)
    settle(opened.workspace)
    assert opened.tabs.tabText(opened.tabs.currentIndex()) == "Analysis"
