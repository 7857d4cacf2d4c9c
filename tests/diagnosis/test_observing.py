import dataclasses

import pytest
from msgspec.structs import replace

from benchgui import diagnose
from benchgui.diagnosis import Baseline
from benchgui.diagnosis.engine import attributed, decide
from benchgui.diagnosis.windows import Windows
from benchgui.domain import no_progress
from benchgui.simulation import Faults, Supply, VirtualBench, simulate
from benchgui.workflows import cache
from benchgui.workflows.diagnosing.stretches import observe_windows

SOUND = VirtualBench(load_percent=70)
FOUR = ("ia", "ib", "vab", "vbc")


def take(roles, seed=9, **changes):
    return simulate(replace(SOUND, **changes), 4, 6000, roles, seed)


def with_a_strong_probe(recording):
    return dataclasses.replace(recording, samples=recording.samples * [[1.12], [1], [1], [1]])


RECORDS = {
    "sound": lambda: take(FOUR),
    "bars, from one current": lambda: take(("ia",), faults=Faults(broken_bars=2)),
    "a short": lambda: take(FOUR, faults=Faults(shorted_turns_percent=1)),
    "a short that begins": lambda: take(
        ("ia", "ib", "ic"), faults=Faults(shorted_turns_percent=4, short_start_s=2)
    ),
    "a swing on a drive": lambda: take(FOUR, faults=Faults(oscillation_percent=5), supply=Supply.inverter()),
    "a bearing": lambda: take(("ia", "vibration"), faults=Faults(bearing_defect="outer race")),
    "a wrong probe": lambda: with_a_strong_probe(take(FOUR)),
    "too short": lambda: take(FOUR).span(0, 0.1),
}


@pytest.mark.parametrize("name", RECORDS)
def test_kept_observations_give_the_same_diagnosis_against_any_baseline(name, tmp_path, monkeypatch):
    monkeypatch.setenv("BENCHGUI_HOME", str(tmp_path))
    recording = RECORDS[name]()
    observed = list(observe_windows(Windows.of(recording, SOUND.motor), None, no_progress))
    cache.fill_cache([name], str.encode, lambda _: [observed])
    [kept] = cache.cached([name], str.encode, pytest.fail)
    sound = [diagnose(take(recording.roles, seed), SOUND.motor) for seed in range(3)]
    for baseline in (Baseline.of(sound[:count]) for count in (0, 1, 3)):
        later = attributed(decide(kept, baseline), recording.source, recording.simulated, recording.remarks)
        assert later.to_dict() == diagnose(recording, SOUND.motor, baseline=baseline).to_dict()
