"""Every sentence about a zone, made from the typed answers of its detectors."""

from typing import Any

from msgspec.structs import replace

from benchgui.diagnosis import limits
from benchgui.diagnosis.decision import Basis, DetectorAnswer, Judgement, status_of
from benchgui.diagnosis.evidence import MarkedLine
from benchgui.diagnosis.observation import Cause, ObservedWindow, Obstacle, Rival
from benchgui.diagnosis.result import Fault, Finding, Indicator, Severity, Status, Zone, ZoneResult
from benchgui.domain.messages import count_of, figure, listed

_VOLTAGES_TOO = "Record two line voltages too."

CAUSES = {
    Cause.UNFIT: ("{cause}.", "{remedy}."),
    Cause.NO_CURRENT: ("No current was recorded.", "Record at least one."),
    Cause.ONE_CURRENT: ("One current shows no unbalance.", "Record a second one."),
    Cause.NO_VOLTAGE: ("Without a voltage, only the supply's frequency is known.", _VOLTAGES_TOO),
    Cause.WIRING: ("{text}", "Put the wiring right. If it is right, stop the motor and test its winding."),
    Cause.MISWIRED: ("The wiring looks wrong, or the machine generates.", "Put the wiring right first."),
    Cause.CHANNEL_LEFT_OUT: (
        "The bench is not in order: {roles} had to be left out.",
        "Mend that and record again.",
    ),
    Cause.NOT_A_MOTOR: (
        "The current is not that of an induction motor: it hardly lags the voltage, or is far from a sine.",
        "Measure between the motor and any drive or capacitors, and check the probes' phases.",
    ),
    Cause.STALLED: (
        "The current is several times the rated one, as in a start or a stall.",
        "Record the whole start, or the motor once it runs. If it was running, check the probe factors.",
    ),
    Cause.ALIASES: (
        "The spectrum is crowded with strong lines that look like aliases.",
        "Sample faster, or through an anti-alias filter.",
    ),
    Cause.INTERMITTENT: (
        "The currents' unbalance comes and goes, which blurs the spectrum.",
        "Mend that first.",
    ),
    Cause.UNSTEADY: (
        "Load and speed are never steady for long enough.",
        "Hold them for 10 s while recording.",
    ),
    Cause.NO_LOAD: (
        "The motor runs with next to no load, too little for a broken bar to show.",
        "Load it to at least {percent} % of rated torque for {seconds} s, or record a direct start.",
    ),
    Cause.SLIP_UNKNOWN: (
        "The slip is unknown, so the rotor may be unloaded and its lines cannot be placed.",
        "Enter the speed, record the voltages too, or raise the load and give the rated current and speed.",
    ),
    Cause.FEW_PERIODS: (
        "The record is too short for this load: it holds only {periods:.1f} periods of twice the slip "
        f"frequency, where {limits.WANTED_PERIODS:g} are wanted.",
        "Record for at least {seconds} s at this load, or raise the load.",
    ),
    Cause.TOO_SHORT: ("The record is too short.", "Record for at least 10 s."),
    Cause.TOO_NOISY: (
        "The record is too noisy for a fault to stand out.",
        "Record for at least {seconds} s at a steady load, or use a smaller input range.",
    ),
    Cause.IN_BETWEEN: (
        "{measured}, which this record cannot tell from a fault's level.",
        "Record for longer at a higher load, with two currents and two voltages.",
    ),
    Cause.SHORT_START: (
        "The start takes {cycles:.0f} cycles, too few to show a broken bar; {least} are needed.",
        "Start at a lower voltage or with more inertia, or record under load.",
    ),
    Cause.SLOW_SWING: (
        "The load moves at about {hz:.2g} Hz, too slowly for this record to judge.",
        "Record for at least {seconds} s, with the voltages.",
    ),
    Cause.UNCLEAR_SWING: (
        "A ripple at {hz:.2f} Hz is too faint or uneven, or has too many possible causes, to judge.",
        "Record for longer at a steady load, with the voltages.",
    ),
    Cause.SHAFT_UNKNOWN: ("The shaft's frequency is unknown.", "Give the poles or the rated speed."),
    Cause.UNDER_A_HARMONIC: (
        "The lines at f ± fr cannot be told from the supply's harmonics.",
        "Record for longer, or at a higher load.",
    ),
    Cause.NEEDS_BASELINE: (
        "The lines at f ± fr are at {level_db:.0f} dB re the reactive current, as in some sound motors and "
        "some eccentric ones.",
        "Compare with a baseline of this motor at this load.",
    ),
    Cause.HIDDEN_BY_DRIVE: ("A drive may keep such a fault out of the current.", _VOLTAGES_TOO),
    Cause.NO_GEOMETRY: (
        "The bearing's geometry is unknown.",
        "Give it in the nameplate, and record vibration.",
    ),
    Cause.SPEED_UNKNOWN: (
        "The speed is not known well enough to place a bearing's lines.",
        "Enter the speed.",
    ),
    Cause.RATE_TOO_LOW: ("The lines lie beyond half the sample rate.", "Sample faster."),
    Cause.NO_BEARING_LINES: (
        "The current shows no lines of a bearing, but most defects never show there.",
        "Record vibration to judge the bearings.",
    ),
    Cause.VIBRATION_UNFIT: (
        "The vibration channel {name} is flat, too short or full of holes.",
        "Check its sensor, its cable and its supply.",
    ),
    Cause.VIBRATION_UNIT: ("The vibration channel {name} is not in m/s².", "Give its sensor's factor."),
    Cause.VIBRATION_CLIPPED: ("The vibration channel {name} is clipped.", "Use a larger input range."),
    Cause.FEW_TURNS: (
        "The vibration was recorded for only {turns:.0f} turns of the shaft.",
        "Record at least {wanted} turns.",
    ),
    Cause.NO_RINGING: (
        "The vibration is sampled too slowly to hold the ringing of a bearing's impacts.",
        "Sample at 10 kS/s or more.",
    ),
    Cause.NO_SHAFT_LINES: (
        "The vibration channel {name} shows no trace of a shaft at this speed.",
        "Check the speed, and the sensor's mounting and cable.",
    ),
    Cause.UNBALANCE_UNEXPLAINED: (
        "The currents are {percent:.1f} % unbalanced, which the supply alone may cause.",
        _VOLTAGES_TOO,
    ),
    Cause.DRIVE_SUPPLY: ("One voltage of a drive shows nothing to judge.", _VOLTAGES_TOO),
}
RIVALS = {
    Rival.LOAD_SWING: (
        "a swinging load",
        "Enter the speed, or record at another load: a rotor's line moves with the slip.",
    ),
    Rival.FLICKER: ("the supply's flicker", "Enter the speed, or record the voltages too."),
    Rival.SHAFT: ("the turning of the shaft", "Enter the speed, and give the number of poles."),
    Rival.BARS: (
        "an uneven rotor cage",
        "Record with the voltages, at another load, or after any repair of the rotor.",
    ),
    Rival.ALIAS: ("an alias", "Sample faster, or through an anti-alias filter."),
    Rival.DRIFT: ("a drift of the load or the supply", "Record for longer, at a higher load."),
    Rival.ELSEWHERE: (
        "something else, since neither speed nor nameplate puts the rotor's line there",
        "Enter the speed, and check the nameplate.",
    ),
    Rival.TORQUE_PULSE: (
        "a torque that pulses once a turn",
        "Check the coupling and the load, or record uncoupled.",
    ),
    Rival.SUPPLY_UNBALANCE: ("the supply's unbalance", _VOLTAGES_TOO),
    Rival.PROBES: (
        "probes that differ in gain or delay",
        "Compare like probes on one conductor, or record all three currents and voltages.",
    ),
    Rival.NAMEPLATE: ("a wrong probe factor or nameplate", "Check both."),
    Rival.CLIPPING: ("the clipping of the inrush", "Record the start with a larger input range."),
    Rival.DRIVEN_MACHINE: (
        "the driven machine",
        "Check the speed and the geometry of both bearings in the nameplate, or record uncoupled.",
    ),
    Rival.TONES: (
        "the steady tones of a gear or of slightly wavy races",
        "Record again in some weeks to see whether it grows.",
    ),
    Rival.FIELD: (
        "the magnetic pull at twice the supply's frequency",
        "Record a current too, for longer, or at a higher load.",
    ),
    Rival.LOCKED: (
        "vanes, teeth or the supply, which it keeps step with",
        "Record for longer, at another load, or uncoupled.",
    ),
    Rival.BELT: ("a belt or a gear wheel", "Record uncoupled, or compare with a baseline."),
    Rival.KNOCKING: (
        "knocking, rubbing or electrical interference",
        "Give the speed, if it is not known. Check the sensor's cable and the grease.",
    ),
    Rival.MOUNTING: (
        "the driven machine or a soft mounting",
        "Check the feet, the coupling and the balance, and give the mounting in the nameplate.",
    ),
}
# What each limit measures. Without one here, its title and its level are given.
MEASURED = {
    limits.ROTOR.key: (
        "The rotor's asymmetry, read at {hz:.2f} Hz, is {value} of the torque-producing current"
    ),
    limits.START.key: "In the start, the line at half the supply frequency reaches {value}",
    limits.OSCILLATION.key: "The torque swings at {hz:.2f} Hz by {value} of {base}",
    limits.OVERLOAD.key: "The load is {value} of the rated one",
    limits.SHAFT_LINES.key: "The lines at f ± fr are at {value} re the reactive current",
    limits.STATOR.key: ("The negative sequence{net} is {value} of the current"),
    limits.STATOR_STEP.key: "The negative sequence steps by {value} of the current {when}",
    limits.STATOR_CHANGE.key: "The negative sequence differs from the baseline's by {value} of the current",
    limits.SUPPLY_UNBALANCE.key: "The supply's voltages are {value} unbalanced",
    limits.SUPPLY_DISTORTION.key: "The supply's voltage has {value} distortion",
    limits.SUPPLY_FLICKER.key: "The supply's voltage flickers by {value}",
    limits.SUPPLY_VOLTAGE.key: "The voltage, {voltage} V, is {value} off the rated one",
    limits.IMPACTS.key: "The vibration{channel} has impacts at {hz:.1f} Hz, {order:.2f} a turn{place}, "
    "with a depth of {value}",
    limits.KURTOSIS.key: "The vibration{channel} is impulsive, with a kurtosis of {value}",
    limits.VELOCITY.key: "The vibration{channel} is {value} RMS, in zone {iso_zone} of ISO 20816",
    limits.UNBALANCE.key: "The vibration{channel} once a turn is {value}",
    limits.MISALIGNMENT.key: "The vibration{channel} twice a turn is {value}",
}
# The smallest fault that a fine zone would have shown.
SEEN = {
    limits.ROTOR.key: "It would have shown {size:.1f} of a broken bar.",
    limits.START.key: (
        "It would have shown one broken bar, unless the motor is large and its nameplate unknown."
    ),
    limits.OSCILLATION.key: "It would have shown ±{size:.2g} % of the motor's torque.",
    limits.SHAFT_LINES.key: "It would have shown a gap closed by {size:.0f} %, half statically and half "
    "dynamically; one kind alone needs a baseline.",
    limits.STATOR.key: "It would have shown {size:.1f} % of a phase's turns shorted.",
    limits.STATOR_CHANGE.key: "It would have shown {size:.1f} % of a phase's turns shorted.",
}
REMEDIES: dict[Fault | None, tuple[str, ...]] = {
    Fault.BROKEN_BARS: (
        "Avoid frequent starts, and record again soon to see whether it grows.",
        "Plan a repair of the rotor, and avoid direct starts until then.",
        "Take the motor out of service soon: a lifted bar can damage the stator.",
    ),
    Fault.LOAD_OSCILLATION: (
        "If the driven machine should run evenly, look for a belt, gear or coupling at that rate.",
    ),
    Fault.OVERLOAD: ("Lower the load: the winding overheats.",),
    Fault.ECCENTRICITY: (
        "Check the alignment, the bearing seats and the shaft's run-out, and measure the air gap.",
    ),
    Fault.BEARING: ("Plan to replace the bearing.",),
    Fault.UNBALANCE: ("Clean and balance what turns, and check the shaft for a bend.",),
    Fault.MISALIGNMENT: ("Align the shafts, and check the feet and the coupling.",),
    Fault.STATOR_WINDING: ("Stop the motor and test the winding: shorted turns overheat within minutes.",),
    None: ("Check the voltage probes' factors, then have the supply put right and record again.",),
}
"""For each severity, or one for all."""
_LIMIT_NAMES = {
    Basis.USUAL: "the limit",
    Basis.BASELINE: "the limit from its baseline",
    Basis.USER: "the limit set for this motor",
}


def zone_result(zone: Zone, answers: list[DetectorAnswer], window: ObservedWindow) -> ZoneResult:
    """`answers` are in the order of `decision.telling`."""
    judged = [each for each in answers if isinstance(each, Judgement)]
    first = answers[0] if answers and status_of(answers[0]) else window.lacks[zone]
    status = status_of(first) or Status.NOT_JUDGED
    faulty = {each.observed.limit.fault: each for each in reversed(judged) if each.status is Status.FAULTY}
    findings = tuple(_finding(each) for fault, each in reversed(faulty.items()) if fault)
    if isinstance(first, Obstacle):
        explanation, remedy = _obstacle_text(first, window.shortened_by)
    elif zone is Zone.SUPPLY and status is Status.FINE:
        explanation, remedy = _supply_text(judged), ""
    else:
        explanation, remedy = _judgement_text(first, window.shortened_by)
    if window.has_vibration and zone in (Zone.BEARINGS, Zone.VIBRATION):
        explanation = " ".join((explanation, *_other_voices(first, answers)))
    indicators = [_indicator(each) for each in _one_for_each_key(judged)]
    return ZoneResult(
        zone,
        status,
        explanation,
        remedy,
        findings,
        tuple(line for each in _one_for_each_key(judged) for line in _marks(each)),
        tuple(sorted(indicators, key=lambda each: each.threshold is None)),
        _smallest_fault(first) if isinstance(first, Judgement) else None,
    )


def level_text(value: float, unit: str) -> str:
    return (
        f"{value:.0f} dB".replace("-", "−")
        if unit == "dB"
        else f"{figure(value, 2 if value < 10 else 3)} {unit}".rstrip()
    )


def _other_voices(first: DetectorAnswer, answers: list[DetectorAnswer]) -> list[str]:
    """What the current says beside the vibration, and any other level that is worth telling."""
    others = [each for each in answers if each is not first]
    told = [
        f"{_measured(each)}."
        for each in _one_for_each_key([each for each in others if isinstance(each, Judgement)])
        if each.status is Status.FAULTY or each.observed.limit.kind == limits.VELOCITY.key
    ]
    by_current = (isinstance(each, Judgement) and each.observed.lines and each.status for each in answers)
    if Obstacle(Zone.BEARINGS, Cause.NO_BEARING_LINES) in others and not any(by_current):
        told.append("The current shows no lines of a bearing.")
    return told


def _obstacle_text(obstacle: Obstacle, shortened_by: str) -> tuple[str, str]:
    figures = {
        key: listed(value) if isinstance(value, tuple) else value for key, value in obstacle.figures.items()
    }
    explanation, remedy = (text.format(**figures) for text in CAUSES[obstacle.cause])
    if obstacle.cause in (Cause.FEW_PERIODS, Cause.TOO_SHORT) and shortened_by:
        explanation = f"{shortened_by}. {explanation}"
    return explanation, remedy


def _measured(judgement: Judgement) -> str:
    observed = judgement.observed
    limit, spans_s = observed.limit, observed.details.get("spans_s", ())
    channel = limit.key.partition(":")[2]
    if limit.kind == limits.IMPACTS.key and not observed.frequency_hz:
        return "No repeated impacts stand out in the vibration" + (channel and f" of {channel}")
    if limit.setting == limits.BEARING_LINES.setting:
        part = observed.details["part"].replace("_", " ")
        return (
            f"A bearing's {part} shows in the current, as lines at {level_text(observed.level.value, 'dB')}"
        )
    return MEASURED.get(limit.kind, "{title}: {value}").format(
        channel=channel and f" of {channel}",
        title=limit.title,
        net="" if observed.rival is Rival.SUPPLY_UNBALANCE else ", net of the supply's,",
        value=level_text(observed.level.value, limit.unit),
        hz=observed.frequency_hz,
        when=listed([f"from {start_s:.1f} to {stop_s:.1f} s" for start_s, stop_s in spans_s[:3]]),
        voltage=figure(observed.figures.get("voltage_v") or 0),
        **observed.figures,
    )


def _judgement_text(judgement: Judgement, shortened_by: str) -> tuple[str, str]:
    observed, status, value, basis, _ = judgement
    limit, measured = observed.limit, _measured(judgement)
    against = f"{_LIMIT_NAMES[basis]} is {level_text(value or 0, limit.unit)}"
    if status is Status.FAULTY:
        remedies = REMEDIES[limit.fault]
        remedy = remedies[min(list(Severity).index(_severity(judgement)), len(remedies) - 1)]
        ending = "" if limit.fault else ", but that is no fault of the motor"
        return f"{measured}; {against}{ending}.", remedy
    if status is Status.SUSPECT and observed.rival:
        rival, remedy = RIVALS[observed.rival]
        return f"{measured}. A fault would give that, but so could {rival}.", remedy
    if status is not Status.FINE:
        unclear = observed.if_unclear if status is Status.NOT_JUDGED else None
        obstacle = unclear or Obstacle(limit.zone, Cause.IN_BETWEEN, {"measured": measured})
        return _obstacle_text(obstacle, shortened_by)
    if limit.key == limits.OSCILLATION.key and not observed.frequency_hz:
        text = "The load does not oscillate between {low_hz:.2g} and {high_hz:.0f} Hz.".format(
            **observed.figures
        )
    elif limit.kind == limits.IMPACTS.key and not observed.frequency_hz:
        text = f"{measured}."
    elif basis is Basis.BASELINE:
        text = f"{measured}, which is unchanged from the baseline."
    else:
        text = f"{measured}; {against}."
    size = _smallest_fault(judgement)
    if limit.key in SEEN and (size is not None or "{size" not in SEEN[limit.key]):
        text += " " + SEEN[limit.key].format(size=size)
    elif limit.kind == limits.IMPACTS.key and judgement.seen_from is not None:
        text += f" It would have shown impacts with a depth of {level_text(judgement.seen_from, limit.unit)}."
    elif judgement.seen_from is not None and limit.kind != limits.VELOCITY.key:
        text += f" It would have shown {level_text(judgement.seen_from, limit.unit)}."
    return text, ""


def _supply_text(judged: list[Judgement]) -> str:
    figures = judged[0].observed.figures
    levels = {each.observed.limit.title.split()[1]: each.observed.level.value for each in judged}
    within = listed(
        [f"{levels[name]:.2f} % {name}" for name in ("unbalance", "distortion", "flicker") if name in levels]
    )
    return f"{figure(figures['voltage_v'])} V at {figures['supply_hz']:.2f} Hz, with {within}."


def _smallest_fault(judgement: Judgement) -> float | None:
    observed, level = judgement.observed, judgement.seen_from
    if level is not None and observed.limit.key == limits.SHAFT_LINES.key:
        return limits.gap_closed_percent(level)
    return None if level is None or observed.size_per_level is None else level * observed.size_per_level


def _severity(judgement: Judgement) -> Severity:
    observed = judgement.observed
    gravity = observed.level.value if observed.gravity is None else observed.gravity
    return list(Severity)[sum(gravity >= each for each in observed.limit.severities)]


def _finding(judgement: Judgement) -> Finding:
    observed = judgement.observed
    assert observed.limit.fault is not None
    finding = Finding(
        fault=observed.limit.fault,
        severity=_severity(judgement),
        level_db=observed.level_db,
        frequency_hz=observed.frequency_hz,
        description="",
        lines=_marks(judgement),
        **observed.details,
    )
    return replace(finding, description=_description(finding, observed.level.value))


def _description(finding: Finding, value: Any) -> str:
    match finding.fault:
        case Fault.BROKEN_BARS if finding.bars_range:
            fewest, most = finding.bars_range
            return (f"{fewest} to " if fewest < most else "") + count_of(most, "broken rotor bar")
        case Fault.LOAD_OSCILLATION:
            depth = f" of ±{finding.depth_percent:.1f} %" if finding.depth_percent else ""
            return f"a load oscillation{depth} at {finding.frequency_hz:.3g} Hz"
        case Fault.OVERLOAD:
            return f"an overload, at {value:.0f} % of rated torque"
        case Fault.ECCENTRICITY if finding.kind:
            return f"{finding.kind} eccentricity"
        case Fault.BEARING if finding.part:
            return f"a defect of a bearing's {finding.part.replace('_', ' ')}"
        case Fault.STATOR_WINDING:
            when = " for part of the record" if finding.spans_s else ""
            return f"a stator winding fault in phase {(finding.phase or '').upper()}{when}"
    return finding.fault.phrase


def _marks(judgement: Judgement) -> tuple[MarkedLine, ...]:
    """With each judged line's threshold at the height that it would have at the limit."""
    return tuple(
        replace(
            line,
            threshold_db=None
            if judgement.limit is None or line.threshold_db is None
            else line.threshold_db - judgement.excess,
        )
        for line in judgement.observed.lines
    )


def _one_for_each_key(judged: list[Judgement]) -> list[Judgement]:
    return list(reversed({each.observed.limit.key: each for each in reversed(judged)}.values()))


def _indicator(judgement: Judgement) -> Indicator:
    limit = judgement.observed.limit
    return Indicator(limit.key, limit.title, judgement.observed.level.value, limit.unit, judgement.limit)
