"""Every limit between fine and faulty, with its source. docs/diagnosis.md explains the methods.

LIAS, USP, UFS, ITSC, CWRU and "nine-class" are the public recordings credited there. "Judgement" marks a
limit that no recording or standard settles.
"""

import math

from msgspec import Struct
from msgspec.structs import replace

from benchgui.diagnosis.result import Fault, Zone
from benchgui.domain.motor import Limits, Motor
from benchgui.signals.rating import LEAKAGE_PU


class IndicatorLimit(Struct, frozen=True, kw_only=True):
    key: str
    title: str
    unit: str
    zone: Zone
    fault: Fault | None
    """None for the supply, which is never a finding on the motor."""
    faulty_above: float | None
    """None if only a baseline or the user can set it."""
    fine_below: float | None = None
    """A zone is fine only if the level is surely under this. None if it can find a fault but clear none."""
    severities: tuple[float, float] = (0.0, 0.0)
    """Where moderate and severe begin."""
    rise_db: float | None = None
    """With a baseline, the limit is at least this far above its level. None if baselines are not used."""
    floor: float | None = None
    """With a baseline, the limit is never under this. None means `faulty_above`."""
    setting: str = ""
    """The field of `Motor.limits` that replaces it."""

    @property
    def kind(self) -> str:
        """The key, less the channel's name that follows it where several channels have this limit."""
        return self.key.partition(":")[0]


ROTOR = IndicatorLimit(
    key="rotor_asymmetry",
    title="Rotor asymmetry",
    unit="%",
    zone=Zone.ROTOR,
    fault=Fault.BROKEN_BARS,
    faulty_above=1.1,
    fine_below=1.5,
    severities=(3.5, 7.0),
    setting="rotor_asymmetry_percent",
)
"""Of the torque-producing current. Under load, sound rotors read up to 0.8 (USP), and one bar from 1.8.

No baseline raises it: at light load, a sound rotor's level and a margin would cover one bar.
"""
BAR_READING = (0.5, 0.7, 1.15)
"""What one broken bar reads, times the rotor's bars: the least, the usual and the most.

Theory and simulation give 1. Real rotors read less, since current crosses the laminations around the break:
0.6 to 0.7 on USP, and 0.7 to 0.9 on LIAS.
"""
ROTOR_ANISOTROPY = 0.0012
"""Of the whole current: the line at 2sf that a sound rotor's iron gives at any load. LIAS has 0.0015."""
MIN_PERIODS = 3.5
"""Of 2sf. Hann's main lobe is two periods wide each way; the rest allows for a slip that is estimated."""
WANTED_PERIODS = 5.0
MIN_LOAD = 0.06
"""Of rated torque. Below it the cage carries too little current to show a break (judgement)."""
UNSEEN_FLICKER = 0.005
"""The voltage modulation allowed for when no voltage is recorded: several times the visible limit."""

START = IndicatorLimit(
    key="start_line",
    title="Line at f/2 in the start",
    unit="dB",
    zone=Zone.ROTOR,
    fault=Fault.BROKEN_BARS,
    faulty_above=-43.0,
    fine_below=-47.0,
    severities=(-23.0, -14.0),
    setting="start_line_db",
)
"""Re the fundamental. On UFS the sound rotor reads −51 dB, one bar −28 dB and two bars −19 dB.

These are for an unknown motor; `start_limit` uses the nameplate.
"""

OSCILLATION = IndicatorLimit(
    key="load_oscillation",
    title="Load oscillation",
    unit="%",
    zone=Zone.LOAD,
    fault=Fault.LOAD_OSCILLATION,
    faulty_above=0.3,
    fine_below=2.0,
    severities=(5.0, 15.0),
    rise_db=4.0,
    setting="load_oscillation_percent",
)
"""Of the motor's torque. Six times the highest peak of LIAS's steady load; a flywheel leaves this of 2 %.

The severities are of rated torque.
"""
MIN_TORQUE_SHARE = 0.4
"""Of the current. An idling motor's ripple is taken over this, since its torque is near zero."""
IDLE_RINGING = 0.6
"""Per cent. An idling rotor is hardly damped, and rings this much with no swing of the load (simulation)."""
TORQUE_ONCE_A_TURN = 0.06
"""Of the whole current. Every coupling pulses once a turn: LIAS's ripple there reaches 0.03."""

OVERLOAD = IndicatorLimit(
    key="overload",
    title="Load",
    unit="%",
    zone=Zone.LOAD,
    fault=Fault.OVERLOAD,
    faulty_above=115.0,
    severities=(130.0, 150.0),
    setting="overload_percent",
)
"""Of rated torque: the usual service factor."""

SHAFT_LINES = IndicatorLimit(
    key="shaft_lines",
    title="Lines at f ± fr",
    unit="dB",
    zone=Zone.AIR_GAP,
    fault=Fault.ECCENTRICITY,
    faulty_above=-26.0,
    fine_below=-45.0,
    severities=(-24.0, -19.0),
    rise_db=6.0,
    floor=-48.0,
    setting="shaft_lines_db",
)
"""Re the reactive current. With no such fault, LIAS reaches −35 dB and USP −27 dB."""
SLOT_HARMONIC = IndicatorLimit(
    key="slot_harmonic",
    title="Slot harmonic",
    unit="dB",
    zone=Zone.AIR_GAP,
    fault=Fault.ECCENTRICITY,
    faulty_above=None,
    severities=(-30.0, -20.0),
    rise_db=4.0,
    floor=-65.0,
    setting="slot_harmonic_db",
)
"""Re the fundamental. Fainter lines than the floor double between records with no fault (simulation)."""
SLOT_NEIGHBOURS = replace(
    SLOT_HARMONIC,
    key="slot_neighbours",
    title="Neighbours of the slot harmonic",
    faulty_above=-55.0,
    severities=(-40.0, -30.0),
    setting="slot_neighbours_db",
)
NEIGHBOURS_RE_SLOT_DB = -6.0
"""Without a baseline they must also be this near the slot harmonic. LIAS stays 15 dB under either limit."""

BEARING_LINES = IndicatorLimit(
    key="bearing_lines",
    title="Bearing lines in the current",
    unit="dB",
    zone=Zone.BEARINGS,
    fault=Fault.BEARING,
    faulty_above=-65.0,
    severities=(-52.0, -42.0),
    rise_db=4.0,
    setting="bearing_lines_db",
)
"""Re the fundamental, for the weaker line of a pair (judgement). Most defects never show in the current."""
IMPACTS = IndicatorLimit(
    key="bearing_impacts",
    title="Repeated impacts",
    unit="%",
    zone=Zone.BEARINGS,
    fault=Fault.BEARING,
    faulty_above=25.0,
    fine_below=40.0,
    severities=(100.0, math.inf),
    rise_db=4.0,
    setting="bearing_impacts_percent",
)
"""Their depth in the squared envelope. At the limit they hold about a tenth of a band's power (judgement).

CWRU's race defects read 130 to 220. The depth does not grow with a defect's size, so it is never severe.
"""
KURTOSIS = IndicatorLimit(
    key="vibration_kurtosis",
    title="Kurtosis of the vibration",
    unit="",
    zone=Zone.BEARINGS,
    fault=None,
    faulty_above=6.0,
    rise_db=3.0,
)
"""Twice that of Gaussian noise (judgement)."""
MIN_BEARING_RATE_HZ = 5000.0
"""Impacts ring a housing from about 2 kHz up, so a slower record clears no bearing (judgement)."""
MIN_SAMPLES_A_TURN = 24

VELOCITY = IndicatorLimit(
    key="velocity",
    title="Vibration velocity",
    unit="mm/s",
    zone=Zone.VIBRATION,
    fault=None,
    faulty_above=None,
    setting="velocity_mm_s",
)
"""RMS. The limit is where zone C begins: see `iso_boundaries_mm_s`."""
UNBALANCE = replace(
    VELOCITY,
    key="unbalance",
    title="Vibration once a turn",
    fault=Fault.UNBALANCE,
    rise_db=5.0,
    setting="unbalance_mm_s",
)
"""Against the baseline (judgement). A level in zone A never counts; zones C and D set the severity."""
MISALIGNMENT = replace(
    UNBALANCE,
    key="misalignment",
    title="Vibration twice a turn",
    fault=Fault.MISALIGNMENT,
    setting="misalignment_mm_s",
)

STATOR = IndicatorLimit(
    key="stator_unbalance",
    title="Stator unbalance",
    unit="%",
    zone=Zone.STATOR,
    fault=Fault.STATOR_WINDING,
    faulty_above=4.0,
    fine_below=16.0,
    severities=(12.0, 22.0),
    setting="stator_unbalance_percent",
)
"""Negative over positive sequence, net of the supply's. LIAS has 1 to 4; ITSC 12 with 15 % shorted."""
STATOR_STEP = replace(
    STATOR,
    key="stator_step",
    title="Stator unbalance, step",
    faulty_above=2.5,
    fine_below=None,
    setting="stator_change_percent",
)
"""Within a record. ITSC's least short changes it by 8."""
STATOR_CHANGE = replace(
    STATOR_STEP,
    key="stator_change",
    title="Stator unbalance, change from the baseline",
    faulty_above=1.2,
    fine_below=16.0,
)
"""The least limit; the baseline's scatter raises it. Shorting 1.5 % of a phase gives 2.4 or more."""
UNBALANCE_PER_SHORTED_SHARE = 1.6
"""The least negative sequence, over the rated current, for each share of a phase's turns that is shorted."""
UNSEEN_PROBE_MISMATCH = 0.18
"""The false unbalance from two probes that differ by 25 % or 12°. The wiring check names larger errors."""
USUAL_SUPPLY_UNBALANCE = 0.015
"""Of the voltage: what an ordinary supply stays under (judgement)."""


def _supply(name: str, title: str, percent: float) -> IndicatorLimit:
    return IndicatorLimit(
        key=f"supply_{name}",
        title=title,
        unit="%",
        zone=Zone.SUPPLY,
        fault=None,
        faulty_above=percent,
        fine_below=percent,
        setting=f"supply_{name}_percent",
    )


SUPPLY_VOLTAGE = _supply("voltage", "Supply voltage, off the rated one", 10.0)
"""The tolerance commonly quoted from IEC 60034-1 and NEMA MG 1."""
SUPPLY_UNBALANCE = _supply("unbalance", "Supply unbalance", 3.0)
"""The limit commonly quoted from ANSI C84.1."""
SUPPLY_DISTORTION = _supply("distortion", "Supply distortion", 10.0)
"""Judgement. LIAS's mains have under 3 %."""
SUPPLY_FLICKER = _supply("flicker", "Supply flicker", 3.0)
"""The amplitude of the voltage's modulation (judgement)."""

MAINS_WANDER_HZ = 0.35
"""In a current, slower swings may be the motor following the wander of the mains (judgement)."""

LIKE_CURRENT = 0.15
"""A baseline whose current differs by more than this share is at another load (judgement)."""
LIKE_LOAD_PERCENT = 10.0
"""Points of stated load between a session and the reference that is drawn behind it."""
SCATTER_FACTOR = 4.0
"""Standard deviations of the baseline's levels, between their mean and the limit."""
FEW_REFERENCES = 3
"""With fewer their scatter is unknown, so the rise that counts is half as much again."""

SETTABLE = {
    each.setting: each
    for each in reversed(list(vars().values()))
    if isinstance(each, IndicatorLimit) and each.setting
}
"""The limit that each field of `Motor.limits` replaces."""


def rotor_limit(motor: Motor) -> IndicatorLimit:
    """With many bars, one that is broken reads less than the usual limit allows for."""
    least_bar = 100 * BAR_READING[0] / (motor.rotor_bars or 1)
    assert ROTOR.faulty_above and ROTOR.fine_below
    return replace(
        ROTOR,
        faulty_above=min(ROTOR.faulty_above, 0.8 * least_bar),
        fine_below=min(ROTOR.fine_below, 1.1 * least_bar),
    )


def iso_boundaries_mm_s(motor: Motor) -> tuple[float, float, float]:
    """Where zones B, C and D begin, as commonly quoted from ISO 20816. An unknown power counts as medium.

    Part 3 begins at 15 kW. Smaller motors get the lowest boundaries that part 1 gives.
    """
    power_kw = motor.rated_power_kw or 100
    if power_kw <= 15:
        return 0.71, 1.8, 4.5
    steps = (power_kw > 300) + (motor.mounting == "flexible")
    return ((1.4, 2.8, 4.5), (2.3, 4.5, 7.1), (3.5, 7.1, 11.0))[steps]


def start_limit(motor: Motor) -> IndicatorLimit:
    """Under half of what one bar gives at a quarter slip, which is less for a large motor or many bars."""
    if not motor.rated_slip:
        return START
    rotor_pu = 4 * motor.rated_slip
    one_bar = rotor_pu / abs(complex(1.3 * rotor_pu, LEAKAGE_PU)) / (motor.rotor_bars or 44)
    half_bar_db = min(20 * math.log10(0.4 * one_bar), -40.0)
    # Below this, the lines of a sound motor's own eccentricity pass through f/2 as strongly.
    return replace(START, faulty_above=max(half_bar_db, -48.0), fine_below=half_bar_db)


def set_by_user(limit: IndicatorLimit, user_limits: Limits) -> float | None:
    return getattr(user_limits, limit.setting) if limit.setting else None


def gap_closed_percent(shaft_lines_db: float) -> float:
    """The mixed eccentricity, in equal parts, that surely gives this level.

    In theory each line is half the product of the two parts. Real lines can be a third of that.
    """
    return 200 * (6 * 10 ** (shaft_lines_db / 20)) ** 0.5
