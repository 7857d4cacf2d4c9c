from dataclasses import replace
from functools import cache
from itertools import combinations

import numpy as np
import pytest

from benchgui import diagnose, read
from benchgui.diagnosis.wiring import check_wiring
from benchgui.domain import CURRENTS, LINE_VOLTAGES, PHASE_VOLTAGES, Calibration, Motor, Recording
from benchgui.signals.calibration import calibrate
from benchgui.simulation import Faults, Supply, VirtualBench, preset_motor, simulate

RATE_HZ = 2000
CHANNEL_SETS = [
    "ia ib vab vbc",
    "ia ic vab vbc",
    "ia ib ic va vb vc",
    "ia ib ic vab vbc vca",
    "ia ib ic va",
    "ia ib va vb",
    "ia vab vbc",
    "ia ib ic",
    "ia ib",
    "ia va",
    "ia",
]
each_channel_set = pytest.mark.parametrize("roles", CHANNEL_SETS)
each_load = pytest.mark.parametrize("load_percent", [0, 25, 100])


def with_line_voltages(recording):
    signals = {str(role): np.asarray(recording[role], dtype=float) for role in recording.roles}
    return signals | {f"v{a}{b}": signals[f"v{a}"] - signals[f"v{b}"] for a, b in ("ab", "bc", "ca")}


@cache
def bench_signals(**bench):
    return with_line_voltages(simulate(VirtualBench(**bench), 0.6, RATE_HZ, CURRENTS + PHASE_VOLTAGES))


def wired(signals, roles, rate_hz=RATE_HZ, **instead):
    return Recording.from_arrays(rate_hz, **({role: signals[role] for role in roles.split()} | instead))


def corrected(recording, reading):
    calibration = Calibration(Calibration.identity(recording.channels).probes, reading.corrections)
    return calibrate(recording.samples, recording.rate_hz, calibration)


def restores(recording, reading, signals):
    """Whether each channel is the true one again. Reversing all of them changes nothing."""
    mended = corrected(recording, reading)
    roles = [role for role in mended.roles if role != "aux"]
    ratios = np.array([mended[role] @ signals[role] / (signals[role] @ signals[role]) for role in roles])
    return np.allclose(ratios, 1, rtol=0.15) or np.allclose(ratios, -1, rtol=0.15)


def single_mistakes(signals, roles):
    names = roles.split()
    has_voltage = any(name.startswith("v") for name in names)
    for kind in (CURRENTS, PHASE_VOLTAGES, LINE_VOLTAGES):
        present = [name for name in names if name in kind]
        for name in present if len(names) > 1 else ():
            yield f"{name} reversed", {name: -signals[name]}
            yield f"{name} dead", {name: np.random.default_rng(0).normal(0, 0.01, len(signals[name]))}
            level = 0.7 * signals[name].max()
            yield f"{name} clipped", {name: signals[name].clip(-level, level)}
            for factor in (0.1, 0.5, 10) if len(present) > 1 else ():
                yield f"{name} times {factor}", {name: factor * signals[name]}
        for one, other in combinations(present, 2):
            yield f"{other} copies {one}", {other: signals[one]}
            yield f"{one} copies {other}", {one: -signals[other]}
            # Without two of the other kind to compare with, a swap is only the other phase order.
            if has_voltage and min(sum(name[0] == letter for name in names) for letter in "iv") > 1:
                yield f"{one} and {other} swapped", {one: signals[other], other: signals[one]}
        if has_voltage and len(present) > 1:
            yield f"{present} all reversed", {name: -signals[name] for name in present}


def assert_every_mistake_is_put_right(signals, roles, rate_hz=RATE_HZ):
    for name, instead in single_mistakes(signals, roles):
        recording = wired(signals, roles, rate_hz, **instead)
        wiring = check_wiring(recording)
        assert wiring.mistakes, name
        if set(instead) >= set(roles.split()) & set(CURRENTS) and name.endswith(("dead", "clipped")):
            continue  # No current is left to diagnose.
        assert any(restores(recording, reading, signals) for reading in wiring.readings), (
            name,
            wiring,
        )
        assert len(wiring.readings) <= 4
        for reading in wiring.readings:
            assert not reading.corrections or not check_wiring(corrected(recording, reading)).mistakes, (
                name,
                reading,
            )
        trusted = [role for role in recording.roles if role not in wiring.suspects]
        assert set(trusted) & set(CURRENTS), name
        assert not check_wiring(
            Recording.from_arrays(rate_hz, **{role: recording[role] for role in trusted})
        ).mistakes


@each_channel_set
@pytest.mark.parametrize(
    "bench",
    [
        {"load_percent": 0},
        {"load_percent": 125},
        {"load_percent": 0, "supply": Supply(unbalance_percent=1.5)},
        {"load_percent": 0, "faults": Faults(shorted_turns_percent=3, short_phase="b")},
        {"load_percent": 50, "faults": Faults(shorted_turns_percent=5, broken_bars=3)},
        {"supply": Supply.inverter(25, 700)},
    ],
)
def test_right_wiring_passes_in_either_phase_order(roles, bench):
    signals = bench_signals(**bench)
    backwards = {
        role: signals[role.translate(str.maketrans("bc", "cb"))] for role in CURRENTS + PHASE_VOLTAGES
    }
    for each in (signals, with_line_voltages(Recording.from_arrays(RATE_HZ, **backwards))):
        wiring = check_wiring(wired(each, roles), preset_motor())
        assert (wiring.mistakes, wiring.readings, wiring.suspects) == ((), (), ())


@each_channel_set
@each_load
def test_every_single_mistake_is_noticed_and_put_right(roles, load_percent):
    assert_every_mistake_is_put_right(bench_signals(load_percent=load_percent), roles)


@each_load
@pytest.mark.parametrize("roles", ["ia ib vab vbc", "ia ib ic va vb vc"])
def test_a_reversed_probe_and_a_swap_together(roles, load_percent):
    signals = bench_signals(load_percent=load_percent)
    mistakes = dict(single_mistakes(signals, roles))
    for swap in (instead for name, instead in mistakes.items() if name.endswith("swapped")):
        for role in roles.split():
            recording = wired(signals, roles, **(swap | {role: -swap.get(role, signals[role])}))
            wiring = check_wiring(recording)
            assert any(restores(recording, reading, signals) for reading in wiring.readings), (
                swap.keys(),
                role,
            )


@each_load
@pytest.mark.parametrize(("role", "other", "sign"), [("ib", "ic", 1), ("ia", "ic", 1), ("vab", "vca", -1)])
def test_a_probe_on_the_unmeasured_phase(load_percent, role, other, sign):
    signals = bench_signals(load_percent=load_percent)
    recording = wired(signals, "ia ib vab vbc", **{role: sign * signals[other]})
    assert any(restores(recording, reading, signals) for reading in check_wiring(recording).readings)


def test_a_reversed_probe_has_one_reading():
    signals = bench_signals(load_percent=100)
    (reading,) = check_wiring(wired(signals, "ia ib vab vbc", ib=-signals["ib"])).readings
    assert reading.text == "ib is reversed."
    assert list(map(str, reading.corrections)) == ["reverse ib"]


def test_a_swap_has_two_readings_that_name_the_phase_order():
    signals = bench_signals(load_percent=100)
    wiring = check_wiring(wired(signals, "ia ib ic va vb vc", ib=signals["ic"], ic=signals["ib"]))
    first, second = (reading.text for reading in wiring.readings)
    assert first.startswith("ib and ic are swapped") and first.endswith("a, b, c.")
    assert second.startswith("vb and vc are swapped") and second.endswith("a, c, b.")


def test_a_small_factor_error_shows_in_the_sum_of_three_currents():
    signals = bench_signals(load_percent=25)
    (reading,) = check_wiring(wired(signals, "ia ib ic", ic=1.15 * signals["ic"])).readings
    assert reading.corrections[0].factor == pytest.approx(1 / 1.15, rel=0.02)


@pytest.mark.parametrize(
    ("load_percent", "motor"), [(0, Motor()), (0, preset_motor()), (100, preset_motor())]
)
def test_line_voltages_given_as_phase_voltages(load_percent, motor):
    signals = bench_signals(load_percent=load_percent)
    lines = {phase: signals[line] for phase, line in zip(PHASE_VOLTAGES, LINE_VOLTAGES, strict=True)}
    recording = wired(signals, "ia ib ic", **lines)
    wiring = check_wiring(recording, motor)
    assert wiring.suspects == PHASE_VOLTAGES
    assert "really the line voltages" in wiring.readings[0].text
    assert restores(recording, wiring.readings[0], signals)


@each_load
@pytest.mark.parametrize("factor", [0.6, 0.8, 1.25, 1.5])
def test_a_modest_factor_error_in_one_of_two_currents_shows_in_the_harmonics(load_percent, factor):
    signals = bench_signals(load_percent=load_percent)
    wiring = check_wiring(wired(signals, "ia ib vab vbc", ib=factor * signals["ib"]))
    assert [reading.corrections[0].action for reading in wiring.readings] == ["scale", "scale"]


@each_load
@pytest.mark.parametrize("phase", "abc")
@pytest.mark.parametrize("turns_percent", [1, 3, 5])
def test_a_short_is_not_taken_for_a_wiring_mistake(load_percent, phase, turns_percent):
    faults = Faults(shorted_turns_percent=turns_percent, short_phase=phase)
    assert not check_wiring(
        wired(bench_signals(load_percent=load_percent, faults=faults), "ia ib vab vbc")
    ).mistakes


@pytest.mark.parametrize("roles", ["ia ib vab vbc", "ia ib ic va vb vc"])
def test_no_wiring_mistake_becomes_a_motor_fault(roles):
    signals = with_line_voltages(simulate(VirtualBench(), 5, RATE_HZ, CURRENTS + PHASE_VOLTAGES))
    for name, instead in single_mistakes(signals, roles):
        assert diagnose(wired(signals, roles, **instead), preset_motor()).findings == (), name


def test_a_generator_may_be_wired_rightly():
    wiring = check_wiring(wired(bench_signals(load_percent=-80), "ia ib vab vbc"))
    assert wiring.readings[-1].corrections == ()
    assert "generator" in wiring.readings[-1].text


def test_a_motor_at_rest_cannot_be_checked():
    wiring = check_wiring(Recording.from_arrays(RATE_HZ, ia=np.zeros(2000), ib=np.zeros(2000)))
    assert "motor is off" in wiring.mistakes[0]
    assert wiring.readings == ()


@pytest.mark.parametrize("name", ["healthy/ccs0", "healthy/ccs40", "broken_bars_2/ccs160"])
@pytest.mark.parametrize("roles", ["ia ib vab vbc", "ia ib ic va vb vc"])
def test_mistakes_made_on_real_records(shared, name, roles):
    channels = [*CURRENTS, *PHASE_VOLTAGES, "-", "-"]
    recording = read(shared / f"data/lias-broken-bars/{name}.csv", channels=channels).span(0, 1)
    signals = with_line_voltages(recording)
    assert not check_wiring(wired(signals, roles, recording.rate_hz), Motor(rated_voltage_v=400)).mistakes
    assert_every_mistake_is_put_right(signals, roles, recording.rate_hz)


def test_a_real_winding_fault_is_no_wiring_mistake(shared):
    paths = sorted(shared.glob("data/itsc-inter-turn/*/*.csv"))
    assert paths
    for path in paths:
        whole = read(path, rate_hz=1000, channels=CURRENTS)
        for recording in (whole, whole.span(2, 3)):
            for rows in ([0, 1, 2], [0, 1], [1, 2], [0, 2]):
                channels = tuple(recording.channels[row] for row in rows)
                wiring = check_wiring(replace(recording, channels=channels, samples=recording.samples[rows]))
                assert not wiring.mistakes, (path, wiring)
