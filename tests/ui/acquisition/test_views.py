import re

import numpy as np
import pytest
from PySide6.QtCore import QPointF, Qt
from PySide6.QtTest import QTest

from benchgui.domain import Correction, Role
from benchgui.models.settings import ModelSettings
from benchgui.plots.canvas import PlotCanvas
from benchgui.plots.spec import Axis, Curve, Image, Plot, Points, Rule
from benchgui.simulation import CONDITIONS, Faults, VirtualBench, preset_motor, simulate
from benchgui.ui.acquisition import bench
from benchgui.workflows import study
from benchgui.workflows.acquisition import Acquisition
from benchgui.workflows.demo import build_demo
from benchgui.workflows.profiles import Profile
from tests.making import replay_of
from tests.pointing import position_of


@pytest.fixture
def play(user, monkeypatch):
    """Feed the tab a whole recording at once, rather than wait for it in real time."""

    def play(recording):
        source = replay_of(recording)
        source.speed = 200
        monkeypatch.setattr(
            bench, "Acquisition", lambda profile, **more: Acquisition(profile, source, **more)
        )
        user.tab.bench.stop()
        user.tab.bench.use(Profile(name="Played", motor=preset_motor()))
        user.start()
        user.wait(lambda: user.tab.bench.monitor.history.count == recording.sample_count)
        return user.tab.display

    return play


def layers(view, kind):
    return [layer for layer in view.plot.layers if isinstance(layer, kind)]


def test_the_meters_follow_the_load_and_the_verdict_starts_again(user):
    user.start()
    user.wait(lambda: user.tab.display.verdict.diagnosis)
    loaded_kw = user.meter("P")
    assert loaded_kw == pytest.approx(4.7, abs=0.2)
    user.tab.source.virtual.load.setValue(25)
    assert user.tab.display.verdict.banner.text.startswith("Listening")
    user.wait(lambda: user.meter("P") < loaded_kw / 2)


def test_broken_bars_are_named_marked_and_read_with_cursors(user, play):
    display = play(simulate(VirtualBench(faults=Faults(broken_bars=2)), rate_hz=2000))
    user.wait(lambda: display.spectrum.views)
    view = display.spectrum.views[0]
    user.wait(lambda: "Last 16 s, simulated" in display.verdict.banner.text and "16 s" in view.plot.title)
    assert "broken rotor bars" in display.verdict.banner.text
    (finding,) = display.verdict.diagnosis.findings
    user.wait(lambda: any(rule.colour == "bad" for rule in layers(view, Rule)))
    lower = next(rule for rule in layers(view, Rule) if rule.text == "f(1 − 2s)")
    assert view.view_ranges[0] == (40, 60) and lower.colour == "bad"
    for hz in (50.1, lower.position + 0.1):
        QTest.mouseClick(view.viewport(), Qt.MouseButton.LeftButton, pos=position_of(view, hz, -30))
    supply, sideband = layers(view, Points)
    assert abs(supply.y[0]) < 0.01 and supply.x[0] - sideband.x[0] == pytest.approx(
        finding.frequency_hz, abs=0.06
    )
    assert sideband.y[0] == pytest.approx(finding.level_db, abs=4)
    user.choose(display.spectrum.signal, "vab")
    user.choose(display.spectrum.band, "Whole")
    user.wait(lambda: "vab" in view.plot.title and view.view_ranges[0] == (0, 1000))
    assert not layers(view, Rule)


def test_the_spectrogram_and_the_vectors_show_the_motor(user, play):
    recording = simulate(VirtualBench(), seconds=8, rate_hz=2000)
    display = play(recording)
    user.press("Alt+3")
    user.wait(lambda: any(plot.title == "Air-gap torque" for plot in display.panels["Levels"].plots))
    user.press("Alt+6")
    user.wait(lambda: any(layers(view, Image) for view in display.panels["Spectrogram"].views))
    user.press("Alt+7")
    user.wait(lambda: sum(bool(view.plot.layers) for view in display.panels["Vectors"].views) == 2)
    park, phasors = display.panels["Vectors"].views
    (ring,) = park.plot.layers
    assert np.hypot(ring.x, ring.y).mean() == pytest.approx(2**0.5 * recording["ia"].std(), rel=0.05)
    assert any(
        re.fullmatch(r"vab: 3[78]\d.\d V, 30°", getattr(layer, "text", "")) for layer in phasors.plot.layers
    )


def test_frozen_plots_can_be_zoomed_down_to_the_samples_while_the_take_goes_on(user):
    user.record_until_stopped()
    signals, take = user.tab.display.signals, user.tab.takes.take
    user.choose(signals.span, "Last 16 s")
    running = user.tab.bench.monitor.history
    user.press("F6")
    user.wait(lambda: len(signals.views) == 2 and user.tab.bench.monitor.history is not running)
    currents, voltages = signals.views
    currents.view_box.setXRange(-0.11, -0.1, padding=0)
    currents.view_box.sigRangeChangedManually.emit([True, False])
    user.wait(lambda: 80 <= len(voltages.plot.layers[0].x) < 90)
    held, saved_s = currents.plot.layers[0].y, take.status().saved_s
    user.wait(lambda: take.status().saved_s > saved_s)
    np.testing.assert_array_equal(currents.plot.layers[0].y, held)
    user.press("F6")
    user.wait(lambda: not np.array_equal(currents.plot.layers[0].y, held))
    QTest.mouseDClick(voltages.viewport(), Qt.MouseButton.LeftButton)
    user.wait(lambda: currents.view_ranges[0] == (-16, 0))


def test_a_reversed_probe_is_corrected_beside_the_raw_samples_and_undone(daq, user):
    daq.signals.gains[1] = -1
    user.start_daq(daq)
    bar = user.tab.display.wiring
    user.wait(bar.correct.isVisible)
    user.press("Alt+C")
    user.wait(lambda: user.meter("Power factor") > 0.75)
    user.fill(user.tab.take_form.seconds, "0.2")
    assert user.record().calibration.corrections == (Correction("reverse", (Role.IB,)),)
    assert bar.corrected.text() == "Wiring corrected: reverse ib."
    user.press("Alt+U")
    user.wait(bar.correct.isVisible)
    assert not user.tab.bench.profile.corrections
    user.press("Alt+L")
    user.wait(bar.isHidden)


def test_wiring_that_can_be_read_two_ways_is_asked_about(user, play):
    recording = simulate(VirtualBench(load_percent=10), seconds=2)
    recording.samples[:2] *= -1
    bar = play(recording).wiring
    user.wait(bar.correct.isVisible)
    user.click(bar.correct)
    assert user.dialog.list.count() > 1 and not user.tab.bench.profile.corrections
    user.press("Return")
    user.wait(lambda: 0.2 < user.meter("Power factor") < 0.35)


def test_a_saved_model_places_the_running_motor_or_says_it_is_unlike_any(user, play, tmp_path):
    path = tmp_path / "trained.bench"
    build_demo(
        path,
        seconds=6,
        rate_hz=2000,
        labels=("HM", "3BB"),
        loads_percent=(60, 80),
        repeats=4,
        healthy_repeats=4,
    )
    user.window.projects.close()
    user.open(path)
    model = study.train(user.workspace.project, user.workspace.sessions, ModelSettings())
    user.workspace.save(lambda project: study.save_model(project, "mine", model), "model")
    strange = Faults(oscillation_percent=30, oscillation_hz=7, shorted_turns_percent=20)
    for faults, answer in ((CONDITIONS["3BB"], "Now: 3BB"), (strange, "Now: unlike anything trained")):
        display = play(simulate(VirtualBench(load_percent=80, faults=faults), seconds=7, rate_hz=2000))
        user.press("Alt+8")
        panel = display.panels["Model"]
        user.wait(lambda: panel.answer.text.startswith(answer))  # noqa: B023
        assert [points.name for points in layers(panel.view, Points)] == ["HM", "3BB", "now"]


@pytest.mark.parametrize("inverted", [False, True])
def test_a_dense_curve_is_filled_without_stripes_and_keeps_its_spike_and_its_gap(qtbot, inverted):
    x = np.linspace(0, 1, 100_001)
    y = np.sin(20_000 * x)
    y[25_000], y[70_000:80_000] = 2.5, np.nan
    canvas = PlotCanvas(live=True)
    qtbot.addWidget(canvas)
    canvas.resize(600, 300)
    canvas.show()
    axes = Axis("x", (0, 1), ticks=(), inverted=inverted), Axis("y", (-3, 3), ticks=())
    canvas.show_plot(Plot("", *axes, (Curve(x, y, colour="#FF0000"),)))
    canvas.settle()
    picture = canvas.grab().toImage()

    def inked(places, height):
        points = (canvas.mapFromScene(canvas.view_box.mapViewToScene(QPointF(at, height))) for at in places)
        return [picture.pixelColor(point).name() == "#ff0000" for point in points]

    assert all(inked(np.linspace(0.01, 0.69, 999), 0.9)) and not any(inked(np.linspace(0.71, 0.79, 99), 0))
    assert any(inked(np.linspace(0.245, 0.255, 20), 2.4)) and not any(
        inked(np.linspace(0.26, 0.99, 999), 1.1)
    )


def test_a_filtered_live_view_runs_late_so_that_its_filter_has_settled(user, play):
    recording = simulate(VirtualBench(), seconds=8, rate_hz=2000)
    signals = play(recording).signals
    QTest.keyClick(signals.filter.kind, Qt.Key.Key_End)
    user.wait(lambda: signals.plots and "Notch 49 to 51 Hz" in signals.plots[0].title)
    curve = signals.plots[0].layers[0]
    assert curve.x[-1] == pytest.approx(0, abs=0.002) and np.abs(curve.y).max() < 0.1 * recording["ia"].max()
