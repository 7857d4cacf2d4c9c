"""Broken bars."""

import math
from functools import partial

from benchgui.diagnosis import thresholds
from benchgui.diagnosis.cage import Cage, Reading
from benchgui.diagnosis.evidence import MarkedLine
from benchgui.diagnosis.lines import db
from benchgui.diagnosis.load_range import AIR_GAP_POWER
from benchgui.diagnosis.observation import Observation
from benchgui.diagnosis.result import Fault, Finding, Indicator, Severity, Status, Zone, ZoneResult
from benchgui.diagnosis.views import marked_ripple, marked_sidebands
from benchgui.domain.wording import count_of, duration_text, percent

_ADVICE = {
    Severity.SLIGHT: "Avoid frequent starts, and record again soon to see whether it grows.",
    Severity.MODERATE: "Plan a repair of the rotor, and avoid direct starts until then.",
    Severity.SEVERE: "Take the motor out of service soon: a lifted bar can damage the stator.",
}
_DOUBTS = {
    Reading.LOAD_OR_BARS: "could be from broken bars or from a swinging load",
    Reading.FLICKER_OR_BARS: "could be from broken bars or from the supply's flicker",
    Reading.SHAFT_OR_BARS: "could be from broken bars or from the turning of the shaft",
    Reading.COVERED: "is the load's, but could cover that of broken bars",
    Reading.UNSTEADY: "could be from broken bars or from a step in the current",
    Reading.MISPLACED: "has the shape of broken bars, but is not where the speed puts them",
}


def judge(seen: Observation, cage: Cage) -> ZoneResult:
    line = cage.line
    asymmetry = line.amplitude / seen.active_share
    lines = _marked(seen, cage)
    indicator = Indicator("rotor_asymmetry", "Rotor asymmetry", 100 * asymmetry, "%", 100 * cage.threshold)
    result = partial(ZoneResult, Zone.ROTOR, lines=lines)
    if cage.broken:
        finding = _finding(seen, cage, lines)
        explanation = (
            f"The current ripples at {line.hz:.2f} Hz, twice the slip frequency, by "
            f"{percent(asymmetry)} of its active part. Sound rotors stay under {percent(cage.threshold, 2)}."
        )
        advice = _ADVICE[finding.severity]
        return result(Status.FAULTY, explanation, advice, (finding,), indicators=(indicator,))
    if obstacle := _too_few_periods(seen, cage) or _other_cause(seen, cage) or _too_noisy(seen, cage):
        return result(Status.NOT_JUDGED, *obstacle)
    if obstacle := _too_near_the_threshold(seen, cage):
        return result(Status.NOT_JUDGED, *obstacle, indicators=(indicator,))
    explanation = (
        f"The ripple at twice the slip frequency is at most {percent(asymmetry, 2)} of the active current. "
        f"A broken bar would give more than {percent(cage.threshold, 2)}."
    )
    return result(Status.FINE, explanation, indicators=(indicator,))


def _marked(seen: Observation, cage: Cage) -> tuple[MarkedLine, ...]:
    """A line is named for 2sf only if it is known to be there."""
    if cage.reading is None and _too_few_periods(seen, cage):
        return ()
    placed = cage.reading in (None, Reading.BROKEN, Reading.MARGINAL)
    labels, name = (("f(1 − 2s)", "f(1 + 2s)"), "2sf") if placed else (("f − ripple", "f + ripple"), "ripple")
    if seen.has_voltage:
        ripple = marked_ripple(seen, cage.line, name, cage.threshold, across=True)
        return (*marked_sidebands(seen, cage.line.hz, labels), ripple)
    return marked_sidebands(seen, cage.line.hz, labels, cage.threshold * seen.active_share)


def _finding(seen: Observation, cage: Cage, lines: tuple[MarkedLine, ...]) -> Finding:
    # The losses, which never reach the cage, are only guessed, so half of them are taken off.
    share = max((seen.circuit.air_gap_share + seen.active_share) / 2, 0.75 * seen.active_share)
    asymmetry = cage.line.amplitude / share
    bars = bars_range = None
    description = "broken rotor bars"
    if seen.motor.rotor_bars and _can_count(seen, cage):
        # Each further bar takes its current from fewer sound ones, and so adds more.
        bars = seen.motor.rotor_bars * asymmetry / (1 + 1.5 * asymmetry)
        # But neighbours lie at different electrical angles, and partly cancel.
        spread_rad = bars * math.tau * (seen.motor.pole_pairs or 2) / seen.motor.rotor_bars
        bars *= 1 + min(spread_rad**2 / 7, 0.15)
        low, high = thresholds.BAR_COUNT_RANGE
        spread = 1.0 if seen.has_voltage else 1.3
        fewest = max(1, round(bars * low / spread))
        bars_range = (fewest, max(fewest, round(bars * high * spread)))
        description = count_of(bars_range[1], "broken rotor bar")
        if fewest < bars_range[1]:
            description = f"{fewest} to {description}"
    return Finding(
        fault=Fault.BROKEN_BARS,
        severity=Severity.of(asymmetry, thresholds.BAR_SEVERITY),
        level_db=lines[0].level_db,
        frequency_hz=cage.line.hz,
        description=description,
        lines=lines,
        bars=bars,
        bars_range=bars_range,
    )


def _can_count(seen: Observation, cage: Cage) -> bool:
    """Without voltages, the active current is known well enough only under load."""
    loaded = seen.motor.rated_slip is not None and (seen.load.value or 0.0) > 0.35
    whole = (
        bool(seen.ripple.shape_known[cage.line.at])
        and cage.line.hz * seen.duration_s > thresholds.WANTED_PERIODS
    )
    return seen.has_voltage or (loaded and whole)


def _too_few_periods(seen: Observation, cage: Cage) -> tuple[str, str] | None:
    slip, load, length = seen.slip, seen.load, duration_text(seen.duration_s)
    rated_hz = 2 * seen.rating.slip_hz / seen.rating.flux_pu**2
    of_rated, of_typical = thresholds.MOST_NO_LOAD_CURRENT
    may_idle = (seen.rating.current_pu or 1.0) < min(of_rated, of_typical * seen.rating.magnetising_pu)
    if slip.value is None or (may_idle and seen.exact_slip is None and not seen.has_voltage):
        if cage.reading in _DOUBTS:
            return None
        if load.source:
            return (
                "The current is too near its no-load value to tell whether the rotor is loaded.",
                "Enter the speed, record the voltages too, or raise the load to three quarters.",
            )
        return (
            "The slip is unknown, so the rotor may be unloaded and its lines cannot be placed.",
            "Enter the speed, record the voltages too, or give the nameplate's rated current and speed.",
        )
    # A slip that is only typical of such motors may be far too high.
    sure = seen.exact_slip is not None or slip.source == AIR_GAP_POWER
    ripple_hz = 2 * seen.supply_hz * (slip.value if sure else math.sqrt(slip.value * slip.low))
    if cage.reading is Reading.TOO_SLOW:
        ripple_hz = min(ripple_hz, cage.line.hz)
    needed_load = thresholds.WANTED_PERIODS / seen.duration_s / rated_hz
    needed_percent = 5 * math.ceil(20 * max(needed_load, 4 * thresholds.LEAST_LOAD))
    idle = ripple_hz < thresholds.LEAST_LOAD * rated_hz / (1 if seen.motor.rated_slip else 3)
    if idle or (load.source == AIR_GAP_POWER and load.high < 1.5 * thresholds.LEAST_LOAD):
        seconds = math.ceil(thresholds.WANTED_PERIODS / (rated_hz / 2))
        return (
            "The motor runs with next to no load, too little for a broken bar to show.",
            f"Load it to at least {needed_percent} % of rated torque."
            if needed_percent <= 100
            else f"Load it to half its rated torque and record for at least {seconds} s.",
        )
    periods = ripple_hz * seen.duration_s
    if periods >= thresholds.LEAST_PERIODS:
        if cage.reading is not Reading.TOO_SLOW:
            return None
        return (
            f"The current swings at {cage.line.hz:.2f} Hz, too slowly to tell from the supply's wander.",
            "Record the voltages too, or raise the load.",
        )
    remedy = f"Record for at least {math.ceil(thresholds.WANTED_PERIODS / ripple_hz)} s at this load"
    if needed_percent <= 100:
        remedy += f", or load the motor to about {needed_percent} % of rated torque"
    return (
        f"The record is too short for this load: {length} holds {'only' if sure else 'perhaps only'} "
        f"{periods:.1f} periods of twice the slip frequency, where {thresholds.WANTED_PERIODS:g} are wanted.",
        f"{remedy}.",
    )


def _other_cause(seen: Observation, cage: Cage) -> tuple[str, str] | None:
    if cage.reading not in _DOUBTS:
        return None
    if cage.reading is Reading.MISPLACED:
        remedy = "Check the speed, the number of poles and the number of bars."
    elif cage.reading is Reading.UNSTEADY:
        remedy = "Hold the load steady while recording."
    elif cage.reading is Reading.SHAFT_OR_BARS:
        remedy = "Enter the speed, and give the number of poles."
    elif seen.has_voltage:
        remedy = "Record at another load: a rotor's line moves with the slip, and others stay."
    elif seen.exact_slip is None:
        remedy = "Enter the speed, or record the voltages too."
    else:
        remedy = "Record the voltages too, or record at another load: a rotor's line moves with the slip."
    return f"A ripple at {cage.line.hz:.2f} Hz {_DOUBTS[cage.reading]}.", remedy


def _too_noisy(seen: Observation, cage: Cage) -> tuple[str, str] | None:
    least = cage.threshold * seen.active_share
    excess = thresholds.LEAST_SNR * cage.line.floor / least
    if excess <= 1:
        return None
    seconds = math.ceil(1.5 * seen.duration_s * excess**2)
    return (
        f"The record is too noisy to clear the rotor: the floor is at {db(cage.line.floor):.0f} dB, "
        f"and a broken bar could be as faint as {db(least):.0f} dB.",
        f"Record for at least {seconds} s with a steady load, or use a smaller input range."
        if seconds <= 600
        else "Steady the load, use a smaller input range, and keep the leads away from switching noise.",
    )


def _too_near_the_threshold(seen: Observation, cage: Cage) -> tuple[str, str] | None:
    line = cage.line
    if seen.has_voltage:
        amplitude = max(seen.ripple.not_load[line.at] - seen.ripple.voltage_doubt[line.at], 0.0)
        limit = cage.threshold * max(seen.circuit.air_gap_share, 0.4 * seen.active_share)
    else:
        amplitude, limit = line.amplitude, cage.threshold * seen.active_share_limits[0]
        if seen.duration_s < thresholds.SHORTEST_CLEARING_S:
            explanation = f"{duration_text(seen.duration_s)} of current alone is too short to clear a rotor."
            return explanation, "Record for at least 10 s."
    if cage.reading is None and amplitude + thresholds.NOISE_MARGIN * line.floor < limit:
        return None
    return (
        f"The ripple at {line.hz:.2f} Hz, {percent(line.amplitude / seen.active_share, 2)} of the active "
        "current, lies between that of a sound rotor and that of a broken bar.",
        "Record for longer at a higher, steady load"
        + ("." if seen.has_voltage else ", with the voltages too."),
    )
