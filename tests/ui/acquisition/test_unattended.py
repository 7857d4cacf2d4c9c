"""Campaign runs, watches and the view for the rig, from the real window."""

from datetime import UTC, datetime, timedelta

import numpy as np
import pytest
from msgspec.structs import replace
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from benchgui.domain import InputError
from benchgui.instruments import TorqueSettings
from benchgui.plots.spec import Curve, Points, Rule
from benchgui.project import Event, Project
from benchgui.simulation import Faults, preset_motor
from benchgui.workflows.campaign import Campaign, Condition
from benchgui.workflows.unattended import CampaignRun
from tests.pointing import turn_wheel
from tests.ui.acquisition.operating import Operator

SMALL = Campaign(name="small", conditions=(Condition("HM", 2),), loads_percent=(60,), seconds=1)


def choose_campaign(user, campaign):
    user.tab.bench.store.keep_campaign(campaign)
    user.reopen()
    user.press("F7")


def layers(view, kind):
    return [layer for layer in view.plot.layers if isinstance(layer, kind)]


def test_one_key_runs_a_campaign_which_can_be_paused(user):
    choose_campaign(user, SMALL)
    panel = user.tab.campaign
    user.press("F10")
    user.wait(panel.pause.isEnabled)
    user.wait(lambda: user.state.startswith("Settling for HM 60 % #1 · 0 of 2 done, "))
    user.click(panel.pause)
    user.fill(user.tab.sitting.notes, "first only")
    user.wait(lambda: user.state.startswith("Paused") and panel.grid.item(0, 0).text() == "1/2")
    user.click(panel.pause)
    user.wait(lambda: user.state == "The campaign is complete: 2 of 2 done." and user.workspace.idle)
    assert user.tab.record_bar.state.colour == "accent"
    assert [(s.title, s.description.notes) for s in user.workspace.sessions] == [
        ("HM 60 % #1", "first only"),
        ("HM 60 % #2", ""),
    ]


def test_the_colour_of_an_outcome_does_not_depend_on_its_words(user, monkeypatch):
    def fail(run):
        raise InputError("no take is complete")

    monkeypatch.setattr(CampaignRun, "_run_steps", fail)
    choose_campaign(user, SMALL)
    user.press("F10")
    user.wait(lambda: user.state == "Failed: no take is complete.")
    assert user.tab.record_bar.state.colour == "warn"


def test_a_run_on_a_daq_asks_for_the_rotor_and_for_leave_to_arm(daq, user):
    daq.load_percent_a_volt = 20
    choose_campaign(user, replace(SMALL, conditions=(Condition("HM", 1), Condition("1BB", 1))))
    torque = TorqueSettings(output="Dev1/ao0", rated_torque_v=5, high_limit_v=5, ramp_s=0.1)
    user.start_daq(daq, torque=torque, motor=preset_motor())
    request = user.tab.request_bar.lamp
    user.press("F10")
    user.wait(lambda: request.text == "Mount: HM. Start the motor.")
    user.will_answer("Return")
    user.press("F10")
    assert "Drive the load with 3 V" in user.questions[0] and not daq.output_v().size
    user.will_answer("Alt+A")
    user.press("F10")
    user.wait(lambda: request.text.startswith("Mount: 1BB."))
    assert (daq.output_v().max(), daq.pin_v()) == (pytest.approx(3, abs=0.15), 0)
    user.press("Shift+F9")
    user.wait(lambda: user.state == "Stopped: 1 of 2 done." and not request.isVisible())


def test_a_watch_draws_its_chart_and_its_alarm_stays_until_acknowledged(user):
    user.press("Shift+F7")
    form, page, bar = user.tab.watch, user.tab.watch_page, user.tab.alarm_bar
    for field, text in ((form.seconds, "1"), (form.every_min, "0,05"), (form.after, "0.5")):
        user.fill(field, text)
    user.choose(form.limits[0].quantity, "Current (A)")
    user.fill(form.limits[0].high, "12")
    user.press("F9")
    user.wait(lambda: "a day" in form.forecast.text() and user.workspace.sessions)
    user.press("F4")
    user.tab.bench.change_source(load_percent=130)
    user.wait(bar.isVisible)
    user.tab.bench.change_source(load_percent=50)
    user.wait(lambda: [rule.text for rule in layers(page.views[0], Rule)] == ["Marker 1", "Alarm"])
    user.wait(lambda: np.nanmax(layers(page.views[0], Curve)[0].y) > 12 and layers(page.views[2], Points))
    user.window.tabs.show_tab("Diagnosis")
    user.wait(lambda: "ALARM" in user.tab.record_bar.elsewhere.text)

    user.will_answer("Alt+S")
    user.reopen()
    assert "watch is running" in user.questions[0]
    user.wait(lambda: "above its limit of 12 A" in bar.lamp.text and bar.isVisible())
    user.wait(lambda: form.limits[0].high.value() == 12 and form.every_min.value() == pytest.approx(0.05))
    user.press("Ctrl+K")
    user.reopen()
    user.wait(lambda: user.workspace.idle)
    assert not bar.isVisible()


def test_a_marker_has_its_place_in_the_take_and_can_be_named(user):
    user.record_until_stopped()
    before_s = user.tab.takes.take.elapsed_s
    user.press("F4")
    after_s = user.tab.takes.take.elapsed_s
    session = user.record("Shift+F9")
    user.press("Shift+F7")
    table = user.tab.watch_page.table
    user.wait(lambda: table.events.rows)
    table.setCurrentIndex(table.events.index(0, 2))
    table.edit(table.currentIndex())
    user.type("<b>belt</b>")
    user.press("Return")
    user.wait(lambda: table.events.rows[0].text == "<b>belt</b>")
    (marker,) = user.workspace.project.events.all()
    assert marker.session_id == session.id and before_s <= marker.offset_s <= after_s


def test_a_second_window_follows_a_script_and_zooming_reads_finer(window, qtbot, tmp_path):
    user, start = Operator(window, qtbot), datetime(2030, 1, 1, tzinfo=UTC)
    with Project.open(tmp_path / "script.bench", create=True) as script:
        user.open(script.path)
        assert not user.workspace.writable
        window.activateWindow()
        user.press("Shift+F7")
        page = user.tab.watch_page
        seconds = [*range(5000), *range(6000, 9000)]
        script.measurements.append(
            (start + timedelta(seconds=n), {"current_a": 9 if n == 4321 else 5}) for n in seconds
        )
        script.events.put(Event(kind="alarm", text="Too hot.", time=start + timedelta(seconds=4321)))
        user.wait(
            lambda: page.views and layers(page.views[0], Rule) and "Too hot." in user.tab.alarm_bar.lamp.text
        )
        (curve,) = layers(view := page.views[0], Curve)
        assert (np.nanmax(curve.y), np.isnan(curve.y).sum()) == (9, 2) and len(curve.x) < len(seconds)
        turn_wheel(view, start.timestamp() + 2000, 12)
        user.wait(lambda: np.nanmax(np.diff(layers(view, Curve)[0].x), initial=0) == 1)


def test_the_view_for_the_rig_shows_chosen_meters_the_verdict_and_the_torque(daq, user):
    daq.signals.change(faults=Faults(broken_bars=2))
    user.arm(daq)
    user.tab.bench.change(lambda profile: replace(profile, motor=preset_motor()))
    user.press("F11")
    rig = user.tab.rig_view
    user.wait(
        lambda: rig.isFullScreen() and "broken rotor bars" in rig.verdict.text and rig.meters[0].text != "–"
    )
    assert rig.torque.text == "TORQUE ON" and rig.state.text.startswith("Simulated")
    speed, load, torque = (float(meter.text.removeprefix("≈")) for meter in rig.meters[:3])
    assert rig.meters[0].text.startswith("≈") and not rig.meters[3].text.startswith("≈")
    assert (speed, load, torque) == (
        pytest.approx(1477, abs=10),
        pytest.approx(75, abs=6),
        pytest.approx(27, abs=2),
    )
    QTest.mouseClick(rig.meters[5], Qt.MouseButton.LeftButton)
    menu = QApplication.activePopupWidget()
    next(action for action in menu.actions() if action.text() == "Supply (Hz)").trigger()
    menu.close()
    user.wait(lambda: rig.meters[5].text in ("50.0", "50.1"))
    rig.activateWindow()
    user.wait(rig.isActiveWindow)
    QTest.keyClick(rig, Qt.Key.Key_F12)
    user.wait(lambda: rig.torque.text == "Torque output off")
    QTest.keyClick(rig, Qt.Key.Key_Escape)
    assert not rig.isVisible()


def test_the_plots_get_most_of_a_narrow_window_until_the_list_is_asked_for(user):
    dock = user.window.dock
    user.start()
    user.wait(lambda: user.tab.display.width() > 0.75 * user.window.width())
    user.window.tabs.show_tab("Diagnosis")
    assert dock.isVisible()
    user.window.tabs.show_tab("Acquisition")
    assert not dock.isVisible()
    user.press("Ctrl+L", "F7", "F3")
    assert dock.isVisible()
