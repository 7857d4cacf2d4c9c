import numpy as np
import pytest

from benchgui import Motor, Recording
from benchgui.signals.standard_figures import QUANTITIES, StandardFigures, mean_figures, standard_figures
from benchgui.simulation import PAPER_ROLES, Schedule, Supply, VirtualBench, preset_motor, simulate_with_truth

MOTORS = [
    preset_motor(),
    Motor(rated_power_kw=0.75, rated_voltage_v=400, supply_hz=50, rated_speed_rpm=2850),
    Motor(rated_power_kw=55, rated_voltage_v=460, supply_hz=60, rated_speed_rpm=1185),
]


@pytest.mark.parametrize("motor", MOTORS)
@pytest.mark.parametrize("load_percent", [25, 100])
def test_with_exact_sensors_the_figures_are_the_simulators_own(motor, load_percent):
    bench = VirtualBench(motor=motor, load_percent=load_percent, imperfection=0, tacho_pulses=12)
    recording, truth = simulate_with_truth(bench, 3, 4000, (*PAPER_ROLES, "torque", "tacho"))
    figures = standard_figures(recording, motor)
    assert figures.efficiency == pytest.approx(truth.efficiency, abs=0.001)
    assert figures.input_power_w == pytest.approx(truth.input_power_w, rel=0.001)
    assert figures.speed_rpm == pytest.approx(truth.speed_rpm, abs=0.2)
    assert (figures.torque_source, figures.efficiency_uncertainty) == ("torque transducer", None)


@pytest.mark.parametrize("motor", MOTORS)
@pytest.mark.parametrize("load_percent", [25, 100])
@pytest.mark.parametrize("supply", [Supply(), Supply.inverter(40)])
def test_without_sensors_the_uncertainty_covers_the_truth(motor, load_percent, supply):
    recording, truth = simulate_with_truth(
        VirtualBench(motor=motor, load_percent=load_percent, supply=supply), 3
    )
    figures = standard_figures(recording, motor)
    assert abs(figures.efficiency - truth.efficiency) < figures.efficiency_uncertainty
    assert abs(figures.torque_nm - truth.shaft_torque_nm) < figures.torque_uncertainty_nm


@pytest.mark.parametrize(
    "running",
    [
        {"load_profile": Schedule(points=((0, 30), (1, 30), (1, 100)), repeat=False)},
        {"supply": Supply.inverter(speed_profile=Schedule.ramps(60, 8))},
    ],
)
def test_a_changing_load_or_speed_gives_the_mean_powers(running):
    recording, truth = simulate_with_truth(VirtualBench(**running), 4, 8000)
    figures = standard_figures(recording, preset_motor())
    assert figures.input_power_w == pytest.approx(truth.input_power_w, rel=0.01)
    assert figures.voltage_unbalance_percent < 1


def test_distortion_and_unbalance_are_those_of_the_supply():
    bench = VirtualBench(supply=Supply(harmonics_percent=4, unbalance_percent=2), imperfection=0)
    figures = standard_figures(simulate_with_truth(bench, 2)[0])
    assert (figures.voltage_thd_percent, figures.voltage_unbalance_percent) == pytest.approx((4, 2), rel=0.03)


def test_without_a_current_the_shafts_sensors_still_speak():
    steady = np.ones(1000)
    figures = standard_figures(Recording.from_arrays(1000, torque=10 * steady, speed=1500 * steady))
    assert (figures.output_power_w, figures.efficiency) == (pytest.approx(500 * np.pi), None)


def test_the_mean_efficiency_is_that_of_the_energies():
    parts = [
        StandardFigures(input_power_w=input_w, output_power_w=output_w, efficiency=output_w / input_w)
        for input_w, output_w in ((100, 10), (900, 810))
    ]
    assert mean_figures(parts).efficiency == pytest.approx(0.82)


def test_every_number_has_a_title():
    assert {*QUANTITIES, "speed_source", "torque_source"} == set(StandardFigures.__struct_fields__)


def test_a_brief_reading_takes_the_slip_from_the_power_and_not_from_a_blurred_line():
    bench = VirtualBench(load_percent=120)
    recording, truth = simulate_with_truth(bench, 9, 2000)
    slips = [standard_figures(recording.span(at_s, at_s + 0.45), bench.motor).slip for at_s in range(9)]
    assert slips == pytest.approx([truth.slip] * 9, rel=0.1)
