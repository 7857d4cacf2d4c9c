"""Each zone on the virtual bench, and on plain sinusoids that owe nothing to it."""

import json
import re
from collections import Counter
from dataclasses import replace as with_fields

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace

from benchgui import BenchError, Motor, Recording, diagnose
from benchgui.simulation import CONDITIONS, Faults, Supply, VirtualBench, simulate, simulate_with_truth
from tests.benchmarks import diagnosis_mistakes
from tests.benchmarks.diagnosis_stress import diagnosed
from tests.benchmarks.diagnosis_sweep import outcomes_of

MOTOR = VirtualBench().motor
FOUR = ("ia", "ib", "vab", "vbc")
ONE_BAR = Faults(broken_bars=1)


def run(seconds=8, roles=FOUR, seed=0, **bench):
    return simulate(VirtualBench(**bench), seconds, 4000, roles, seed)


def faults_of(diagnosis):
    return sorted(finding.fault for finding in diagnosis.findings)


def sinusoids(*lines, noise=0.0):
    t = np.arange(40_000) / 4000
    current = sum(size * np.cos(2 * np.pi * hz * t) for hz, size in ((50, 1), *lines))
    return Recording.from_arrays(
        4000, ia=15.7 * (current + np.random.default_rng(0).normal(0, noise, len(t)))
    )


@pytest.mark.parametrize("noise", [0, 0.003])
@pytest.mark.parametrize(
    ("lines", "faults"),
    [
        ((), []),
        (((48, 0.001), (52, 0.001)), []),
        (((48, 0.01), (52, 0.01)), ["broken_bars"]),
        (((48, 0.015),), ["broken_bars"]),
        (((45, 0.02), (55, 0.02)), ["load_oscillation"]),
    ],
)
def test_plain_sinusoids(lines, faults, noise):
    diagnosis = diagnose(sinusoids(*lines, noise=noise), MOTOR, speed_rpm=1470)
    assert faults_of(diagnosis) == faults
    assert diagnosis.verdict == ("fault" if faults else "partial")
    for finding in diagnosis.findings:
        assert finding.frequency_hz == pytest.approx(50 - lines[0][0], abs=0.02)
        assert finding.level_db == pytest.approx(20 * np.log10(lines[0][1]), abs=0.5)


def test_sidebands_alone_do_not_give_the_slip_that_explains_them():
    diagnosis = diagnose(sinusoids((48, 0.01), (52, 0.01)))
    assert (diagnosis.verdict, diagnosis.to_dict()["slip"]) == ("inconclusive", None)
    assert "Enter the speed" in diagnosis.zones["rotor"].remedy
    assert [line.label for line in diagnosis.zones["rotor"].lines] == ["f − ripple", "f + ripple"]
    assert diagnose(sinusoids(noise=0.003)).zones["rotor"].lines == ()


@pytest.mark.parametrize(
    "roles", ["ia", "ib vab", "ic va", "ia ic", "ia vab vbc", "ia ib ic va vb vc", "ia speed"]
)
def test_any_channel_set_finds_and_counts_bars(roles):
    sees_the_stator = roles == "ia ib ic va vb vc"
    assert diagnose(run(roles=roles.split()), MOTOR).verdict == ("healthy" if sees_the_stator else "partial")
    (finding,) = diagnose(run(roles=roles.split(), faults=Faults(broken_bars=2)), MOTOR).findings
    assert finding.bars == pytest.approx(2 / 0.7, abs=0.6)  # Real rotors read 0.7 of simulated ones.
    assert finding.bars_range[0] <= 2 <= finding.bars_range[1]


@pytest.mark.parametrize("inertia_ratio", [1, 50])
def test_bars_and_oscillation_are_told_apart_and_together(inertia_ratio):
    swing = Faults(oscillation_percent=5, oscillation_hz=1.2)
    alone = diagnose(run(faults=swing, inertia_ratio=inertia_ratio), MOTOR)
    assert faults_of(alone) == ["load_oscillation"]
    bars, load = diagnose(
        run(faults=replace(swing, broken_bars=1), inertia_ratio=inertia_ratio), MOTOR
    ).findings
    assert (bars.frequency_hz, load.frequency_hz) == pytest.approx((1.5, 1.2), abs=0.04)


def test_an_oscillation_exactly_at_2sf_is_not_broken_bars():
    _, truth = simulate_with_truth(VirtualBench(), 1)
    swing = Faults(oscillation_percent=3, oscillation_hz=2 * truth.slip * truth.supply_hz)
    (finding,) = diagnose(run(faults=swing), MOTOR).findings
    assert finding.fault == "load_oscillation"
    assert finding.depth_percent == pytest.approx(3 / 0.75, rel=0.15)


def test_the_harmonics_of_a_deep_oscillation_are_not_broken_bars():
    swing = Faults(oscillation_percent=30, oscillation_hz=0.75)
    assert faults_of(diagnose(run(faults=swing, imperfection=0, slot_harmonic_percent=0))) == [
        "load_oscillation"
    ]


@pytest.mark.parametrize(
    "supply",
    [
        Supply(wander_hz=0.15),
        Supply(flicker_percent=0.5, flicker_hz=0.58),
        Supply(flicker_percent=2, flicker_hz=8.8),
        Supply(unbalance_percent=2, harmonics_percent=6),
    ],
)
def test_the_supply_is_measured_and_never_blamed_on_the_motor(supply):
    diagnosis = diagnose(run(12, load_percent=30, supply=supply), MOTOR)
    assert diagnosis.verdict == "healthy"
    assert diagnosis.supply.unbalance_percent == pytest.approx(supply.unbalance_percent, abs=0.3)
    assert diagnosis.supply.thd_percent == pytest.approx(supply.harmonics_percent, rel=0.05)
    assert diagnosis.supply.flicker_percent == pytest.approx(supply.flicker_percent, rel=0.2, abs=0.03)


def test_a_supply_out_of_limits_withholds_a_clean_bill():
    diagnosis = diagnose(run(supply=Supply(unbalance_percent=5)), MOTOR)
    assert (diagnosis.verdict, diagnosis.zones["supply"].status, diagnosis.findings) == (
        "inconclusive",
        "faulty",
        (),
    )
    assert "no fault of the motor" in diagnosis.summary


@pytest.mark.parametrize("supply_hz", [15, 37, 75])
def test_an_inverter_at_a_steady_frequency(supply_hz):
    bench = {"load_percent": 50, "supply": Supply.inverter(supply_hz)}
    assert diagnose(run(**bench), MOTOR).verdict == "healthy"
    assert faults_of(diagnose(run(**bench, faults=ONE_BAR), MOTOR)) == ["broken_bars"]


@pytest.mark.parametrize("kind", ["static", "dynamic", "mixed"])
def test_eccentricity_against_a_baseline(kind):
    baseline = diagnose(run(seed=1), MOTOR)
    (finding,) = diagnose(run(faults=CONDITIONS[f"{kind} eccentricity"]), MOTOR, baseline=baseline).findings
    assert (finding.fault, finding.kind) == ("eccentricity", kind)
    assert diagnose(run(), MOTOR, baseline=baseline).verdict == "healthy"


def test_without_a_baseline_a_middling_level_raises_no_alarm_and_clears_nothing():
    assert (
        diagnose(run(faults=CONDITIONS["static eccentricity"]), MOTOR).zones["air_gap"].status == "not_judged"
    )


def test_a_torque_pulse_once_a_turn_is_the_load_and_not_the_air_gap():
    pulse = Faults(oscillation_percent=15, oscillation_hz=24.645)
    assert faults_of(diagnose(run(faults=pulse), MOTOR)) == ["load_oscillation"]


@pytest.mark.parametrize("part", ["outer race", "inner race", "ball", "cage"])
def test_bearing_defects(part):
    recording = run(faults=Faults(bearing_defect=part))
    (finding,) = diagnose(recording, MOTOR).findings
    assert (finding.fault, finding.part) == ("bearing", part.replace(" ", "_"))
    assert finding.level_db == pytest.approx(-50, abs=1.5)
    assert diagnose(recording, replace(MOTOR, bearing=None)).zones["bearings"].status == "not_judged"


@pytest.mark.parametrize("roles", [FOUR, ("ia", "ib")])
@pytest.mark.parametrize("phase", "abc")
def test_a_short_is_placed_in_phase_and_time(phase, roles):
    short = Faults(shorted_turns_percent=3, short_phase=phase, short_start_s=1.5, short_stop_s=3)
    (finding,) = diagnose(run(4, roles, faults=short), MOTOR).findings
    assert (finding.fault, finding.phase) == ("stator_winding", phase)
    assert np.ravel(finding.spans_s) == pytest.approx((1.5, 3), abs=0.1)


@pytest.mark.parametrize("phase", "abc")
def test_a_steady_unbalance_needs_voltages(phase):
    short = Faults(shorted_turns_percent=8, short_phase=phase)
    assert diagnose(run(2, faults=short), MOTOR).findings[0].phase == phase
    assert diagnose(run(2, ("ia", "ib"), faults=short), MOTOR).zones["stator"].status == "suspect"


@pytest.mark.parametrize(
    "factors",
    [
        (1, -1, 1, 1),
        (-1, -1, 1, 1),
        (1, 1, -1, 1),
        (1, 0, 1, 1),
        (1, 1.08, 1, 1),
        (0.89, 1, 1, 1),
        (1, 1, 1.03, 1),
        (0.1, 0.1, 1, 1),
    ],
)
def test_a_wiring_mistake_is_never_a_motor_fault(factors):
    recording, healthy = run(2), run(2, seed=1)
    miswired = with_fields(recording, samples=recording.samples * np.c_[list(factors)])
    assert not diagnose(miswired, MOTOR, baseline=healthy).findings
    assert not diagnose(miswired, MOTOR).findings


def test_the_operating_point_lies_within_its_stated_uncertainty():
    recording, truth = simulate_with_truth(VirtualBench(imperfection=0, slot_harmonic_percent=0), 6, 4000)
    point = diagnose(recording, MOTOR).operating_point
    assert point.slip.source == "air-gap power"
    for estimate, true in (
        (point.speed_rpm, truth.speed_rpm),
        (point.torque_nm, truth.torque_nm),
        (point.load_percent, 75),
    ):
        assert abs(estimate.value - true) < estimate.uncertainty < 0.15 * true


def test_a_nameplate_speed_entered_at_part_load_does_not_hide_bars():
    diagnosis = diagnose(run(load_percent=40, faults=ONE_BAR), MOTOR, speed_rpm=1470)
    assert faults_of(diagnosis) == ["broken_bars"]
    assert diagnosis.operating_point.slip.value == pytest.approx(0.0078, abs=0.001)


@pytest.mark.parametrize(
    ("bench", "cause"), [({"load_percent": 20}, "too short"), ({"noise_percent": 15}, "too noisy")]
)
def test_the_seconds_that_a_remedy_asks_for_are_enough(bench, cause):
    first = diagnose(run(4, **bench), MOTOR)
    assert first.verdict == "inconclusive"
    assert cause in first.summary
    seconds = int(re.search(r"at least (\d+) s", first.zones["rotor"].remedy)[1])
    assert diagnose(run(seconds, **bench), MOTOR).verdict == "healthy"


def test_the_load_that_a_remedy_asks_for_is_enough():
    idle = diagnose(run(load_percent=0, faults=ONE_BAR), MOTOR)
    assert (idle.verdict, "no load" in idle.summary) == ("inconclusive", True)
    percent = int(re.search(r"(\d+) %", idle.zones["rotor"].remedy)[1])
    assert faults_of(diagnose(run(load_percent=percent, faults=ONE_BAR), MOTOR)) == ["broken_bars"]


def test_marked_lines_lie_on_their_spectra():
    diagnosis = diagnose(run(faults=Faults(broken_bars=1, oscillation_percent=3, oscillation_hz=3)), MOTOR)
    lines = [line for finding in diagnosis.findings for line in finding.lines]
    assert len(lines) == 6
    for line in lines:
        spectrum = diagnosis.spectra[line.view]
        drawn_db = np.interp(line.frequency_hz, spectrum.frequencies_hz, spectrum.levels_db)
        assert drawn_db == pytest.approx(line.level_db, abs=0.5)
        assert line.level_db > max(line.noise_floor_db + 12, line.threshold_db or -200)


def test_the_broken_bar_trace_of_a_start_follows_the_true_speed():
    start = run(4, ("ia", "speed"), direct_start_s=0.5, inertia_ratio=40, load_percent=10)
    measured = diagnose(start, MOTOR).start_up
    estimated = diagnose(Recording.from_arrays(4000, ia=start["ia"]), MOTOR).start_up
    assert measured.trace_hz.min() < 1
    assert np.abs(estimated.trace_hz - measured.trace_hz).max() < 8
    assert diagnose(run(2), MOTOR).start is None


@given(
    st.floats(0.01, 3), st.floats(150, 9000), st.floats(3, 400), st.sampled_from([0, 0.01, 3]), st.booleans()
)
def test_no_steady_sinusoid_is_a_fault_or_breaks_the_json(seconds, rate_hz, supply_hz, noise, with_voltage):
    angle = 2 * np.pi * supply_hz * np.arange(round(seconds * rate_hz)) / rate_hz
    signals = {"ia": np.cos(angle) + np.random.default_rng(0).normal(0, noise, len(angle))}
    signals |= {"va": 300 * np.cos(angle + 0.7)} if with_voltage else {}
    fields = diagnose(Recording.from_arrays(rate_hz, **signals), Motor(poles=4)).to_dict()
    assert json.loads(json.dumps(fields, allow_nan=False))["findings"] == []


@pytest.mark.parametrize("roles", [("ia",), FOUR])
def test_a_weakened_field_is_no_reason_to_doubt_the_probes(roles):
    diagnosis = diagnose(
        run(roles=roles, load_percent=10, supply=Supply.inverter(140), faults=ONE_BAR), MOTOR
    )
    assert (faults_of(diagnosis), diagnosis.remarks) == (["broken_bars"], ())


def test_thousands_of_volts_are_written_out():
    motor = Motor(rated_power_kw=800, rated_voltage_v=6600, supply_hz=50, poles=4)
    assert re.match(r"6,[56]\d0 V at", diagnose(run(2, motor=motor), motor).zones["supply"].explanation)


@pytest.mark.parametrize("roles", [("ia",), FOUR])
def test_a_swing_of_the_load_at_the_pace_of_a_bearing_cage_is_the_load(roles):
    cage_hz = MOTOR.bearing.defect_orders()["cage"] * 24.645
    diagnosis = diagnose(
        run(roles=roles, faults=Faults(oscillation_percent=5, oscillation_hz=cage_hz)), MOTOR
    )
    assert (faults_of(diagnosis), diagnosis.zones["bearings"].status) == (["load_oscillation"], "not_judged")


def test_a_bearing_line_folded_beside_the_supply_is_no_swing_of_the_load():
    recording = run(roles=("ia", "va"), faults=Faults(bearing_defect="ball"))
    assert faults_of(diagnose(recording, MOTOR)) == ["bearing"]


EIGHT_POLES = Motor(
    rated_power_kw=0.25, rated_voltage_v=400, supply_hz=50, rated_speed_rpm=675, poles=8, rotor_bars=44
)


def test_bars_whose_lines_lie_where_the_shaft_could_put_its_own():
    recording = run(4, motor=EIGHT_POLES, load_percent=100, faults=Faults(broken_bars=2))
    assert faults_of(diagnose(recording, EIGHT_POLES)) == ["broken_bars"]


def test_the_shaft_of_eight_poles_without_a_nameplate_is_not_broken_bars():
    motor = replace(EIGHT_POLES, rated_power_kw=0.75, rated_speed_rpm=715)
    recording = run(motor=motor, load_percent=90, faults=CONDITIONS["mixed eccentricity"])
    assert not diagnose(recording).findings


def test_an_air_gap_is_not_cleared_while_its_line_hides_under_a_harmonic():
    motor = Motor(rated_power_kw=5.5, rated_voltage_v=400, supply_hz=50, rated_speed_rpm=2930)
    recording = run(2, motor=motor, load_percent=35, faults=CONDITIONS["mixed eccentricity"])
    assert diagnose(recording, motor).zones["air_gap"].status != "fine"


@pytest.mark.parametrize(
    ("roles", "load_percent"), [(("ia", "ib", "ic"), 75), (("ia", "ib", "ic", "va", "vb", "vc"), 45)]
)
def test_a_severe_short_that_cannot_be_proved_is_not_called_healthy(roles, load_percent):
    short = Faults(shorted_turns_percent=25 if "va" in roles else 20)
    diagnosis = diagnose(run(8, roles, load_percent=load_percent, faults=short), MOTOR)
    assert (diagnosis.verdict, diagnosis.zones["stator"].status) == ("inconclusive", "suspect")


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("rows", [[0], [2], [2, 3]])
def test_probes_that_fall_to_zero_before_the_end_are_a_gap(rows):
    recording = run(12, faults=ONE_BAR)
    recording.samples[rows, 36_000:] = 0
    diagnosis = diagnose(recording, MOTOR)
    assert faults_of(diagnosis) == ["broken_bars"]
    assert "repeats one value from 9.00" in diagnosis.remarks[0]


@pytest.mark.parametrize("factor", [0.5, 0.9, 2])
@pytest.mark.parametrize(("roles", "row"), [(FOUR, 1), (FOUR, 2), (("ia", "ic"), 0), (("ia", "ib", "ic"), 2)])
def test_a_probe_that_changes_during_the_record_is_no_short(roles, row, factor):
    recording = run(roles=roles)
    recording.samples[row, 22_000:] *= factor
    diagnosis = diagnose(recording, MOTOR)
    assert not diagnosis.findings
    assert f"{roles[row]} alone changes by a factor of {factor:.2f} at 5.5" in diagnosis.remarks[0]


@pytest.mark.filterwarnings("error")
def test_a_record_padded_with_zeros_is_judged_without_them():
    recording = run(4.3, faults=ONE_BAR)
    recording.samples[:, -400:] = 0
    assert faults_of(diagnose(recording, MOTOR)) == ["broken_bars"]


def test_the_spurs_of_a_coarse_converter_are_no_bearing_defect():
    for supply_hz in (33.3, 41.7, 47.9, 55.7, 58.1, 61.3):
        bench = VirtualBench(supply=Supply.inverter(supply_hz), load_percent=50)
        current = np.round(simulate(bench, 6, 2000, ["ia"])["ia"])
        assert "bearing" not in faults_of(diagnose(Recording.from_arrays(2000, ia=current), MOTOR))


def test_flicker_is_no_load_oscillation_in_a_machine_that_generates():
    supply = Supply(flicker_percent=0.08, flicker_hz=8.17)
    assert not any(diagnose(run(seed=s, load_percent=-40, supply=supply), MOTOR).findings for s in range(3))


def test_noise_holds_no_start_up():
    noise = np.random.default_rng(0).normal(0, 1, 16_000) * np.repeat([0, 8, 1, 1], 4000)
    assert diagnose(Recording.from_arrays(4000, ia=noise), MOTOR).start is None


def test_no_current_and_an_impossible_speed_are_refused():
    with pytest.raises(BenchError, match="current"):
        diagnose(Recording.from_arrays(1000, va=np.ones(1000)))
    with pytest.raises(BenchError, match="speed"):
        diagnose(sinusoids(), speed_rpm=-1)


def on_a_drive(control, faults, roles=("ia", "ib", "ic"), **bench):
    supply = Supply.inverter(40, control=control)
    return diagnose(run(12, roles, supply=supply, faults=faults, load_percent=80, **bench), MOTOR)


@pytest.mark.parametrize("control", ["v/f", "vector"])
def test_currents_alone_tell_bars_from_a_swing_on_a_drive(control):
    swing = Faults(oscillation_percent=6, oscillation_hz=2.6)
    assert faults_of(on_a_drive(control, swing)) == ["load_oscillation"]
    assert faults_of(on_a_drive(control, replace(swing, broken_bars=2))) == [
        "broken_bars",
        "load_oscillation",
    ]


@pytest.mark.parametrize("control", ["v/f", "vector"])
def test_on_a_drive_the_second_order_shows_bars_where_no_line_gives_the_speed(control):
    silent = {"imperfection": 0, "slot_harmonic_percent": 0, "inertia_ratio": 10}
    found = on_a_drive(control, Faults(broken_bars=2), **silent)
    assert faults_of(found) == ["broken_bars"] and found.operating_point.slip.source == "current"
    swing = Faults(oscillation_percent=6, oscillation_hz=found.findings[0].frequency_hz)
    assert "broken_bars" not in faults_of(on_a_drive(control, swing, **silent))


def test_a_drive_may_hide_a_short_from_one_voltage_even_with_a_baseline():
    def take(faults, seed):
        return run(
            8, ("ia", "ib", "ic", "vab"), seed, supply=Supply.inverter(25, control="vector"), faults=faults
        )

    diagnosis = diagnose(take(Faults(shorted_turns_percent=0.5), 0), MOTOR, baseline=take(Faults(), 1))
    assert diagnosis.zones["stator"].status != "fine"


@pytest.mark.parametrize(("decay_s", "faults"), [(np.inf, ["load_oscillation"]), (3, [])])
def test_a_swing_that_dies_away_is_no_oscillation(decay_s, faults):
    t = np.arange(40_000) / 4000
    angle = 2 * np.pi * (50 * t - np.arange(2)[:, None] / 3)
    active_a = 13 * (1 + 0.05 * np.exp(-t / decay_s) * np.cos(2 * np.pi * 5 * t))
    (ia, ib), (va, vb) = active_a * np.cos(angle) + 8 * np.sin(angle), 310 * np.cos(angle)
    assert faults_of(diagnose(Recording.from_arrays(4000, ia=ia, ib=ib, va=va, vb=vb), MOTOR)) == faults


def test_a_swing_that_meets_2sf_at_one_load_only_is_not_broken_bars():
    assert [outcome for *_, outcome in outcomes_of(300_799, setups=("3 currents",))] == ["right"]


def test_a_nameplate_that_overstates_the_load_does_not_clear_a_broken_rotor():
    outcomes = diagnosis_mistakes.outcomes_of(
        2_300_059, mistakes=("hp typed as kW", "rate stated twice too high")
    )
    assert {outcome for _, outcome in outcomes} <= {"bars found", "bars undecided"}


def test_a_slice_of_the_sweep():
    setups = ("2 currents, 2 line voltages", "1 current")
    outcomes = (each for seed in range(30) for each in outcomes_of(seed, None, ("mains",), setups))
    counts = Counter((name, kind) for name, _, kind in outcomes)
    assert counts["2 currents, 2 line voltages", "right"] == 30
    assert counts["1 current", "right"] >= 15
    assert counts["1 current", "wrong"] == 0


@pytest.mark.parametrize("seed", range(40))
def test_any_motor_on_any_supply_gets_no_false_fault_and_plain_words(seed):
    fault, _, diagnosis = diagnosed(seed)
    assert set(faults_of(diagnosis)) <= {fault}
    words = " ".join((*diagnosis.remarks, *(zone.explanation for zone in diagnosis.zones.values())))
    assert not re.search(r"\de[-+]\d|\b(nan|inf|None)\b", words)
