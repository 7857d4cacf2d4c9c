"""Scores the diagnosis on the virtual bench, in each way of running.

python -m tests.benchmarks.diagnosis_sweep [RECORDS] [FIRST_SEED] [--way WAY] [--setup SETUP] [--keep FOLDER]
"""

import math
from functools import partial
from typing import NamedTuple

import numpy as np
from msgspec.structs import replace

from benchgui import Motor, Recording, diagnose
from benchgui.simulation import Faults, Supply, VirtualBench, expected_slip, rating_of
from tests.benchmarks import sweeping
from tests.benchmarks.sweeping import WAYS, ZONE_OF, faults_found, only, run_in_way, simulate_once

RATE_HZ = 5000
ALL_ROLES = ("ia", "ib", "ic", "va", "vb", "vc", "vab", "vbc")
SCORES = ("right", "undecided", "masked", "wrong")
ROTOR_BARS = {2: (22, 28, 34, 40), 4: (28, 32, 40, 44, 58), 6: (33, 42, 44, 58)}


class Setup(NamedTuple):
    roles: tuple[str, ...]
    nameplate: bool = True
    tachometer: bool = False

    @property
    def sees_every_zone(self):
        return sum(role.startswith("i") for role in self.roles) >= 2 and len(self.roles) >= 4


SETUPS = {
    "2 currents, 2 line voltages": Setup(("ia", "ib", "vab", "vbc")),
    "3 currents, 3 phase voltages": Setup(("ia", "ib", "ic", "va", "vb", "vc")),
    "2 currents, 2 line voltages, no nameplate": Setup(("ia", "ib", "vab", "vbc"), nameplate=False),
    "1 current, 1 voltage": Setup(("ia", "vab")),
    "3 currents": Setup(("ia", "ib", "ic")),
    "1 current, speed entered": Setup(("ia",), tachometer=True),
    "1 current": Setup(("ia",)),
    "1 current, no nameplate": Setup(("ia",), nameplate=False),
}


class Case(NamedTuple):
    recording: Recording
    nameplate: Motor
    speed_rpm: float
    bars: int
    oscillation_hz: float | None


def draw_bench(random):
    log_uniform = partial(sweeping.log_uniform, random)
    power_kw, poles, supply_hz = (
        log_uniform(1, 100),
        int(random.choice((2, 4, 6))),
        int(random.choice((50, 60))),
    )
    slip = 0.055 * power_kw**-0.33 * log_uniform(0.6, 1.4)
    motor = Motor(
        rated_power_kw=power_kw,
        rated_voltage_v=400 if supply_hz == 50 else 460,
        supply_hz=supply_hz,
        poles=poles,
        rated_speed_rpm=120 * supply_hz / poles * (1 - slip),
        rotor_bars=int(random.choice(ROTOR_BARS[poles])),
    )
    has_bars, oscillates = random.random() < 0.45, random.random() < 0.35
    faults = Faults(
        broken_bars=int(random.integers(1, 4)) * has_bars,
        oscillation_percent=log_uniform(2, 10) * oscillates,
        oscillation_hz=log_uniform(0.5, 5),
    )
    supply = replace(
        Supply.drawn(random),
        wander_hz=random.uniform(0, 0.15),
        flicker_percent=random.uniform(0, 0.5),
        flicker_hz=log_uniform(0.5, 15),
    )
    # Half the motors show neither slot harmonics nor f ± fr, so that nothing but the power gives their slip.
    silent = random.random() < 0.5
    return VirtualBench(
        motor=replace(motor, rated_current_a=rating_of(motor).current_a * random.uniform(0.97, 1.08)),
        load_percent=random.uniform(20, 100),
        faults=faults,
        supply=supply,
        inertia_ratio=log_uniform(1, 50),
        imperfection=0.2 if silent else 1,
        slot_harmonic_percent=0 if silent else 0.2,
        specimen=int(random.integers(2**31)),
    )


def draw_case(seed, way="mains", keep=None):
    random = np.random.default_rng(seed)
    bench = draw_bench(random)
    motor, faults, slip = bench.motor, bench.faults, expected_slip(bench)
    oscillation_hz = faults.oscillation_hz if faults.oscillation_percent else None
    slowest_hz = min(2 * slip * motor.supply_hz, oscillation_hz or math.inf)
    seconds = max(2.0, 5 / slowest_hz * 3 ** random.random())
    # A nameplate's slip is true to some 15 %.
    stated_rpm = motor.synchronous_rpm * (1 - motor.rated_slip * random.uniform(0.85, 1.15))
    seconds = min(seconds, max(40, 5 / slowest_hz))
    if WAYS[way][1] in ("load steps", "load ramp"):
        seconds *= 1.5  # The lighter load has less slip.
    bench = run_in_way(bench, way, seconds, random)
    recording = simulate_once(keep, bench, seconds, RATE_HZ, ALL_ROLES, seed)
    slip = expected_slip(bench)
    supply_hz = (bench.supply.frequency_hz or motor.supply_hz) + bench.supply.offset_hz
    return Case(
        recording,
        replace(motor, rated_speed_rpm=stated_rpm),
        round(120 * supply_hz / motor.poles * (1 if bench.supply.control == "vector" else 1 - slip)),
        int(faults.broken_bars),
        oscillation_hz,
    )


def diagnose_case(case, setup):
    motor = case.nameplate if setup.nameplate else None
    speed_rpm = case.speed_rpm if setup.tachometer else None
    return diagnose(only(case.recording, setup.roles), motor, speed_rpm=speed_rpm)


def score(case, setup, result):
    """Wrong: a fault that is not there, or broken bars or a lone fault in a zone called fine.

    Masked: the bars are found, but not the load's oscillation beside them. A sound motor is right as
    `partial` only if the channels cannot show every zone.
    """
    truth = {"broken_bars"} if case.bars else set()
    truth |= {"load_oscillation"} if case.oscillation_hz else set()
    found = faults_found(result)
    cleared = {fault for fault in truth if result["zones"][ZONE_OF[fault]] == "fine"}
    if found - truth or cleared:
        return "masked" if cleared and found == {"broken_bars"} == truth - cleared else "wrong"
    decided = ("fault", "healthy") if setup.sees_every_zone else ("fault", "healthy", "partial")
    return "right" if found == truth and result["verdict"] in decided else "undecided"


def outcomes_of(seed, keep=None, ways=tuple(WAYS), setups=tuple(SETUPS)):
    """(setup, way, outcome) for one record. The seeds take the ways in turn."""
    way = ways[seed % len(ways)]
    case, outcomes = draw_case(seed, way, keep), []
    for name in setups:
        if SETUPS[name].tachometer and WAYS[way][1]:
            continue  # No one figure is the speed.
        result = diagnose_case(case, SETUPS[name]).to_dict()
        outcomes.append((name, way, score(case, SETUPS[name], result)))
        for finding in result["findings"]:
            if finding.get("bars") is not None and case.bars:
                fewest, most = finding["bars_range"]
                outcomes.append((name, way, "in range" if fewest <= case.bars <= most else "miscounted"))
    return outcomes


def print_row(seeds, name, title, ways):
    def count(kind):
        return sum(len(seeds[name, way, kind]) for way in ways)

    if records := sum(map(count, SCORES)):
        shares = " | ".join(f"{100 * count(kind) / records:.1f} %" for kind in SCORES)
        counted = f"{count('in range')} of {count('in range') + count('miscounted')}"
        print(f"| {name} | {title} | {records} | {shares} | {counted} |")


def main():
    parser = sweeping.options(__doc__, records=1800, first_seed=100_000)
    parser.add_argument("--way", action="append", choices=WAYS)
    parser.add_argument("--setup", action="append", choices=SETUPS)
    arguments = parser.parse_args()
    ways, setups = tuple(arguments.way or WAYS), tuple(arguments.setup or SETUPS)
    seeds = sweeping.seeds_by_outcome(outcomes_of, arguments, ways=ways, setups=setups)
    print(f"| channels | running | records | {' | '.join(SCORES)} | bars within the range |\n{'|---' * 8}|")
    for name in setups:
        print_row(seeds, name, "all", ways)
        print_row(seeds, name, "all steady", [way for way in ways if not WAYS[way][1]])
        for way in ways if name == setups[0] else ():
            print_row(seeds, name, way, [way])
    for (name, way, kind), listed in sorted(seeds.items()):
        if listed and (kind == "wrong" or (kind != "right" and kind in SCORES and name == setups[0])):
            print(f"{kind}: {name}; {way}; seeds {listed[:10]}")


if __name__ == "__main__":
    main()
