import csv
from dataclasses import replace

import pytest
from pypdf import PdfReader
from PySide6.QtCore import Qt

from benchgui.diagnosis import EvidenceView, Zone
from benchgui.plots.spec import Band, Curve, Image, Note, Points
from benchgui.project import Project
from benchgui.ui.diagnosis import DiagnosisTab, report_dialog
from benchgui.ui.diagnosis.limits_dialog import LimitsDialog
from benchgui.ui.diagnosis.pages import SessionPage
from benchgui.ui.diagnosis.verdict_banner import VerdictBanner
from benchgui.ui.widgets import dialogs
from tests.diagnosis_project import (
    AWKWARD,
    BROKEN,
    GAPPY,
    HEALTHY,
    SHORTED,
    STARTED,
    SWAPPED,
    add_take,
    fill,
    take,
)
from tests.pointing import position_of


@pytest.fixture
def tab(open_diagnosis_tab):
    return open_diagnosis_tab(fill)


@pytest.fixture
def look(qtbot, tab, workspace):
    def look(*session_ids, page=None):
        if session_ids:
            workspace.select(session_ids)
        if page:
            tab.show_page(page)
        qtbot.waitUntil(lambda: tab.settled, timeout=120_000)
        return tab.page

    return look


def click(qtbot, widget, position=None):
    qtbot.mouseClick(widget, Qt.MouseButton.LeftButton, pos=position or widget.rect().center())


def layers(view, kind):
    return [layer for layer in view.plot.layers if isinstance(layer, kind)]


def test_with_nothing_to_diagnose_it_says_what_to_do(qtbot, workspace):
    tab = DiagnosisTab(workspace)
    qtbot.addWidget(tab)
    tab.show()
    for page in ("Verdict", "All verdicts", "Trends", "Start-up"):
        tab.show_page(page)
        qtbot.waitUntil(lambda: "no sessions yet" in tab.page.hint)


def test_a_verdict_comes_with_its_zones_figures_and_marked_lines(look, tab):
    page = look(BROKEN)
    assert "broken rotor bars" in page.banner.text
    assert page.title.text() == AWKWARD
    assert (page.zones.zone, page.zones.buttons[Zone.ROTOR].colour) == (Zone.ROTOR, "bad")
    assert page.zones.buttons[Zone.STATOR].status == "fine"
    assert "rpm" in page.operating_point.figures[0].text
    sidebands, ripple = page.evidence.views
    lower, upper = sorted(points.x[0] for points in layers(sidebands, Points))
    slip = page.result.diagnosis.operating_point.slip.value
    assert (lower, upper) == pytest.approx((50.02 * (1 - 2 * slip), 50.02 * (1 + 2 * slip)), abs=0.15)
    assert {"baseline", "noise floor", "threshold"} <= {curve.name for curve in layers(ripple, Curve)}
    assert sidebands.plot.simulated
    assert tab.minimumSizeHint().width() < 1000 and tab.minimumSizeHint().height() < 620


def test_a_click_on_a_finding_or_a_line_zooms_to_it(qtbot, look):
    evidence = look(BROKEN).evidence
    view, table = evidence.views[0], evidence.lines
    home = view.view_ranges
    view.zoom_to((10, 20))
    click(qtbot, table.viewport(), table.visualItemRect(table.topLevelItem(0)).center())
    assert view.view_ranges == home
    click(qtbot, table.viewport(), table.visualItemRect(table.topLevelItem(3)).center())
    (note,) = layers(view, Note)
    assert note.text == f"2sf\n{table.topLevelItem(3).text(2)}"
    assert view.view_ranges[0][0] < note.x < view.view_ranges[0][1] < 10
    assert evidence.views[1].isHidden()


def test_the_baseline_can_be_hidden_and_any_spectrum_shown(qtbot, look):
    evidence = look(BROKEN).evidence
    evidence.overlay.click()
    assert "baseline" not in {curve.name for curve in layers(evidence.views[0], Curve)}
    evidence.shown.set_value(EvidenceView.CURRENT)
    evidence.shown.chosen.emit()
    assert evidence.views[0].view_ranges[0][1] > 500
    assert look(HEALTHY).evidence.overlay.isHidden()


def test_every_zone_of_every_session_can_be_shown(qtbot, look):
    for session_id in range(1, 7):
        page = look(session_id)
        for zone in page.result.diagnosis.zones:
            click(qtbot, page.zones.buttons[zone])
            assert page.result.diagnosis.zones[zone].explanation in page.evidence.explanation.text()
            assert page.evidence.views[0].plot.layers
        assert not page.grab().isNull()


def test_a_short_is_shown_over_time(look):
    page = look(SHORTED)
    assert page.zones.zone is Zone.STATOR
    assert layers(page.evidence.views[0], Band)[0].start == pytest.approx(3, abs=0.3)


def test_a_refused_record_shows_its_cause_and_its_signals(look):
    page = look(GAPPY)
    assert "gaps" in page.banner.text
    assert [curve.name for curve in layers(page.evidence.views[1], Curve)] == ["ia", "ib"]


def test_a_wiring_correction_is_offered_saved_and_undone(qtbot, look, workspace):
    page = look(SWAPPED)
    assert page.zones.buttons[Zone.STATOR].status == "suspect"
    click(qtbot, page.wiring.buttons[0])
    assert look().zones.buttons[Zone.STATOR].status == "fine"
    with Project.open_to_read(workspace.project.path) as saved:
        assert list(map(str, saved.session(SWAPPED).calibration.corrections)) == ["swap ia and ib"]
    click(qtbot, page.wiring.buttons[0])
    assert look().wiring.buttons[0].text() == "Correct it"
    workspace.undo_stack.undo()
    assert look().wiring.buttons[0].text() == "Take back"
    workspace.undo_stack.undo()
    assert look().zones.buttons[Zone.STATOR].status == "suspect"
    assert look(HEALTHY).wiring.isHidden()


def test_it_asks_when_the_signals_allow_two_readings(look, workspace, settle):
    session = add_take(workspace.project, replace(take(), samples=take().samples * [[1], [10], [1], [1]]))
    workspace.refresh()
    settle(workspace)
    offer = look(session.id).wiring
    assert "Which one" in offer.notice.text()
    assert len(offer.buttons) == 2


def test_many_selected_sessions_get_a_table_that_can_be_exported(
    qtbot, look, tab, workspace, tmp_path, monkeypatch
):
    page = look(HEALTHY, BROKEN, GAPPY)
    assert [page.model.index(row, 2).data() for row in range(3)] == ["healthy", "fault", "inconclusive"]
    assert not page.grab().isNull()
    monkeypatch.setattr(dialogs, "choose_save_path", lambda *_: tmp_path / "verdicts.csv")
    click(qtbot, page.export)
    look()
    with (tmp_path / "verdicts.csv").open(encoding="utf-8-sig") as file:
        assert [row["verdict"] for row in csv.DictReader(file)] == ["healthy", "fault", "inconclusive"]
    page.table.sortByColumn(2, Qt.SortOrder.AscendingOrder)
    page.table.setCurrentIndex(page.model.index(0, 0))
    qtbot.keyClick(page.table, Qt.Key.Key_Return)
    assert workspace.selected_ids == (BROKEN,)
    assert look().title.text() == AWKWARD


def test_the_table_sorts_names_as_the_session_list_does(look, workspace):
    workspace.describe([HEALTHY], name="take 10")
    workspace.describe([BROKEN], name="Take 9")
    page = look(HEALTHY, BROKEN)
    page.table.sortByColumn(0, Qt.SortOrder.AscendingOrder)
    assert [page.model.index(row, 0).data() for row in range(2)] == ["Take 9", "take 10"]
    workspace.describe([BROKEN], label="broken_bars_1_of_28")
    assert look().table.columnWidth(1) > page.fontMetrics().horizontalAdvance("broken_bars_1_of_28")


def test_kept_verdicts_are_found_again_when_their_session_or_baseline_changes(look, workspace):
    def found():
        return {row.result.session.id: row.result for row in look(page="All verdicts").model.rows}

    before = found()
    workspace.describe([GAPPY], notes="loose lead")
    after = found()
    assert after[BROKEN] is before[BROKEN]
    assert after[GAPPY].session.description.notes == "loose lead"
    workspace.describe([HEALTHY], label="unknown")
    assert (before[BROKEN].diagnosis.baseline_source, found()[BROKEN].diagnosis.baseline_source) == (
        "sound",
        None,
    )


def test_trends_share_the_selection(qtbot, look, workspace):
    page = look(HEALTHY, page="Trends")
    qtbot.waitUntil(lambda: page.settled)
    over_time = page.grid.views[0]
    broken = next(points for points in layers(over_time, Points) if points.name == "<i>2BB</i>")
    sound = next(points for points in layers(over_time, Points) if points.name == "HM")
    assert broken.y[0] > 5 * sound.y[0]
    click(qtbot, over_time.viewport(), position_of(over_time, broken.x[0], broken.y[0]))
    assert workspace.selected_ids == (BROKEN,)


def test_a_start_up_has_its_spectrogram_and_trace(look):
    page = look(STARTED, page="Start-up")
    spectrogram, torque = page.views
    assert layers(spectrogram, Image) and layers(spectrogram, Curve)[0].y.min() < 5
    assert 1400 < layers(torque, Curve)[0].x.max() < 1500
    assert "Run-up time" in page.figures.text()
    assert "does not begin with a direct start" in look(HEALTHY).hint


def test_the_models_answer_leads_to_its_page(qtbot, look, tab):
    click(qtbot, look(HEALTHY).model.open)
    assert tab.tabText(tab.currentIndex()) == "Model"


def test_a_cancelled_batch_can_be_started_again(qtbot, look, tab, workspace):
    look(HEALTHY)
    workspace.jobs.changed.connect(workspace.jobs.cancel_visible)
    page = look(page="All verdicts")
    assert page.again.isVisible()
    workspace.jobs.changed.disconnect(workspace.jobs.cancel_visible)
    click(qtbot, page.again)
    assert look().model.rowCount() == 6


def test_a_banner_keeps_its_height_and_tells_the_rest_in_its_tooltip(qtbot):
    banner = VerdictBanner(rows=1)
    qtbot.addWidget(banner)
    height_px = banner.height()
    banner.show_text("<b>long</b> " * 200)
    assert banner.grab().height() == height_px
    assert banner.toolTip().count("&lt;b&gt;long") == 200


def test_a_report_is_made_from_the_window(qtbot, look, tab, workspace, tmp_path, monkeypatch):
    look(BROKEN)
    opened = []
    monkeypatch.setattr(dialogs, "choose_save_path", lambda *_: tmp_path / "report.pdf")
    monkeypatch.setattr(report_dialog.QDesktopServices, "openUrl", opened.append)
    dialog = report_dialog.make_report(workspace, tab, of_selection=True)
    assert dialog.scope.currentText() == f"Only {AWKWARD}"
    qtbot.keyClicks(dialog.title, "Pump 7")
    click(qtbot, dialog.save)
    qtbot.waitUntil(lambda: bool(opened), timeout=120_000)
    text = " ".join(PdfReader(opened[0].toLocalFile()).pages[0].extract_text().split())
    assert "Pump 7" in text and "broken rotor bars" in text


def test_green_is_kept_for_a_healthy_motor(look):
    assert look(HEALTHY).zones.buttons[Zone.ROTOR].colour == "good"
    page = look(SWAPPED)
    assert page.zones.buttons[Zone.ROTOR].status == "fine"
    assert "good" not in [page.banner.colour, *(button.colour for button in page.zones.buttons.values())]


def test_a_motors_limits_are_set_in_the_window(qtbot, look, workspace):
    page = look(BROKEN)
    click(qtbot, page.set_limits)
    dialog = page.findChild(LimitsDialog)
    qtbot.keyClicks(dialog.fields["shaft_lines_db"], "5")
    qtbot.keyClick(dialog, Qt.Key.Key_Return)
    assert dialog.problem.text().startswith("Lines at f ± fr must be")
    dialog.fields["shaft_lines_db"].clear()
    qtbot.keyClicks(dialog.fields["rotor_asymmetry_percent"], "9,5")
    qtbot.keyClick(dialog, Qt.Key.Key_Return)
    page = look()
    assert page.zones.buttons[Zone.ROTOR].status == "fine"
    assert "limit set for this motor is 9.5 %" in page.remarks.body.text()
    assert {each.description.motor.limits.rotor_asymmetry_percent for each in workspace.sessions} == {9.5}


def test_an_import_shows_its_verdict_whichever_page_was_used_last(tab, look, workspace):
    look(BROKEN, page="Start-up")
    workspace.tab_wanted.emit("Diagnosis")
    assert tab.tabText(tab.currentIndex()) == "Verdict"


def test_a_page_says_what_it_is_doing_before_its_first_result(qtbot, workspace):
    class SlowPage(SessionPage):
        activity = "Thinking"

        def refresh(self):
            pass

    page = SlowPage(workspace)
    qtbot.addWidget(page)
    qtbot.waitUntil(lambda: page.hint == "Thinking…")
