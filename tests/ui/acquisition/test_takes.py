import threading

import numpy as np
import pytest
from msgspec.structs import replace
from PySide6.QtCore import Qt, QTimer
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QFileDialog

from benchgui.domain import Motor
from benchgui.formats.yaml_values import save_yaml
from benchgui.instruments import TorqueState
from benchgui.project import Project
from benchgui.ui.shell.manual import Manual
from benchgui.ui.widgets import dialogs
from tests.fakes.daq import OVERFLOW
from tests.making import add_session


def test_one_click_shows_signals_and_a_second_saves_a_labelled_session(user):
    user.tab.take_form.seconds.set_value(0.5)
    user.click(user.tab.idle.start)
    user.wait(lambda: user.tab.display and user.meter("Frequency"))
    currents = user.tab.display.signals.views[0].plot
    assert [curve.name for curve in currents.layers] == ["ia", "ib"] and currents.simulated
    user.click(user.tab.record_bar.record)
    user.wait(lambda: user.state.startswith("Saved"))
    (session,) = user.workspace.selected
    assert (session.description.label, session.description.load_percent) == ("HM", 75)
    assert session.complete and session.duration_s == 0.5 and session.provenance.simulated


def test_a_take_shows_what_is_safe_and_can_be_stopped_from_another_tab(user):
    tab = user.tab
    user.fill(tab.take_form.label, "<b>x</b>")
    assert not tab.take_form.load.isVisible()
    user.fill(tab.source.virtual.load, "40")
    for field, text in (
        (tab.sitting.group, "=1+1"),
        (tab.sitting.operator, "A & B"),
        (tab.sitting.notes, "../a"),
    ):
        user.fill(field, text)
    user.record_until_stopped()
    user.press("F9", "F5")
    user.wait(lambda: "RECORDING" in user.state and "safe on disk · <b>x</b>" in user.state)
    user.window.tabs.show_tab("Preprocessing")
    user.wait(lambda: tab.record_bar.elsewhere.isVisible() and "RECORDING" in tab.record_bar.elsewhere.text)
    session = user.record("Shift+F9")
    about = session.description
    assert (about.label, about.load_percent, about.group) == ("<b>x</b>", 40, "=1+1")
    assert (about.operator, about.notes, session.complete) == ("A & B", "../a", True)
    assert not tab.record_bar.elsewhere.isVisible()


def test_record_is_disabled_during_a_take_and_pressing_it_twice_does_nothing_more(user):
    tab = user.tab
    assert tab.source.start.text() == "Connect (F5)"
    user.start()
    assert tab.source.start.text() == "Disconnect (F5)"
    user.choose(tab.take_form.mode, "Until stopped")
    user.push(tab.record_bar.record)
    user.wait(lambda: "RECORDING" in user.state)
    user.press("Space")
    assert not tab.record_bar.record.isEnabled()
    assert not tab.takes.take.ended and not tab.bench.acquisition.markers
    user.record("Shift+F9")
    assert tab.record_bar.record.isEnabled()


def test_a_trigger_catches_a_start_with_what_came_before_it(user):
    form = user.tab.take_form
    user.tab.bench.change_source(direct_start_s=1.0)
    user.choose(form.mode, "On a level")
    user.press("F9")
    user.wait(lambda: user.workspace.failures)
    assert "level" in str(user.workspace.failures[0])
    for field, text in ((form.seconds, "0.6"), (form.level, "20"), (form.pre, "0.2")):
        user.fill(field, text)
    current = user.workspace.project.read(user.record().id)["ia"]
    assert (len(current), np.argmax(np.abs(current) >= 20)) == (4800, 1600)


def test_closing_the_window_during_a_take_asks_and_then_keeps_it(user):
    path = user.workspace.project.path
    user.record_until_stopped()
    user.will_answer("Esc")
    user.window.close()
    assert user.window.isVisible() and not user.tab.takes.take.finished
    recorded_s = user.tab.takes.take.status().recorded_s
    user.will_answer("Alt+S")
    user.window.close()
    assert len(user.questions) == 2 and not user.window.isVisible()
    with Project.open(path) as project:
        (session,) = project.sessions()
    assert session.complete and session.duration_s >= recorded_s


@pytest.mark.parametrize("unplugged", [False, True])
def test_a_failing_device_ends_the_take_loudly_and_keeps_what_it_had(daq, user, unplugged):
    user.start_daq(daq)
    user.record_until_stopped()
    if unplugged:
        daq.unplug()
    else:
        daq.failures["ReadAnalogF64"] = OVERFLOW
    user.wait(lambda: "incomplete" in user.state)
    (session,) = user.workspace.sessions
    assert session.sample_count and not session.complete
    assert "cut short" in str(user.workspace.failures[0])
    if unplugged:
        user.wait(user.tab.idle.problem.isVisible)
        daq.plug_in()
        user.start()
    else:
        user.wait(lambda: "lost samples 1 time" in user.tab.source.cautions.text())


def test_the_torque_output_is_off_until_armed_by_hand_and_one_key_disarms_it(daq, user):
    panel, lamp = user.tab.torque, user.tab.record_bar.torque
    assert not panel.arm.isEnabled()
    user.start_daq(daq)
    user.press("F8")
    user.fill(panel.output, "Dev1/ao0")
    user.fill(panel.figures["ramp_s"], "0.1")
    user.fill(panel.figures["offset_v"], "3")
    user.push(panel.arm)
    assert "beyond its limits" in panel.problem.text()
    user.fill(panel.figures["offset_v"], "0.5")
    user.will_answer("Return")
    user.push(panel.arm)
    assert lamp.text == "Torque output off" and not daq.output_v().size
    user.will_answer("Alt+A")
    user.push(panel.arm)
    user.wait(lambda: lamp.text.startswith("TORQUE ON, 0.5 V"))
    assert daq.output_v()[-1] == pytest.approx(0.5)
    user.press("F12")
    user.wait(lambda: lamp.text == "Torque output off")
    assert daq.output_v()[-1] == 0


@pytest.mark.parametrize("dialog_key", ["Ctrl+E", "Ctrl+P"])
def test_no_dialog_blocks_the_key_that_disarms(daq, user, dialog_key):
    user.arm(daq)
    add_session(user.workspace.project)
    user.workspace.refresh()
    user.wait(lambda: user.workspace.sessions)
    user.press(dialog_key)
    assert user.dialog is not None
    user.press("F12")
    user.wait(lambda: user.tab.bench.torque.state is TorqueState.OFF)
    user.press("Esc")


def test_nor_does_a_window_in_front(daq, user):
    user.arm(daq)
    user.press("F1")
    manual = user.window.findChild(Manual)
    manual.activateWindow()
    user.wait(manual.isActiveWindow)
    QTest.keyClick(manual, Qt.Key.Key_F12)
    user.wait(lambda: user.tab.bench.torque.state is TorqueState.OFF)


def test_nor_does_a_file_chooser(daq, user):
    user.arm(daq)
    seen = []

    def disarm_then_cancel():
        chooser = user.dialog
        user.press("F12")
        user.wait(lambda: not user.tab.bench.torque.armed)
        seen.append((chooser.testOption(QFileDialog.Option.DontUseNativeDialog), user.tab.bench.torque.armed))
        chooser.reject()

    QTimer.singleShot(0, disarm_then_cancel)
    user.window.projects.choose_and_open()
    assert seen == [(True, False)]


def test_closing_the_project_asks_and_leaves_the_output_at_zero_and_unarmed(daq, user):
    user.arm(daq)
    user.will_answer("Alt+S")
    user.reopen()
    assert "torque output is on" in user.questions[-1] and daq.output_v()[-1] == 0
    assert user.tab.bench.profile.torque.offset_v == 0.5
    assert not user.tab.bench.on and user.tab.bench.torque.state is TorqueState.OFF


def test_an_unplugged_output_keeps_its_message_on_top_until_it_is_at_zero(daq, user):
    user.arm(daq)
    lamp, alert = user.tab.record_bar.torque, user.tab.torque_alert
    daq.unplug()
    user.wait(lambda: lamp.colour == "alarm" and not user.tab.bench.on and alert.isVisible())
    assert alert.windowFlags() & Qt.WindowType.WindowStaysOnTopHint
    QTest.keyClick(alert, Qt.Key.Key_Escape)
    alert.close()
    assert alert.isVisible() and daq.pin_v() == pytest.approx(0.5)
    daq.plug_in()
    user.wait(lambda: lamp.text == "Torque output off" and not alert.isVisible())
    assert daq.pin_v() == 0


def test_an_output_that_was_given_up_stays_an_alarm_until_it_is_zeroed(daq, user):
    user.arm(daq)
    lamp, alert = user.tab.record_bar.torque, user.tab.torque_alert
    daq.unplug()
    user.wait(alert.isVisible)
    user.click(alert.give_up)
    user.wait(lambda: not alert.isVisible() and not user.tab.bench.on)
    daq.plug_in()
    user.start()
    user.wait(lambda: user.meter("Frequency"))
    assert lamp.colour == "alarm"
    user.push(user.tab.torque.zero)
    user.wait(lambda: lamp.text == "Torque output off")
    assert daq.pin_v() == 0


def test_a_trip_disarms_and_withdraws_the_verdict_though_the_analysis_is_stuck(daq, user):
    user.arm(daq)
    verdict, stuck, release = user.tab.display.verdict, threading.Event(), threading.Event()
    user.wait(lambda: verdict.diagnosis)
    user.tab.bench.monitor.watch("busy", lambda *_: (stuck.set(), release.wait()), 0, slow=True)
    user.wait(stuck.is_set)
    daq.signals.trip()
    user.wait(lambda: verdict.banner.text == "The motor has stopped." and user.workspace.failures)
    release.set()
    assert (verdict.diagnosis, daq.pin_v()) == (None, 0)
    assert "because the motor stopped" in str(user.workspace.failures[0])


def test_a_verdict_that_has_fallen_behind_the_samples_is_withdrawn(daq, user):
    daq.speed = 4
    user.start_daq(daq)
    verdict, release = user.tab.display.verdict, threading.Event()
    user.wait(lambda: verdict.diagnosis)
    user.tab.bench.monitor.watch("busy", lambda *_: release.wait(), 0, slow=True)
    user.wait(lambda: "too busy" in verdict.banner.text)
    release.set()
    assert verdict.diagnosis is None


def test_a_note_goes_to_the_take_that_is_running_and_to_no_other(user):
    notes = user.tab.sitting.notes
    user.record_until_stopped()
    user.fill(notes, "belt sl")
    user.record("Shift+F9")
    user.type("ipped")
    user.choose(user.tab.take_form.mode, "For a set")
    user.fill(user.tab.take_form.seconds, "0.2")
    user.record()
    user.fill(notes, "belt changed")
    user.record()
    user.reopen()
    assert [session.description.notes for session in user.workspace.sessions] == [
        "belt slipped",
        "",
        "belt changed",
    ]


def test_a_profile_file_never_changes_a_live_output_and_the_key_works_over_its_dialog(
    daq, user, monkeypatch, tmp_path
):
    user.arm(daq)
    bench = user.tab.bench
    stronger = replace(
        bench.profile, torque=replace(bench.profile.torque, offset_v=1.0), motor=Motor(name="new")
    )
    save_yaml(tmp_path / "rig.yaml", stronger)
    monkeypatch.setattr(dialogs, "choose_file", lambda *_: tmp_path / "rig.yaml")
    user.press("Ctrl+B")
    user.push(user.dialog.load_button)
    user.wait(lambda: user.dialog.motor.value().name == "new")
    user.press("Return")
    assert (bench.profile.motor.name, bench.profile.torque.offset_v) == ("new", 0.5)
    user.press("Ctrl+B", "F12")
    user.wait(lambda: bench.torque.state is TorqueState.OFF)
    assert daq.output_v().max() == pytest.approx(0.5)
