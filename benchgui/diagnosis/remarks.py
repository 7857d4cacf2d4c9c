"""The sentences beside a verdict: what was noticed about the record, and what more would allow."""

from collections.abc import Iterator

from benchgui.diagnosis import limits
from benchgui.diagnosis.baseline import Baseline, HealthyReference
from benchgui.diagnosis.case import Case
from benchgui.diagnosis.decision import Basis, Judgement
from benchgui.diagnosis.messages import level_text
from benchgui.diagnosis.result import Fault, Status
from benchgui.domain import CURRENTS, VOLTAGES, Role
from benchgui.domain.messages import count_of, figure, first_few, listed
from benchgui.signals.measurements import Measurements

QUESTIONED_REFERENCE = (
    "This session is marked as a reference, but shows a fault of the motor, so no baseline uses it. "
    "Was the motor sound then?"
)
MORE_REFERENCES = "Three or more records of this motor when sound, at this load, would show smaller faults."

_CONFLICTS = {
    "power": "The rated power, {stated} kW, does not fit the rated voltage and current, which give about "
    "{expected} kW, so it is not used. Is it in hp or W?",
    "slip": "The rated speed, {stated} rpm, is unusual for such a motor, where about {expected} rpm is "
    "typical. Check it and the rated frequency.",
    "frequency": (
        "The nameplate says {stated} Hz, but its speed fits the {expected} "
        "Hz of these mains, so that is used."
    ),
    "rate": "The supply reads {stated} Hz where {expected} Hz is rated. Unless a drive makes it so, the "
    "sample rate is out by a factor of two.",
    "voltage": "The voltage reads {expected} V where {stated} V is rated, so the load is not worked out from "
    "the nameplate. Check the probe factors, and whether the motor is in star or delta.",
    "current": "The current reads {expected} A, which at this power factor and voltage does not fit the "
    "rated {stated} A, so the load is not worked out from it. Check the probe factors.",
}
_WHAT_KEYS_ADD = {
    ("rated_speed_rpm",): ("rated speed", "the slip from the load, where no line shows it"),
    ("rated_power_kw", "rated_voltage_v"): (
        "rated power and voltage",
        "the load, and a check of the supply's voltage",
    ),
    ("rotor_bars",): (
        "number of rotor bars",
        "a count of broken bars, and the speed from the slot harmonics",
    ),
    ("bearing",): ("bearing geometry", "a search for the bearings' lines"),
}


def on_the_record(whole: Case, main: Case | None, is_measured: bool) -> tuple[str, ...]:
    texts = []
    if whole.quality:
        # With nothing to measure, the first problem is every zone's explanation already.
        problems = whole.quality.problems[0 if main or is_measured else 1 :]
        is_followed = main is not None and main.measured.flux is not None
        texts += [
            f"{each.cause}." if is_followed and each.kind == "unsteady" and not each.roles else str(each)
            for each in problems
        ]
        texts += whole.wiring.mistakes
        if left_out := whole.wiring.suspects:
            texts += [f"The diagnosis leaves out {listed(left_out)}."] if main else []
    if main:
        texts += _of_the_nameplate(main.measured)
    return tuple(texts)


def on_user_limits(judged: list[Judgement]) -> Iterator[str]:
    own = {each.observed.limit.setting: each for each in judged if each.basis is Basis.USER}
    for setting, each in own.items():
        usual = limits.SETTABLE[setting]
        instead = (
            ""
            if usual.faulty_above is None
            else f", in place of {level_text(usual.faulty_above, usual.unit)}"
        )
        yield f"{usual.title}: the limit set for this motor is {each.limit:g} {usual.unit}{instead}."


def _of_the_nameplate(measured: Measurements) -> Iterator[str]:
    for kind, stated, expected in measured.rating.conflicts:
        yield _CONFLICTS[kind].format(
            stated=figure(stated, 4), expected=figure(expected, 4 if kind == "slip" else 3)
        )
    by_speed, given = measured.slip_by_speed, measured.slip_by_given_speed
    if measured.given_speed and (given is None or by_speed is not given):
        speed_rpm, source = measured.given_speed
        reason = (
            f"it does not fit this motor on {measured.supply_hz:.1f} Hz. Check it, its unit and the poles"
        )
        if given:
            reason = (
                f"it disagrees with the {(by_speed or measured.slip_by_load).source}. Measure it at this load"
            )
        yield f"The {source}, {speed_rpm:.0f} rpm, is not used: {reason}."
    by_load = measured.slip_by_load.bounds
    checkable = measured.motor.rated_slip and measured.rating.is_stated and by_load.low > 0
    if by_speed and checkable and not by_speed.bounds.overlaps(by_load):
        yield (
            f"The slip is {100 * by_speed.bounds.value:.2g} % by the "
            f"{by_speed.source}, where the nameplate gives "
            f"{100 * by_load.value:.2g} % at this load. Check the rated speed and the probe factors."
        )


def on_the_baseline(
    baseline: Baseline, alike: list[HealthyReference], judged: list[Judgement]
) -> Iterator[str]:
    for source, finding in baseline.questioned[:3]:
        yield (
            f"The reference {source or 'record'} shows {finding} itself, so "
            "it is not used. Was the motor sound then?"
        )
    if more := len(baseline.questioned[3:]):
        yield f"{count_of(more, 'more reference')} with a fault of the motor: not used either."
    if baseline.unreadable:
        yield (
            "Not used as a reference, since it could not be analysed: "
            f"{first_few(baseline.unreadable, 3) or 'a record'}."
        )
    for observed, status, _, basis, _ in judged:
        if (
            observed.limit.fault is Fault.LOAD_OSCILLATION
            and observed.lines
            and (status, basis) == (Status.FINE, Basis.BASELINE)
        ):
            yield (
                f"The load's swing at {observed.frequency_hz:.3g} Hz is in "
                "the baseline too, and is unchanged."
            )
    if baseline.references and not alike:
        used = "used only for the stator" if baseline_source(baseline, alike, judged) else "not used"
        yield f"The baseline is {used}: none of its records is at this load and speed."


def baseline_source(baseline: Baseline, alike: list[HealthyReference], judged: list[Judgement]) -> str | None:
    """The references that any limit came from, or could have."""
    by_stator = any(each.observed.limit.key == limits.STATOR_CHANGE.key for each in judged)
    used = alike or (list(baseline.references) if by_stator else [])
    if not used:
        return None
    return (
        used[0].source if len(used) == 1 else f"{len(used)} records, such as {used[0].source or 'the first'}"
    )


def would_add(case: Case, roles: tuple[Role, ...]) -> tuple[str, ...]:
    """What more channels or nameplate keys would allow."""
    currents, voltages = (sum(role in roles for role in kind) for kind in (CURRENTS, VOLTAGES))
    motor, pole_pairs = case.motor, case.running.pole_pairs if case.running else case.motor.pole_pairs
    gains = {
        "A current would show the rotor, the air gap and the load.": currents == 0,
        "An accelerometer on a bearing's housing would show the bearings.": Role.VIBRATION not in roles,
        "A second current would show the stator's unbalance.": currents == 1,
        "A third current would check the current probes against each other.": currents == 2,
        "Voltages would judge the rotor in any way of running, and give power and torque.": currents
        and not voltages,
        "Two voltages would tell the supply's unbalance from the winding's.": currents and voltages < 2,
        "The nameplate's poles would give the speed, the torque "
        "and a verdict on the air gap.": not pole_pairs,
        "The nameplate's rated current (rated_current_a) would give the load from the current.": currents
        and not (voltages or motor.rated_current_a),
    }
    texts = [text for text, is_missing in gains.items() if is_missing]
    for keys, (name, gain) in _WHAT_KEYS_ADD.items():
        if (missing := [key for key in keys if getattr(motor, key) is None]) and (
            currents or keys == ("bearing",)
        ):
            texts.append(f"The nameplate's {name} ({', '.join(missing)}) would give {gain}.")
    return tuple(texts)
