"""Campaigns from the real window, by keyboard alone."""

import pytest

from benchgui.diagnosis import diagnose
from benchgui.domain import InputError
from benchgui.ui.acquisition.campaign.dialog import _parse_numbers
from tests.fakes.signals import PROBES


def make_campaign(user, loads, seconds, labels):
    """From the paper's: one repeat of each of its first conditions, under a new name."""
    user.press("F7")
    assert "0 of 120" in user.tab.campaign.next.text()
    user.push(user.tab.campaign.edit)
    dialog = user.dialog
    user.type("<b>Mine</b>")
    user.fill(dialog.loads, loads)
    user.fill(dialog.seconds, seconds)
    user.tab_to(dialog.table)
    for row in range(8):
        if row < labels:
            user.press("Right", "1", "Return", "Left", "Down")
        else:
            user.press("Del")
    user.fill(dialog.seconds, seconds)
    user.press("Return")
    assert user.dialog is None, dialog.problem.text()
    user.press("F7")


def test_a_campaign_on_the_virtual_bench_is_resumed_after_closing(user):
    make_campaign(user, "80", "3", labels=2)
    assert user.tab.campaign.next.text() == "Next: HM 80 % #1 · 0 of 2 done"
    user.record("F9")
    user.reopen()
    assert user.tab.campaign.isVisible()
    assert user.tab.campaign.next.text() == "Next: 1BB 80 % #1 · 1 of 2 done"
    user.press("F7")
    broken = user.record("Return")
    assert user.tab.campaign.next.text() == "2 of 2 done"
    assert [(s.title, s.description.load_percent, s.duration_s) for s in user.workspace.sessions] == [
        ("HM 80 % #1", 80, 3),
        ("1BB 80 % #1", 80, 3),
    ]
    assert broken.provenance.settings["campaign"] == "<b>Mine</b>"
    assert '"broken_bars":1' in broken.provenance.settings["bench"]
    user.press("F9")
    assert not user.tab.takes.busy


def test_a_campaign_on_a_daq_flags_a_bad_take_and_offers_it_again(daq, user):
    daq.signals.change(load_percent=40)
    user.choose(user.tab.source.choice, "NI DAQ")
    user.press("Ctrl+B")
    dialog = user.dialog
    user.fill(dialog.source.server, daq.address)
    user.press("Tab")
    user.wait(lambda: dialog.source.device.value() == "Dev1")
    user.choose(dialog.source.range, "±5 V")
    for row, probe in zip(dialog.probes.table.rows, PROBES, strict=True):
        user.fill(row.factor, f"{probe.factor:g}")
    user.press("Return")
    user.wait(user.tab.source.start.isEnabled)
    user.start()
    assert "never on real hardware" in user.tab.source.about.text()
    make_campaign(user, "40; 80", "1,5", labels=1)
    panel = user.tab.campaign
    assert panel.advice.text() == "Mount: healthy rotor. Set the load to 40 %."

    daq.signals.gains[1] = -1
    user.wait(user.tab.display.wiring.isVisible)
    user.will_answer("Esc")
    user.press("F9")
    assert "healthy rotor. Is it mounted?" in user.questions[-1] and not user.tab.takes.busy
    user.will_answer("Alt+I")
    assert user.record().description.excluded
    assert "ib" in panel.flag.text() and user.state.startswith("Flagged")
    assert (panel.grid.item(0, 0).text(), panel.next.text()) == ("! 0/1", "Again: HM 40 % #1 · 0 of 2 done")

    daq.signals.gains[1] = 1
    user.wait(user.tab.display.wiring.isHidden)
    good = [user.record()]
    daq.signals.change(load_percent=80)
    changed_at = user.tab.bench.acquisition.status().acquired_count
    user.wait(lambda: user.tab.bench.acquisition.status().acquired_count > changed_at + 12_000)
    good.append(user.record())
    assert [session.description.notes for session in good] == ["", ""]
    assert [panel.grid.item(0, column).text() for column in (0, 1)] == ["✓", "✓"]
    assert [session.title for session in good] == ["HM 40 % #1", "HM 80 % #1"]
    recording = user.workspace.project.read(good[0].id)
    assert recording["vab"].std() == pytest.approx(380, rel=0.02)
    assert not diagnose(recording).findings


def test_a_flagged_take_can_be_kept_and_a_done_one_is_retaken_only_on_request(daq, user):
    daq.signals.gains[1] = -1
    user.start_daq(daq)
    make_campaign(user, "50", "1", labels=1)
    user.will_answer("Alt+I")
    user.record()
    user.press("Alt+K")
    user.wait(lambda: user.tab.campaign.next.text() == "1 of 1 done")
    user.press("F7", "Home")
    user.will_answer("Esc")
    user.press("Return")
    assert "is done" in user.questions[-1] and not user.tab.takes.busy


def test_after_f12_arm_offers_the_next_cells_voltage(daq, user):
    make_campaign(user, "20; 60", "0.5", labels=1)
    user.arm(daq, rated_torque_v=5, high_limit_v=4)
    assert "with 1 V on" in user.questions[-1]
    user.will_answer("Alt+I")
    user.record()
    user.press("F12", "F8")
    user.wait(lambda: user.tab.bench.torque.state == "off")
    user.will_answer("Esc")
    user.push(user.tab.torque.arm)
    assert "with 3 V on" in user.questions[-1]


def test_a_mistake_in_the_campaign_is_named_in_the_dialog(user):
    user.press("F7")
    user.push(user.tab.campaign.edit)
    user.fill(user.dialog.loads, "20; 20")
    user.press("Return")
    assert "only once" in user.dialog.problem.text()
    user.press("Esc")


@pytest.mark.parametrize("text", ["0,12.5,40", "0, 12.5, 40", "0; 12,5; 40;", "0 % 12,5 % 40 %"])
def test_loads_are_read_as_people_type_them(text):
    assert _parse_numbers(text, "load") == (0, 12.5, 40)


@pytest.mark.parametrize("text", ["20,40", "full"])
def test_loads_that_are_ambiguous_or_no_numbers_are_refused(text):
    with pytest.raises(InputError, match=text):
        _parse_numbers(text, "load")


def test_a_campaign_can_be_deleted(user):
    panel, store = user.tab.campaign, user.tab.bench.store
    presets = dict(store.campaigns)
    user.press("F7")
    user.push(panel.edit)
    user.type("Trial")
    user.press("Return")
    assert panel.choice.value() == "Trial"
    user.push(panel.edit)
    user.will_answer("Alt+D")
    user.push(user.dialog.delete_button)
    assert panel.choice.value() in presets
    user.reopen()
    assert store.campaigns == presets
