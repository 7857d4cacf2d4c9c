"""Vibration through the window: the live verdict, the Diagnosis tab, trends and the report."""

from benchgui.diagnosis import Zone, diagnose
from benchgui.domain import Role
from benchgui.plots.diagnosis import evidence_plots
from benchgui.plots.spec import Curve, Points
from benchgui.simulation import CONDITIONS, VirtualBench, simulate
from benchgui.ui.diagnosis.verdict_banner import ZoneStrip
from tests.diagnosis_project import add_take
from tests.ui.acquisition.operating import Operator


def fill(project):
    for seed, label in enumerate(("HM", "inner race", "unbalance")):
        bench = VirtualBench(faults=CONDITIONS[label], gear_teeth=23)
        add_take(project, simulate(bench, 4, 12_000, ["vibration", "tacho"], seed), label=label, name=label)


def test_the_diagnosis_tab_shows_the_evidence_of_vibration_alone(qtbot, workspace, open_diagnosis_tab):
    tab = open_diagnosis_tab(fill)

    def plot_of(session_id):
        workspace.select([session_id])
        qtbot.waitUntil(lambda: tab.settled, timeout=120_000)
        return tab.page.evidence.views[0].plot

    marked = {layer.name for layer in plot_of(2).layers if isinstance(layer, Curve | Points)}
    assert marked >= {"BPFO", "BPFI", "2×BSF", "FTF", "impacts", "sidebands", "baseline"}
    assert plot_of(3).title == "Velocity spectrum of vibration"
    assert tab.page.zones.zone is Zone.VIBRATION
    assert [finding.fault for finding in tab.page.result.diagnosis.findings] == ["unbalance"]


def test_the_live_verdict_follows_an_accelerometer(window, qtbot, tmp_path):
    user = Operator(window, qtbot)
    user.open(tmp_path / "lab.bench", create=True)
    user.tab.bench.change_source(signals=(Role.VIBRATION, Role.TACHO), faults=CONDITIONS["inner race"])
    user.start()
    bearings = user.tab.findChild(ZoneStrip).buttons[Zone.BEARINGS]
    qtbot.waitUntil(lambda: "inner race" in bearings.accessibleDescription(), timeout=30_000)


def test_vibration_without_a_speed_still_has_a_plot():
    recording = simulate(VirtualBench(faults=CONDITIONS["inner race"]), 4, 12_000, ["vibration"], 0)
    diagnosis = diagnose(recording)
    assert diagnosis.vibration.envelope is None
    assert [plot.title for plot in evidence_plots(diagnosis, Zone.BEARINGS)] == [
        "Velocity spectrum of vibration"
    ]
